"""The top of the command: choosing a subcommand, and turning every failure into a status."""

import os
from typing import Any

import click

from leaklint import __version__
from leaklint.cli import INTERRUPTED, console
from leaklint.cli.audit import audit
from leaklint.cli.catalogue import demo, explain, rules
from leaklint.cli.check import check
from leaklint.cli.server import server
from leaklint.errors import suggestion


class _Group(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """`leaklint PATH` is short for `leaklint check PATH`."""
        console.prepare_streams()
        if args and args[0] not in (*self.commands, "--version", *ctx.help_option_names):
            word = args[0]
            mistyped = word.isalpha() and not os.path.lexists(word) and not ctx.resilient_parsing
            if mistyped and (hint := suggestion(word, self.commands)):
                ctx.fail(f"no command or path is called `{word}`{hint}")
            args = ["check", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit):
            raise
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            raise  # click ends quietly
        except Exception as error:
            console.complain_of(error)
        ctx.exit(2)


@click.group(
    cls=_Group,
    commands=[check, audit, rules, explain, demo, server],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, message="%(prog)s %(version)s")
def leaklint() -> None:
    """Find data leakage in Python scripts and notebooks.

    `leaklint PATH` is short for `leaklint check PATH`.
    """
