"""Magics that run no Python of the user's, and yet give names new values or take them away."""

import keyword
import re

from leaklint.sources.stand_ins import UNKNOWN, forgetting

_NAME = r"[^\W\d]\w*"
# `%%bigquery --project acme df`: the variable is the word that belongs to no option.
_SWITCH = r"--(?:use_\w+|verbose|dry_run|no_query_cache|cache|eager|graph)|-[ce]"
_QUERY_OPTION = rf"\s(?:{_SWITCH})(?!\S)|\s--?\w+(?:[=\s]+(?:\{{.*\}}|\S+))?"
_OUTPUT_OPTION = r"\s(?:-o|--out|--output|--err)[=\s]+([\w,]+)"
_HAVE_OUTPUT_OPTION = {"r", "octave", "matlab", "spark", "sql", "bash", "sh", "script"}


def rebinding_code(magic: str, arguments: str) -> str:
    """One line of Python with the effect on names of a magic. Empty if it has none.

    `arguments` is all that follows the magic's name, a cell's body included.
    """
    line = arguments.partition("\n")[0]
    words = line.partition("#")[0].split()
    operands = [word for word in words if not word.startswith("-")]
    names: list[str] = []
    match magic.lower():
        # `%reset out` clears the history alone.
        case "reset" if not operands:
            return forgetting("")
        case "reset_selective" if operands:
            # The operand is a regular expression. Unless it is a plain word, it may match any name.
            return forgetting(operands[0] if operands[0].isidentifier() else "")
        case "store" if "-r" in words:
            if not operands:
                return forgetting("")
            names = operands
        case "xdel" | "rpull":
            names = operands
        case "bigquery" | "bqsql" | "sparksql":
            names = re.sub(_QUERY_OPTION, "", line).split()[:1]
        case "sql" | "jupysql":
            # `df << SELECT ...`, and not the shift in `SELECT flags << 1`.
            query = re.split(r"(?i)\b(?:select|with|update|insert)\s", arguments, maxsplit=1)[0]
            names = re.findall(rf"\s({_NAME})\s*(?:=\s*)?<<", query)[:1]
    if magic.lower() in _HAVE_OUTPUT_OPTION:
        names += ",".join(re.findall(_OUTPUT_OPTION, line)).split(",")
    valid = (name for name in names if name.isidentifier() and not keyword.iskeyword(name))
    return "; ".join(f"{name} = {UNKNOWN}" for name in valid)
