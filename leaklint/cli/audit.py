"""`leaklint audit`: its flags. The work is in `auditing`, which `--help` need not import."""

from typing import Any

import click

from leaklint.cli.check import FILE, RULE_LIST, jobs_option


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(readable=False))
@click.option(
    "--format", type=click.Choice(["text", "json", "html"]), default="text", help="Default: text."
)
@click.option("--output-file", type=FILE, help="Write the report here, not to standard output.")
@click.option("--require-clear", is_flag=True, help="Exit with 1 unless the scores can be trusted.")
@click.option("--extend-select", **RULE_LIST, help="Hold the scores to these rules as well.")
@click.option("--exclude", multiple=True, metavar="GLOB", help="Skip these paths. Repeatable.")
@click.option("--config", type=FILE, help="Use this settings file, not the nearest one.")
@click.option("--baseline", type=FILE, help="Show which findings this file holds.")
@click.option("--no-cache", is_flag=True, help="Neither read nor write results of earlier runs.")
@jobs_option
@click.pass_context
def audit(ctx: click.Context, /, **flags: Any) -> None:
    """Show why each score can be trusted, or why leaklint cannot tell.

    A score is clear, leaky, unknown, or on the training rows. With no PATHS, audit the working
    directory.

    Exit status: 0; with --require-clear, 1 if a score is leaky or unknown, or if there is none;
    2 if something could not be checked.
    """
    from leaklint.cli.auditing import Flags, run_audit

    ctx.exit(run_audit(Flags(**flags)))
