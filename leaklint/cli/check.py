"""`leaklint check`: its flags. The work is in `checking`, which `--help` need not import."""

from typing import Any

import click

from leaklint.cli.completion import complete_rule_list
from leaklint.findings import IMPACTS
from leaklint.reports import FORMATS

FILE = click.Path(dir_okay=False, readable=False)
RULE_LIST: dict[str, Any] = {
    "multiple": True,
    "metavar": "RULES",
    "shell_complete": complete_rule_list,
}
jobs_option = click.option(
    "--jobs",
    type=click.IntRange(1, 60),
    metavar="N",
    help="Use N processes. Default: every core, if there is enough to do.",
)


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(allow_dash=True, readable=False))
@click.option("--format", type=click.Choice(FORMATS), default="full", help="Default: full.")
@click.option("--output-file", type=FILE, help="Write the report here, not to standard output.")
@click.option("--statistics", is_flag=True, help="Count the findings of each rule.")
@click.option("--stdin-filename", type=FILE, help="Check standard input as if it were this file.")
@click.option("--select", **RULE_LIST, help="Run only these rules.")
@click.option("--extend-select", **RULE_LIST, help="Run these rules as well.")
@click.option("--ignore", **RULE_LIST, help="Do not run these rules.")
@click.option("--min-impact", type=click.Choice(IMPACTS), help="Hide findings that matter less.")
@click.option("--exclude", multiple=True, metavar="GLOB", help="Skip these paths. Repeatable.")
@click.option("--force-exclude", is_flag=True, help="Skip excluded files even if they are named.")
@click.option("--skip-other-files", is_flag=True, help="Skip named files that hold no Python.")
@click.option("--with-dependents", is_flag=True, help="Also check files that import these.")
@click.option("--config", type=FILE, help="Use this settings file, not the nearest one.")
@click.option("--baseline", type=FILE, help="Report only findings that this file does not hold.")
@click.option("--write-baseline", type=FILE, help="Accept today's findings, in this file.")
@click.option("--fix", is_flag=True, help="Rewrite the code where that is safe.")
@click.option("--unsafe-fixes", is_flag=True, help="Also make fixes that may depend on the data.")
@click.option("--diff", is_flag=True, help="Show what --fix would change, and write nothing.")
@click.option("--no-cache", is_flag=True, help="Neither read nor write results of earlier runs.")
@click.option("--strict", is_flag=True, help="Exit with 2 if any code had to be skipped.")
@click.option("--exit-zero", is_flag=True, help="Exit with 0 even if there are findings.")
@jobs_option
@click.pass_context
def check(ctx: click.Context, /, **flags: Any) -> None:
    """Check scripts, notebooks and folders for leakage.

    With no PATHS, check the working directory; `-` reads standard input. RULES are codes,
    prefixes, names or ALL, separated by commas.

    Exit status: 0 no findings, 1 findings, 2 something could not be checked.
    """
    from leaklint.cli.checking import Flags, run_check

    ctx.exit(run_check(Flags(**flags)))
