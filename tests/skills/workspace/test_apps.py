import asyncio
import zipfile

import httpx2
import pytest

from pulse_tui.config.settings import Api
from pulse_tui.sandbox.confinement import why_no_sandbox
from pulse_tui.web.app import serve
from tests.support.needs import need
from tests.support.pages import phone
from tests.support.resident import in_background, resident, until

APP = """
import os
from pathlib import Path

CLICK = "fetch('/count', {method: 'POST'}).then(r => r.text()).then(t => this.textContent = t)"
PAGE = f'<button onclick="{CLICK}">Count</button>'.encode()

def app(environ, respond):
    respond("200 OK", [("content-type", "text/html")])
    if environ["PATH_INFO"] == "/secrets":
        return [repr([os.environ.get("SOME_API_KEY"), os.path.exists("../../../pulse.db")]).encode()]
    if environ["REQUEST_METHOD"] == "POST":
        with open("count", "a") as file:
            file.write("x")
        return [f"Counted {len(Path('count').read_text())}".encode()]
    return [PAGE]
"""


async def started(lab, kind, **files):
    need(not why_no_sandbox(), "there is no sandbox")
    await lab.call("workspace_create", name="demo", kind=kind)
    for name, content in files.items():
        assert (
            await lab.call("workspace_write", name="demo", file=name.replace("_", "."), content=content)
        ).status == "done"
    asked = await lab.call("workspace_start", name="demo")
    assert asked.status == "pending"
    return await lab.approve(asked.id)


async def get(url, **options):
    async with httpx2.AsyncClient() as client:
        return await client.get(url, **options)


async def state(lab, wanted):
    return (await lab.call("workspace_list")).result[0]["state"] == wanted


async def test_an_app_works_in_chromium_has_no_secrets_and_cannot_reach_the_api(lab, pulse, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "not-for-apps")
    port = asyncio.Future()
    async with resident(pulse), in_background(serve(pulse, Api(port=0), port.set_result)), phone() as page:
        address = (await started(lab, "app", app_py=APP)).result["address"]
        await page.goto(address)
        await page.click("button")
        await page.get_by_text("Counted 1").wait_for()
        assert (await get(f"{address}secrets")).text == "[None, False]"
        attempt = f"fetch('http://127.0.0.1:{await port}/health').then(() => 'reached', () => 'blocked')"
        assert await page.evaluate(attempt, isolated_context=False) == "blocked"
        assert "POST /count" in (await lab.call("workspace_logs", name="demo")).result


async def test_a_page_survives_a_restart_and_serves_only_its_own_files(lab, pulse):
    async with resident(pulse):
        address = (await started(lab, "page", index_html="<h1>Hello</h1>")).result["address"]
    (pulse.home.workspace / "apps/demo/link").symlink_to(pulse.home.config)
    (pulse.home.workspace / "apps/demo/.env").write_text("A=b")
    async with resident(pulse):
        await until(lambda: pulse.db.value("SELECT count(*) = 2 FROM events WHERE kind = 'site.running'"))
        assert [(await get(address + path)).status_code for path in ("", "link", ".env")] == [200, 404, 404]
        assert (await get(address, headers={"host": "rebound.example:80"})).status_code == 403
        assert (await lab.call("workspace_write", name="demo", file="../../x", content="")).status == "failed"
        await lab.call("workspace_stop", name="demo")
        assert await state(lab, "stopped")
        await lab.approve((await lab.call("workspace_delete", name="demo")).id)
    assert ((await lab.call("workspace_list")).result, (pulse.home.workspace / "apps/demo").exists()) == ([], False)


async def test_a_failed_start_is_reported_and_packages_install_after_asking(lab, pulse, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "tiny-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tiny.py", "def app(environ, respond):\n    respond('200 OK', [])\n    return [b'tiny']\n")
        wheel.writestr("tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1\n")
        wheel.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("tiny-1.dist-info/RECORD", "")
    for name, value in {
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": tmp_path,
        "UV_OFFLINE": "1",
        "UV_FIND_LINKS": tmp_path,
    }.items():
        monkeypatch.setenv(name, str(value))
    async with resident(pulse):
        assert "exited as it started" in (await started(lab, "app", app_py="from tiny import app")).summary
        assert "No module named 'tiny'" in (await lab.call("workspace_logs", name="demo")).result
        asked = [
            await lab.call("workspace_install", name="demo", packages=[each]) for each in ("--index-url=x", "tiny")
        ]
        assert [(await lab.approve(each.id)).status for each in asked] == ["failed", "done"]
        again = await lab.approve((await lab.call("workspace_start", name="demo")).id)
        assert (await get(again.result["address"])).text == "tiny"


async def test_an_app_whose_first_page_fails_has_not_started(lab, pulse):
    async with resident(pulse):
        action = await started(lab, "app", app_py="def app(environ, respond):\n    return 1 / 0\n")
        assert (action.status, "Its first page answered 500." in action.summary) == ("failed", True)
        assert "ZeroDivisionError" in (await lab.call("workspace_logs", name="demo")).result


async def test_an_app_may_have_several_files_and_cookies_of_any_letters(lab, pulse):
    main = "GREETING = b'Hi '\nimport views\napp = views.page\n"
    views = """
import app

def page(environ, respond):
    respond("200 OK", [("set-cookie", "mine=1")])
    return [app.GREETING + environ.get("HTTP_COOKIE", "").encode("latin-1")]
"""
    async with resident(pulse):
        address = (await started(lab, "app", app_py=main, views_py=views)).result["address"]
        assert (await get(address)).text == "Hi "
        answer = await get(address, headers={b"cookie": "name=Zoë".encode()})
        assert (answer.text, answer.headers["cache-control"]) == ("Hi name=Zoë", "no-cache")
        again = await lab.approve((await lab.call("workspace_start", name="demo")).id)
        assert again.result["address"] == address


async def test_a_site_that_is_stopped_as_it_starts_stays_stopped(pulse):
    need(not why_no_sandbox(), "there is no sandbox")
    (folder := pulse.home.workspace / "slow").mkdir(parents=True)
    waits = "import os, time\nopen('began', 'w')\nwhile not os.path.exists('go'): time.sleep(0.02)\n"
    (folder / "app.py").write_text(waits + APP)
    starting = asyncio.create_task(pulse.sites.start("slow", folder, back_end=True))
    try:
        await until((folder / "began").exists)
        await pulse.sites.stop("slow")
        assert (await starting).state == "stopped"
        (folder / "go").touch()
        await until(lambda: "GET /" in pulse.sites.log("slow"))
        await pulse.sites.match()
        assert [site.state for site in await pulse.sites.sites()] == ["stopped"]
    finally:
        await pulse.sites.close()


@pytest.mark.parametrize("name", ["../up", "", "UPPER"])
async def test_a_name_cannot_be_a_path(lab, name):
    with pytest.raises(Exception, match="should match pattern"):
        await lab.call("workspace_create", name=name)
