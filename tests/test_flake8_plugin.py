import ast
import sys
from argparse import Namespace
from pathlib import Path

import pytest

from leaklint import analysis
from leaklint.flake8_plugin import Plugin
from tests.marked import SILENCED, STILL_FOUND
from tests.scratch import (
    CHECKOUT,
    CLEAN,
    LEAKY,
    OPT_IN,
    invoke,
    notebook,
    recipes,
    report,
    run,
    write,
)

pytestmark = pytest.mark.usefixtures("project")


def flake8(*arguments, **options):
    """What the plugin said, through the real flake8: path, line, column, code and text."""
    layout = "--format=%(path)s|%(row)d|%(col)d|%(code)s|%(text)s"
    done = run(sys.executable, "-m", "flake8", layout, *arguments, **options)
    assert done.stderr == ""
    rows = (line.split("|", 4) for line in done.stdout.splitlines())
    return sorted(
        (Path(path).as_posix(), int(line), int(column), code, text)
        for path, line, column, code, text in rows
        if code.startswith("LKL")
    )


def places(*arguments, **options):
    return [said[:4] for said in flake8(*arguments, **options)]


def command(*arguments):
    return sorted(
        (
            Path(found["path"]).as_posix(),
            found["line"],
            found["column"],
            found["code"],
            f"{found['message']} [{found['impact']}]; {found['help']}",
        )
        for found in report(*arguments)["findings"]
    )


def test_a_file_with_columns_in_characters():
    write("a.py", "\ufeff" + LEAKY.replace("X_scaled", "größen_X"))
    assert places("a.py") == [("a.py", 8, 12, "LKL101")]


def test_unsaved_text_on_standard_input():
    write("a.py", CLEAN)
    assert places("-", input=LEAKY) == [("stdin", 8, 12, "LKL101")]
    assert places("--stdin-display-name", "a.py", "-", input=LEAKY) == [("a.py", 8, 12, "LKL101")]


def is_python(path):
    """flake8 runs no plugin on a file that Python itself cannot parse."""
    try:
        return path.endswith(".py") and bool(ast.parse(Path(path).read_bytes()))
    except (SyntaxError, ValueError):
        return False


@pytest.mark.filterwarnings("ignore:invalid escape")
def test_it_agrees_with_the_command_on_every_script_fixture():
    # In a project of several files, a finding may stand where flake8 cannot report it.
    samples = [path for path in (CHECKOUT / "fixtures").iterdir() if path.name != "projects"]
    folders = [str(path) for path in (*samples, CHECKOUT / "rules") if path.is_dir()]
    write("all.toml", 'select = ["ALL"]')
    said = flake8("--leaklint-config", "all.toml", "--select", "LKL", *folders)
    assert said == [
        each for each in command("--config", "all.toml", *folders) if is_python(each[0])
    ]
    assert len({code for _, _, _, code, _ in said}) > 10


def test_it_agrees_with_the_command_on_markers():
    for name, text in (SILENCED | STILL_FOUND).items():
        write(f"{name}.py", text)
    assert flake8() == command()
    assert {path for path, *_ in command()} == {f"{name}.py" for name in STILL_FOUND}
    assert len(places("--disable-noqa")) == len(SILENCED | STILL_FOUND)


def test_it_agrees_with_the_command_on_settings_and_the_baseline():
    write("old.py", LEAKY)
    invoke("check", "--write-baseline", "accepted.json")
    write(
        "leaklint.toml",
        'extend-select = ["LKL106"]\nexclude = ["archive"]\nbaseline = "accepted.json"\n'
        'per-file-ignores = {"lesson.py" = ["ALL"]}',
    )
    for name in ("new.py", "lesson.py", "archive/a.py"):
        write(name, LEAKY)
    write("codes.py", OPT_IN)
    assert flake8() == command()
    assert [path for path, *_ in command()] == ["codes.py", "new.py"]


def test_only_a_whole_code_turns_on_an_opt_in_rule():
    write("a.py", OPT_IN)
    assert places("--extend-select", "LKL") == []
    assert places("--extend-select", "LKL106") == [("a.py", 8, 12, "LKL106")]


def test_the_documented_setting_survives_a_select():
    write("a.py", LEAKY)
    write(".flake8", *recipes("integrations.md", "ini"))
    assert places("--select", "E,F") == [("a.py", 8, 12, "LKL101")]


def test_a_named_notebook_gives_nothing():
    write("a.ipynb", notebook(LEAKY))
    assert places("a.ipynb") == []


def as_vs_code(joined):
    """Its Flake8 extension joins a notebook's cells, and puts `pass` for each magic."""
    layout = "--format=%(row)d,%(col)d,%(code).1s,%(code)s:%(text)s"
    arguments = [
        layout,
        "--select=LKL",
        "--stdin-display-name",
        str(Path("a.ipynb").resolve()),
        "-",
    ]
    return run(sys.executable, "-m", "flake8", *arguments, input=joined).stdout


def test_a_notebook_s_joined_cells_on_standard_input():
    write("a.ipynb", notebook(CLEAN))
    assert as_vs_code("pass\n" + LEAKY + "await done()\n").startswith("9,12,L,LKL101:`scaler` ")
    assert as_vs_code(notebook(LEAKY)) == ""
    write("leaklint.toml", 'per-file-ignores = {"*.ipynb" = ["LKL101"]}')
    assert as_vs_code(LEAKY) == ""


def test_bad_settings_are_a_message_not_a_crash():
    write("leaklint.toml", "selct = []")
    ((_, line, _, code, text),) = flake8("-", input=LEAKY)
    assert (line, code) == (1, "LKL000")
    assert "leaklint.toml: unknown setting `selct`" in text


def test_an_internal_failure_is_a_message_not_a_crash(monkeypatch):
    monkeypatch.setattr(analysis, "analyse", lambda *arguments: 1 / 0)
    options = Namespace(leaklint_config=None, select=None, extend_select=None, disable_noqa=False)
    ((_, _, message, _),) = Plugin(ast.parse(LEAKY), [LEAKY], "a.py", options).run()
    assert message.startswith("LKL000 not checked for leakage: internal error (ZeroDivisionError")
