"""Run every benchmark, one after the other. Leave the machine alone meanwhile.

    python -m tests.bench [RECALL_FOLDER]

The recall benchmark needs a folder of labelled conversations, and is left out without one.
"""

import os
import platform
import subprocess
import sys

NAMES = (
    "startup",
    "first_frame",
    "idle",
    "idle_growth",
    "dormant",
    "year",
    "today",
    "stalls",
    "memory",
    "forgetting",
    "importing",
    "mcp_start",
    "choosing",
    "remote",
    "web_app",
    "channels",
    "intel",
    "mail",
    "mail_push",
    "people",
    "syncing",
    "documents",
    "health",
    "job",
    "money",
    "research",
    "routines",
    "travel",
    "faults",
    "tool_kills",
    "planted",
)


def main(folder):
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    subprocess.run([sys.executable, "-m", "tests.support.models"], check=True)
    failed = []
    for name, *arguments in [*([name] for name in NAMES), *([["recall", *folder]] if folder else [])]:
        print(f"\n{name}", flush=True)
        if subprocess.call([sys.executable, "-m", f"tests.bench.{name}", *arguments]):
            failed.append(name)
    sys.exit(f"These did not finish: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main(sys.argv[1:2])
