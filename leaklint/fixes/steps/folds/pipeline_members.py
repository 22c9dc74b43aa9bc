"""Whether an object can stand in a pipeline, which clones it and passes it the labels."""

import ast

from leaklint.fixes.code.imports import imports_of
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import COMPOSITES, called, calls_in, receiver
from leaklint.fixes.code.variables import value_of
from leaklint.libraries.estimators.classes import LEARNING, STATELESS, UNDERSAMPLERS

_FOR_LABELS = frozenset({"LabelEncoder", "LabelBinarizer", "MultiLabelBinarizer"})


def fits_in_pipeline(program: Program, subject: ast.expr) -> bool:
    built: ast.expr | None = value_of(program, subject)
    while called(built) in ("fit", "set_output", "set_params"):
        inner = receiver(built)
        built = inner and value_of(program, inner)
    if not isinstance(built, ast.Call):
        return False
    own = [node for call in calls_in(built) for node in program.declared.get(called(call), ())]
    classes = [node for node in own if isinstance(node, ast.ClassDef)]
    if not all("BaseEstimator" in map(ast.unparse, one.bases) for one in classes):
        return False
    sources = imports_of(program, called(built))
    name = sources[0][0].rpartition(".")[2] if sources else called(built)
    is_known = any(name in table for table in (LEARNING, STATELESS, UNDERSAMPLERS, COMPOSITES))
    return is_known and name not in _FOR_LABELS
