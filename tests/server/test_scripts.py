import random
from pathlib import Path

import pytest

from tests.scratch import (
    CHECKOUT,
    CLEAN,
    COMMAND,
    EVALUATE,
    FIT,
    LARGE,
    LEAKY,
    OPT_IN,
    SETUP,
    invoke,
    report,
    write,
)
from tests.server.editor import CAPABILITIES, Editor, uri_of

LEAK = ("LKL101", "scaler.fit_transform(X)")


def test_a_leak_comes_and_goes_as_it_is_typed(editor):
    uri = editor.open("train.py", CLEAN)
    assert editor.shown(uri) == []
    editor.replace(uri, "X_scaled = X\n", FIT)
    assert editor.underlined(uri) == [LEAK]
    (diagnostic,) = editor.shown(uri)
    related = diagnostic["relatedInformation"]
    assert [(r["message"], editor.text_at(uri, r["location"]["range"])) for r in related] == [
        ("split here", "train_test_split(X_scaled, y)"),
        ("scored here", "model.score(X_test, y_test)"),
    ]
    editor.close(uri)
    assert editor.shown(uri) == []


def test_a_grave_finding_is_an_error(editor):
    uris = editor.open("a.py", LEAKY), editor.open("b.py", LARGE)
    assert [editor.shown(uri)[0]["severity"] for uri in uris] == [2, 1]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_columns_count_utf_16_and_only_true_line_ends_count(editor, line_end):
    text = "note = '\u2028\x0c\x85'\n" + SETUP + "a = '📈é📈'; X_scaled = X\n" + EVALUATE
    uri = editor.open("données 1.py", text.replace("\n", line_end))
    editor.replace(uri, "X_scaled = X", FIT.strip())
    assert editor.underlined(uri) == [LEAK]


def test_columns_count_bytes_if_the_client_prefers(project):
    with Editor({**CAPABILITIES, "general": {"positionEncodings": ["utf-8"]}}) as editor:
        uri = editor.open("a.py", LEAKY.replace(FIT, "'📈'; " + FIT))
        assert editor.shown(uri)[0]["range"]["start"] == {"line": 7, "character": 19}


def test_it_agrees_with_the_command_on_the_catalogue(editor):
    write("leaklint.toml", 'select = ["ALL"]')
    for path in sorted((CHECKOUT / "rules").glob("LKL*/*.py")):
        write(f"{path.parent.name}/{path.name}", path.read_bytes())
    expected = [
        (f["path"], f["code"], f["line"] - 1, f["column"] - 1, f["message"])
        for f in report()["findings"]
    ]
    said = []
    for path in sorted(Path().glob("*/*.py")):
        uri = editor.open(str(path), path.read_text(encoding="utf-8"))
        for each in editor.shown(uri):
            message = each["message"].rpartition("]; ")[0].rpartition(" [")[0]
            start = each["range"]["start"]
            said.append((str(path), each["code"], start["line"], start["character"], message))
        editor.close(uri)
    assert said == expected
    assert len(said) > 15


def test_every_keystroke_of_a_program_is_borne(editor):
    uri = editor.open("a.py", "")
    for character in LEAKY:
        editor.replace(uri, "", character)
        assert {each["code"] for each in editor.shown(uri)} <= {"LKL101"}
    assert editor.underlined(uri) == [LEAK]


def test_what_is_published_is_true_of_its_version(editor):
    uri = editor.open("a.py", CLEAN + "a = 1\n" * 2000)
    chance, is_leaky = random.Random(0), {1: False}
    for _ in range(60):
        was_leaky = is_leaky[editor.versions[uri]]
        editor.replace(uri, *[FIT, "X_scaled = X\n"][:: 1 if was_leaky else -1])
        is_leaky[editor.versions[uri]] = not was_leaky
        if chance.random() < 0.2:
            editor.shown(uri)
    editor.shown(uri)
    published = editor.said("textDocument/publishDiagnostics")
    assert all(bool(each["diagnostics"]) == is_leaky[each["version"]] for each in published)
    versions = [each["version"] for each in published]
    assert (versions, versions[-1]) == (sorted(set(versions)), 61)


def test_hover_shows_the_rule_s_page(editor):
    uri = editor.open("a.py", LEAKY + "print(y)  # noqa: LKL301, LKL999\n")
    assert editor.hover(uri, "fit_transform")["contents"]["value"].startswith("# LKL101 ")
    assert editor.hover(uri, "KL301")["contents"]["value"].startswith("# LKL301 ")
    assert editor.hover(uri, "read_csv") is editor.hover(uri, "999") is None


def test_settings_reload_with_no_edit(editor):
    uri = editor.open("a.py", OPT_IN)

    def codes_with(settings):
        changed = {"uri": uri_of(write("leaklint.toml", settings)), "type": 2}
        editor.tell("workspace/didChangeWatchedFiles", {"changes": [changed]})
        return [each["code"] for each in editor.shown(uri)]

    assert codes_with("") == []
    assert codes_with('extend-select = ["LKL106"]') == ["LKL106"]
    assert codes_with('extend-select = ["LKL106"]\nexclude = ["a.py"]') == []
    assert codes_with("selct = [") == ["LKL000"]
    assert "leaklint.toml: invalid TOML" in editor.shown(uri)[0]["message"]
    assert "**/leaklint.toml" in str(editor.said("client/registerCapability"))


def test_the_baseline_and_the_default_exclusions_hold(editor):
    write("old.py", LEAKY)
    invoke("check", "--write-baseline", "accepted.json")
    write("leaklint.toml", 'baseline = "accepted.json"')
    for path in ("old.py", ".venv/lib/a.py"):
        assert editor.shown(editor.open(path, LEAKY)) == []
    assert editor.underlined(editor.open("new.py", LEAKY)) == [LEAK]


def test_what_was_not_checked_is_said(editor):
    uri = editor.open("a.py", "<<<<<<< HEAD\na = 1\n=======\n>>>>>>> other\n")
    assert "merge conflict" in editor.shown(uri)[0]["message"]
    uri = editor.open("b.py", LEAKY + "# leaklint: noqa: LKL1O1\n")
    assert editor.underlined(uri) == [LEAK, (None, "# leaklint: noqa: LKL1O1")]


def test_other_kinds_of_document(editor):
    assert editor.underlined(editor.open("untitled:Untitled-1", LEAKY)) == [LEAK]
    quarto = f"It's prose.\n```{{python}}\n{LEAKY}```\n"
    assert editor.underlined(editor.open("report.qmd", quarto, "markdown")) == [LEAK]
    assert editor.underlined(editor.open("untitled:Untitled-2", quarto, "quarto")) == [LEAK]
    notes = editor.open("notes.txt", LEAKY, "plaintext")
    assert (editor.hover(notes), editor.actions(notes, FIT)) == (None, {})
    assert notes not in editor.diagnostics


def test_a_client_s_mistake_is_only_logged(project):
    with Editor() as editor:
        editor.send(b"{not json")
        editor.texts["file:///never.py"], editor.versions["file:///never.py"] = "", 1
        editor.replace("file:///never.py", "", "a")
        assert editor.underlined(editor.open("a.py", LEAKY)) == [LEAK]
        assert editor.said("window/logMessage")
        assert not editor.said("window/showMessage")


def test_it_ends_when_told_or_when_the_editor_has_gone(project):
    with Editor(command=[*COMMAND, "server", "--stdio"]) as editor:
        editor.ask("shutdown", None)
        editor.tell("exit", None)
        assert editor.process.wait(60) == 0
    with Editor() as editor:
        editor.process.stdin.close()
        assert editor.process.wait(60) == 1


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setattr("importlib.metadata.version", lambda name: "1.3.1")
    done = invoke("server")
    assert (done.exit_code, '".[server]"' in done.stderr) == (2, True)
