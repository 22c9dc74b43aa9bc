from tests.reference.conftest import one_thread  # noqa: F401
