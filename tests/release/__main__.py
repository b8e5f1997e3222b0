"""Bring what is generated up to date.

    python -m tests.release            writes the generated docs, and adds new public names to surface.txt
    python -m tests.release --fixture  also stores a home written by this version, to be kept for good.
                                       Until the version is released, delete its archive to store it again.

A line is never taken out of surface.txt: programs may rely on it.
"""

import asyncio
import os
import sys
import tarfile
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from pulse_tui import __version__
from pulse_tui.sdk.testing import open_lab
from pulse_tui.store import backups
from tests.release.filling import fill
from tests.release.later_packs import use_later_packs
from tests.release.limits import limits_page
from tests.release.reference import reference
from tests.release.sdk_reference import sdk_reference
from tests.release.surface import surface
from tests.support.site import Site

HERE = Path(__file__).parent


def without_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


async def write_fixture(site):
    async with open_lab(memory={"embedder": "local"}) as lab:
        await fill(lab, site)
        with tempfile.TemporaryDirectory() as scratch:
            await use_later_packs(lab, site, Path(scratch))
        await lab.pulse.memory.search.vectors.catch_up()
        copy = backups.make(lab.pulse.home, lab.clock.now())
        with tarfile.open(HERE / f"home-{__version__}.tar.xz", "x:xz") as archive:
            archive.add(copy, "pulse.db", filter=without_owner)
            for name in ("config.yaml", "packs", "workspace"):
                archive.add(lab.home / name, name, filter=without_owner)


async def main(site):
    (HERE.parents[1] / "docs/reference/limits.md").write_text(limits_page())
    (HERE.parents[1] / "docs/building/sdk.md").write_text(sdk_reference())
    async with open_lab(browser={"executable": "none-such"}) as lab:
        (HERE.parents[1] / "docs/reference/cli.md").write_text(await reference(lab.pulse))
        os.environ["PULSE_HOME"], lab.clock.time = str(lab.home), datetime.now(UTC)
        await fill(lab, site)
        lines = await surface(lab, site) | set((HERE / "surface.txt").read_text().splitlines())
        (HERE / "surface.txt").write_text("".join(f"{line}\n" for line in sorted(lines)))
    if "--fixture" in sys.argv:
        await write_fixture(site)


if __name__ == "__main__":
    with Site() as server:
        asyncio.run(main(server))
