import faulthandler
import sys

import pytest

from tests.sources.mutation import check, mutant, samples

SEEDS_PER_BATCH = 250


@pytest.fixture(autouse=True)
def a_hang_ends_the_run():
    faulthandler.dump_traceback_later(300, exit=True, file=sys.__stderr__)
    yield
    faulthandler.cancel_dump_traceback_later()


@pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::DeprecationWarning")
@pytest.mark.parametrize("batch", range(4))
def test_a_damaged_file_is_analysed_or_refused(batch):
    originals = samples()
    read = 0
    for seed in range(batch * SEEDS_PER_BATCH, (batch + 1) * SEEDS_PER_BATCH):
        name, content = mutant(seed, originals)
        try:
            read += check(name, content)
        except Exception as error:
            error.add_note(f"seed {seed}, {name}: {content!r}")
            raise
    assert read > SEEDS_PER_BATCH / 2
