import pytest

from pulse_tui.agent.attachments import attached_document
from pulse_tui.documents.formats.html import read_html
from pulse_tui.formats.decoding import bytes_to_text
from pulse_tui.formats.html import html_to_text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("déjà vu … Noël", "cp1252"),
        ("会议记录\n地点：北京办公室", "gbk"),
        ("會議記錄，明天開會", "big5"),
        ("会議のメモです", "shift_jis"),
        ("내일 회의가 있습니다", "euc-kr"),
        ("Привет, как дела", "cp1251"),
        ("Zażółć gęślą jaźń", "cp1250"),
    ],
)
def test_a_short_note_in_an_old_encoding_is_read_and_called_a_guess(text, encoding):
    decoded = bytes_to_text(text.replace("\n", "\r\n").encode(encoding))
    assert (decoded.text, decoded.is_guess) == (text, True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_no_guess(encoding):
    decoded = bytes_to_text("Zoë".encode(encoding))
    assert (decoded.text, decoded.is_guess) == ("Zoë", False)


async def test_an_attachment_names_the_encoding_that_was_guessed():
    assert (
        "windows-1252, which is a guess" in (await attached_document("a.txt", "Zoë and Noël".encode() + b" \xa0")).text
    )


READERS_OF_HTML = [html_to_text, lambda html: read_html(html.encode()).text]


@pytest.mark.parametrize("read", READERS_OF_HTML)
def test_html_whose_tags_are_never_closed_is_read_to_its_end(read):
    lines = [f"Line {number}" for number in range(1000)]
    assert read("".join(f"<div>{line}" for line in lines)).splitlines() == lines


@pytest.mark.parametrize("read", READERS_OF_HTML)
def test_html_that_is_nested_beyond_the_parser_says_that_it_is_cut(read):
    assert read("Start" + "<div>" * 5000 + "End") == "Start\n[The rest is nested too deeply to be read.]"


def test_preformatted_text_keeps_its_lines_inside_other_tags():
    html = "<pre><code>one\n<b>two</b>\nthree</code></pre>four\nfive"
    assert html_to_text(html).splitlines() == ["one", "two", "three", "four five"]
