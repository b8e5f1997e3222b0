"""Hard kills inside a call of each tool that does more than read, at steps that a seed chooses.

    python -m tests.bench.tool_kills [KILLS_FOR_EACH_TOOL [SEED [TOOL...]]]

With more kills than a call has steps, it is killed at every one.
"""

import logging
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.support.terminal import Terminal
from tests.support.tool_kills import ToolKills


def main(for_each_tool=2, seed=1, *tools):
    logging.getLogger("mail.log").setLevel(logging.ERROR)
    statuses = Counter()
    killed = []
    unreached = []
    traceless = []
    faulty = 0
    with (
        tempfile.TemporaryDirectory() as folder,
        Terminal(Path(folder).resolve()) as terminal,
        ToolKills.open(terminal) as kills,
    ):
        for tool in tools or kills.calls:
            whole = kills.whole(tool)
            if whole.status != "done":
                unreached.append(tool)
                print(f"{tool} is not counted: {whole.receipt}", flush=True)
                continue
            killed.append(tool)
            if not whole.effect:
                traceless.append(tool)
            for trial in kills.trials(tool, int(for_each_tool), seed):
                statuses[trial.status] += 1
                if trial.faults:
                    faulty += 1
                    print(f"{tool}, killed before {trial.step}: {'; '.join(trial.faults)}", flush=True)
            if len(killed) % 20 == 0:
                print(f"{statuses.total()} kills of {len(killed)} tools so far", flush=True)
    print(f"{len(killed)} tools were killed, and {len(unreached)} fail before they could act.")
    print(f"Of those killed, {len(traceless)} change nothing when they are left alone: {', '.join(traceless)}")
    tally = ", ".join(f"{number} {status}" for status, number in statuses.most_common())
    print(f"{statuses.total()} kills ({tally}): {faulty} broke a promise")
    return faulty


if __name__ == "__main__":
    sys.exit(bool(main(*sys.argv[1:])))
