import pytest

from tests.server.editor import Editor


@pytest.fixture
def editor(project):
    with Editor() as editor:
        yield editor
        assert editor.said("window/showMessage") == editor.said("window/logMessage") == []
