"""Shell completion for the arguments that name rules."""

import click

from leaklint.registry import RULES


def complete_rule(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    codes = [code for code in RULES if code.startswith(typed.upper())]
    return codes or [rule.name for rule in RULES.values() if rule.name.startswith(typed.lower())]


def complete_rule_list(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    earlier, comma, last = typed.rpartition(",")
    words = complete_rule(ctx, param, last) + (["ALL"] if "ALL".startswith(last) else [])
    return [earlier + comma + word for word in words]
