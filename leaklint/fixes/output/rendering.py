"""Putting new code in place of parts of the user's, with libcst, which keeps all the rest."""

import ast

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

from leaklint.fixes.change import Doubt, require
from leaklint.fixes.code.program import Replacements
from leaklint.fixes.code.syntax import shape
from leaklint.sources.decoding import utf8

Range = tuple[int, int, int, int]
_TIGHT = (
    cst.Name,
    cst.Attribute,
    cst.Call,
    cst.Subscript,
    cst.BaseString,
    cst.BaseNumber,
    cst.DictComp,
    cst.ListComp,
)


def render(text: str, node: ast.expr | ast.stmt, replacements: Replacements) -> str:
    """`text` is that of `node`, and the replacements are for nodes within it."""
    is_expression = isinstance(node, ast.expr)
    # Brackets let an expression run over several lines, as it may have done in its statement.
    code = f"({text})" if is_expression else text
    try:
        parsed = ast.parse(code).body[0]
        seen = parsed.value if is_expression and isinstance(parsed, ast.Expr) else parsed
        require(shape(seen) == shape(node), "the code is not plain Python")
        if not replacements:
            return text
        wanted = {_range(text, node, part): new for part, new in replacements.items()}
        replacer = _Replacer(wanted, int(is_expression))
        result = MetadataWrapper(cst.parse_module(code)).visit(replacer).code
    except (SyntaxError, IndexError, cst.ParserSyntaxError) as error:
        raise Doubt("the code is not plain Python") from error
    require(not wanted, "the code is not plain Python")
    return result[1:-1] if is_expression else result


def _range(text: str, whole: ast.expr | ast.stmt, part: ast.expr) -> Range:
    """Where a part stands in `text`, in characters."""
    lines = text.split("\n")

    def place(line: int, offset: int) -> tuple[int, int]:
        row = line - whole.lineno
        offset -= 0 if row else whole.col_offset
        return row + 1, len(utf8(lines[row])[:offset].decode("utf-8", "surrogatepass"))

    last = place(part.end_lineno or part.lineno, part.end_col_offset or 0)
    return *place(part.lineno, part.col_offset), *last


class _Replacer(cst.CSTTransformer):
    """Takes each replacement out of `wanted` as it is made."""

    METADATA_DEPENDENCIES = (PositionProvider,)

    def __init__(self, wanted: dict[Range, str], opening: int) -> None:
        self._wanted = wanted
        self._opening = opening

    def on_leave(self, original_node: cst.CSTNodeT, updated_node: cst.CSTNodeT) -> cst.CSTNodeT:
        if not isinstance(updated_node, cst.BaseExpression):
            return updated_node
        at = self.get_metadata(PositionProvider, original_node)
        first, last = (
            (p.line, p.column - self._opening * (p.line == 1)) for p in (at.start, at.end)
        )
        code = self._wanted.pop((*first, *last), None)
        if code is None:
            return updated_node
        new = cst.parse_expression(f"({code})")
        lpar, rpar = new.lpar[1:], new.rpar[:-1]
        if not (lpar or updated_node.lpar or isinstance(new, (*_TIGHT, type(updated_node)))):
            lpar, rpar = new.lpar, new.rpar
        brackets = {"lpar": [*updated_node.lpar, *lpar], "rpar": [*rpar, *updated_node.rpar]}
        return new.with_changes(**brackets)  # type: ignore[return-value]
