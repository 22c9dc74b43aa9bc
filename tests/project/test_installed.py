"""`follow-packages`: installed code that is read like the project's own, and never run."""

import os
import sys
from pathlib import Path

import pytest

from tests.project.samples import FILL, TRAIN, places, prep, write_all
from tests.scratch import LEAKY, invoke, report, write

pytestmark = pytest.mark.usefixtures("project")
SITE = "../env/lib/python3.11/site-packages"
LEAK = [("train.py", 4, "LKL101")]
TRIPWIRE = 'open("was_run", "w").close()\n'


def use(module, follow="acme", environment="../env"):
    setting = f'environment = "{environment}"\n' if environment else ""
    write("leaklint.toml", f'follow-packages = ["{follow}"]\n' + setting)
    write("train.py", TRAIN.replace("prep import", f"{module} import"))


@pytest.mark.parametrize(
    ("module", "follow", "files"),
    [
        ("acme", "acme", {"acme.py": prep(FILL)}),
        ("acme", "acme", {"acme/__init__.py": "from .a import *", "acme/a.py": prep(FILL)}),
        ("acme", "acme", {"acme/__init__.py": prep(FILL), "acme.py": prep()}),
        ("acme.steps", "acme", {"acme/steps.py": prep(FILL)}),
        ("acme.steps", "acme.steps", {"acme/steps/__init__.py": prep(FILL)}),
    ],
    ids=["module", "package", "package before module", "namespace", "part of a namespace"],
)
def test_a_named_package_is_followed(module, follow, files):
    write_all({f"{SITE}/{name}": TRIPWIRE + text for name, text in files.items()})
    use(module, follow)
    assert places() == LEAK
    assert not os.path.exists("was_run")
    assert "acme" not in sys.modules


def test_a_namespace_package_may_lie_in_several_folders():
    write_all({f"{SITE}/acme/other.py": "", "../work/acme/steps.py": prep(FILL)})
    write(f"{SITE}/steps.pth", os.path.abspath("../work"))
    use("acme.steps")
    assert places() == LEAK


def test_an_editable_install_by_a_path_file_whose_code_is_not_run():
    write("../work/src/acme/__init__.py", prep(FILL))
    write(f"{SITE}/acme.pth", f"# a note\nimport os; {TRIPWIRE}{os.path.abspath('../work/src')}\n")
    use("acme")
    assert places() == LEAK
    assert not os.path.exists("was_run")


def test_an_editable_install_by_a_finder_module():
    write("../work/lib/steps.py", prep(FILL))
    mapping = {"acme": os.path.abspath("../work/lib")}
    write(f"{SITE}/__editable___acme_1_finder.py", f"{TRIPWIRE}MAPPING: dict = {mapping!r}\n")
    use("acme.steps")
    assert places() == LEAK
    assert not os.path.exists("was_run")


@pytest.mark.parametrize(
    ("environment", "site"),
    [
        (None, ".venv/lib/python3.12/site-packages"),
        ("../e", "../e/Lib/site-packages"),
        ("../t", "../t"),
    ],
)
def test_other_environments(environment, site):
    write(f"{site}/acme.py", prep(FILL))
    use("acme", environment=environment)
    assert places() == LEAK


def test_with_no_environment_leaklints_own_is_used(monkeypatch):
    write(f"{SITE}/acme.py", prep(FILL))
    monkeypatch.syspath_prepend(os.path.abspath(SITE))
    use("acme", environment=None)
    assert places() == LEAK


def test_nothing_is_read_unless_it_is_named():
    write_all({f"{SITE}/other.py": prep(FILL), f"{SITE}/acme/a.py": "from other import prepare"})
    write(f"{SITE}/acme/b.py", prep(FILL))
    for module, follow in (("other", "acme"), ("acme.a", "acme"), ("acme.b", "acme.a")):
        use(module, follow)
        assert places() == []


def test_the_projects_own_module_comes_first():
    write_all({f"{SITE}/acme.py": prep(FILL), "acme.py": prep()})
    use("acme")
    assert places() == []


def test_a_mistake_that_lies_wholly_in_the_package_stands_on_the_call():
    body = "".join(f"    {line}\n" for line in LEAKY.splitlines())
    write(f"{SITE}/acme.py", "def train():\n" + body)
    use("acme")
    write("train.py", "import acme\nacme.train()\n")
    assert places() == [("train.py", 2, "LKL101")]
    before = Path(f"{SITE}/acme.py").read_text()
    invoke("check", "--fix")
    assert Path(f"{SITE}/acme.py").read_text() == before


def test_a_missing_package_gives_a_warning_and_the_cache_sees_it_come_and_change():
    use("acme")
    (problem,) = report()["problems"]
    assert "`acme` is in `follow-packages`, but is not installed" in problem["message"]
    write(f"{SITE}/acme.py", prep(FILL))
    assert places() == LEAK
    write(f"{SITE}/acme.py", prep())
    assert places() == []


@pytest.mark.parametrize(
    "line", ['follow-packages = ["acme-features"]', "follow-packages = [1]", "environment = 3"]
)
def test_a_faulty_setting_is_an_error_that_names_it(line):
    write_all({"leaklint.toml": line, "train.py": TRAIN})
    result = invoke("check")
    assert result.exit_code == 2
    assert line.split()[0] in result.stderr
