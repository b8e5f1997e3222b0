import sys
import threading
from datetime import UTC, datetime, timedelta

import pytest

from pulse_tui.sdk.testing import Say
from tests.skills.mail.samples import listed, message, verdicts
from tests.skills.mail.servers import PASSWORD, free_port
from tests.support.terminal import wait_for


def configure(lab, settings=None, **accounts):
    lab.model.script(verdicts({}), route="cheap")
    lab.configure(packs={"mail": {"accounts": accounts, **(settings or {})}})


async def test_unread_mail_is_stored_and_classified_once_and_stays_unread(lab, box):
    lab.model.script(verdicts({"Invoice": "bill"}), route="cheap")
    box.deliver(message("Invoice"), message("Hi"), time=lab.clock.now())
    runs = [await lab.run_patrol("mail.watch") for _ in range(3)]
    assert runs == [("done", "2 new messages"), ("quiet", ""), ("quiet", "")]
    assert await listed(lab, "category") == ["bill", "other"]
    assert (len(lab.model.requests), len(await lab.notifications())) == (1, 1)
    assert box.flags() == [set(), set()]
    box.deliver(message("Later"), time=lab.clock.now())
    assert await lab.run_patrol("mail.watch") == ("done", "1 new message")


async def test_the_first_sync_is_bounded_by_age_and_number(lab, box):
    configure(lab, {"first_sync_messages": 2}, home=box.account())
    box.deliver(*map(message, "abc"), time=lab.clock.now())
    box.deliver(message("old"), time=lab.clock.now() - timedelta(days=20))
    for _ in range(2):
        await lab.call("mail_sync")
    assert await listed(lab) == ["b", "c"]


async def test_a_renumbered_folder_loses_and_doubles_nothing(lab, box):
    configure(lab, home=box.account(folders=["Büro", "Missing"]))
    for subjects in ("ab", "cb"):
        with box.client() as client:
            if client.folder_exists("Büro"):
                client.delete_folder("Büro")
            client.create_folder("Büro")
        box.deliver(*map(message, subjects), time=lab.clock.now(), folder="Büro")
        status, output = await lab.run_patrol("mail.watch")
    assert (await listed(lab), await listed(lab, archived=True)) == (["b", "c"], ["a"])
    assert status == "degraded"
    assert "home, Missing" in output


async def test_mail_that_was_read_or_answered_elsewhere_does_not_nag(lab, box):
    lab.model.script(verdicts({"a": "needs_reply", "b": "needs_reply"}), route="cheap")
    box.deliver(message("a"), time=lab.clock.now(), flags=[r"\Seen"])
    box.deliver(message("b"), time=lab.clock.now(), flags=[r"\Seen", r"\Answered"])
    await lab.call("mail_sync")
    assert await lab.notifications() == []
    assert [row["subject"] for row in (await lab.call("mail_waiting")).result] == ["a"]


async def test_a_huge_or_undecodable_message_is_named_and_the_rest_go_on(lab, box):
    configure(lab, {"max_megabytes": 0.01}, home=box.account())
    box.deliver(message("Scans", "x " * 9000), b"\xff\xfe\x01 rubbish", message("Fine"), time=lab.clock.now())
    assert [(await lab.run_patrol("mail.watch"))[0] for _ in range(2)] == ["degraded", "quiet"]
    huge, rubbish = await lab.notifications()
    assert "'Scans' from hr@acme.example is 1" in huge
    assert "UID 2: it has no mail headers" in rubbish
    assert await listed(lab) == ["Fine"]


async def test_a_message_that_the_server_cannot_give_does_not_hold_up_the_rest(lab, box):
    box.deliver(message("Locked"), time=lab.clock.now())
    next((box.server.folder / "mail" / box.user).glob("[cn][ue][rw]/*")).chmod(0)
    box.deliver(message("Fine"), time=lab.clock.now())
    assert "skipped UID 1" in (await lab.call("mail_sync")).result["problems"][0]
    assert await listed(lab) == ["Fine"]


async def test_the_client_names_itself_as_163_demands(lab, box):
    await lab.call("mail_sync")
    wait_for(lambda: box.logged("name=pulse-tui"))


@pytest.mark.parametrize("way", ["starttls", "variable", "stored", "command", "token"])
async def test_each_way_to_log_in(lab, box, monkeypatch, way):
    monkeypatch.setenv("MAIL_PASSWORD", PASSWORD)
    lab.pulse.secrets.store("mail", PASSWORD)
    command = f"\"{sys.executable}\" -c \"print('{PASSWORD}'); print('a note')\""
    changes = {
        "starttls": {"imap": {"host": "127.0.0.1", "port": box.server.plain_port, "security": "starttls"}},
        "variable": {"password": "${MAIL_PASSWORD}"},
        "stored": {"password": "secret:mail"},
        "command": {"password": None, "password_command": command},
        "token": {"password": None, "token_command": command},
    }
    configure(lab, home=box.account(**changes[way]))
    box.deliver(message(), time=lab.clock.now())
    assert (await lab.call("mail_sync")).result == {"added": 1, "problems": []}


@pytest.mark.parametrize("fault", ["authority", "name", "starttls"])
async def test_a_certificate_that_does_not_verify_stops_the_login(lab, box, fault):
    plain = {"host": "127.0.0.1", "port": box.server.plain_port, "security": "starttls"}
    changes = {
        "authority": {"ca_file": None},
        "name": {"imap": f"localhost:{box.server.port}"},
        "starttls": {"ca_file": None, "imap": plain},
    }
    configure(lab, home=box.account(**changes[fault]))
    assert "is not trusted" in (await lab.call("mail_sync")).summary


async def test_a_wrong_password_is_tried_once_and_handed_over_once(lab, box):
    configure(lab, home=box.account(password="wrong-horse"))
    await lab.call("system_start", name="mail.watch")
    for _ in range(4):
        await lab.pass_time("5m")
    assert (await lab.call("mail_sync")).status == "failed"
    (told,) = await lab.notifications()
    assert "mail.watch needs you: home: 127.0.0.1 refused the login" in told
    assert wait_for(box.failed_logins) == 1
    configure(lab, home=box.account())
    await lab.pulse.patrols.reset("mail.watch")
    box.deliver(message(), time=lab.clock.now())
    await lab.pass_time("5m")
    assert await listed(lab) == ["Hello"]


async def test_one_refused_or_dead_account_does_not_stop_the_others(lab, box, dovecot):
    work = dovecot.mailbox()
    dead = box.account(address="x@dead.example", imap=f"127.0.0.1:{free_port()}")
    configure(lab, work=work.account(password="wrong-horse"), dead=dead, home=box.account())
    box.deliver(message("Home"), time=lab.clock.now())
    work.deliver(message("Work"), time=lab.clock.now())
    for _ in range(3):
        status, output = await lab.run_patrol("mail.watch")
    assert (status, "dead: Could not talk" in output) == ("degraded", True)
    assert (len(await lab.notifications()), wait_for(work.failed_logins)) == (1, 1)
    configure(lab, work=work.account(), home=box.account())
    await lab.call("mail_sync", retry=True)
    assert await listed(lab, account="work") == ["Work"]


async def test_a_failing_password_command_is_reported(lab, box):
    configure(lab, home=box.account(password=None, password_command="echo locked >&2; exit 1"))
    assert (await lab.call("mail_sync")).summary.startswith("home: The password command failed: locked. Try it in")


async def test_presets_follow_the_address(lab):
    accounts = {name: {"address": f"me@{name}", "password": "x"} for name in ("gmail.com", "icloud.com")}
    configure(lab, **accounts, own={"address": "me@own.example", "preset": 163, "password": "x"})
    assert [(row["imap"], row["smtp"]) for row in (await lab.call("mail_accounts")).result] == [
        ("imap.gmail.com:993 tls", "smtp.gmail.com:465 tls"),
        ("imap.mail.me.com:993 tls", "smtp.mail.me.com:587 starttls"),
        ("imap.163.com:993 tls", "smtp.163.com:465 tls"),
    ]


async def test_no_password_leaves_the_machine_unencrypted(lab):
    configure(
        lab, own={"address": "me@own.example", "password": "x", "imap": {"host": "own.example", "security": "none"}}
    )
    with pytest.raises(Exception, match="unencrypted"):
        await lab.call("mail_accounts")


def test_a_killed_sync_loses_and_doubles_nothing(terminal, dovecot):
    box, held, now = dovecot.mailbox(), threading.Event(), datetime.now(UTC)
    subjects = [f"Invoice {number}" for number in range(40)]
    box.deliver(*(message(each, Date=now) for each in subjects), time=now)
    terminal.configure(packs={"mail": {"accounts": {"home": box.account()}}})
    bills = verdicts(dict.fromkeys(subjects, "bill"))
    terminal.model.script(bills, Say(hold=held), bills, route="cheap")
    process = terminal.start("mail", "sync")
    wait_for(lambda: len(terminal.model.requests) == 2)
    process.kill()
    process.wait()
    held.set()
    assert terminal.json("mail", "sync")["added"] == 0
    assert [row["category"] for row in terminal.json("mail", "list")] == ["bill"] * 40
    assert sum(each["text"].startswith("Bill") for each in terminal.json("notifications", "--limit", 0)) == 40
    assert len(terminal.model.requests) == 4
