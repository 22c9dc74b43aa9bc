"""Which rules run: from codes, prefixes, names and `ALL` to a set of codes."""

from collections.abc import Iterable
from typing import NamedTuple

from leaklint.errors import ConfigurationError, suggestion
from leaklint.registry import RULES

DEFAULT_CODES = frozenset(code for code, rule in RULES.items() if rule.default)
_CODE_BY_NAME = {rule.name: code for code, rule in RULES.items()}
_LOOK_ALIKE_DIGITS = str.maketrans("OIL", "011")


class Selection(NamedTuple):
    """What one source of settings asks for, as prefixes of codes."""

    select: tuple[str, ...] | None = None
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()

    def applied_to(self, codes: frozenset[str]) -> frozenset[str]:
        """The longest prefix decides for each code, and `ignore` wins a tie."""
        chosen = set(codes) if self.select is None else set()
        wanted = (*(self.select or ()), *self.extend_select)
        for prefix in sorted({*wanted, *self.ignore}, key=len):
            if prefix in self.ignore:
                chosen -= codes_of([prefix])
            else:
                chosen |= codes_of([prefix])
        return frozenset(chosen)


def codes_of(prefixes: Iterable[str]) -> frozenset[str]:
    starts = tuple(prefixes)
    return frozenset(code for code in RULES if code.startswith(starts))


def parse_selectors(selectors: str | Iterable[str], origin: str) -> tuple[str, ...]:
    """Selectors, also several to a string, as prefixes. `origin` names them in an error."""
    text = selectors if isinstance(selectors, str) else " ".join(selectors)
    return tuple(_prefix(word, origin) for word in text.replace(",", " ").split())


def find_code(word: str) -> str:
    """The code of the one rule that a code or a name stands for."""
    code = _CODE_BY_NAME.get(word.lower(), word.upper())
    if code not in RULES:
        raise ConfigurationError(_unknown(word))
    return code


def _prefix(word: str, origin: str) -> str:
    prefix = "" if word.upper() == "ALL" else _CODE_BY_NAME.get(word.lower(), word.upper())
    if not codes_of([prefix]) or 0 < len(prefix) < len("LKL"):
        raise ConfigurationError(f"{origin}: {_unknown(word)}")
    return prefix


def _unknown(word: str) -> str:
    # Codes are all alike, so the number says more than the overall likeness does.
    number = "LKL" + word[-3:].upper().translate(_LOOK_ALIKE_DIGITS)
    hint = suggestion(number if number in RULES else word, [*RULES, *_CODE_BY_NAME, "ALL"])
    return f"unknown rule `{word}`{hint or '; `leaklint rules` lists them'}"
