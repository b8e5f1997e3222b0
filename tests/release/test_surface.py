from datetime import UTC, datetime
from pathlib import Path

from pulse_tui.sandbox.confinement import why_no_sandbox
from tests.release.filling import fill
from tests.release.reference import reference
from tests.release.surface import surface
from tests.support.needs import need

HERE = Path(__file__).parent


async def test_nothing_public_is_lost_and_nothing_becomes_public_by_accident(lab, site, monkeypatch):
    need(not (reason := why_no_sandbox()), f"there is no sandbox: {reason}")
    monkeypatch.setenv("PULSE_HOME", str(lab.home))
    lab.configure(browser={"executable": "none-such"})
    lab.clock.time = datetime.now(UTC)  # the commands keep real time
    await fill(lab, site)
    pinned, present = set((HERE / "surface.txt").read_text().splitlines()), await surface(lab, site)
    assert sorted(pinned - present) == [], "programs may rely on these"
    assert sorted(present - pinned) == [], "if these are meant to be public, run: python -m tests.release"


async def test_the_command_reference_is_current(pulse):
    assert (HERE.parents[1] / "docs/reference/cli.md").read_text() == await reference(pulse), (
        "run: python -m tests.release"
    )
