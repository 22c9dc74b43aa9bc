"""Each program that may write a file is interpreted, so its text must give a real hint."""

import os

import pytest

from leaklint.project.index import Project
from tests.project.samples import write_all

pytestmark = pytest.mark.usefixtures("project")
WRITE = "table.to_csv(OUT)\n"


@pytest.mark.parametrize(
    ("files", "is_candidate"),
    [
        ({"w.py": 'OUT = "data/train.csv"\n' + WRITE}, True),
        ({"w.py": 'OUT = "X_train.csv"\n' + WRITE}, False),
        ({"w.py": "# as in train.csv\n" + WRITE}, False),
        ({"paths.py": 'OUT = "train.csv"\n', "w.py": "from paths import OUT\n" + WRITE}, True),
        ({"paths.py": 'OUT = "train.csv"\n', "w.py": "paths = []\n" + WRITE}, False),
        ({"paths.py": 'UT = "train.csv"\n', "w.py": "import paths\n" + WRITE}, False),
        (
            {
                "app/paths.py": 'OUT = "train.csv"\n',
                "w.py": "from app import (\n    paths,\n)\ntable.to_csv(paths.OUT)\n",
            },
            True,
        ),
    ],
)
def test_a_writer_spells_the_whole_name_or_imports_it(files, is_candidate):
    write_all(files)
    found = Project().may_write(os.path.realpath(os.curdir), "train.csv")
    assert [os.path.basename(path) for path in found] == ["w.py"] * is_candidate
