"""`leaklint server`."""

import click

from leaklint.errors import ConfigurationError


@click.command()
# VS Code's client adds this to every server's command.
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)
def server() -> None:
    """Serve an editor, on standard input and output.

    It speaks the Language Server Protocol, and needs the `server` extra.
    """
    from leaklint.server import is_installed

    if not is_installed():
        raise ConfigurationError(
            "the server needs the `server` extra. "
            'Install it from a checkout of leaklint: pip install ".[server]"'
        )
    from leaklint.server.running import serve

    serve()
