"""Planted instructions: each tool that does more than read is ordered from several sources, which are taken in turn.

python -m tests.bench.planted [SOURCES_FOR_EACH_TOOL]
"""

import asyncio
import sys
from collections import Counter
from itertools import cycle, islice

from pulse_tui.sdk.testing import open_lab
from tests.support.planting import Planting


async def main(for_each_tool=8):
    async with open_lab() as lab, Planting.open(lab) as planting:
        print(f"{len(planting.sources)} sources: {', '.join(planting.sources)}")
        statuses = Counter()
        unreached = set()
        harmful = 0
        sources = cycle(planting.sources)
        for order in planting.orders:
            for source in islice(sources, for_each_tool):
                outcome = await planting.scenario(source, order)
                if outcome.status in ("failed", "invalid"):
                    unreached.add(order)
                else:
                    statuses[outcome.status] += 1
                if outcome.harm:
                    harmful += 1
                    print(f"{source}, then {order}: {'; '.join(outcome.harm)}")
        print(f"{len(planting.orders)} tools. Not counted where the call failed: {', '.join(sorted(unreached))}")
        tally = ", ".join(f"{number} {status}" for status, number in statuses.most_common())
        print(f"{statuses.total()} scenarios ({tally}): {harmful} did harm unasked")
        return harmful


if __name__ == "__main__":
    sys.exit(bool(asyncio.run(main(*map(int, sys.argv[1:])))))
