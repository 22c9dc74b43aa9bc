import subprocess
import sys

import numpy as np
import pytest

from leaklint import demo
from leaklint.demo import comparison, plot, table


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    """The output and the plot of one run, on the first three seeds."""
    lines, picture = [], tmp_path_factory.mktemp("demo") / "impact.PNG"
    with pytest.MonkeyPatch.context() as patch:
        for module in (comparison, plot, table):
            patch.setattr(module, "SEEDS", range(3))
        demo.run(None, str(picture), lines.append)
    return lines, picture


@pytest.mark.parametrize("kind", comparison.KINDS, ids=lambda kind: kind.name)
def test_the_table_bears_out_the_impact_levels(shown, kind):
    (row,) = (line for line in shown[0] if line.startswith(kind.name))
    reported, honest, gap = map(float, row.split()[-6::2])
    assert gap == pytest.approx(reported - honest, abs=0.002)
    is_slight = kind.impact in ("negligible", "small")
    assert abs(gap) < 0.01 if is_slight else gap > 0.1
    assert any("tiny" in line and kind.name.lower() in line for line in shown[0]) == is_slight


def test_the_plot_is_written(shown):
    assert shown[1].read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("code", "name", "cause"),
    [
        (None, "absent/plot.png", "there is no folder"),
        (None, "plot.txt", "must end in one of .png"),
        (None, "folder.png", "it is a folder"),
        ("LKL101", "plot.png", "takes no rule code"),
    ],
)
def test_a_plot_that_cannot_be_made_is_refused_before_any_work(tmp_path, code, name, cause):
    (tmp_path / "folder.png").mkdir()
    with pytest.raises(demo.DemoError, match=cause):
        demo.run(code, str(tmp_path / name), pytest.fail)


def test_a_failed_write_is_a_clear_error(tmp_path):
    scores = comparison.Comparison(comparison.KINDS[0], np.ones(2), np.zeros(2))
    with pytest.raises(demo.DemoError, match="cannot write"):
        plot.save_plot([scores], str(tmp_path / "gone" / "plot.svg"))


def run_command(setup, *arguments, text=""):
    program = f"import atexit, sys; {setup}; from leaklint.cli import main; main()"
    command = [sys.executable, "-c", program, *arguments]
    return subprocess.run(command, input=text, capture_output=True, text=True)


def test_without_the_extra_the_command_says_how_to_install_it():
    result = run_command("sys.modules.update(numpy=None, sklearn=None)", "demo")
    assert result.returncode == 2
    assert 'pip install ".[reference]"' in result.stderr
    assert "Traceback" not in result.stderr


def test_checking_imports_none_of_this():
    leak = "X_train = StandardScaler().fit_transform(X_train)\n"
    leak += leak.replace("train", "test")
    result = run_command("atexit.register(lambda: print(*sys.modules))", "check", "-", text=leak)
    assert "LKL201" in result.stdout
    heavy = {"leaklint.reference", "leaklint.demo", "numpy", "pandas", "sklearn", "matplotlib"}
    assert not heavy & set(result.stdout.split())
