import base64
import mailbox
import tempfile
from email.header import Header
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from skills.mail.formats.archives import messages_in
from skills.mail.formats.mime import header_text
from skills.mail.formats.parsing import parse
from tests.skills.mail.samples import message

seeded = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
words = st.text(st.characters(categories=["L", "N", "P"]), min_size=1, max_size=80)
lines = st.sampled_from(["From a@b.example Mon Jan  4 11:00:00 2027", "From here", "Subject: no", "", "text"])


@seeded
@given(words)
def test_an_encoded_header_reads_as_it_was_written(text):
    assert header_text(Header(text, "utf-8").encode()) == text


@seeded
@given(st.lists(words, min_size=1, max_size=3))
def test_base64_that_was_written_in_pieces_is_read_whole(pieces):
    body = b"".join(base64.encodebytes(each.encode()) for each in pieces)
    assert parse(b"Subject: x\nContent-Transfer-Encoding: base64\n\n" + body).body == "".join(pieces)


@seeded
@given(st.lists(st.lists(lines, max_size=4).map("\n".join), min_size=1, max_size=3))
def test_an_mbox_gives_back_the_messages_that_went_in(bodies):
    with tempfile.TemporaryDirectory() as folder:
        box = mailbox.mbox(file := Path(folder, "box"))
        for body in bodies:
            box.add(message(body=body).replace(b"\r\n", b"\n"))
        box.close()
        assert [parse(each.data).body for each in messages_in(file, 100_000)] == [body.strip() for body in bodies]
