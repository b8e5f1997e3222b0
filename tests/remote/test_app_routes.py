import asyncio

import httpx2
import pytest

from pulse_tui.web.tokens import token_for
from tests.support.resident import until
from tests.support.web_app import serving

MESSAGE = {"id": "message-1", "text": "hello"}


async def test_a_message_is_taken_once_even_by_a_server_that_has_restarted(pulse, api):
    answers = await asyncio.gather(*(api.post("/messages", json=MESSAGE) for _ in range(5)))
    await until(lambda: pulse.db.value("SELECT status = 'done' FROM runs"))
    async with serving(pulse) as port:
        answers.append(await api.post(f"http://127.0.0.1:{port}/messages", json=MESSAGE))
    assert [each.json() for each in answers] == [{"session": 1, "run": 1, "notice": ""}] * 6
    assert await pulse.db.column("SELECT text FROM messages") == ["hello", "Hello."]


async def test_a_command_that_is_sent_again_does_not_run_again(lab, pulse, api):
    for text in ("Older", "Newer"):
        await pulse.outbox.add(text, "test")
    command = {"id": "command-1", "text": "/done"}
    assert [(await api.post("/messages", json=command)).json()["notice"] for _ in range(2)] == ["Put away."] * 2
    async with serving(pulse) as port:
        assert "already" in (await api.post(f"http://127.0.0.1:{port}/messages", json=command)).json()["notice"]
    assert [each["text"] for each in (await api.get("/notifications")).json()] == ["Older"]


async def test_a_forgotten_message_does_not_come_back_when_it_is_sent_again(lab, pulse, api):
    message = MESSAGE | {"text": "about zanzibar"}
    await api.post("/messages", json=message)
    await until(lambda: pulse.db.value("SELECT status = 'done' FROM runs"))
    await lab.forget("zanzibar")
    async with serving(pulse) as port:
        assert (await api.post(f"http://127.0.0.1:{port}/messages", json=message)).status_code == 200
    assert not await pulse.db.one("SELECT 1 FROM messages WHERE instr(text, 'zanzibar')")


@pytest.mark.parametrize(
    ("changes", "status", "cause"),
    [
        ({"id": "x"}, 400, "id: String should match"),
        ({"text": " "}, 400, "The message is empty."),
        ({"session": 9}, 404, "no conversation 9"),
        ({"session": 10**30}, 400, "session: "),
        ({"uploads": ["gone"]}, 400, "Attach it again."),
        ({"text": "/start mailbox"}, 400, "only in its dashboard"),
    ],
)
async def test_a_refused_message_names_its_cause_and_leaves_its_id_free(api, changes, status, cause):
    answer = await api.post("/messages", json=MESSAGE | changes)
    assert (answer.status_code, cause in answer.json()["error"]) == (status, True)
    assert (await api.post("/messages", json=MESSAGE)).json()["run"] == 1


async def test_an_oversized_upload_is_refused_with_the_limit(api):
    answer = await api.post("/uploads?name=film.mov", content=bytes(50_000_001))
    assert (answer.status_code, answer.json()["error"]) == (413, "film.mov is over 50 MB, which is the limit.")


async def test_a_file_alone_is_a_message_and_marks_its_conversation(pulse, api):
    upload = (await api.post("/uploads?name=notes.txt", content=b"Buy milk")).json()["id"]
    await api.post("/messages", json={"id": "message-1", "uploads": [upload]})
    conversation = await pulse.conversations.get(1)
    assert (conversation.title, conversation.outside) == ("[notes.txt]", ("notes.txt",))


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/views/nothing/here", 404, "nothing"),
        ("/views/tasks/nothing", 404, "has no view 'nothing'"),
        ("/views/tasks/tasks/page?row=9", 404, "no longer listed"),
        ("/views/tasks/tasks?limit=many", 400, "limit must be a whole number"),
        ("/views/calendar/week?day=soon", 400, "day must be a date"),
        ("/views/calendar/week?day=9999-12-31", 400, "cannot be shown"),
        ("/today/nothing/page", 404, "no such card"),
        ("/pictures/nothing", 404, "no longer kept"),
        (f"/sessions/{10**30}", 404, "no route"),
    ],
)
async def test_a_bad_address_names_its_cause(api, path, status, cause):
    answer = await api.get(path)
    assert (answer.status_code, cause in answer.json()["error"]) == (status, True)


async def test_an_action_with_the_same_id_is_taken_once_and_takes_only_its_forms_fields(lab, api):
    adding = {"id": "action-1", "action": "a", "values": {"text": "Pay the rent"}}
    assert len({(await api.post("/views/tasks/tasks/act", json=adding)).json()["id"] for _ in range(2)}) == 1
    stray = await api.post("/views/tasks/tasks/act", json=adding | {"id": "action-2", "values": {"other": ""}})
    assert stray.json()["error"] == "This form has no field 'other'. Reload the page."


async def test_an_action_that_needs_approval_only_waits(lab, pulse, api):
    await lab.call("workspace_create", name="seeds")
    await lab.call("workspace_write", name="seeds", file="index.html", content="Beans")
    (row,) = (await api.get("/views/workspace/apps")).json()["rows"]
    starting = await api.post("/views/workspace/apps/act", json={"id": "action-1", "action": "s", "row": row["key"]})
    assert (starting.json()["status"], await pulse.sites.sites()) == ("pending", [])


async def test_a_views_own_search_finds_and_opens_rows_that_it_does_not_list(lab, api, tmp_path, monkeypatch):
    (mail := tmp_path / "one.eml").write_text("From: ann@example.com\nSubject: Plans\n\nThe quince is ripe.\n")
    await lab.call("mail_import", file=mail)
    view = next(
        f"/views/mail/{each['view']}" for each in (await api.get("/views")).json()["views"] if each["pack"] == "mail"
    )
    (row,) = (await api.get(view, params={"q": "quince"})).json()["rows"]
    page = (await api.get(f"{view}/page", params={"q": "quince", "row": row["key"]})).json()
    assert (page["title"], page["sections"][0][1]) == ("Plans", "The quince is ripe.")


TUNNEL = {"host": "pulse.example"}


@pytest.fixture
async def seeds(pulse):
    (folder := pulse.home.workspace / "seeds/beans").mkdir(parents=True)
    (folder / "index.html").write_text("Beans")
    yield await pulse.sites.start("seeds", folder.parent)
    await pulse.sites.close()


@pytest.mark.parametrize(
    ("apps_url", "cause"),
    [
        ("", "write that address in api.apps_url"),
        ("https://Pulse.example:443", "another name or port"),
        ("https://other.example/apps", "no path"),
    ],
)
async def test_a_site_is_never_given_the_web_apps_own_origin(lab, api, seeds, apps_url, cause):
    lab.configure(api={"hosts": ["pulse.example"], "apps_url": apps_url, "apps_port": 0})
    assert cause in (await api.post("/sites/seeds/open", headers=TUNNEL)).json()["error"]


async def test_a_tunnels_second_address_is_the_one_that_a_phone_is_given(lab, api, seeds):
    lab.configure(api={"hosts": ["pulse.example"], "apps_url": "pulse.example:8443", "apps_port": 0})
    address = (await api.post("/sites/seeds/open", headers=TUNNEL)).json()["url"]
    assert address.startswith("https://pulse.example:8443/~seeds/?")
    assert (await api.post("/sites/seeds/open")).json()["url"] == seeds.url


async def test_a_ticket_admits_one_browser_to_one_site_while_its_token_lasts(lab, pulse, api, seeds):
    lab.configure(api={"hosts": ["pulse.example"], "apps_port": 0})
    await pulse.sites.start("other", seeds.folder)
    given = (await api.post("/sites/seeds/open", headers={"host": f"pulse.example:{api.base_url.port}"})).json()["url"]
    ticket = httpx2.URL(given).copy_with(host="127.0.0.1")
    async with httpx2.AsyncClient(follow_redirects=True) as phone, httpx2.AsyncClient(follow_redirects=True) as second:
        await phone.get(ticket)
        assert (await second.get(ticket)).status_code == 403
        page = await phone.get(ticket.join("beans"))
        assert (page.text, page.url.path) == ("Beans", "/~seeds/beans/")
        cookie = {"cookie": page.request.headers["cookie"]}
        assert (await second.get(ticket.join("/~other/beans/"), headers=cookie)).status_code == 403
        assert (await phone.post(page.url, headers={"origin": "http://elsewhere.example"})).status_code == 403
        assert (await api.get("/approvals", headers=cookie | {"authorization": ""})).status_code == 401
        token_for(pulse.secrets, "api", renew=True)
        assert (await phone.get(page.url)).status_code == 403
