"""Drafts and sent copies, searching, files and new mail, on a real server."""

import asyncio
import email
import email.policy
import selectors
import ssl
from contextlib import asynccontextmanager
from datetime import timedelta

import pytest

from pulse_tui.core.cancelling import cancel_all
from pulse_tui.core.errors import PulseError
from pulse_tui.kernel.resident import Resident
from skills.mail.accounts import Server
from skills.mail.connectors.credentials import Login
from skills.mail.connectors.folders import FolderSession
from skills.mail.originals import every_file
from skills.mail.tools.passing_on import safe_name
from tests.release.filling import done
from tests.skills.mail import servers
from tests.skills.mail.samples import listed, message, verdicts
from tests.skills.mail.servers import SENT, Dovecot, Smtp, free_port
from tests.skills.mail.test_tending import counts, elsewhere

QUOTA = "mail_plugins = quota\nplugin {{\n quota = count:q\n quota_vsizes = yes\n quota_rule = *:messages=1\n}}\n"


@pytest.fixture(autouse=True)
def sorting(lab):
    lab.model.script(verdicts({"Boiler": "needs_reply"}), route="cheap")


def with_file(name="costs.txt", text="The valve is 40 euros."):
    mail = email.message_from_bytes(message("Estimate"), policy=email.policy.SMTP)
    mail.add_attachment(text.encode(), "application", "octet-stream", filename=name)
    return mail.as_bytes()


async def synced(lab, box, *messages):
    box.deliver(*messages, time=lab.clock.now())
    await done(lab, "mail_sync")


async def sent(lab, tool="mail_send", **arguments):
    arguments = arguments or {"to": "bo@far.example", "subject": "Kelp", "body": "Hello"}
    return await lab.approve((await lab.call(tool, **arguments)).id)


async def drafted(lab, box):
    await synced(lab, box)
    return await lab.call("mail_draft", to="bo@far.example", subject="Kelp", body="Hello")


async def test_a_draft_is_in_drafts_until_it_is_sent(lab, box, outbox):
    await drafted(lab, box)
    await done(lab, "mail_sync")
    assert counts(box) == {"Drafts": 1}
    await sent(lab, "mail_send_draft", id=1)
    assert counts(box) == {"Sent": 1, "Trash": 1}


async def test_undoing_a_draft_takes_it_out_of_drafts(lab, box, outbox):
    await done(lab, "undo", action=(await drafted(lab, box)).id)
    assert counts(box) == {"Trash": 1}


async def test_a_draft_that_left_drafts_elsewhere_says_so_before_it_is_sent(lab, pulse, box, outbox):
    await drafted(lab, box)
    with box.client() as client:
        client.select_folder("Drafts")
        client.delete_messages([1])
    await done(lab, "mail_sync")
    waiting = await pulse.actions.get((await lab.call("mail_send_draft", id=1)).id)
    assert "another mail program" in waiting.reason


async def test_a_copy_that_the_server_files_late_leaves_one_in_sent(lab, box, outbox):
    elsewhere(box, "create_folder", SENT)
    await sent(lab)
    box.deliver(outbox.envelopes[0].content, time=lab.clock.now(), folder=SENT)
    await done(lab, "mail_sync")
    assert counts(box)[SENT] == 1


async def test_a_sent_copy_waits_for_a_server_that_is_away(lab, box, smtp):
    away = box.account(smtp=smtp.settings, imap=f"127.0.0.1:{free_port()}")
    lab.configure(packs={"mail": {"accounts": {"home": away}}})
    assert (await sent(lab)).status == "done"
    lab.configure(packs={"mail": {"accounts": {"home": box.account(smtp=smtp.settings)}}})
    await done(lab, "mail_sync")
    await done(lab, "mail_sync")
    assert counts(box) == {"Sent": 1}


async def test_a_kill_just_after_the_copy_was_added_doubles_nothing(lab, box, outbox, monkeypatch):
    add = FolderSession.add

    async def add_and_die(*arguments):
        await add(*arguments)
        raise RuntimeError("killed")

    with monkeypatch.context() as patch:
        patch.setattr(FolderSession, "add", add_and_die)
        await sent(lab)
    await done(lab, "mail_sync")
    assert counts(box) == {"Sent": 1}


async def test_a_full_mailbox_is_named_with_its_remedy(lab, monkeypatch):
    monkeypatch.setattr(servers, "_CONFIG", servers._CONFIG + QUOTA)
    with Dovecot() as dovecot, Smtp(dovecot.certificate) as smtp:
        box = dovecot.mailbox()
        box.deliver(message(), time=lab.clock.now())
        lab.configure(packs={"mail": {"accounts": {"home": box.account(smtp=smtp.settings)}}})
        receipt = await sent(lab)
        assert (receipt.status, "The mailbox is full: empty its bin" in receipt.summary) == ("done", True)
        assert (await done(lab, "mail_sync"))["added"] == 1


async def test_a_reply_marks_the_message_as_answered(lab, box, outbox):
    await synced(lab, box, message())
    await sent(lab, "mail_reply", id=1, body="Yes.")
    assert box.flags() == [{rb"\Answered"}]


@pytest.mark.parametrize("query", ["boiler pilot", "锅炉", '"pilot light" (old) {3}'])
async def test_search_finds_older_mail_on_the_server_and_changes_nothing(lab, box, query):
    old = message("Boiler", "The old pilot light, part 3 锅炉.", sender="Ann Lee <ann@b.example>")
    box.deliver(old, time=lab.clock.now() - timedelta(days=60))
    await synced(lab, box)
    found = await lab.call("mail_search", query=query)
    assert [(row["name"], row["snippet"]) for row in found.result] == [("Ann Lee", "The old pilot light, part 3 锅炉.")]
    assert "On the server of home, it covered all of INBOX" in found.summary
    await done(lab, "mail_sync")
    assert (box.flags(), await lab.notifications()) == ([set()], [])


async def test_new_mail_that_a_search_met_first_is_still_announced(lab, box):
    await synced(lab, box)
    box.deliver(message("Boiler"), time=lab.clock.now())
    assert len(await done(lab, "mail_search", query="boiler")) == 1
    await done(lab, "mail_sync")
    assert len(await lab.notifications()) == 1


async def test_search_does_not_bring_back_what_was_forgotten(lab, box):
    await synced(lab, box, message("Walrus"))
    await lab.forget("walrus")
    assert await done(lab, "mail_search", query="walrus") == []


async def test_search_names_a_wrong_password_and_goes_on(lab, box, dovecot):
    other = dovecot.mailbox()
    lab.configure(packs={"mail": {"accounts": {"home": box.account(), "work": other.account()}}})
    box.deliver(message("Boiler"), time=lab.clock.now() - timedelta(days=60))
    await synced(lab, box)
    lab.configure(packs={"mail": {"accounts": {"home": box.account(), "work": other.account(password="wrong")}}})
    for _ in range(2):
        found = await lab.call("mail_search", query="boiler")
        assert (len(found.result), "Check its user and password" in found.summary) == (1, True)
    assert other.failed_logins() <= 1


async def test_an_attachment_that_was_not_kept_is_fetched_when_it_is_asked_for(lab, box):
    lab.configure(packs={"mail": {"accounts": {"home": box.account()}, "read_attachments": False}})
    await synced(lab, box, with_file())
    assert "40 euros" in (await done(lab, "mail_attachment", id=1))["text"]
    assert box.flags() == [set()]


async def test_a_saved_attachment_never_replaces_a_file(lab, box):
    await synced(lab, box, with_file("../costs.txt"))
    await done(lab, "mail_archive", id=1)
    (folder := lab.home / "workspace/attachments").mkdir()
    (folder / "costs.txt").write_text("Mine")
    await done(lab, "mail_save_attachment", id=1)
    saved = {file.name: file.read_text() for file in folder.iterdir()}
    assert saved == {"costs.txt": "Mine", "costs (2).txt": "The valve is 40 euros."}


def test_a_files_name_cannot_hide_it_or_lead_elsewhere():
    names = [".bashrc", "..", "C:\\x\\a.pdf", "a\u202egpj.exe", "长" * 200 + ".pdf"]
    assert list(map(safe_name, names)) == ["bashrc", "attachment", "a.pdf", "a_gpj.exe", "长" * 60 + ".pdf"]


async def test_a_forward_carries_the_text_and_the_files(lab, box, outbox):
    await synced(lab, box, with_file())
    await sent(lab, "mail_forward", id=1, to="bo@far.example", note="See this.")
    (mail,) = outbox.messages
    files = [(part.get_filename(), part.get_payload(decode=True)) for part in mail.iter_attachments()]
    assert (mail["Subject"], files) == ("Fwd: Estimate", [("costs.txt", b"The valve is 40 euros.")])
    assert "Some text." in mail.get_body().get_content()


def test_an_invitation_and_an_attached_message_count_as_files():
    mail = email.message_from_bytes(with_file("invite.ics"), policy=email.policy.SMTP)
    mail.add_attachment(email.message_from_bytes(message("Inner"), policy=email.policy.SMTP))
    files = dict(every_file(mail.as_bytes()))
    assert (list(files), b"Subject: Inner" in files["message.eml"]) == (["invite.ics", "message.eml"], True)


async def until(is_so):
    async with asyncio.timeout(60):
        while not await is_so():
            await asyncio.sleep(0.02)


@asynccontextmanager
async def listening(lab):
    """A running resident that has caught up. The lab's clock stands still, so no patrol comes due."""

    async def has_checked():
        return await lab.pulse.db.value("SELECT count(*) FROM patrol_runs WHERE status = 'quiet'")

    await done(lab, "mail_sync")
    await lab.pulse.declare_patrol("mail.watch")
    await lab.pulse.patrols.switch("mail.watch", True)
    resident = asyncio.create_task(Resident(lab.pulse, print).run())
    try:
        await until(has_checked)
        yield
    finally:
        await cancel_all([resident])


async def test_new_mail_arrives_without_waiting_for_the_patrol(lab, box):
    async with listening(lab):
        box.deliver(message("Boiler"), time=lab.clock.now())
        await until(lab.notifications)
    assert await listed(lab) == ["Boiler"]


async def test_a_pause_closes_the_connection(lab, box):
    async def has_hung_up():
        return box.logged("Connection closed")

    async with listening(lab):
        assert not await has_hung_up()
        await lab.pulse.patrols.set_paused(True)
        await until(has_hung_up)


async def test_closing_a_session_wakes_its_wait_even_if_that_was_not_yet_asleep(dovecot, monkeypatch):
    """Or Pulse would not end for up to nine minutes after the person has quit."""
    trust = ssl.create_default_context(cafile=dovecot.folder / "ca.pem")
    login = Login(dovecot.mailbox().user, servers.PASSWORD, False, trust)
    session = FolderSession(Server(host="127.0.0.1", port=dovecot.port, security="tls"), login)
    woken = []

    class Overtaken(selectors.DefaultSelector):
        def select(self, timeout):
            session._close(politely=False)
            woken.extend(super().select(0))

    monkeypatch.setattr(selectors, "DefaultSelector", Overtaken)
    async with session:
        await session.examine("INBOX")
        with pytest.raises(PulseError):
            await session.until_changed()
    assert len(woken) == 1
