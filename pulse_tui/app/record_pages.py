"""A line of Today as the Desk would show it, so that it opens and acts the same in both."""

from __future__ import annotations

from pulse_tui.actions.registry import Skill
from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import NotFound
from pulse_tui.core.origin import DESK
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.packs.desk import DeskView, views_of
from pulse_tui.packs.pages import page_of
from pulse_tui.sdk.pack import Pack
from pulse_tui.sdk.records import Ref
from pulse_tui.sdk.views import Page, View, ViewAction


def view_for(pulse: Pulse, action: ViewAction) -> DeskView:
    """One that has no rows of its own, and only carries the action."""
    pack = action.tool.pack
    return DeskView(Skill(pack.name, "", "", pack), View(action.tool.function, "", "", [action]), pulse.gate)


async def page_of_record(pulse: Pulse, ref: Ref, id: str | int | None = None) -> Page:
    """`id` is what the pack's tools take, if that is not the id in `ref`."""
    record = await pulse.gate.context(Pack(), Caller(DESK)).look_up(ref)
    if record is None:
        raise NotFound(f"That {ref.kind} is no longer there.", "If it was deleted by mistake, /undo may bring it back.")
    shown_by = (await pulse.registry.records_of(ref)).shown_by
    if not shown_by:
        return Page(record.title, {"From": record.source, "Time": record.time}, record.text)
    tool = await pulse.registry.tool(f"{ref.pack}_{shown_by}")
    for view in views_of(await pulse.packs.awake(), pulse.gate):
        if view.view.page and view.view.detail is tool:
            return await view.page({"id": id or ref.id})
    return page_of(await pulse.gate.peek(tool(id or ref.id), Caller(DESK)), record.title)
