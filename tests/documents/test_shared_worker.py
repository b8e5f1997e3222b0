import asyncio
import os
import time

import psutil
import pytest

from pulse_tui.documents import shared_worker
from pulse_tui.sdk import PulseError, in_worker
from tests.support.chat import add_pack

COUNTING = """
    import os
    from dataclasses import dataclass
    from pulse_tui.sdk import in_worker
    pack = Pack()

    @dataclass
    class Counted:
        words: int
        process: int

    def counted(text: str) -> Counted:
        return Counted(len(text.split()), os.getpid())

    @pack.patrol(every="1h")
    async def work(ctx: Context) -> str:
        result = await in_worker(counted, "one two three")
        return f"{result.words} words, {'here' if result.process == os.getpid() else 'elsewhere'}"
"""


async def until_ended(process):
    async with asyncio.timeout(30):
        while psutil.pid_exists(process):
            await asyncio.sleep(0.02)


async def test_a_packs_own_function_runs_in_another_process(lab):
    add_pack(lab, "w", COUNTING)
    assert await lab.run_patrol("w.work") == ("done", "3 words, elsewhere")


async def test_calls_share_one_process_which_ends_when_they_are_over(monkeypatch):
    monkeypatch.setattr(shared_worker, "IDLE_SECONDS", 0.05)
    (process,) = set(await asyncio.gather(*(in_worker(os.getpid) for _ in range(5))))
    await until_ended(process)
    assert await in_worker(os.getpid) not in (process, os.getpid())


async def test_a_cancelled_call_does_not_hold_up_or_fail_the_next():
    await in_worker(os.getpid)
    slow = asyncio.create_task(in_worker(time.sleep, 600))
    following = asyncio.create_task(in_worker(len, "four"))
    await asyncio.sleep(0.1)
    slow.cancel()
    assert await following == 4


async def test_a_crash_fails_only_its_own_call():
    with pytest.raises(PulseError, match="could not be read"):
        await in_worker(os._exit, 1)
    assert await in_worker(len, "four") == 4
