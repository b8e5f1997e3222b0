"""Evidence recall: the share of a question's evidence turns among the first hits.

    python -m tests.bench.recall FOLDER

FOLDER holds NAME.turns.jsonl in Pulse's import format, and NAME.questions.jsonl with `question` and `evidence` ids.
"""

import asyncio
import json
import statistics
import sys
from pathlib import Path

from pulse_tui.importers.importer import Importer
from pulse_tui.sdk.testing import open_lab


async def measure(turns, embedder):
    lines = turns.with_name(turns.name.replace("turns", "questions")).read_text().splitlines()
    async with open_lab(memory={"embedder": embedder}) as lab:
        await Importer(lab.pulse.db, str, lab.pulse.config().zone).read([turns])
        shares = []
        for asked in map(json.loads, lines):
            found = await lab.pulse.memory.search.find(asked["question"], 10)
            assert embedder == "none" or not found.notice, found.notice
            ranked, evidence = [hit.source_id for hit in found.hits], set(asked["evidence"])
            shares.append([100 * len(evidence & set(ranked[:k])) / len(evidence) for k in (5, 10)])
        return shares


async def main(folder):
    for embedder in ("local", "none"):
        shares = [each for turns in sorted(folder.glob("*.turns.jsonl")) for each in await measure(turns, embedder)]
        at5, at10 = map(statistics.mean, zip(*shares, strict=True))
        print(f"embedder {embedder}: {at5:.1f} at 5, {at10:.1f} at 10, over {len(shares)} questions")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
