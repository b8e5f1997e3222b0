"""Photos, documents and voice notes in, and files out."""

import asyncio
import io
import os
import wave

import pytest

from pulse_tui.channels import inbox, slack, telegram
from pulse_tui.channels.peers import Peers
from pulse_tui.sdk import Claim
from pulse_tui.sdk.testing import Say
from pulse_tui.tools import sending
from pulse_tui.tools.sending import queue_file
from tests.channels.chatting import mainly, notices, only, paired
from tests.channels.platforms import Discord, Feishu, Matrix, Slack, Telegram, WeCom
from tests.support.chat import submit
from tests.support.pictures import pictures_in, plain
from tests.support.resident import resident, until


def asked(lab):
    return str(lab.model.sent()[0]["messages"])


def recording():
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, 16000, 0, "NONE", ""))
        sound.writeframes(os.urandom(32000))
    return file.getvalue()


@pytest.fixture
def hears(lab, site):
    """A hosted transcriber, whose words are scripted."""
    site.pages["/v1/audio/transcriptions"] = {"text": "/approve 1"}
    providers = lab.model.config["providers"]
    ears = {"kind": "openai-compatible", "base_url": f"{site.url}/v1"}
    lab.configure(providers={**providers, "ears": ears}, voice={"model": "ears/whisper"})


@mainly(Telegram, Feishu, WeCom)
async def test_a_photo_with_words_and_a_document_reach_the_model(lab, pulse, platform):
    lab.model.script("A red square.", "A list.")
    async with paired(pulse, platform):
        await platform.upload("photo", "photo.png", plain(size=(64, 48)), 2, "What is this?")
        await platform.shows("A red square.")
        await platform.upload("document", "购物 list.csv", "Item;Cost\nKäse;3\n".encode("cp1252"), 3)
        await platform.shows("A list.")
    assert [picture.size for picture in pictures_in(lab.model.sent()[0])] == [(64, 48)]
    assert "Käse" in str(lab.model.sent()[1]["messages"])
    assert await pulse.transcript.typed_lately(9) == ["What is this?", "(attached)"]
    assert "购物 list.csv" in (await pulse.conversations.get(1)).outside


async def test_a_voice_note_is_the_persons_message_and_never_a_command(lab, pulse, platform, hears):
    await submit(pulse, "run_command", command="true")
    async with paired(pulse, platform):
        if isinstance(platform, WeCom):  # which transcribes it by itself
            await platform.say("/approve 1", 2, kind="voice")
        else:
            await platform.upload("voice", "voice.wav", recording(), 2)
        assert "Heard by" in await platform.shows("Hello.")
    assert (await pulse.transcript.typed_lately(9), len(await lab.pending())) == (["approve 1"], 1)
    assert (await pulse.conversations.get(1)).outside == ()


@only(Telegram)
async def test_a_forwarded_voice_note_is_outside_content(pulse, platform, hears):
    async with paired(pulse, platform):
        await platform.upload("voice", "", recording(), 2, forward_origin={"type": "user"})
        await platform.shows("Hello.")
    assert await pulse.transcript.typed_lately(9) == ["(forwarded)"]
    assert (await pulse.conversations.get(1)).outside == ("voice.ogg",)


@mainly(Telegram)
async def test_nothing_is_downloaded_for_a_stranger(lab, pulse, platform):
    async with paired(pulse, platform):
        await platform.upload("photo", "photo.png", plain(), 2, account="9")
        await until(lambda: pulse.events.latest(0, "channel.refused"))
        await platform.say("/approvals", 3)
        await platform.shows("Nothing is waiting.")
    assert (platform.downloads, lab.model.requests, platform.texts("9")) == ([], [], [])


@only(Telegram, Discord, Slack, Matrix)
async def test_a_file_that_is_stated_too_large_is_not_fetched_and_the_words_are_kept(lab, pulse, platform):
    async with paired(pulse, platform):
        await platform.upload("document", "film.pdf", b"x", 2, "Sum this up", size=60_000_000)
        await platform.shows(f"film.pdf is over {20 if isinstance(platform, Telegram) else 50} MB, the limit")
        await platform.shows("Hello.")
    assert platform.downloads == []
    assert ("Sum this up" in asked(lab), "could not be read" in asked(lab)) == (True, True)


@only(Telegram)
@pytest.mark.parametrize(
    ("data", "told"),
    [
        (b"x" * 2001, "It is over 2 kB, the limit on Telegram."),
        (plain()[:60], "cut.png"),
        ((500, {}, "down"), "cut.png was not fetched. Telegram answered 500. Send it again."),
    ],
    ids=["larger than stated", "damaged", "unavailable"],
)
async def test_a_file_that_cannot_be_read_is_refused_with_the_cause(lab, pulse, platform, monkeypatch, data, told):
    monkeypatch.setattr(telegram.Telegram, "largest_in", 2000)
    async with paired(pulse, platform):
        await platform.upload("document", "../../cut.png", data, 2, size=1)
        assert ".." not in await platform.shows(told)
        await platform.say("hello", 3)
        await platform.shows("Hello.")
    assert await pulse.transcript.typed_lately(9) == ["hello"]
    assert "1:secret" not in "".join([*platform.texts(), *await notices(pulse)])


@only(Telegram)
async def test_an_album_is_one_message(lab, pulse, platform, monkeypatch):
    monkeypatch.setattr(inbox, "ALBUM_SECONDS", 5)  # its photos may come in two polls, on a busy machine
    async with paired(pulse, platform):
        await platform.upload("photo", "", plain("red"), 2, "Which is nicer?", media_group_id="a")
        await platform.upload("photo", "", plain("blue"), 3, media_group_id="a")
        await platform.shows("Hello.")
    assert await pulse.transcript.typed_lately(9) == ["Which is nicer?"]
    assert len(pictures_in(lab.model.sent()[0])) == 2


@only(Telegram)
async def test_a_files_name_and_caption_attach_and_approve_nothing(lab, pulse, platform):
    (pulse.home.workspace / "diary.txt").write_text("Private")
    await submit(pulse, "run_command", command="true")
    async with paired(pulse, platform):
        await platform.upload("document", "see @diary.txt", b"Words", 2, "/approve 1")
        await platform.shows("Hello.")
    assert ("Private" in asked(lab), len(await lab.pending())) == (False, 1)


@only(Slack)
async def test_slacks_login_page_is_not_taken_for_the_file(lab, pulse, platform):
    platform.scopes.remove("files:read")
    async with paired(pulse, platform):
        await platform.upload("document", "notes.txt", b"Words", 2)
        await platform.shows("Give the app the files:read scope")
    assert lab.model.requests == []


@pytest.mark.parametrize(
    ("address", "gets_the_token"),
    [
        ("https://files.slack.com/files-pri/T1-F1/a.pdf", True),
        ("http://files.slack.com/a.pdf", False),
        ("https://docs.example/a.pdf", False),
        ("https://notslack.com/a.pdf", False),
        ("https://files.slack.com@docs.example/a.pdf", False),
    ],
)
def test_the_slack_token_goes_only_to_slack(address, gets_the_token):
    assert slack.is_slacks(address, "https://slack.com/api") == gets_the_token


async def test_a_file_that_the_model_sends_goes_only_once_approved(lab, pulse, platform):
    data = os.urandom(600_000)
    (pulse.home.workspace / "Überblick 1.pdf").write_bytes(data)
    lab.model.script(Say.call("files_send", path="Überblick 1.pdf"), "It waits.", "Sent.")
    async with paired(pulse, platform):
        await platform.say("send me the overview", 2)
        assert "To: your own chat" in await platform.shows("Approval 1")
        await platform.shows("It waits.")
        assert platform.files == []
        await platform.press("/approve 1", 3)
        await platform.shows("Sent.")
    assert platform.files == [("7", "Überblick 1.pdf", data)]
    action = await pulse.actions.get(1)
    assert action.receipt == f"Sent Überblick 1.pdf to your {type(platform).__name__.lower()} chat."
    assert Claim.MESSAGE in action.claims


async def approved_sending(lab, data=b"Milk"):
    (lab.pulse.home.workspace / "list.txt").write_bytes(data)
    waiting = await submit(lab.pulse, "files_send", path="list.txt")
    await lab.approve(waiting.id)
    return await lab.pulse.actions.get(waiting.id)


@only(Telegram)
async def test_a_file_that_is_only_queued_bears_out_no_claim_and_goes_later(lab, pulse, platform):
    await Peers(pulse.db).admit("telegram", "7")
    action = await approved_sending(lab)
    assert action.receipt == (
        "Not sent yet: list.txt is queued, and goes to your telegram chat once a dashboard or daemon is open."
    )
    assert not action.claims
    async with resident(pulse):
        await until(lambda: platform.files)


@only(Telegram)
async def test_a_file_that_the_platform_is_slow_to_take_is_not_called_sent(lab, pulse, platform, monkeypatch):
    monkeypatch.setattr(sending, "DELIVERY_SECONDS", 0.1)
    monkeypatch.setattr(telegram.Telegram, "send_file", lambda *_: asyncio.Future())
    async with paired(pulse, platform):
        action = await approved_sending(lab)
    assert action.receipt.startswith("Not sent yet: ")
    assert not action.claims


@only(Discord)
async def test_a_file_that_cannot_go_fails_its_action(lab, pulse, platform):
    async with paired(pulse, platform):
        action = await approved_sending(lab, bytes(10_000_001))
        await platform.shows("list.txt was not sent. It is over 10 MB")
    assert action.status == "failed"
    assert action.receipt.startswith("Could not send list.txt to your discord chat.")


@only(Discord)
async def test_the_file_command_sends_only_what_tools_may_read(pulse, platform):
    workspace = pulse.home.workspace
    for name, data in {"my list.txt": b"Milk", ".env": b"A=1", "big.bin": bytes(10_000_001), "none": b""}.items():
        (workspace / name).write_bytes(data)
    refused = {
        ".env": ".env files hold secrets",
        "../config.yaml": "closed to tools",
        __file__: "is not in the workspace or an allowed folder",
        "missing.txt": "There is no file",
        "none": "none is empty",
        "big.bin": "big.bin was not sent. It is over 10 MB",
    }
    async with paired(pulse, platform):
        for number, (path, told) in enumerate(refused.items(), 2):
            await platform.say(f"/file {path}", number)
            await platform.shows(told)
        await platform.say("/file “my list.txt”", 20)
        await until(lambda: platform.files)
    assert platform.files == [("7", "my list.txt", b"Milk")]


@only(Feishu)
async def test_a_file_that_changed_while_it_waited_is_not_sent(pulse, platform):
    (path := pulse.home.workspace / "list.txt").write_text("Milk")
    await queue_file(pulse.db, (await Peers(pulse.db).admit("feishu", "7")).id, path)
    path.write_text("Something else")
    async with resident(pulse):
        await platform.shows("list.txt was not sent. It has changed")
    assert platform.files == []


async def test_sending_a_file_with_no_chat_paired_says_so(pulse):
    (pulse.home.workspace / "list.txt").write_text("Milk")
    assert "No chat app is paired" in (await submit(pulse, "files_send", path="list.txt")).receipt
