import pytest
from patchright.async_api import expect

from tests.support.chat import add_pack, submit
from tests.support.resident import until
from tests.support.web_app import accessibility_faults, go, pair, press, shows

pytestmark = pytest.mark.asyncio(loop_scope="module")

QUIZ = '''
from typing import Literal

pack = Pack(tables=[Table("quiz_cards", personal=["front", "back"])])

@pack.tool(effect=Effect.STORE, silences=False, title="Add a card")
async def add(ctx: Context, front: str, back: str, deck: Literal["French", "Maths"] = "French") -> Result:
    """Add a card."""
    if back == front:
        raise BadInput("The back only repeats the front.")
    await ctx.db.write("INSERT INTO quiz_cards VALUES (NULL, ?, ?, ?, 0)", front, back, deck)
    return Result({}, f"Added {front}")

@pack.tool(effect=Effect.READ, title="Turn a card")
async def turn(ctx: Context, id: int) -> str:
    """Its back."""
    return await ctx.db.value("SELECT back FROM quiz_cards WHERE id = ?", id)

@pack.tool(effect=Effect.STORE, silences=False, title="Grade a card")
async def grade(ctx: Context, id: int, points: int) -> Result:
    """Grade it."""
    await ctx.db.write("UPDATE quiz_cards SET points = points + ? WHERE id = ?", points, id)
    return Result({}, "Graded")

def no_digits(ctx, text):
    if text.isdigit():
        raise BadInput("Write a word.")
    return text.upper()

async def front_of(ctx, row):
    return Page(row["front"], {"Deck": row["deck"]})

async def by_deck(ctx):
    decks = await ctx.db.column("SELECT deck FROM quiz_cards")
    return Chart("Cards", {deck: decks.count(deck) for deck in decks}, {"Maths": "one card"})

ADD = ViewAction(add, "a", "new card", ["deck"], on_row=False, fields={"front": ViewField("Question", check=no_digits)})
ACTIONS = [ADD, ViewAction(turn, "t"), ViewAction(grade, "g", "good", given={"points": 3})]

@pack.view("Due cards", empty="None is due. a adds one.", page=front_of, filters=["deck"], chart=by_deck,
           named_by="front", actions=ACTIONS)
async def due(ctx: Context) -> list[dict]:
    return await ctx.db.all("SELECT id, front, deck FROM quiz_cards WHERE NOT points")

async def scores(ctx):
    return Chart("Scores", {"2027-01-04": 70.5, "2027-01-01": 72, "2027-01-02": 71}, by_day=True, from_zero=False)

@pack.view("Progress", empty="", chart=scores)
async def progress(ctx: Context) -> list[dict]:
    return []

@pack.view("Broken", empty="")
async def broken(ctx: Context) -> list[dict]:
    return [1 / 0]
'''


@pytest.fixture
def quiz(lab):
    add_pack(lab, "quiz", QUIZ, m1="CREATE TABLE quiz_cards (id INTEGER PRIMARY KEY, front, back, deck, points);")


async def test_a_new_pack_appears_and_its_form_checks_what_is_typed(quiz, pulse, port, page):
    await pair(page, pulse, port, "/packs")
    await page.get_by_role("link", name="Due cards").or_(page.get_by_role("button", name="Use quiz")).click()
    await shows(page, "None is due. “New card” adds one.")
    await press(page, "New card")
    form = page.locator("dialog")
    await form.get_by_label("Question").fill("7")
    await form.get_by_role("button", name="New card").click()
    await shows(page, "Write a word.")
    await shows(page, "This is needed.")
    assert await accessibility_faults(page) == []
    await form.get_by_label("Question").fill("<i>pi</i>")
    await form.get_by_label("Back").fill("<i>pi</i>")
    await shows(page, "→ <I>PI</I>")
    await form.get_by_role("button", name="New card").click()
    await shows(page, "The back only repeats the front.")
    await form.get_by_label("Back").fill("3.14")
    await form.get_by_label("Deck").select_option("Maths")
    await form.get_by_role("button", name="New card").click()
    await page.get_by_role("link", name="<i>pi</i>").wait_for()
    assert (await page.locator(".chart li").inner_text()).split() == ["Maths", "one", "card"]
    await go(page, "/packs/quiz/progress")
    await shows(page, "Jan 4: 70.5")
    marks = await page.locator(".timeline circle").evaluate_all("all => all.map(each => each.getAttribute('cx'))")
    assert marks == ["12.5%", "37.5%", "87.5%"]
    await go(page, "/packs/quiz/broken")
    await shows(page, "ZeroDivisionError")


async def test_cards_are_filtered_and_reviewed_one_after_another(quiz, lab, pulse, weak, page):
    for front, back, deck in [("chat", "cat", "French"), ("pi", "3.14", "Maths"), ("chèvre", "goat", "French")]:
        await lab.call("quiz_add", front=front, back=back, deck=deck)
    await pair(page, pulse, weak.port, "/packs/quiz/due-cards")

    async def listed(*names):
        await until(
            lambda: page.evaluate(
                "n => String([...document.querySelectorAll('td.name')].map(e => e.textContent)) == n", ",".join(names)
            )
        )

    await page.get_by_label("Filter the rows").fill("CHEVRE")
    await listed("chèvre")
    await page.get_by_label("Filter the rows").fill("")
    await listed("chat", "pi", "chèvre")
    await page.get_by_label("Show only").select_option("deck:French")
    await listed("chat", "chèvre")
    await page.get_by_role("link", name="chat", exact=True).click()
    await press(page, "Turn")
    await page.locator(".result", has_text="cat").wait_for()
    assert await accessibility_faults(page) == []
    losses = ["reset"] * 2
    weak.fate = lambda piece, is_upward: losses.pop() if losses and b"Graded" in piece else None
    await press(page, "Good")
    await page.locator(".record h2", has_text="chèvre").wait_for()
    assert losses == []
    await expect(page.locator(".result")).to_have_count(0)
    await press(page, "Good")
    await shows(page, "Nothing matches.")
    assert await pulse.db.column("SELECT points FROM quiz_cards") == [3, 0, 3]


async def test_a_line_of_today_opens_and_its_action_can_be_undone(lab, pulse, port, page):
    await lab.call("tasks_add", text="Pay the rent", due="today")
    await pair(page, pulse, port)
    await page.get_by_role("link", name="Pay the rent").click()
    await press(page, "Done")
    await page.locator(".record").wait_for(state="hidden")
    await page.get_by_role("button", name="Undo", exact=True).wait_for()
    assert (await lab.call("tasks_list")).result in ([], "")
    await press(page, "Undo")
    await page.get_by_role("link", name="Pay the rent").wait_for()


async def test_a_week_turns_and_its_entry_has_an_address(lab, pulse, port, page):
    await lab.call("calendar_add", summary="Dentist", start="2027-01-12T09:00")
    await pair(page, pulse, port, "/packs/calendar/week")
    await page.get_by_role("link", name="The week after").click()
    await page.locator(".day", has_text="Tue 12").get_by_role("link", name="09:00 Dentist").click()
    await page.reload()
    await page.locator(".record h2", has_text="Dentist").wait_for()


async def test_every_screen_passes_axe_in_light_and_dark(lab, pulse, port, page):
    await lab.call("calendar_add", summary="Dentist", start="today 15:00")
    await submit(pulse, "run_command", command="ls")
    await lab.deny((await submit(pulse, "run_command", command="pwd")).id)
    await pulse.outbox.add("See https://example.org/" + "long" * 30, "intel")
    await pair(page, pulse, port)
    screens = {
        "/today": "Dentist",
        "/packs/calendar/week": "Mon 4",
        "/packs": "Not in use yet",
        "/inbox": "Decided lately",
        "/settings": "Chrome on Linux",
    }
    for route, words in screens.items():
        await go(page, route)
        await page.locator(f"text=/{words}/").first.wait_for()
        assert await accessibility_faults(page) == [], route
    for choice, backdrop in (("Light", "rgb(251, 251, 249)"), ("Dark", "rgb(20, 23, 28)")):
        await page.get_by_label("Colours").select_option(choice)
        await expect(page.locator("body")).to_have_css("background-color", backdrop)
