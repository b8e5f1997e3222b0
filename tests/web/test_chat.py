import io
import threading

import pytest
from PIL import Image

from pulse_tui.sdk.testing import Say
from tests.support.chat import ask
from tests.support.resident import until
from tests.support.web_app import accessibility_faults, go, kept_offline, pair, press, say, serving, shows

pytestmark = pytest.mark.asyncio(loop_scope="module")

REPLY = """## Trains

It is **quick**. <img src=x onerror="document.title='run'"> ![a pixel]({site}/pixel)
[bank.example](https://bank.example@elsewhere.example/pay) [run](javascript:alert(1))

| Way | Leaves | Price |
|---|---|--:|
| {wide} | {wide} | 89 |

```python
for day in week:
    print(day)
```
"""


async def typed(pulse):
    return await pulse.db.column("SELECT conversation || ' ' || text FROM messages WHERE role = 'user' ORDER BY id")


async def test_a_reply_is_rendered_markdown_that_can_run_and_load_nothing(lab, pulse, port, page, site):
    lab.model.script(REPLY.format(site=site.url, wide="Brussels Midi " * 3))
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    await pair(page, pulse, port, "/chat/new")
    await say(page, "How do I get there?")
    await shows(page, "actions checked, not facts")
    reply = page.locator(".reply")
    text = await reply.inner_text()
    assert await reply.locator("h2, strong").all_inner_texts() == ["Trains", "quick"]
    assert '<img src=x onerror="' in text
    assert "bank.example (https://elsewhere.example/pay)" in text
    assert f"Picture: a pixel ({site.url}/pixel)" in text
    assert await reply.locator("img, a[href^=javascript]").count() == 0
    assert not [url for url in asked if url.startswith(site.url)]
    assert await reply.locator("pre").inner_text() == "for day in week:\n    print(day)"
    assert "monospace" in await reply.locator("pre").evaluate("code => getComputedStyle(code).fontFamily")
    if page.viewport_size["width"] < 800:
        assert await reply.locator(".scrolls").evaluate("box => { box.scrollLeft = 50; return box.scrollLeft }") == 50
    assert await accessibility_faults(page) == []


async def test_conversations_are_listed_searched_and_reopened(lab, pulse, port, page):
    lab.model.script("Feed it daily.", "Pack light.")
    first = (await ask(pulse, "Закваска for sourdough")).run.conversation
    await pair(page, pulse, port, "/chat/new")
    await say(page, "A trip to Lyon")
    await shows(page, "Pack light.")
    await page.get_by_role("link", name="New chat").click()
    await shows(page, "What can Pulse do for you?")
    await page.get_by_role("link", name="Chat", exact=True).click()
    await page.get_by_role("link", name="A trip to Lyon").wait_for()
    await page.get_by_label("Search conversations").fill("закваска DAILY")
    await page.get_by_role("link", name="A trip to Lyon").wait_for(state="detached")
    await page.get_by_role("link", name="sourdough").click()
    await shows(page, "Feed it daily.")
    assert page.url.endswith(f"#/chat/{first}")
    await go(page, "/chat/999")
    await shows(page, "There is no conversation 999.")


async def test_messages_on_a_stalled_connection_stay_in_sight_and_arrive_once(pulse, weak, page):
    await pair(page, pulse, weak.port, "/chat/new")
    await kept_offline(page)
    weak.fate = lambda piece, is_upward: None if is_upward else "stall"  # Pulse hears, and its answer is lost
    await say(page, "first")
    await say(page, "second")
    await page.get_by_label("Message", exact=True).fill("half a thought")
    await until(lambda: typed(pulse))
    await page.reload()
    await page.locator(".said.sending", has_text="second").wait_for()
    assert await page.get_by_label("Message", exact=True).input_value() == "half a thought"
    weak.fate = lambda piece, is_upward: "reset"
    weak.reset_all()
    await page.locator(".said.failed", has_text="Not sent. Pulse cannot be reached.").wait_for()
    weak.mend()
    await page.locator(".said.sent", has_text="second").wait_for()
    await until(lambda: pulse.db.value("SELECT count(*) = 2 FROM runs WHERE status = 'done'"))
    assert await typed(pulse) == ["1 first", "1 second"]
    assert await page.locator(".bubble").all_inner_texts() == ["first", "second"]
    assert await page.get_by_label("Message", exact=True).input_value() == "half a thought"


async def test_a_refused_message_says_why_and_can_be_edited(pulse, port, page):
    await pair(page, pulse, port, "/chat/new")
    await say(page, "/tody")
    await shows(page, "Not sent. /tody is not a command. Did you mean 'today'?")
    await press(page, "Edit")
    assert await page.get_by_label("Message", exact=True).input_value() == "/tody"
    await say(page, "/help")
    await shows(page, "/today: Show your day.")
    assert await page.locator(".said").count() == 0


async def test_a_failed_run_shows_after_a_reload_and_can_be_retried(lab, pulse, port, page):
    lab.model.script(Say("The key is wrong.", status=401), "Now it works.")
    await pair(page, pulse, port, "/chat/new")
    await say(page, "hello")
    await shows(page, "Failed:")
    await page.reload()
    await press(page, "Retry")
    await shows(page, "Now it works.")
    assert await typed(pulse) == ["1 hello"]


async def test_a_reply_in_progress_shows_after_a_reload_and_can_be_stopped(lab, pulse, port, page):
    lab.model.script(Say("Once **upon** a time", hold=(hold := threading.Event())))
    await pair(page, pulse, port, "/chat/new")
    await say(page, "a story")
    await shows(page, "Once upon a time")
    await page.reload()
    await page.locator(".draft strong", has_text="upon").wait_for()
    await press(page, "Stop")
    await shows(page, "cut short, unchecked")
    await page.get_by_role("button", name="Continue").wait_for()
    hold.set()
    assert await page.locator(".reply").all_inner_texts() == ["Once upon a time"]


async def test_a_stored_reply_is_not_shown_again_by_a_draft_whose_end_comes_late(lab, pulse, port, page):
    hold = threading.Event()
    lab.model.script("Good **morning** to you.")
    lab.model.script(Say('{"verdict": "ok"}', hold=hold), route="judge")
    await pair(page, pulse, port, "/chat/new")
    await say(page, "hello")
    await until(lambda: lab.model.sent("judge"))
    for watcher in pulse.agent.watchers:
        watcher(1, "Good **morning**")
    await page.reload()
    await shows(page, "Working: writing")
    assert await page.locator(".reply").all_inner_texts() == ["Good morning to you."]
    hold.set()


async def test_a_run_that_a_restart_interrupted_shows_on_reconnecting_and_goes_on(lab, pulse, page):
    lab.model.script(Say("Half", hold=(hold := threading.Event())), "And the rest.")
    async with serving(pulse) as port:
        await pair(page, pulse, port, "/chat/new")
        await say(page, "a story")
        await shows(page, "Half")
    hold.set()
    await shows(page, "Pulse cannot be reached.")
    async with serving(pulse, port):
        await shows(page, "Interrupted:")
        await press(page, "Continue")
        await shows(page, "And the rest.")


async def test_each_of_seven_tabs_keeps_its_own_conversation(lab, pulse, port, page):
    for number in (1, 2):
        await ask(pulse, f"topic {number}")
    await pair(page, pulse, port, "/chat/1")
    others = [await page.context.new_page() for _ in range(6)]
    for tab in others:
        await tab.goto(f"http://127.0.0.1:{port}/#/chat/2")
    lab.model.script("To the last tab.", "To the first tab.")
    await say(others[-1], "from the last")
    await shows(others[0], "To the last tab.")
    await say(page, "from the first")
    await shows(page, "To the first tab.")
    assert (await typed(pulse))[2:] == ["2 from the last", "1 from the first"]


async def test_events_keep_the_selection_and_the_place_but_sending_scrolls(lab, pulse, port, page):
    lab.model.script("Chosen words.\n\n" + "Filler.\n\n" * 60, "From elsewhere.", "At the end.")
    await ask(pulse, "a long one")
    await pair(page, pulse, port, "/chat/1")
    await page.get_by_text("Chosen words.").select_text()
    pane = page.locator(".transcript")
    await pane.evaluate("pane => new Promise(done => { pane.scrollTop = 9; requestAnimationFrame(done) })")
    await ask(pulse, "typed in a terminal", 1)
    await page.get_by_text("From elsewhere.").wait_for(state="attached")
    assert await pane.evaluate("pane => [getSelection().toString().trim(), pane.scrollTop]") == ["Chosen words.", 9]
    await say(page, "more")
    await shows(page, "At the end.")
    await until(lambda: pane.evaluate("pane => pane.scrollHeight - pane.scrollTop - pane.clientHeight < 2"))


async def test_a_photo_and_a_file_are_attached_and_a_bad_one_keeps_the_text(lab, pulse, port, page, monkeypatch):
    monkeypatch.setattr("pulse_tui.web.inbox_routes.LARGEST_UPLOAD", 1_000_000)
    Image.new("RGB", (60, 40), "teal").save(photo := io.BytesIO(), "JPEG")

    async def attach(name, content):
        await page.set_input_files("input[type=file]", {"name": name, "mimeType": "text/plain", "buffer": content})

    await pair(page, pulse, port, "/chat/new")
    await page.get_by_label("Message", exact=True).fill("What is this?")
    await attach("broken.pdf", b"%PDF-1.7 and nothing more")
    await shows(page, "Not attached. broken.pdf")
    await attach("film.txt", b"x" * 1_000_001)
    await shows(page, "Not attached. film.txt is over 1 MB, which is the limit.")
    await attach("shed.jpg", photo.getvalue())
    await attach("Zoë's list.txt", "Crème fraîche, Noël déjà".encode("cp1252"))
    await until(lambda: page.evaluate("JSON.parse(localStorage['pulse.draft.new']).files.length == 2"))
    await page.reload()
    await press(page, "Send")
    await page.locator(".bubble img[src^=blob]").wait_for()
    await shows(page, "Hello.")
    sent = str(lab.model.sent()[0]["messages"])
    assert [each in sent for each in ("What is this?", "Crème fraîche", "image_url")] == [True, True, True]
