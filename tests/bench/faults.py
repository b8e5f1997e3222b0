"""Hard kills during chats, commands, reminders, packs' tools, forgetting, restoring and migrating.

    python -m tests.bench.faults [KILLS [SEED]]

It plays rounds, each in a new home, until there have been that many kills over five times as much acknowledged work.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.support.faults import Round
from tests.support.terminal import Terminal


def main(wanted=1000, seed=1):
    kills, half_done, work, faults = Counter(), Counter(), Counter(), Counter()
    while kills.total() < wanted or work.total() - work["forgettings"] < 5 * wanted:
        with tempfile.TemporaryDirectory() as folder, Terminal(Path(folder)) as terminal:
            played = Round(terminal, seed).play(kills=7, pieces=70)
            found = played.findings()
        kills += played.kills
        half_done += played.half_done
        work += {kind: len(words) for kind, words in played.acknowledged.items()}
        faults += {kind: len(cases) for kind, cases in found.items()}
        print(f"seed {seed}: {kills.total()} kills so far; {found or 'no fault'}", flush=True)
        seed += 1
    print(f"{kills.total():,} kills: {dict(kills)}\nOf those, left half done: {dict(half_done)}")
    print(f"Acknowledged: {dict(work)}\n{dict(faults) or 'Nothing was lost, doubled, loosened, left or damaged.'}")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
