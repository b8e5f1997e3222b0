"""Forms made from a tool's parameters."""

import re

from tests.support.chat import add_pack
from tests.support.screen import dashboard

PARCELS = """
    from typing import Annotated, Literal
    from pydantic import Field

    pack = Pack()

    @pack.tool(effect=Effect.STORE, silences=False)
    async def post(
        ctx: Context,
        to: str,
        kilos: Annotated[int, Field(ge=1)],
        speed: Literal["by_sea", "by_air"] = "by_sea",
        fragile: bool = False,
        tags: tuple[str, ...] = (),
        notes: str = "",
    ) -> Result:
        '''Post a parcel.'''
        if to == "Atlantis":
            raise BadInput("Nothing goes there.")
        return Result(None, "Posted.")

    def known(ctx, text):
        if text == "?":
            raise BadInput("That is no town.")
        return text.upper()

    asks = ("speed", "fragile", "tags", "notes")
    fields = {"to": ViewField("Town", check=known)}

    @pack.view("Parcels", actions=[ViewAction(post, "a", asks=asks, on_row=False, fields=fields)])
    async def parcels(ctx: Context) -> list:
        return []
"""


async def open_form(lab, screen):
    add_pack(lab, "parcels", PARCELS)
    await lab.pulse.packs.load("parcels")
    await lab.pulse.packs.wake("parcels")
    await screen.reach("f5", "a post")
    await screen.reach("a", "Kilos")


def is_under(screen, upper, lower):
    return re.search(f"{upper}.*\n.*{lower}", screen.text)


async def test_each_fault_stands_under_its_field_and_nothing_is_submitted(lab, pulse):
    async with dashboard(pulse, (60, 20)) as screen:
        await open_form(lab, screen)
        await screen.fill("?", "heavy")
        await screen.until(lambda: is_under(screen, r"Town +\?", "That is no town."))
        await screen.until(lambda: is_under(screen, "Kilos +heavy", "Write a whole number."))
        await screen.fill("Ghent", "0")
        await screen.until(lambda: is_under(screen, "Kilos +0", "It should be greater than or equal to 1."))
    assert await pulse.db.value("SELECT count(*) FROM actions") == 0


async def test_a_field_says_how_it_was_understood(lab, pulse):
    async with dashboard(pulse) as screen:
        await open_form(lab, screen)
        await screen.reach("o s l o", "→ OSLO")


async def test_an_empty_field_that_is_needed_is_named(lab, pulse):
    async with dashboard(pulse) as screen:
        await open_form(lab, screen)
        await screen.press("x", "enter", "enter")
        await screen.until(lambda: is_under(screen, "Kilos", "This is needed."))


async def test_choices_lists_and_lines_reach_the_tool_as_its_types(lab, pulse):
    async with dashboard(pulse, (60, 20)) as screen:
        await open_form(lab, screen)
        await screen.press("X", "tab", "2", "tab", "right")
        await screen.click("yes")
        await screen.press("down", *"a, b", "down", "c", "enter", "d", "ctrl+s")
        await screen.shows("Posted.")
    (action,) = await pulse.actions.select("")
    assert action.arguments == {
        "to": "X",
        "kilos": "2",
        "speed": "by_air",
        "fragile": True,
        "tags": ["a", "b"],
        "notes": "c\nd",
    }


async def test_what_the_tool_refuses_leaves_the_form_as_it_was(lab, pulse):
    async with dashboard(pulse, (60, 20)) as screen:
        await open_form(lab, screen)
        await screen.fill("Atlantis", "3")
        await screen.shows("Nothing goes there.")
        assert re.search("Town +Atlantis", screen.text)


async def test_one_escape_does_not_throw_a_long_text_away(lab, pulse):
    async with dashboard(pulse) as screen:
        await open_form(lab, screen)
        await screen.press("up", *"Dear")
        await screen.reach("escape", "Esc again")
        assert "Dear" in screen.text
        await screen.press("escape")
        await screen.lacks("Kilos")
