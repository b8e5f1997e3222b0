import re

import pytest
from patchright.async_api import expect

from pulse_tui.sdk.testing import Say
from tests.support.chat import submit
from tests.support.resident import until
from tests.support.web_app import accessibility_faults, pair, press, say, shows

pytestmark = pytest.mark.asyncio(loop_scope="module")

SCRIPT = "python3 - <<END\n" + "for n in range(3):\n    print('<b>' * n)\n" * 30 + "END"


async def test_a_reminder_shows_on_any_screen_and_can_be_snoozed_or_done(lab, pulse, port, page):
    await pair(page, pulse, port, "/chat/new")
    await lab.call("remind", text="Call the dentist", when="in 5 minutes")
    await lab.pass_time("5m")
    await page.locator(".news", has_text="Call the dentist").get_by_role("link").click()
    await press(page, "Snooze")
    await page.get_by_label("For how long").fill("never ever")
    await page.locator("dialog").get_by_role("button", name="Snooze").click()
    await page.locator("dialog [role=alert]", has_text="never ever").wait_for()
    await page.get_by_label("For how long").fill("20m")
    await page.locator("dialog").get_by_role("button", name="Snooze").click()
    await shows(page, "Nothing is waiting for you.")
    await lab.pass_time("20m")
    await press(page, "Done")
    await shows(page, "Nothing is waiting for you.")
    await pulse.outbox.add("The boiler is **cold**", "patrol:boiler", markdown=True)
    await page.locator(".notification strong", has_text="cold").wait_for()
    await expect(page).to_have_title("Inbox · Pulse")


async def test_code_in_an_approval_keeps_its_shape_and_a_denial_names_it(lab, pulse, port, page):
    lab.model.script(Say.call("run_command", command=SCRIPT), "It waits.", "Understood.")
    await pair(page, pulse, port, "/chat/new")
    await say(page, "run it")
    await shows(page, "actions checked")
    code = page.locator(".approval pre")
    assert await code.inner_text() == SCRIPT
    await expect(code).to_have_css("font-family", re.compile("monospace"))
    await shows(page, "Scroll to read the rest.")
    is_on_top = """button => { const box = button.getBoundingClientRect()
                               return document.elementFromPoint(box.x + 9, box.bottom - 9) === button }"""
    await until(lambda: page.get_by_role("button", name="Deny", disabled=False).evaluate(is_on_top))
    assert await accessibility_faults(page) == []
    await press(page, "Deny")
    await page.locator(".receipt.denied", has_text="Run python3 - <<END").first.wait_for()
    assert await page.context.cookies() == []


async def test_an_approval_with_fields_of_its_own_says_what_it_would_do(lab, pulse, port, page):
    lab.configure(packs={"home": {"sample": True}})
    await lab.call("home_set", name="front door", to="unlock")
    await pair(page, pulse, port, "/inbox")
    assert await page.locator(".approval pre").first.inner_text() == "Front door (Hall): unlock"


async def test_an_approved_command_has_a_stop_after_a_reload(lab, pulse, port, page):
    lab.model.script(Say.call("run_command", command="touch began; sleep 600"), "It waits.")
    await pair(page, pulse, port, "/chat/new")
    await say(page, "run it")
    await shows(page, "actions checked")
    await press(page, "Approve")
    await until((pulse.home.workspace / "began").exists)
    await page.reload()
    await page.locator(".run", has_text="Running:").get_by_role("button", name="Stop").click()
    await page.locator(".receipt", has_text="stopped").first.wait_for()


async def test_buttons_sleep_while_approvals_move_and_the_outcome_is_shown(lab, pulse, port, page):
    first = await submit(pulse, "run_command", command="echo one")
    await submit(pulse, "run_command", command="exit 3")
    await pair(page, pulse, port, "/inbox")
    second = page.locator(".approval", has_text="exit 3")
    await second.get_by_role("button", name="Approve", disabled=False).wait_for()
    await page.evaluate("""() => { window.wasAsleep = new Promise(done => new MutationObserver(() => {
        if (document.querySelectorAll('.approval').length == 1) done(document.querySelector('fieldset').disabled)
    }).observe(document.body, {subtree: true, childList: true})) }""")
    await lab.deny(first.id)
    assert await page.evaluate("window.wasAsleep")
    await second.get_by_role("button", name="Approve").click()
    await page.locator(".receipt", has_text="exit 3").first.wait_for()
