import asyncio
import gc
import weakref

import pytest

from pulse_tui.core import gc_pauses


class Knot:
    def __init__(self):
        self.itself = self


@pytest.mark.parametrize(("quiet", "at_latest"), [(True, 3600), (False, 0)], ids=["quiet", "never quiet"])
async def test_what_dies_after_a_full_collection_is_spared_and_then_found(monkeypatch, quiet, at_latest):
    monkeypatch.setattr(gc_pauses, "QUIET_SHARE_OF_A_CORE", 1000 if quiet else 0)
    callbacks, found = list(gc.callbacks), asyncio.Event()
    searching = asyncio.create_task(gc_pauses.search_all_when_quiet(0.01, at_latest))
    try:
        await asyncio.sleep(0)
        knot = Knot()
        weakref.finalize(knot, found.set)
        gc.collect()
        del knot
        gc.collect()
        assert not found.is_set()
        await asyncio.wait_for(found.wait(), 30)
    finally:
        searching.cancel()
        await asyncio.wait([searching])
        gc.unfreeze()
    assert gc.callbacks == callbacks
