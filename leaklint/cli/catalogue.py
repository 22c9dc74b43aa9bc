"""The subcommands that teach: `rules`, `explain` and `demo`."""

import sys
from collections.abc import Iterator

import click

from leaklint.cli import console
from leaklint.cli.completion import complete_rule
from leaklint.errors import ConfigurationError
from leaklint.registry import RULES
from leaklint.reports import Style
from leaklint.reports.concise import paint
from leaklint.selection import find_code


@click.command()
def rules() -> None:
    """List the rules."""
    style = console.style_of(sys.stdout)
    width = max(len(rule.name) for rule in RULES.values())
    console.show(
        f"{paint(rule.code, style, bold=True)}  {rule.name:{width}}  "
        f"{'on' if rule.default else 'opt-in':6}  {rule.summary}"
        for rule in RULES.values()
    )


@click.command()
@click.argument("code", shell_complete=complete_rule)
def explain(code: str) -> None:
    """Explain a rule, with a leaky and a fixed program.

    CODE is a code such as LKL101, or a name such as fit-before-split.
    """
    console.show(_explanation(find_code(code), console.style_of(sys.stdout)))


def _explanation(code: str, style: Style) -> Iterator[str]:
    from leaklint.catalogue import entry

    page = entry(code)
    in_code = False
    for line in page.readme.rstrip().splitlines():
        in_code ^= line.startswith("```")
        yield paint(line, style, bold=True) if line.startswith("#") and not in_code else line
    for title, program in (("leaky.py", page.leaky), ("fixed.py", page.fixed)):
        yield from ("", paint(f"## {title}", style, bold=True), "")
        yield from ("```python", program.rstrip(), "```")


@click.command()
@click.argument("code", required=False, shell_complete=complete_rule)
@click.option("--plot", type=click.Path(dir_okay=False), help="Draw the scores in this file.")
def demo(code: str | None, plot: str | None) -> None:
    """Run a rule's leaky and fixed programs, and compare them.

    With no CODE, compare reported and honest scores for each kind of step. Needs the `reference`
    extra.
    """
    found = None if code is None else find_code(code)
    from leaklint.demo import DemoError, run

    try:
        run(found, plot, _echo)
    except DemoError as error:
        raise ConfigurationError(str(error)) from error


def _echo(text: str = "") -> None:
    console.show([text if console.style_of(sys.stdout).colour else click.unstyle(text)])
