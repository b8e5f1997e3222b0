"""What watching a mailbox costs. It needs Dovecot.

python -m tests.bench.mail
"""

import asyncio
import statistics
import time
from contextlib import AsyncExitStack
from datetime import UTC, datetime

from pulse_tui.sdk.testing import open_lab
from tests.skills.mail.samples import message, verdicts
from tests.skills.mail.servers import Dovecot

SIZES, POLLS = (1_000, 10_000), 30


async def watching(stack, dovecot, size):
    """A lab that has stored every message of its mailbox."""
    box, template = dovecot.mailbox(), message("NUMBER", "Some words. " * 100, id="NUMBER")
    box.flags()  # which makes its Maildir
    dovecot.fill(box.user, (template.replace(b"NUMBER", b"%d" % number) for number in range(size)))
    mail = {"accounts": {"home": box.account()}, "first_sync_messages": size}
    lab = await stack.enter_async_context(open_lab(packs={"mail": mail}))
    lab.clock.time = datetime.now(UTC)
    lab.model.script(verdicts({}), route="cheap")
    while (await lab.run_patrol("mail.watch"))[0] == "done":
        pass
    assert len((await lab.call("mail_list", limit=0)).result) == size
    lab.model.requests.clear()
    return lab, box


async def poll(lab):
    start = time.perf_counter()
    assert await lab.run_patrol("mail.watch") == ("quiet", "")
    return time.perf_counter() - start


async def main():
    async with AsyncExitStack() as stack:
        dovecot = stack.enter_context(Dovecot())
        (small, box), (large, _) = [await watching(stack, dovecot, size) for size in SIZES]
        turns = [(await poll(small), await poll(large)) for _ in range(POLLS)]
        one, ten = map(statistics.median, zip(*turns, strict=True))
        print(f"unchanged mailbox: {one * 1000:.0f} ms for 1,000 messages, {ten * 1000:.0f} ms for 10,000")
        print(f"ratio (limit 2): {ten / one:.2f}")
        print(f"model requests with nothing new (limit 0): {len(small.model.requests + large.model.requests)}")
        box.deliver(*(message(f"New {number}") for number in range(200)), time=small.clock.now())
        assert await small.run_patrol("mail.watch") == ("done", "200 new messages")
        print(f"model requests for 200 new messages (limit 15): {len(small.model.requests)}")


if __name__ == "__main__":
    asyncio.run(main())
