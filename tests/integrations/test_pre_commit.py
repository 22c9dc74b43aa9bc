import shutil
import sys

from tests.scratch import CHECKOUT, LEAKY, git, publish, recipes, run, write

SAMPLES = CHECKOUT / "fixtures" / "notebooks"


def test_a_leak_blocks_the_commit_until_it_is_mended(project, tmp_path):
    hooks = tmp_path / "leaklint"
    revision = publish(hooks)
    recipe = recipes("integrations.md", "yaml")[0].replace("REVISION", f'"{revision}"')
    recipe = recipe.replace("https://github.com/OWNER/leaklint", hooks.as_uri())
    write(".pre-commit-config.yaml", recipe)
    env = {"PRE_COMMIT_HOME": str(tmp_path / "cache")}
    git("init")
    run(sys.executable, "-m", "pre_commit", "install", env=env).check_returncode()

    def commit():
        git("add", ".")
        done = git("commit", "-m", "Work", env=env)
        return done.returncode, done.stdout + done.stderr

    shutil.copy(SAMPLES / "churn.ipynb", "churn.ipynb")
    write("train.pyw", LEAKY)
    write("report.qmd", f"```{{python}}\n{LEAKY}```\n")
    write("NOTES", "Not Python at all.\n")
    status, said = commit()
    assert status == 1
    assert "churn.ipynb:cell 6:2:12: LKL101" in said, said
    assert "train.pyw:8:12: LKL101" in said
    assert "report.qmd:9:12: LKL101" in said

    shutil.copy(SAMPLES / "churn_fixed.ipynb", "churn.ipynb")
    write("train.pyw", "")
    write("report.qmd", "Words alone.\n")
    status, said = commit()
    assert (status, "Passed" in said) == (0, True), said

    write("leaklint.toml", 'exclude = ["archive"]')
    write("archive/old.py", LEAKY)
    write(".ipynb_checkpoints/churn-checkpoint.ipynb", (SAMPLES / "churn.ipynb").read_bytes())
    status, said = commit()
    assert (status, "Passed" in said) == (0, True), said
