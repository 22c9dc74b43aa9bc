import pytest

from tests.project.samples import FILL, TRAIN, places, prep, write_all
from tests.scratch import invoke, notebook, write

pytestmark = pytest.mark.usefixtures("project")
HELPER = {"libs/own/prep.py": prep(FILL)}


@pytest.mark.parametrize(
    "change",
    [
        "sys.path.append('../libs/own')",
        "sys.path.insert(0, 'libs/own')",
        r"sys.path.append('..\\libs\\own')",
        "sys.path += ['../libs/own']",
        "sys.path = ['../libs/own'] + sys.path",
        "sys.path[:0] = ['../libs/own']",
        "sys.path.extend(['nowhere', '../libs/own'])",
        "from sys import path\npath.append('../libs/own')",
        "site.addsitedir('../libs/own')",
        "sys.path.append(os.path.join(os.path.dirname(__file__), os.pardir, 'libs', 'own'))",
        "sys.path.append(dirname(dirname(abspath(__file__))) + '/libs/own')",
        "sys.path.append(str(Path(__file__).resolve().parents[1] / 'libs' / 'own'))",
        "ROOT = pathlib.Path(__file__).parent.parent\nsys.path.append(f'{ROOT}/libs/own')",
        "sys.path.append(Path.cwd().parent.joinpath('libs', 'own').as_posix())",
        "own = os.path.abspath('../libs/own')\nif own not in sys.path:\n    sys.path.append(own)",
        "for name in ['other', 'own']:\n    sys.path.append('../libs/' + name)",
    ],
)
def test_a_folder_that_is_added_is_searched(change):
    write_all({**HELPER, "app/a.py": f"{change}\n{TRAIN}", "app/b.ipynb": notebook(change, TRAIN)})
    assert [path for path, _, _ in places()] == ["app/a.py", "app/b.ipynb"]


@pytest.mark.parametrize(
    "change", ["", "sys.path.append(os.environ['LIBS'])", "other.path.append('../libs/own')"]
)
def test_no_other_folder_is(change):
    write_all({**HELPER, "app/a.py": f"# sys.path\n{change}\n{TRAIN}"})
    assert places() == []


def test_a_module_may_add_it_on_import():
    adder = "sys.path.append(os.path.dirname(__file__) + '/../libs/own')"
    write_all({**HELPER, "app/context.py": adder, "app/a.py": "import context\n" + TRAIN})
    assert places() == [("app/a.py", 5, "LKL101")]


@pytest.mark.parametrize(("how", "count"), [("insert(0, ", 1), ("append(", 0)])
def test_the_order_is_that_of_python(how, count):
    write_all({**HELPER, "prep.py": prep(), "a.py": f"sys.path.{how}'libs/own')\n{TRAIN}"})
    assert len(places()) == count


def test_a_bare_folder_hides_no_module_and_a_package_does():
    write_all({"prep.py": prep(FILL), "app/prep/notes.txt": "", "app/a.py": TRAIN})
    assert len(places()) == 1
    write("prep/__init__.py", prep())
    assert places() == []


def test_only_the_settings_can_lead_out_of_the_project():
    write_all({"../shared/prep.py": prep(FILL), "a.py": "sys.path.append('../shared')\n" + TRAIN})
    assert places() == []
    write("leaklint.toml", 'source-roots = ["../shared"]')
    assert places() == [("a.py", 5, "LKL101")]


def test_source_roots():
    write_all({**HELPER, "app/a.py": TRAIN, "leaklint.toml": 'source-roots = ["libs/own"]'})
    assert places() == [("app/a.py", 4, "LKL101")]
    write("leaklint.toml", 'source-roots = ["lib"]')
    assert "`source-roots`: `lib` is not a folder" in invoke("check").stderr
