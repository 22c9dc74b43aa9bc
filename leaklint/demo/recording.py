"""Run a catalogue program as it stands, and watch from outside what is fitted and scored."""

import io
from collections.abc import Callable
from contextlib import ExitStack, redirect_stdout
from functools import wraps
from typing import Any, NamedTuple
from unittest.mock import patch

from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from leaklint import reference

_STEPS = [getattr(reference, name) for name in reference.__all__]
_MODELS = [KNeighborsClassifier, LogisticRegression, RandomForestClassifier]


class Call(NamedTuple):
    estimator: Any
    X: Any
    y: Any


class Run(NamedTuple):
    names: dict[str, Any]
    """The program's globals, as it left them."""
    output: str
    step_fits: list[Call]
    model_fits: list[Call]
    model_scores: list[Call]


def record(program: str) -> Run:
    run = Run({"__name__": "__main__"}, "", [], [], [])
    watched = [
        (_STEPS, ("fit", "fit_transform", "fit_resample"), run.step_fits),
        (_MODELS, ("fit",), run.model_fits),
        (_MODELS, ("score",), run.model_scores),
    ]
    with ExitStack() as stack:
        for classes, methods, calls in watched:
            busy: set[int] = set()
            for cls in classes:
                for name in methods:
                    if hasattr(cls, name):
                        spy = _spy(getattr(cls, name), calls, busy)
                        stack.enter_context(patch.object(cls, name, spy))
        output = stack.enter_context(redirect_stdout(io.StringIO()))
        exec(program, run.names)
    return run._replace(output=output.getvalue().strip())


def _spy(method: Callable[..., Any], calls: list[Call], busy: set[int]) -> Callable[..., Any]:
    @wraps(method)
    def spy(estimator: Any, X: Any, *arguments: Any, **keywords: Any) -> Any:
        # `fit_transform` calls `fit`, and the two are one event.
        if id(estimator) in busy:
            return method(estimator, X, *arguments, **keywords)
        calls.append(Call(estimator, X, arguments[0] if arguments else keywords.get("y")))
        busy.add(id(estimator))
        try:
            return method(estimator, X, *arguments, **keywords)
        finally:
            busy.remove(id(estimator))

    return spy
