import pytest

from leaklint.domain.extensions import Extensions
from leaklint.settings import Options, SettingsFinder
from leaklint.settings.files import KEYS
from tests.scratch import CHECKOUT, LARGE, LEAKY, OPT_IN, found, invoke, recipes, write

A, B, C = ("a.py", "LKL101"), ("b.py", "LKL202"), ("c.py", "LKL106")


@pytest.fixture(autouse=True)
def scripts(project):
    for name, text in {"a.py": LEAKY, "b.py": LARGE, "c.py": OPT_IN}.items():
        write(name, text)


@pytest.mark.parametrize(
    ("settings", "flags", "expected"),
    [
        ("", "", [A, B]),
        ('select = ["LKL2"]', "", [B]),
        ("select = []", "", []),
        ('extend-select = ["categories-before-split"]', "", [A, B, C]),
        ('ignore = ["LKL101"]', "", [B]),
        ('min-impact = "large"', "", [B]),
        ('exclude = ["./b.py"]', "", [A]),
        ('exclude = ["b.py"]', "b.py", [B]),
        ('exclude = ["b.py"]', "b.py --force-exclude", []),
        ('per-file-ignores = {"a.*" = ["LKL1"], "b.py" = ["LKL101"]}', "", [B]),
        ('ignore = ["LKL101"]', "--select LKL1,LKL202 --ignore LKL106", [A, B]),
        ('ignore = ["LKL101"]', "--extend-select LKL101", [A, B]),
        ('select = ["LKL101", "LKL202"]', "--ignore LKL1", [B]),
        ('min-impact = "large"', "--min-impact small", [A, B]),
        ('exclude = ["b.py"]', "--exclude a.py", [B]),
    ],
)
@pytest.mark.parametrize(
    ("name", "header"), [("leaklint.toml", ""), ("pyproject.toml", "[tool.leaklint]\n")]
)
def test_settings_apply_and_flags_win(name, header, settings, flags, expected):
    write(name, header + settings)
    assert found(*flags.split()) == expected


def test_each_file_takes_the_nearest_settings():
    write("pyproject.toml", '[tool.leaklint]\nignore = ["LKL101"]')
    write("own/leaklint.toml", 'exclude = ["/old"]')
    write("plain/pyproject.toml", '[project]\ndependencies = ["leaklint-static"]')
    for name in ("own/deep/a.py", "own/old/a.py", "plain/a.py"):
        write(name, LEAKY)
    assert found() == [B, ("own/deep/a.py", "LKL101")]
    assert found(".", "own", "plain/a.py") == found()


def test_leaklint_toml_wins_in_its_folder_and_config_wins_everywhere():
    write("pyproject.toml", '[tool.leaklint]\nselect = ["LKL101"]')
    write("leaklint.toml", '[tool.leaklint]\nselect = ["LKL202"]')
    assert found() == [B]
    assert found("--config", "pyproject.toml") == [A]


def test_patterns_are_relative_to_the_settings_file(monkeypatch):
    write("leaklint.toml", 'exclude = ["work/x.py"]\nper-file-ignores = {"work/t" = ["ALL"]}')
    for name in ("work/x.py", "work/y.py", "work/t/deep/z.py"):
        write(name, LEAKY)
    monkeypatch.chdir("work")
    assert found() == [("y.py", "LKL101")]


def test_exclude_takes_a_full_path(project):
    assert found("--exclude", str(project / "a.py")) == [B]


def test_windows_line_ends_and_a_bom():
    write("pyproject.toml", '\ufeff[tool.leaklint]\r\nselect = ["LKL202"]\r\n')
    assert found() == [B]


def test_declared_names_reach_the_analysis():
    write(
        "leaklint.toml", 'learning-steps = ["a.B"]\nstateless-steps = ["c.d"]\nsplitters = ["e.f"]'
    )
    settings = SettingsFinder(Options()).for_file("a.py")
    assert settings.extensions == Extensions(("a.B",), ("c.d",), ("e.f",))


@pytest.mark.parametrize(
    ("marker", "path", "root"),
    [
        ("p/leaklint.toml", "p/src/a.py", "p"),
        ("p/setup.py", "p/src/a.py", "p"),
        ("p/.git/HEAD", "p/src/a.py", "p"),
        ("p/notes.txt", "p/src/a.py", "."),
        ("p/notes.txt", "../elsewhere/a.py", "../elsewhere"),
    ],
)
def test_the_project_root(project, marker, path, root):
    write(marker, "")
    assert SettingsFinder(Options()).root_of(path) == str((project / root).resolve())


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("[tool.leaklint]\nmin_impact = 'large'", "`min_impact`; did you mean `min-impact`?"),
        ("[tool.leaklint]\ncolour = true", "the settings are select"),
        ("[tool.leaklint]\nselect = ['LKL1O1']", "did you mean `LKL101`?"),
        ("[tool.leaklint]\nselect = 'LKL101'", 'a list of strings, such as ["LKL101"]'),
        ("[tool.leaklint]\nignore = [101]", "`ignore` must be a list of strings"),
        ("[tool.leaklint]\nmin-impact = 'lrage'", "did you mean `large`?"),
        ("[tool.leaklint]\nper-file-ignores = ['a.py']", "must be a table"),
        ("[tool.leaklint.per-file-ignores]\n'a.py' = ['LK101']", "did you mean `LKL101`?"),
        ("[tool.leaklint.per-file-ignores]\na.py = ['LKL101']", "in quotes"),
        ("[tool.leaklint.per-file-ignores]\n'!a.py' = ['LKL101']", "cannot be negated"),
        ("[tool.leaklint]\nexclude = ['[z-a]']", "not a valid pattern"),
        ("[tool.leaklint]\nsplitters = ['acme:split']", "not a qualified name"),
        ("[tool.leaklint]\nbaseline = true", "must be a file name"),
        ("[tool]\nleaklint = 1", "must be a table"),
        ("[tools.leaklint]", "did you mean `[tool.leaklint]`?"),
        ("[tool.leaklint-static]", "did you mean `[tool.leaklint]`?"),
        ("[tool.leaklint]\nselect = [", "invalid TOML"),
        ("[tool.leaklint]".encode("utf-16"), "must be saved as UTF-8"),
    ],
)
def test_a_mistake_is_an_error_that_names_the_file(content, complaint):
    write("pyproject.toml", content)
    result = invoke("check", "--exit-zero")
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith("error: pyproject.toml: ")
    assert complaint in result.stderr


def test_a_broken_pyproject_that_is_not_ours_is_passed_over():
    write("pyproject.toml", "name = {{ cookiecutter.name }}")
    assert found() == [A, B]


def test_the_documented_settings_are_valid_and_complete():
    write("pyproject.toml", recipes("configuration.md", "toml")[0])
    write("teaching/a.py", LEAKY)
    assert found("a.py", "teaching") == [A]
    page = (CHECKOUT / "docs" / "configuration.md").read_text(encoding="utf-8")
    assert [key for key in KEYS if f"| `{key}` |" not in page] == []
