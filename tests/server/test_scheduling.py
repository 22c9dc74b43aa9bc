import asyncio

from leaklint.server.scheduling import Scheduler


def play(script):
    """What is checked and delivered, where a check ends only when the script lets it."""

    async def main():
        started, delivered, results = asyncio.Queue(), [], asyncio.Queue()

        async def check(key):
            started.put_nowait(key)
            return await results.get()

        scheduler = Scheduler(check, lambda *both: delivered.append(both))
        task = asyncio.create_task(scheduler.run())
        await asyncio.wait_for(script(scheduler, started.get, results.put_nowait), 60)
        task.cancel()
        return delivered

    return asyncio.run(main())


def test_a_result_that_a_change_has_overtaken_is_dropped():
    async def script(scheduler, started, finish):
        scheduler.invalidate("a")
        await started()
        for _ in range(5):
            scheduler.invalidate("a")
        finish("stale")
        finish("fresh")
        await scheduler.settled("a")

    assert play(script) == [("a", "fresh")]


def test_the_edited_document_goes_first_and_a_request_ends_a_wait():
    async def script(scheduler, started, finish):
        scheduler.invalidate("importer", delay=3600)
        scheduler.invalidate("edited")
        finish(1)
        finish(2)
        await scheduler.settled("edited")
        assert scheduler.is_due("importer")
        await scheduler.settled("importer")

    assert play(script) == [("edited", 1), ("importer", 2)]
