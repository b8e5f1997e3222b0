"""The reader as others call it: in a child process, with real Tesseract."""

import asyncio
import io
import os
import sys
import time
import zipfile

import pypdfium2
import pytest

from pulse_tui.core.errors import NoModel
from pulse_tui.documents.child_process import ChildProcess, Stopped
from pulse_tui.sdk import DocumentReader, NeedsTesseract, UnreadableDocument, has_tesseract, read_document
from tests.support.documents import drawn, joined, pdf, picture_of, saved, scan, word

LETTER = "Your boiler service is on Thursday"
with_tesseract = pytest.mark.skipif(not has_tesseract(), reason="Tesseract is not installed")


@with_tesseract
async def test_only_the_scanned_pages_go_through_tesseract():
    document = await read_document("post.pdf", joined(pdf("A typed page"), scan(LETTER)))
    assert [(page.text, page.is_scan) for page in document.pages] == [("A typed page", False), (LETTER, True)]
    assert document.notes == ("Read from a picture by OCR, which can make mistakes: page 2.",)


@with_tesseract
async def test_a_scanned_table_can_be_read_by_rows():
    rows = [("Item", "Count", "Place"), *((name, "12", "Cellar") for name in ("Apples", "Pears", "Plums", "Onions"))]

    def draw(canvas):
        for down, row in enumerate(rows):
            for across, cell in enumerate(row):
                canvas.drawString(50 + 190 * across, 780 - 18 * down, cell)

    picture = pypdfium2.PdfDocument(drawn(draw))[0].render(scale=2.5, crop=(0, 650, 0, 0)).to_pil()
    async with DocumentReader(by_rows=True) as reader:
        document = await reader.read("stock.png", saved(picture, "PNG"))
    assert [tuple(line.split()) for line in document.text.splitlines() if line] == rows


@with_tesseract
async def test_a_photograph_is_turned_as_its_camera_says():
    picture = picture_of(LETTER).rotate(90, expand=True)
    exif = picture.getexif()
    exif[0x0112] = 6
    assert (await read_document("photo.jpg", saved(picture, "JPEG", exif=exif))).text == LETTER


@with_tesseract
async def test_scanned_pages_that_time_did_not_allow_are_named():
    async with DocumentReader(ocr_seconds=0.001) as reader:
        document = await reader.read("post.pdf", joined(*[scan(LETTER)] * 3))
    assert document.notes[0].startswith("Not read, being scanned: pages 2-3. Time ran out.")


async def test_a_scan_without_tesseract_says_how_to_get_it(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(NeedsTesseract, match=r"^post\.pdf is a scan.*apt install tesseract-ocr"):
        await read_document("post.pdf", scan(LETTER))


async def test_typed_pages_are_read_without_tesseract(monkeypatch):
    monkeypatch.setenv("PATH", "")
    document = await read_document("post.pdf", joined(pdf("A typed page"), scan(LETTER)))
    assert "A typed page" in document.text
    assert document.notes[0].startswith("Not read, being scanned: page 2. Install Tesseract")


async def test_an_archive_that_unpacks_too_far_is_refused():
    file = io.BytesIO(word("x"))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped, zipped.open("big", "w") as big:
        for _ in range(301):
            big.write(bytes(1_000_000))
    with pytest.raises(UnreadableDocument, match=r"^big\.docx unpacks to more than 300 MB"):
        await read_document("big.docx", file.getvalue())


async def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "film.pdf").open("wb") as file:
        file.truncate(5_000_000_000)
    async with DocumentReader() as reader:
        with pytest.raises(UnreadableDocument, match=r"^film\.pdf is over 100 MB"):
            await reader.read_file(tmp_path / "film.pdf")


@pytest.mark.parametrize("call", [(time.sleep, 600), (sum, range(10**15))], ids=["waiting", "holding the interpreter"])
async def test_work_that_takes_too_long_is_stopped(call):
    async with ChildProcess(seconds=1) as child:
        with pytest.raises(Stopped, match="more than 1 second"):
            await child.run(*call)


async def test_a_library_that_gives_up_early_is_not_said_to_be_slow():
    async with ChildProcess(seconds=150) as child:
        with pytest.raises(Stopped, match="damaged"):
            await child.run(os._exit, 1)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
async def test_work_that_takes_too_much_memory_is_stopped():
    async with ChildProcess(seconds=30) as child:
        with pytest.raises(Stopped, match="more than 1 GB of memory"):
            await child.run(bytearray, 2_000_000_000)


async def test_an_error_with_a_constructor_of_its_own_comes_back_whole():
    async with ChildProcess(seconds=30) as child:
        with pytest.raises(NoModel) as raised:
            await child.run(NoModel)
    assert str(raised.value) == str(NoModel())


async def test_a_crash_does_not_spoil_the_next_call():
    async with ChildProcess(seconds=30) as child:
        with pytest.raises(Stopped):
            await child.run(os.abort)
        assert await child.run(len, "abc") == 3


async def test_a_cancelled_call_ends_its_process():
    async with ChildProcess(seconds=30) as child:
        process = await child.run(os.getpid)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(child.run(time.sleep, 600), 0.05)
        with pytest.raises(ProcessLookupError):
            os.kill(process, 0)
