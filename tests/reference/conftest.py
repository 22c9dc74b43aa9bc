import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """The tables are tiny, and on a busy machine numerical threads only wait for each other."""
    with threadpool_limits(1):
        yield
