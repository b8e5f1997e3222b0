"""A resident running in the test's own loop, and waiting for what it does."""

import asyncio
from contextlib import asynccontextmanager

from pulse_tui.remote import resident_for


async def until(condition):
    async with asyncio.timeout(40):
        while not (result := await found if asyncio.iscoroutine(found := condition()) else found):
            await asyncio.sleep(0.02)
    return result


@asynccontextmanager
async def in_background(work):
    task = asyncio.create_task(work)
    try:
        yield
    finally:
        task.cancel()
        if isinstance(failure := (await asyncio.gather(task, return_exceptions=True))[0], Exception):
            raise failure


@asynccontextmanager
async def resident(pulse):
    problems = []
    running = resident_for(pulse, problems.append)
    async with in_background(running.run()):
        await running.settled.wait()
        yield
    assert problems == []
