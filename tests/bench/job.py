"""What a job search costs when nothing is new. It needs Chromium.

python -m tests.bench.job
"""

import asyncio
import tempfile
import time
from pathlib import Path

from pulse_tui.sdk.testing import open_lab
from tests.browser.chromium import confined, processes
from tests.skills.job.boss import Boss
from tests.skills.job.samples import greenhouse, on_greenhouse

POSTINGS = 1_000


async def scan(lab, label):
    lab.model.requests.clear()
    start = time.perf_counter()
    found = (await lab.call("job_scan")).result["found"]
    print(f"{label}: {found} postings, {len(lab.model.requests)} model requests, {time.perf_counter() - start:.1f} s")


async def main(site, folder):
    async with open_lab(browser=confined(folder)) as lab:
        jobs = [greenhouse(number, text="Python and more. " * 200) for number in range(POSTINGS)]
        await on_greenhouse(lab, site, jobs, judged_per_scan=POSTINGS)
        await scan(lab, "first scan")
        await scan(lab, "unchanged (limit 0 requests)")
        site.post("a")
        await on_greenhouse(lab, site, [], boss={"enabled": True, "url": site.url, "cities": "上海"})
        await scan(lab, "with the browser")
        print(f"browser processes in use: {len(processes(lab.home))}")
        lab.clock.advance(lab.pulse.config().browser.idle_after)
        while lab.pulse.browser.running:
            await asyncio.sleep(0.1)
        print(f"browser processes while idle (limit 0): {len(processes(lab.home))}")


if __name__ == "__main__":
    with Boss() as stand_in, tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(stand_in, Path(scratch)))
