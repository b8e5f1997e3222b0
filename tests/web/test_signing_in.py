import pytest

from pulse_tui.web.devices import Devices
from pulse_tui.web.tokens import token_for
from tests.support.needs import program
from tests.support.resident import until
from tests.support.web_app import FAR_NAME, PHONE, accessibility_faults, chromium, kept_offline, pair, press, shows

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def sign_in(page, secret):
    await page.get_by_label("Code or token").fill(secret)
    await press(page, "Sign in")


async def test_a_wrong_code_or_token_is_named_and_the_form_stays(pulse, port, page):
    token = token_for(pulse.secrets, "api")
    await page.goto(f"http://127.0.0.1:{port}/#{token[:30]}…")
    await shows(page, "It may have been cut short")
    await sign_in(page, token[::-1])
    await shows(page, "That token is wrong")
    await sign_in(page, "AAAAA-AAAAA")
    await shows(page, "That code is wrong, used or too old.")
    assert await accessibility_faults(page) == []
    await sign_in(page, f" {Devices(pulse).new_code().lower()} ")
    await page.get_by_role("link", name="Settings").click()
    await press(page, "Sign out")
    await shows(page, "Sign in to Pulse")
    await until(lambda: not Devices(pulse).all())
    assert await page.evaluate("localStorage.length") == 0
    await page.goto(f"http://127.0.0.1:{port}/#{token}")
    await page.locator("nav").wait_for()
    assert token not in page.url


async def test_revoking_a_device_signs_its_open_page_out(pulse, port, page):
    await pair(page, pulse, port, "/settings")
    await shows(page, "Chrome on Linux")
    await Devices(pulse).revoke(1)
    await shows(page, "This device was signed out.")


async def test_a_name_that_is_added_to_the_hosts_works_without_a_restart(lab, pulse, port, page):
    lab.configure(api={})
    refusal = await (await page.goto(f"http://{FAR_NAME}:{port}/")).json()
    assert (
        refusal["error"]
        == f"That Host, {FAR_NAME}, is not one of Pulse's. Add it to api.hosts, which needs no restart."
    )
    lab.configure(api={"hosts": [FAR_NAME], "port": 1})
    await page.reload()
    await pair(page, pulse, port, host=FAR_NAME)


async def test_chromium_finds_the_app_installable_and_its_first_load_is_small(pulse, weak):
    async with chromium(program("chromium")) as browser:  # the headless shell installs nothing, and finds no fault
        page = await browser.new_page(**PHONE)
        await pair(page, pulse, weak.port)
        await kept_offline(page)
        assert weak.bytes_down <= 150_000
        tools = await page.context.new_cdp_session(page)
        errors = (await tools.send("Page.getInstallabilityErrors"))["installabilityErrors"]
        assert {each["errorId"] for each in errors} <= {"in-incognito"}  # which every test's profile is
        assert (await tools.send("Page.getAppManifest"))["manifest"]["display"] == "kStandalone"
