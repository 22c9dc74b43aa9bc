"""`leaklint demo`: run the catalogue's programs, and measure what each fault does."""

from collections.abc import Callable
from importlib import import_module

_EXTRA = ("numpy", "scipy", "pandas", "sklearn", "imblearn", "matplotlib")


class DemoError(Exception):
    """The demonstration cannot run. The message names the cause."""


def run(code: str | None, plot: str | None, echo: Callable[[str], None]) -> None:
    """Run one rule's pair of programs or, with no code, compare the kinds of leak."""
    if code is not None and plot is not None:
        raise DemoError("--plot draws the table of all kinds of leak, so it takes no rule code")
    _require_extra()
    if code is not None:
        from leaklint.demo.pair import show_pair

        show_pair(code, echo)
        return

    from leaklint.demo.plot import check_destination, save_plot
    from leaklint.demo.table import show_table

    if plot is not None:
        check_destination(plot)  # before the long wait
    comparisons = show_table(echo)
    if plot is not None:
        save_plot(comparisons, plot)
        echo(f"\nWrote {plot}")


def _require_extra() -> None:
    for module in _EXTRA:
        try:
            import_module(module)
        except ImportError as error:
            raise DemoError(
                f"the demo needs the `reference` extra ({error}). "
                'Install it from a checkout of leaklint: pip install ".[reference]"'
            ) from error
