import os
from collections import Counter

from leaklint.project import index
from leaklint.project.index import Project
from leaklint.runner.linter import Input, Linter
from leaklint.runner.one_file import check_file
from leaklint.settings import Options, SettingsFinder
from tests.project.samples import FILL, TRAIN, places, prep, write_all
from tests.scratch import write


def check(path, **buffers):
    project = Project({name.replace("_", "/") + ".py": text for name, text in buffers.items()})
    return check_file(Linter(SettingsFinder(Options()), project=project), Input(path))


def test_each_file_is_parsed_once(project, monkeypatch):
    parse, parsed = index.parse_source, Counter()

    def counting(content, path):
        parsed[os.path.basename(path)] += 1
        return parse(content, path)

    monkeypatch.setattr(index, "parse_source", counting)
    write_all({"a.py": TRAIN, "prep.py": prep(FILL), "z.py": TRAIN})
    assert len(places("--jobs", "1")) == 2
    assert parsed == {"a.py": 1, "prep.py": 1, "z.py": 1}


def test_an_unsaved_text_stands_in_for_the_file(project):
    write_all({"train.py": TRAIN, "prep.py": prep()})
    assert len(check("train.py", prep=prep(FILL)).entries) == 1
    assert check("train.py").entries == ()


def test_an_unsaved_text_needs_no_file_or_folder(project):
    write("train.py", TRAIN.replace("from prep", "from app.prep"))
    assert len(check("train.py", app_prep=prep(FILL)).entries) == 1


def test_reads_and_failed_look_ups_are_noted(project):
    write_all({"train.py": "from absent import clean\nclean()\n" + TRAIN, "prep.py": prep()})
    facts = {
        (q, os.path.basename(path)): answer for q, path, answer in check("train.py").dependencies
    }
    assert facts["kind", "absent.py"] == ""
    assert facts["content", "prep.py"] != facts["content", "train.py"]
