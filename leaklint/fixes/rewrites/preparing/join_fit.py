"""`scaler.fit(X)`, and `scaler.transform(X)` on the next line, become one `fit_transform`."""

import ast

from leaklint.checks.detection import Detection
from leaklint.fixes.change import Change, Inapplicable
from leaklint.fixes.code.program import Program
from leaklint.fixes.code.syntax import INLINE_SCOPES, alike, called, name_of, receiver


def join_fit(program: Program, detection: Detection) -> Change:
    fit = detection.at.site.node
    match statement := program.statement(fit):
        case ast.Expr(value=ast.Call(args=[data], keywords=[]) as call) if called(call) == "fit":
            below, subject = next(program.following(statement), statement), name_of(receiver(call))
            uses = [one for one in program.names_in(below) if one.id == subject]
            match program.parents[program.parents[uses[0]]] if len(uses) == 1 else None:
                case ast.Call(args=[again], keywords=[]) as applied if alike(again, data):
                    around = (up for up in program.ancestors(applied) if isinstance(up, ast.expr))
                    is_sure = not any(isinstance(up, (*INLINE_SCOPES, ast.IfExp)) for up in around)
                    if called(applied) == "transform" and is_sure and not hasattr(below, "body"):
                        change = Change()
                        change.removed.append(statement)
                        change.replaced[applied.func] = f"{subject}.fit_transform"
                        return change
    raise Inapplicable("the step is not applied right after its fit")
