import base64
import mailbox
from email.feedparser import FeedParser

import pytest

from tests.skills.mail.samples import imported, listed, message

MIXED = b"""From: a@b.example
Content-Type: multipart/mixed; boundary=x

--x
Content-Type: text/plain
Content-Disposition: attachment; filename*=utf-8''%E7%AE%80%E5%8E%86.txt

attached
--x
Content-Type: message/rfc822

Subject: inner

forwarded
--x
Content-Type: multipart/alternative; boundary=y

--y
Content-Type: text/plain

--y
Content-Type: text/html

<p>shown</p>
--y--
--x--
"""


def in_sequence(*parts):
    body = "".join(f"--x\nContent-Type: text/{kind}\n\n{text}\n" for kind, text in parts)
    return f"Subject: x\nContent-Type: multipart/mixed; boundary=x\n\n{body}--x--\n".encode()


def word(text, charset, label):
    return b"=?%s?B?%s?=" % (label.encode(), base64.b64encode(text.encode(charset) if charset else text))


@pytest.mark.parametrize(
    ("data", "wanted"),
    [
        (
            b"Subject: x\nContent-Type: text/html\n\n<meta charset=koi8-r><style>p{}</style><p>\xe4\xc1 &amp;<br>no",
            {"body": "Да &\nno"},
        ),
        (b"Subject: " + word("朱镕基", "gbk", "gb2312"), {"subject": "朱镕基"}),
        (b"Subject: " + word(b"\xe4\xbd", None, "utf-8") + b"\n " + word(b"\xa0", None, "utf-8"), {"subject": "你"}),
        (b"Subject: =?utf-8?Q?a=0D=0Ab?= c =?x?B?A?=", {"subject": "a b c =?x?B?A?="}),
        (b"Subject: Gr\xfc\xdfe\n\n\x93so\x94", {"subject": "Grüße", "body": "“so”"}),
        ("Subject: é\nContent-Type: text/plain; charset=us-ascii\n\né".encode(), {"subject": "é", "body": "é"}),
        (b"Subject: x\nContent-Type: text/plain; charset=hex\n\ncaf\xe9", {"body": "café"}),
        (b"Subject: x\nContent-Type: text/plain; format=flowed\n\none \ntwo\n-- \nme", {"body": "one two\n-- \nme"}),
        (b"Subject: x\nContent-Type: multipart/mixed; boundary=gone\n\nstill here", {"body": "still here"}),
        (b"From: Doe, Jane <jane@b.example>\nDate: never", {"from": "jane@b.example", "time": "2027-01-04T12:00:00Z"}),
        (b"From: boss@work.example <other@else.example>", {"from": "other@else.example"}),
        (b"From: =?utf-8?Q?=3Cboss=40work.example=3E=2C?= <other@else.example>", {"from": "other@else.example"}),
        ("Subject: é\r\n\r\né".encode("utf-16"), {"subject": "é", "body": "é"}),
        (b"\xef\xbb\xbf\r\nSubject: x\r\n\r\ny", {"subject": "x", "body": "y"}),
        (b"Subject: x\nContent-Transfer-Encoding: BASE64; \xff\n\naGk=", {"body": "hi"}),
        (b"Received: x\nnot folded\nFrom : a@b.example\nSubject: s\n\nb", {"from": "a@b.example", "body": "b"}),
        (b"Subject: x\nno blank line\nNote: body", {"subject": "x", "body": "no blank line\nNote: body"}),
        (b"Subject: x\nContent-Type: text/html charset=koi8-r\n\n<p>\xe4\xc1", {"body": "Да"}),
        (b"Subject: x\nContent-Transfer-Encoding: base64\n\naGk=\nIHlvdSBh\nb", {"body": "hi you a"}),
        (b"Subject: x\nContent-Transfer-Encoding: base64\n\naGkh\n\n-- \nA list's footer", {"body": "hi!"}),
        (b"Subject: =?utf-8?Q?Ready?_Go?=", {"subject": "Ready? Go"}),
        ("Subject: 件名\n\n本文".encode("iso2022_jp"), {"subject": "件名", "body": "本文"}),
        (b"Subject: x\nContent-Type: text/plain; charset=unicode_escape\n\nC:\\new", {"body": "C:\\new"}),
        (
            b"Subject: x\nContent-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\naGk=",
            {"body": "[Attached message]\n\nhi"},
        ),
        (b"From: root (Cron Daemon)", {"from": "root", "name": "Cron Daemon"}),
        (b"From: a@b.example\nTo: " + b"(" * 5000, {"from": "a@b.example"}),
        (in_sequence(("html", "<p>News</p>"), ("plain", "Footer")), {"body": "News\n\nFooter"}),
        (in_sequence(("plain", "One"), ("html", "<p>Two</p>"), ("plain", "Three")), {"body": "One\n\nTwo\n\nThree"}),
        (b"Subject: x\nContent-Type: text/plain; charset=gb2312\n\n" + "好😀".encode("gb18030"), {"body": "好😀"}),
        (
            MIXED,
            {
                "body": "[Attached message]\nSubject: inner\n\nforwarded\n\nshown",
                "attachments": ["简历.txt", "message/rfc822"],
            },
        ),
    ],
)
async def test_a_message_reads_as_its_sender_meant(lab, data, wanted):
    await imported(lab, data)
    read = (await lab.call("mail_read", id=1)).result
    assert {name: read[name] for name in wanted} == wanted


@pytest.mark.parametrize("kind", ["message/rfc822", "application/octet-stream"])
async def test_mail_that_is_forwarded_as_an_attachment_is_read_and_found(lab, kind):
    inner = base64.encodebytes(b"From: inn@b.example\nSubject: Booking\n\nThe door code is walrus.").decode()
    attached = (
        f"Content-Type: {kind}\nContent-Disposition: attachment; filename=a.eml\nContent-Transfer-Encoding: base64"
    )
    parts = f"--x\n\nSee this.\n--x\n{attached}\n\n{inner}--x--\n"
    await imported(lab, f"Subject: Fwd\nContent-Type: multipart/mixed; boundary=x\n\n{parts}".encode())
    body = (await lab.call("mail_read", id=1)).result["body"]
    assert body == "See this.\n\n[Attached message]\nFrom: inn@b.example\nSubject: Booking\n\nThe door code is walrus."
    assert len((await lab.call("mail_search", query="walrus")).result) == 1


@pytest.mark.parametrize(
    ("query", "body"), [("αθηνα", "Πάμε στην Αθήνα"), ("احمد", "مع أحمد"), ("المستشفى", "ذهبت للمستشفى")]
)
async def test_mail_is_found_without_its_accents_or_prefixes(lab, query, body):
    await imported(lab, message("a", body), message("b"))
    assert [each["subject"] for each in (await lab.call("mail_search", query=query)).result] == ["a"]


async def test_the_same_mail_as_mbox_maildir_and_eml_is_there_once(lab, tmp_path):
    letters = [message("a", "One\n\nFrom here on\nNote: two"), message("b")]
    for store in (mailbox.mbox(tmp_path / "box"), mailbox.Maildir(tmp_path / "dir").add_folder("Work")):
        for each in letters:
            store.add(each)
        store.close()
    assert (await lab.call("mail_import", file=tmp_path / "box")).summary == "Added 2 messages."
    assert (await lab.call("mail_import", file=tmp_path / "dir")).summary == "Added 0 messages, 2 already here."
    assert (await imported(lab, letters[0])).result["added"] == 0
    assert (await lab.call("mail_read", id=1)).result["body"] == "One\n\nFrom here on\nNote: two"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"Subject: x\n" + b"Content-Type: message/rfc822\n\n" * 50, "nested more than 20 deep"),
        (b"Subject: x\nContent-Type: multipart/mixed; boundary=x\n\n" + b"--x\n\na\n" * 2000, "1,000 parts"),
        (b"To: a@b.example\n" * 6000, "5,000 headers"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "save it as .eml"),
    ],
    ids=["deep", "parts", "headers", "outlook"],
)
async def test_a_message_beyond_the_limits_says_which(lab, data, cause):
    assert cause in (await imported(lab, data)).summary


async def test_an_import_is_parsed_in_another_process(lab, monkeypatch):
    data = message()
    monkeypatch.delattr(FeedParser, "feed")
    assert (await imported(lab, data)).summary == "Added 1 message."


async def test_an_mbox_in_a_folder_needs_no_suffix(lab, tmp_path):
    (folder := tmp_path / "profile").mkdir()
    (folder / "Inbox").write_bytes(b"From - Mon Jan  4 11:00:00 2027\n" + message())
    (folder / "Inbox.msf").write_text("an index")
    assert (await lab.call("mail_import", file=folder)).summary == "Added 1 message."


def test_a_missing_file_account_or_password_is_bad_usage(terminal):
    account = {"address": "me@home.example", "imap": "127.0.0.1", "password": "${UNSET_PASSWORD}"}
    terminal.configure(packs={"mail": {"accounts": {"home": account}}})
    assert "There is no file or folder" in terminal.run("mail", "import", "gone.eml", code=2).stderr
    assert "There is no mail account 'work'" in terminal.run("mail", "list", "--account", "work", code=2).stderr
    assert "UNSET_PASSWORD" in terminal.run("mail", "sync", code=2).stderr


async def test_an_unescaped_from_line_does_not_split_a_message(lab):
    await imported(lab, b"From - Mon Jan  4 11:00:00 2027\nSubject: a\n\nFrom 10:00 to 12:00\nI am away.\n")
    assert (await lab.call("mail_read", id=1)).result["body"] == "From 10:00 to 12:00\nI am away."


def test_what_is_skipped_is_named_and_the_import_succeeds(terminal):
    terminal.configure(packs={"mail": {"max_megabytes": 0.01}})
    (folder := terminal.folder / "saved").mkdir()
    for name, data in {"good": message(), "huge": message("x", "x " * 9000), "bad": b"\x89PNG\0"}.items():
        (folder / f"{name}.eml").write_bytes(data)
    done = terminal.run("mail", "import", "saved")
    assert done.stdout == "Added 1 message, 2 skipped.\n"
    assert "bad.eml: it has no mail headers" in done.stderr
    assert "huge.eml: it is 1" in done.stderr
    assert "Nothing was imported" in terminal.run("mail", "import", "saved/bad.eml", code=2).stderr


async def test_a_thread_holds_together_in_any_order(lab):
    last = message("c", In_Reply_To="<b@acme.example>")
    await imported(lab, last, message("a", id="a"), message("b", id="b", References="<a@acme.example>"), message("x"))
    assert (await lab.call("mail_read", id=1)).result["thread"] == [2, 3]


async def test_search_takes_any_words(lab):
    await imported(lab, message("Café", "The BUDGET is 50%", sender="bob@x.example"), message("面试", "预算已经批准"))
    for query, wanted in {
        "cafe budget": [1],
        "bob@x.example": [1],
        "预算": [2],
        '"is 50%" OR': [],
        "budget 面试": [],
    }.items():
        assert [row["id"] for row in (await lab.call("mail_search", query=query)).result] == wanted
    assert await listed(lab, sent=True) == []
