import shlex
from pathlib import Path

import pytest
import yaml

from tests.audit.programs import LEAKY, SOUND, UNSEEN
from tests.scratch import invoke, recipes, write


def test_the_documented_report_is_the_real_one():
    write("train.py", UNSEEN)
    assert [invoke("audit").stdout] == recipes("audit.md", "text")


@pytest.mark.parametrize(("text", "status"), [(SOUND, 0), (LEAKY, 1)])
def test_the_workflow_writes_the_page_that_it_uploads_even_when_it_fails(text, status):
    write("experiments/train.py", text)
    *_, audit, upload = yaml.safe_load(*recipes("audit.md", "yaml"))["jobs"]["audit"]["steps"]
    assert invoke(*shlex.split(audit["run"])[1:]).exit_code == status
    assert "Leakage audit" in Path(upload["with"]["path"]).read_text(encoding="utf-8")


def test_the_python_example(capsys):
    write("experiments/train.py", SOUND)
    exec(*recipes("audit.md", "python"), {})
    assert capsys.readouterr().out.endswith("train.py 6 clear []\n")
