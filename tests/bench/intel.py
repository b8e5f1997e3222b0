"""What a digest costs in model requests, and how fetching scales with the number of feeds.

python -m tests.bench.intel
"""

import asyncio
import statistics
import time

from pulse_tui.sdk.testing import open_lab
from tests.skills.intel.news import editor, rss, stories, write_topic
from tests.support.site import Site

DELAY, ROUNDS = 0.2, 5


async def requests(site):
    site.pages["/feed"] = rss(*stories(200))
    async with open_lab() as lab:
        lab.model.script(editor(), route="cheap")
        write_topic(lab.home, "tech", f"{site.url}/feed")
        for label in ("200 new items (limit 15)", "nothing new (limit 0)"):
            lab.model.requests.clear()
            await lab.run_patrol("intel.digest.tech")
            print(f"{label}: {len(lab.model.requests)} model requests")


async def first_run(site, feeds):
    """A whole run in which every entry is new. Keywords score them, so that no model's time is counted."""
    async with open_lab(with_model=False) as lab:
        write_topic(lab.home, "tech", *(f"{site.url}/slow/{n}" for n in range(feeds)))
        await lab.pulse.declare_patrols()
        started = time.perf_counter()
        outcome, output = await lab.run_patrol("intel.digest.tech")
        assert outcome == "done", output
        return time.perf_counter() - started


async def scaling(site):
    for n in range(50):
        site.pages[f"/slow/{n}"] = lambda _, feed=rss(*stories(20, 20 * n)): time.sleep(DELAY) or feed  # noqa: B008
    rounds = [(await first_run(site, 1), await first_run(site, 50)) for _ in range(ROUNDS)]
    one, fifty = map(statistics.median, zip(*rounds, strict=True))
    print(f"50 feeds of 20 entries against 1 (limit 10): {fifty / one:.1f} times, {fifty:.2f} s and {one:.2f} s")


async def main():
    with Site() as site:
        await requests(site)
        await scaling(site)


if __name__ == "__main__":
    asyncio.run(main())
