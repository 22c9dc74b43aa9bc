import pytest


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty working directory, with nothing in the environment that changes a report."""
    for name in ("NO_COLOR", "FORCE_COLOR", "GITHUB_WORKSPACE", "CI_PROJECT_DIR"):
        monkeypatch.delenv(name, raising=False)
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder
