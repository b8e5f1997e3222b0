"""Archiving, marking and undoing on a real server, and noticing what another program did."""

import pytest
from imapclient import IMAPClient

from pulse_tui.core.effects import Caller
from pulse_tui.core.origin import CHAT
from skills.mail import noticing
from skills.mail.connectors.folders import FolderSession
from tests.release.filling import done
from tests.skills.mail.samples import imported, listed, message, verdicts
from tests.skills.mail.servers import free_port
from tests.support.chat import submit

NEWS = {"sender": "news@shop.example", "List_Id": "<shop.example>"}


@pytest.fixture
async def inbox(lab, box):
    """Message 1 needs a reply, and 2 and 3 are newsletters."""
    sorts = {"Lunch?": "needs_reply", "Sale": "newsletter", "Sale again": "newsletter"}
    lab.model.script(verdicts(sorts), route="cheap")
    box.deliver(message("Lunch?"), message("Sale", **NEWS), message("Sale again", **NEWS), time=lab.clock.now())
    await done(lab, "mail_sync")
    return box


def counts(box):
    """Of the folders that hold anything."""
    with box.client() as client:
        sizes = {name: client.folder_status(name, ["MESSAGES"])[b"MESSAGES"] for *_, name in client.list_folders()}
    return {name: size for name, size in sizes.items() if size}


def elsewhere(box, command, *arguments):
    with box.client() as client:
        client.select_folder("INBOX")
        getattr(client, command)(*arguments)


def lacking(monkeypatch, *capabilities):
    has = IMAPClient.has_capability
    monkeypatch.setattr(IMAPClient, "has_capability", lambda self, name: name not in capabilities and has(self, name))


@pytest.mark.parametrize(
    ("tool", "arguments", "folder"),
    [("archive", {}, "Archive"), ("bin", {}, "Trash"), ("move", {"folder": "发票", "create": True}, "发票")],
)
async def test_a_move_reaches_the_server_and_can_be_undone(lab, inbox, tool, arguments, folder):
    moved = await lab.call(f"mail_{tool}", id=1, **arguments)
    assert (counts(inbox), await done(lab, "mail_waiting")) == ({"INBOX": 2, folder: 1}, [])
    await done(lab, "mail_sync")
    await done(lab, "undo", action=moved.id)
    assert (await done(lab, "mail_sync"))["added"] == 0
    assert (counts(inbox), len(await done(lab, "mail_waiting"))) == ({"INBOX": 3}, 1)


@pytest.mark.parametrize(
    ("tool", "arguments", "flag"),
    [
        ("mark", {"state": "read"}, rb"\Seen"),
        ("mark", {"state": "flagged"}, rb"\Flagged"),
        ("label", {"label": "tax 税"}, b"tax_&eg4-"),
    ],
)
async def test_a_mark_reaches_the_server_and_can_be_undone(lab, inbox, tool, arguments, flag):
    marked = await lab.call(f"mail_{tool}", id="lunch", **arguments)
    assert inbox.flags() == [{flag}, set(), set()]
    await done(lab, "undo", action=marked.id)
    assert inbox.flags() == [set()] * 3


@pytest.mark.parametrize("which", ["all newsletters", "all from shop.example"])
async def test_a_batch_is_one_approval_and_one_undo(lab, inbox, which):
    batch = await lab.call("mail_archive", id=which)
    assert (batch.status, counts(inbox)) == ("pending", {"INBOX": 3})
    assert (await lab.approve(batch.id)).summary == "Archived 2 messages."
    assert (counts(inbox), await listed(lab)) == ({"INBOX": 1, "Archive": 2}, ["Lunch?"])
    await done(lab, "undo", action=batch.id)
    assert counts(inbox) == {"INBOX": 3}


async def test_mail_that_came_after_a_batch_was_shown_is_not_swept_along(lab, inbox):
    batch = await lab.call("mail_bin", id="all from shop")
    inbox.deliver(message("Your refund", **NEWS), time=lab.clock.now())
    await done(lab, "mail_sync")
    await lab.approve(batch.id)
    assert counts(inbox) == {"INBOX": 4}


async def test_after_outside_content_only_what_hides_nothing_goes_unasked(lab, pulse):
    await imported(lab, message())
    caller = Caller(CHAT, outside=("mail",))
    hiding = [("archive", {}), ("bin", {}), ("move", {"folder": "Old"}), ("mark", {"state": "read"}), ("mute", {})]
    for tool, arguments in [*hiding, ("label", {"label": "Junk"}), ("categorise", {"category": "other"})]:
        assert (await submit(pulse, f"mail_{tool}", caller, id=1, **arguments)).status == "pending", tool
    assert (await submit(pulse, "mail_mark", caller, id=1, state="flagged")).status == "done"


@pytest.mark.parametrize(("missing", "left"), [((), 2), (("MOVE",), 2), (("MOVE", "UIDPLUS"), 3)])
async def test_mail_that_another_program_marked_as_deleted_is_not_expunged(lab, inbox, monkeypatch, missing, left):
    elsewhere(inbox, "add_flags", [3], [rb"\Deleted"])
    lacking(monkeypatch, *missing)
    await done(lab, "mail_bin", id=1)
    assert counts(inbox) == {"INBOX": left, "Trash": 1}


async def test_a_move_that_was_cut_short_after_its_copy_doubles_nothing(lab, inbox, monkeypatch):
    elsewhere(inbox, "create_folder", "Archive")
    elsewhere(inbox, "copy", [1], "Archive")
    lacking(monkeypatch, "MOVE")
    await done(lab, "mail_archive", id=1)
    assert counts(inbox) == {"INBOX": 2, "Archive": 1}


async def test_an_undo_waits_for_a_server_that_is_away(lab, inbox):
    moved = await lab.call("mail_archive", id=1)
    lab.configure(packs={"mail": {"accounts": {"home": inbox.account(imap=f"127.0.0.1:{free_port()}")}}})
    assert "not yet on the server" in (await lab.call("undo", action=moved.id)).summary
    lab.configure(packs={"mail": {"accounts": {"home": inbox.account()}}})
    await done(lab, "mail_sync")
    assert counts(inbox) == {"INBOX": 3}


async def test_a_message_that_is_gone_does_not_hold_up_its_batch(lab, inbox):
    elsewhere(inbox, "delete_messages", [2])
    receipt = await lab.call("mail_archive", id="1, 2 and 3")
    assert (receipt.result, "no longer on the server" in receipt.summary) == ({"changed": [1, 3], "failed": [2]}, True)


async def test_a_mistyped_folder_is_not_made(lab, inbox):
    elsewhere(inbox, "create_folder", "Receipts")
    assert "Receipts" in (await lab.call("mail_move", id=1, folder="Reciepts")).summary
    assert counts(inbox) == {"INBOX": 3}


async def test_the_right_message_moves_after_its_folder_was_renumbered(lab, box):
    lab.model.script(verdicts({}), route="cheap")
    lab.configure(packs={"mail": {"accounts": {"home": box.account(folders=["Work"])}}})
    for order in (("One", "Two"), ("Two", "One")):
        with box.client() as client:
            if client.folder_exists("Work"):
                client.delete_folder("Work")
            client.create_folder("Work")
        box.deliver(*(message(each, id="same") for each in order), time=lab.clock.now(), folder="Work")
        if order[0] == "One":
            await done(lab, "mail_sync")
    await done(lab, "mail_bin", id=1)
    await done(lab, "mail_sync")
    assert await listed(lab) == ["Two"]


@pytest.mark.parametrize("missing", [(), ("CONDSTORE",)])
async def test_what_was_done_elsewhere_is_noticed(lab, inbox, monkeypatch, missing):
    lacking(monkeypatch, *missing)
    elsewhere(inbox, "add_flags", [1], [rb"\Answered", rb"\Seen"])
    elsewhere(inbox, "add_flags", [2], [rb"\Flagged"])
    elsewhere(inbox, "create_folder", "Old")
    elsewhere(inbox, "move", [3], "Old")
    await done(lab, "mail_sync")
    assert (await done(lab, "mail_waiting"), await listed(lab, "marks")) == ([], ["", "unread, flagged"])


async def test_changes_are_noticed_in_every_batch_of_a_folder(lab, inbox, monkeypatch):
    monkeypatch.setattr(noticing, "_BATCH", 2)
    elsewhere(inbox, "add_flags", [1, 2, 3], [rb"\Seen", rb"\Flagged"])
    await done(lab, "mail_sync")
    assert await listed(lab, "marks") == ["flagged"] * 3


async def test_an_unchanged_folder_is_not_asked_for_its_flags(lab, inbox, monkeypatch):
    monkeypatch.delattr(FolderSession, "flags")
    assert await done(lab, "mail_sync") == {"added": 0, "problems": []}


async def test_a_corrected_category_holds_for_the_sender(lab, inbox):
    await done(lab, "mail_categorise", id=2, category="receipt")
    inbox.deliver(message("Order", **NEWS), time=lab.clock.now())
    await done(lab, "mail_sync")
    assert await listed(lab, category="receipt") == ["Sale", "Order"]


async def test_a_correction_can_be_undone(lab, inbox):
    await done(lab, "undo", action=(await lab.call("mail_categorise", id=2, category="receipt")).id)
    assert (await listed(lab, category="receipt"), await done(lab, "mail_senders")) == ([], [])


async def test_a_muted_sender_is_listed_but_never_announced(lab, inbox):
    await done(lab, "mail_mute", id="acme")
    told = await lab.notifications()
    inbox.deliver(message("Lunch?", id="again"), time=lab.clock.now())
    await done(lab, "mail_sync")
    assert (await lab.notifications(), await done(lab, "mail_waiting"), len(await listed(lab))) == (told, [], 4)
