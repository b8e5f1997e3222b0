"""How often the tool that a request needs is among those chosen for it.

python -m tests.bench.choosing
"""

import asyncio
import statistics
from dataclasses import replace
from pathlib import Path

import yaml

from pulse_tui.actions.catalog import Catalog, tools_of
from pulse_tui.sdk.testing import open_lab

REQUESTS = Path(__file__).with_name("requests.yaml")


def letters(text):
    return "".join(filter(str.isalnum, text.lower()))


async def labelled_offers(pulse):
    """Each request's right tools, and those that were chosen. An example that is one of the requests is left out."""
    requests = yaml.safe_load(REQUESTS.read_text("utf-8"))
    asked = {letters(each["say"]) for each in requests}
    needs = [need for listing in await pulse.registry.listings() for need in listing.needs]
    needs = [replace(need, texts=tuple(text for text in need.texts if letters(text) not in asked)) for need in needs]
    catalog = Catalog(pulse.registry, needs, ())
    return [(set(each["needs"]), set(tools_of(catalog.choose(each["say"])))) for each in requests]


async def main():
    async with open_lab() as lab:
        offers = await labelled_offers(lab.pulse)
    needing = [(needed, offer) for needed, offer in offers if needed]
    others = [offer for needed, offer in offers if not needed]
    print(f"the needed tool was offered for {sum(bool(needed & offer) for needed, offer in needing)} of {len(needing)}")
    print(f"tools chosen for one, on average: {statistics.mean(len(offer) for _, offer in needing):.1f}")
    print(f"none was chosen for {others.count(set())} of the {len(others)} that need none")


if __name__ == "__main__":
    asyncio.run(main())
