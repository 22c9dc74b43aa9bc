"""From a mask back to the steps and marks that it stands for."""

from typing import TypeVar

from leaklint.domain.derivation import Timeline
from leaklint.domain.experiments import Prediction
from leaklint.domain.marks import Mark, MarkKind
from leaklint.domain.site import Site
from leaklint.domain.steps import Kind, Step

_Entry = TypeVar("_Entry", bound=Step | Mark)


class Ledger:
    """Every step and mark, by its bit. The runs that build on one run share its ledger."""

    def __init__(self) -> None:
        self._by_bit: list[Step | Mark] = []
        self._masks: dict[Kind | MarkKind, int] = {}
        self.callees: dict[Site, set[str]] = {}
        """The qualified names behind a mark of code out of sight; empty text where unknown."""
        self.marks = 0
        """The bits that stand for marks, not for steps."""
        self.timeline = Timeline()

    def __len__(self) -> int:
        return len(self._by_bit)

    @property
    def next_bit(self) -> int:
        return 1 << len(self._by_bit)

    def add(self, entry: Step | Mark) -> None:
        self._by_bit.append(entry)
        self._masks[entry.kind] = self._masks.get(entry.kind, 0) | entry.bit
        if isinstance(entry, Mark):
            self.marks |= entry.bit

    def reclassify(self, step: Step, kind: Kind) -> None:
        self._masks[step.kind] &= ~step.bit
        self._masks[kind] = self._masks.get(kind, 0) | step.bit
        step.kind = kind

    def mask_of(self, kind: Kind | MarkKind, *others: Kind | MarkKind) -> int:
        mask = self._masks.get(kind, 0)
        return mask | self.mask_of(*others) if others else mask

    def steps_in(self, mask: int) -> list[Step]:
        return self._entries(mask & ~self.marks, Step)

    def marks_in(self, mask: int) -> list[Mark]:
        return self._entries(mask & self.marks, Mark)

    def predictions_in(self, mask: int) -> list[Prediction]:
        return self._entries(mask & self.mask_of(MarkKind.PREDICTION), Prediction)

    def _entries(self, mask: int, kind: type[_Entry]) -> list[_Entry]:
        found: list[_Entry] = []
        if mask and not mask & (mask - 1):
            entry = self._by_bit[mask.bit_length() - 1]
            return [entry] if isinstance(entry, kind) else found
        if mask:
            digits = bin(mask)[:1:-1]
            position = digits.find("1")
            while position >= 0:
                if isinstance(entry := self._by_bit[position], kind):
                    found.append(entry)
                position = digits.find("1", position + 1)
        return found
