"""Whether a call makes a varied copy of one example, going by its name."""

import ast
from functools import lru_cache

from leaklint.flow.guesses.names import words_of

_STEMS: tuple[str, ...] = (
    "augment",
    "noise",
    "noisy",
    "stretch",
    "pitch",
    "flip",
    "rotat",
    "jitter",
    "mirror",
)
_STEMS += ("distort", "perturb")
_UNDOING = frozenset({"remove", "reduce", "filter", "estimate", "extract", "detect", "get", "is"})


@lru_cache(maxsize=4096)
def seems_to_augment(node: ast.Call) -> bool:
    """`add_noise(clip)`, `cv2.flip(image, 1)` or `features(clip, augment=True)`."""
    switches = [k.arg for k in node.keywords if k.arg and getattr(k.value, "value", 0) is True]
    callee = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
    return any(map(_names_augmenting, (callee, *switches)))


@lru_cache(maxsize=4096)
def _names_augmenting(name: str) -> bool:
    words = words_of(name)
    return _UNDOING.isdisjoint(words) and any(w == "aug" or w.startswith(_STEMS) for w in words)
