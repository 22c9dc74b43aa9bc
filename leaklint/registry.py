"""The list of rules: every file below `checks/rules/`. Their explanations are in the catalogue."""

import os
from collections.abc import Iterator
from importlib import import_module

from leaklint.checks import rules
from leaklint.checks.rule import Rule


def _find_rules() -> Iterator[Rule]:
    for family in os.scandir(rules.__path__[0]):
        for name in os.listdir(family) if family.is_dir() else ():
            if name.startswith("lkl") and name.endswith(".py"):
                yield import_module(f"{rules.__name__}.{family.name}.{name[:-3]}").RULE


RULES = {rule.code: rule for rule in sorted(_find_rules(), key=lambda rule: rule.code)}
