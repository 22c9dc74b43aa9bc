"""PyTorch's random streams: two draws are the same only at the same place after the same seed."""

from __future__ import annotations

from collections.abc import Hashable

from leaklint.domain.rows import Cut, CutKind
from leaklint.domain.symbols import Value
from leaklint.flow.arguments import Call
from leaklint.flow.data.deriving import note_scatter
from leaklint.flow.machine import Machine
from leaklint.flow.values import LibraryObject, symbol_of


class Generator(LibraryObject):
    def __init__(self, seed: Hashable = None) -> None:
        self._seed = seed
        self._draws = 0

    def seed(self, seed: Value) -> None:
        self._seed, self._draws = self if seed is None else symbol_of(seed), 0

    def method(self, call: Call, name: str) -> Value:
        if name in ("manual_seed", "set_state"):
            self.seed(call.arg(0, "seed"))
        return self

    def hand_to_unseen(self) -> None:
        self.seed(None)

    def cut(self, call: Call, shape: Hashable) -> Cut:
        """The next draw. `shape` is all else that decides it."""
        key = None if self._seed is None else (shape, self._seed, self._draws)
        cut = call.m.cut(CutKind.RANDOM, key, call.site)
        cut.seed = None if self._draws else self._seed
        note_scatter(call.m, cut)
        self._draws += 1
        return cut


def default_generator(m: Machine) -> Generator:
    generator = m.notes.setdefault(Generator, Generator())
    assert isinstance(generator, Generator)
    return generator


def seed_default(call: Call) -> Value:
    generator = default_generator(call.m)
    generator.seed(call.arg(0, "seed"))
    return generator
