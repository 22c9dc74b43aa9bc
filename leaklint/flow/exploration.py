"""Conditions that constants do not decide: one choice each, and further runs for the others."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from leaklint.domain.basis import Cap
from leaklint.domain.experiments import Experiment
from leaklint.domain.record import Record
from leaklint.domain.steps import Kind, Step
from leaklint.domain.symbols import Thing, Value
from leaklint.flow.values import Unknown

Choice = tuple[Hashable, bool]
"""A condition's place, and its answer."""
Way = tuple[Choice, ...]
"""The choices that lead somewhere."""
Judge = Callable[[Choice, Cap], bool]

MOST_TRIES = 2
MOST_SETTERS = 4


class Arm(NamedTuple):
    """The answer that a condition got in this run. Each way ends in the condition itself."""

    truth: bool
    way: Way
    other_way: Way

    @property
    def place(self) -> Hashable:
        return self.way[-1][0]


class _Question(NamedTuple):
    place: Hashable
    value: Hashable
    equal: bool


class _Run(NamedTuple):
    choices: dict[Hashable, bool]
    steps: dict[Hashable, Way]


class Exploration:
    """Plans the runs of one entry point, until each arm that matters has been taken."""

    def __init__(self, choices: dict[Hashable, bool] | None = None) -> None:
        self._taken: set[Choice] = set()
        self._wanted: dict[Choice, list[Way]] = {}
        self._worth_a_score: dict[Choice, Way] = {}
        self._idle: set[Choice] = set()
        self._tries: dict[Choice, int] = {}
        self._places: dict[Hashable, Cap] = {}
        self._readers: dict[Hashable, Cap] = {}
        """Where the conditions on flags stand. Their `_places` are where the flags are set."""
        self._runs: list[_Run] = []
        self._experiments: dict[Hashable, Way] = {}
        self._met: dict[Hashable, set[Hashable]] = {}
        """For each experiment, the steps that have shared a run with it."""
        self._forced: dict[Hashable, bool] = choices or {}
        self._start_run()

    @property
    def choices(self) -> dict[Hashable, bool]:
        """Those of the present run that are not left to the usual arm."""
        return self._forced

    def _start_run(self) -> None:
        self.enclosing: list[Choice] = []
        self.flags: dict[str, dict[Hashable, Arm]] = {}
        """For each name, the conditions whose arms give it a constant."""
        self._choices: dict[Hashable, bool] = {}
        self._facts: dict[tuple[Hashable, Hashable], bool] = {}
        self._equal_to: dict[Hashable, Hashable] = {}
        self._asked: dict[Hashable, list[_Question]] = {}
        self._ways: dict[Step | Experiment, Way] = {}

    @property
    def has_experiments(self) -> bool:
        return bool(self._experiments)

    def choose(
        self, place: Hashable, test: Value, usual: bool, other_matters: bool, at: Callable[[], Cap]
    ) -> Arm:
        """The arm to take. A condition met twice in one run gets the same answer."""
        fact = test.fact if isinstance(test, Unknown) and test.fact else (test, True, True)
        subject, value, equal = fact
        if place not in self._places:
            self._places[place] = at()
        holds = self._facts.get((subject, value))
        if holds is None:
            if subject in self._equal_to and not isinstance(value, Thing):
                holds = value is True and bool(self._equal_to[subject])
            else:
                holds = self._forced.get(place, usual) == equal
                if holds and not isinstance(value, Thing | bool):
                    self._equal_to[subject] = value
            self._facts[subject, value] = holds
            self._asked.setdefault(subject, []).append(_Question(place, value, equal))
        answer = holds == equal
        self._choices.setdefault(place, answer)
        self._taken.add((place, answer))
        way = (*self._way_to(subject, value, holds), (place, answer))
        other_way = (*self._way_to(subject, value, not holds), (place, not answer))
        if answer != usual or other_matters:
            self._want(other_way[-1], [other_way])
        return Arm(answer, way, other_way)

    def _way_to(self, subject: Hashable, value: Hashable, holds: bool) -> Way:
        """The answer is settled where it is first asked, and `mode == "a"` rules out `"b"`."""
        way = []
        for asked in self._asked[subject]:
            if asked.value == value:
                way.append((asked.place, holds == asked.equal))
                break
            if not isinstance(asked.value, Thing | bool) and not isinstance(value, Thing):
                if holds != (value is True and bool(asked.value)):
                    way.append((asked.place, not asked.equal))
        return tuple(way)

    def _want(self, goal: Choice, ways: list[Way]) -> None:
        if goal not in self._taken:
            whole = [(*self.enclosing, *way) for way in ways]
            if possible := [way for way in whole if _agrees(dict(way), way)]:
                self._wanted[goal] = possible

    def want_if_scored(self, arm: Arm) -> None:
        """An arm that does next to nothing is worth a run only where there is a model."""
        self._worth_a_score.setdefault(arm.other_way[-1], (*self.enclosing, *arm.other_way))

    def note_flags(self, names: Iterable[str], arm: Arm) -> None:
        setter = Arm(arm.truth, (*self.enclosing, *arm.way), (*self.enclosing, *arm.other_way))
        for name in names:
            self.flags.setdefault(name, {})[arm.place] = setter

    def settled_by_flags(
        self,
        place: Hashable,
        truth: bool,
        names: Iterable[str],
        other_matters: bool,
        at: Callable[[], Cap],
    ) -> Way:
        """`if scale:`, on a constant that other arms would have set otherwise."""
        found = {at: s for name in sorted(names) for at, s in self.flags.get(name, {}).items()}
        setters = list(found.values())[-MOST_SETTERS:]
        goal = (place, not truth)
        self._taken.add((place, truth))
        if other_matters and goal not in self._wanted:
            self._places.setdefault(place, self._places[setters[-1].place])
            self._readers[place] = at()
            ways = [_flipping(setters, [one]) for one in reversed(setters)]
            self._want(goal, [*ways, _flipping(setters, setters)] if len(setters) > 1 else ways)
        return _flipping(setters, [])

    def note_made(self, made: Iterable[Step | Experiment]) -> None:
        """These came about inside the arms that enclose the running statement."""
        way = tuple(self.enclosing)
        for entry in made:
            self._ways.setdefault(entry, way)

    def note_exit(self, arm: Arm) -> None:
        """An arm that returned early is not to be repeated on the way to what lies past it."""
        self._choices.pop(arm.place, None)

    def plan_next(self, record: Record, is_worth_a_run: Judge | None = None) -> bool:
        """Take in a finished run, and prepare another; False when none is needed."""
        self._remember(record)
        self._idle = set()  # what this run has found may give one of them its worth
        if is_worth_a_run:
            self._idle = {
                goal
                for goal, _ in self._pending()
                if not is_worth_a_run(goal, self._readers.get(goal[0]) or self._places[goal[0]])
            }
        self._start_run()
        self._forced = self._plan_arms() or self._plan_meeting()
        return bool(self._forced)

    def _remember(self, record: Record) -> None:
        steps: dict[Hashable, Way] = {
            (step.site.node, step.learner.name): self._ways.get(step, ())
            for step in record.steps
            if step.kind is not Kind.STATISTIC
        }
        uses = {(use.site, use.calls[:1]): use for use in record.experiments if not use.implied}
        for key, use in uses.items():
            self._experiments.setdefault(key, self._ways.get(use, ()))
            self._met.setdefault(key, set()).update(steps)
        self._runs.append(_Run(self._choices, steps))
        for goal, way in self._worth_a_score.items() if record.experiments else ():
            self._wanted.setdefault(goal, [way])

    def _pending(self) -> list[tuple[Choice, Way]]:
        pending = []
        for goal, ways in self._wanted.items():
            tries = self._tries.get(goal, 0)
            is_open = goal not in self._taken and goal not in self._idle
            if is_open and tries < max(MOST_TRIES, len(ways)):
                pending.append((goal, ways[tries % len(ways)]))
        return pending

    def _plan_arms(self) -> dict[Hashable, bool]:
        forced: dict[Hashable, bool] = {}
        # The linted file's arms go first. So do inner arms: to leave an outer one hides them.
        for goal, way in sorted(
            self._pending(), key=lambda want: (self._places[want[0][0]].is_imported, -len(want[1]))
        ):
            if _agrees(forced, way):
                forced.update(way)
                self._tries[goal] = self._tries.get(goal, 0) + 1
        return forced

    def _plan_meeting(self) -> dict[Hashable, bool]:
        """One option turns a step on and another the scoring: some run must have both."""
        for run in self._runs:
            forced: dict[Hashable, bool] = {}
            is_needed = False
            for key, way in self._experiments.items():
                for step in [step for step in run.steps if step not in self._met[key]]:
                    both = (*run.steps[step], *way)
                    if _agrees(dict(both), both) and _agrees(forced, both):
                        forced.update(both)
                        self._met[key].add(step)
                        is_needed = True
            if is_needed and (plan := run.choices | forced):
                return plan
        return {}

    def untried(self) -> list[Cap]:
        """The conditions with an arm that the planned run, or a later one, would have taken."""
        places = [place for (place, _), _ in self._pending()]
        places += [place for place, arm in self._forced.items() if (place, arm) not in self._taken]
        return [self._places[place] for place in dict.fromkeys(places or self._forced)]


def _agrees(choices: dict[Hashable, bool], way: Way) -> bool:
    return all(choices.get(place, answer) == answer for place, answer in way)


def _flipping(setters: Sequence[Arm], flipped: Sequence[Arm]) -> Way:
    choices = {place: answer for setter in setters for place, answer in setter.way}
    choices.update(choice for setter in flipped for choice in setter.other_way)
    return tuple(choices.items())
