"""Hard kills while a daemon, commands and an MCP server write at once.

python -m tests.bench.faults [KILLS [SEED]]
"""

import sys
import tempfile
from pathlib import Path

from tests.support.faults import run_faults
from tests.support.terminal import Terminal

if __name__ == "__main__":
    kills, seed = [*map(int, sys.argv[1:]), *(200, 1)[len(sys.argv) - 1 :]]
    with tempfile.TemporaryDirectory() as folder, Terminal(Path(folder)) as terminal:
        faults, work = run_faults(terminal, kills, seed)
    print(f"{kills} kills over {work}: {faults or 'nothing lost, doubled or damaged'}")
    sys.exit(bool(faults))
