"""`leaklint server`."""

from importlib.util import find_spec

import click

from leaklint.errors import ConfigurationError


@click.command()
# VS Code's client adds this to every server's command.
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)
def server() -> None:
    """Serve an editor, on standard input and output.

    It speaks the Language Server Protocol, and needs the `server` extra.
    """
    if find_spec("pygls") is None:
        raise ConfigurationError(
            "the server needs the `server` extra. "
            'Install it from a checkout of leaklint: pip install ".[server]"'
        )
    from leaklint.server.running import serve

    serve()
