"""What the descriptions of the pipeline frameworks assume, put to the real ones.

Each test is skipped unless its framework is installed: none of them is in the `dev` extra.
"""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.filterwarnings("ignore")

FLOW = """
from metaflow import FlowSpec, step

class Flow(FlowSpec):
    @step
    def start(self):
        self.rows = [1]
        self.next(self.changes, self.reads)

    @step
    def changes(self):
        self.rows.append(2)
        self.next(self.join)

    @step
    def reads(self):
        self.next(self.join)

    @step
    def join(self, inputs):
        print("seen", inputs.changes.rows, inputs.reads.rows, hasattr(self, "rows"))
        self.next(self.end)

    @step
    def end(self):
        pass

Flow()
"""


@pytest.fixture(autouse=True)
def offline(tmp_path, monkeypatch):
    """Several of them would report their use, or look for a newer release."""
    monkeypatch.chdir(tmp_path)
    for name in ("DO_NOT_TRACK", "DVC_NO_ANALYTICS", "DVC_TEST", "CI"):
        monkeypatch.setenv(name, "true")
    for name in ("HOME", "AIRFLOW_HOME", "IPYTHONDIR", "DVC_SITE_CACHE_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.setenv("USER", "someone")


def python(*arguments):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True)
    return done.stdout


def test_kedro_orders_nodes_by_their_data_and_hands_each_a_copy():
    kedro, io, runner = map(pytest.importorskip, ("kedro.pipeline", "kedro.io", "kedro.runner"))
    seen = []
    nodes = [
        kedro.node(lambda rows, _: seen.append(rows), ["rows", "done"], None, name="reads"),
        kedro.node(lambda rows: rows.append(2) or True, "rows", "done", name="changes"),
        kedro.node(lambda: [1], None, "rows", name="makes"),
    ]
    runner.SequentialRunner().run(kedro.pipeline(nodes), io.DataCatalog())
    assert seen == [[1]]


def test_kedro_names():
    kedro = pytest.importorskip("kedro.pipeline")
    inner = kedro.pipeline([kedro.node(divmod, ["a", "b"], "c")])
    assert kedro.pipeline(inner, namespace="n", inputs="a").datasets() == {"a", "n.b", "n.c"}
    transcoded = kedro.pipeline([kedro.node(abs, "b@pandas", "c"), kedro.node(abs, "a", "b@csv")])
    assert transcoded.inputs() == {"a"}
    with pytest.raises(Exception, match="more than one"):
        kedro.pipeline([kedro.node(abs, "a", "c"), kedro.node(abs, "b", "c")])


def test_metaflow_branches_have_their_own_artifacts_and_a_join_has_none():
    pytest.importorskip("metaflow")
    Path("flow.py").write_text(FLOW)
    assert "seen [1, 2] [1] False" in python("flow.py", "--no-pylint", "run")


def test_airflow_only_declares_a_task_when_it_is_called():
    airflow = pytest.importorskip("airflow.sdk")

    @airflow.task
    def work(given=None):
        raise AssertionError("run too early")

    with airflow.DAG("graph") as dag:
        last = work.override(task_id="last")()
        with airflow.TaskGroup("group") as group:
            work.override(task_id="second")(work()["entry"])
        group >> last
    assert {task.task_id: task.upstream_task_ids for task in dag.tasks} == {
        "group.work": set(),
        "group.second": {"group.work"},
        "last": {"group.second"},
    }


def test_dvc_fills_in_parameters_and_runs_a_stage_in_its_folder():
    pytest.importorskip("dvc")
    os.mkdir("inner")
    Path("inner/stage.py").write_text("import sys\nopen(sys.argv[1], 'w').close()\n")
    Path("params.yaml").write_text("data:\n  clean: clean.csv\n")
    command = f"{sys.executable} stage.py ${{data.clean}}"
    Path("dvc.yaml").write_text(f"stages:\n  one:\n    wdir: inner\n    cmd: {command}\n")
    python("-m", "dvc", "init", "--no-scm")
    python("-m", "dvc", "repro")
    assert os.path.exists("inner/clean.csv")


def test_run_leaves_its_names_and_sees_the_callers_only_if_asked_or_a_notebook():
    shell = pytest.importorskip("IPython").InteractiveShell()
    nbformat = pytest.importorskip("nbformat")
    code = "sees = 'mine' in dir()"
    Path("other.py").write_text(code)
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]), "other.ipynb")
    shell.user_ns["mine"] = 1
    for line, sees in (("other", False), ("-i other.py", True), ("other.ipynb", True)):
        shell.run_line_magic("run", line)
        assert shell.user_ns.pop("sees") is sees
