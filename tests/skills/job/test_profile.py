import io
import subprocess
import sys
from pathlib import Path

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from pulse_tui.sdk import BadInput
from skills.job.formats.resume_text import text_of
from skills.job.profile import Profile
from skills.job.rules import objection
from skills.job.store import Listing
from tests.skills.job.samples import RESUME, reader, seeded


def pdf(text, password=None, picture=False):
    writer, file, content = PdfWriter(), io.BytesIO(), StreamObject()
    page = writer.add_blank_page(600, 800)
    names = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    font = DictionaryObject({NameObject(key): NameObject(value) for key, value in names.items()})
    page["/Resources"][NameObject("/Font")] = DictionaryObject({NameObject("/F"): font})
    image = "BI /W 1 /H 1 /BPC 8 /CS /G ID x EI " * picture
    content.set_data(f"{image}BT /F 12 Tf 50 700 Td ({text}) Tj ET".encode())
    page.replace_contents(content)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-256")
    writer.write(file)
    return file.getvalue()


def word():
    document, file = docx.Document(), io.BytesIO()
    document.sections[0].header.paragraphs[0].text = "Ann Lee"
    document.add_table(1, 1).cell(0, 0).text = "Backend engineer, six years of Python"
    document.save(file)
    return file.getvalue()


def test_a_resume_is_read_in_every_format():
    assert text_of("cv.docx", word()) == "Ann Lee\nBackend engineer, six years of Python"
    assert text_of("cv.pdf", pdf("Ann Lee, backend engineer in Berlin")) == "Ann Lee, backend engineer in Berlin"
    assert text_of("cv.txt", RESUME.replace("\n", "\r\n").encode("utf-16")) == RESUME
    assert text_of("cv.txt", RESUME.replace("Lee", "Lee\0").encode()) == RESUME


def test_word_is_read_as_it_is_shown():
    document, file = docx.Document(), io.BytesIO()
    box = "<w:txbxContent><w:p><w:r><w:t>Python</w:t></w:r></w:p></w:txbxContent>"
    paragraph = f"""<w:p {nsdecls("w")}><w:sdt><w:sdtContent><w:r><w:t>Ann Lee</w:t></w:r></w:sdtContent></w:sdt>
        <w:del><w:r><w:t>, junior</w:t></w:r></w:del><w:ins><w:r><w:t>, senior</w:t></w:r></w:ins>
        <w:r><w:pict>{box}</w:pict></w:r></w:p>"""
    document.element.body.insert(0, parse_xml(paragraph))
    document.sections[0].footer.paragraphs[0].text = "Berlin"
    document.save(file)
    assert text_of("cv.docx", file.getvalue()) == "Ann Lee, senior\nPython\nBerlin"


def test_a_pdf_is_refused_only_if_it_needs_a_password_to_open():
    text = "Ann Lee, backend engineer in Berlin"
    assert text_of("cv.pdf", pdf(text, password="")) == text
    with pytest.raises(BadInput, match=r"^cv\.pdf is locked with a password"):
        text_of("cv.pdf", pdf(text, password="secret"))


def test_a_resume_beyond_a_limit_is_refused(monkeypatch):
    monkeypatch.setattr("skills.job.formats.resume_text.MOST_PAGES", 0)
    monkeypatch.setattr("skills.job.formats.resume_text.LARGEST_UNPACKED", 1000)
    for data, words in ((pdf("Ann"), "the limit is 0"), (word(), "unpacks to more than 1 kB")):
        with pytest.raises(BadInput, match=words):
            text_of("cv", data)


UNREADABLE = [pdf(""), pdf("Scanned with a telephone app", picture=True), b"%PDF-1.7 cut", b"PK\3\4", b"{\\rtf1 Ann}"]


@pytest.mark.parametrize("data", [*UNREADABLE, b"", bytes(200)], ids=range(7))
def test_a_resume_with_no_readable_text_is_named(data):
    with pytest.raises(BadInput, match=r"^scan\.pdf "):
        text_of("scan.pdf", data)


@settings(seeded, max_examples=60)
@given(st.sampled_from([pdf(RESUME[:40]), word(), RESUME.encode()]), st.integers(0, 900), st.binary(max_size=8))
def test_a_damaged_resume_gives_text_that_can_be_stored_or_is_named(whole, at, noise):
    try:
        text = text_of("cv", whole[:at] + noise + whole[at + 4 :])
    except BadInput as error:
        text = error.message
        assert text.startswith("cv ")
    assert text.encode() and "\0" not in text


async def test_the_original_is_kept_with_its_summary(lab, tmp_path):
    (file := tmp_path / "cv.docx").write_bytes(word())
    assert (await lab.call("job_resume", path=file)).result["problems"]
    lab.model.script(reader, route="cheap")
    for _ in range(2):
        await lab.call("job_resume", path=file)
    profile = (await lab.call("job_profile")).result
    assert (profile["summary"]["skills"], profile["version"]) == (["Python"], 2)
    await lab.call("job_original", path=tmp_path / "copy.docx")
    assert (tmp_path / "copy.docx").read_bytes() == file.read_bytes()


async def test_several_roles_in_one_are_parted_and_too_many_are_refused(lab):
    wanted = await lab.call("job_want", roles=["backend engineer, SRE"], places=["上海、北京", "Portland, Maine"])
    assert wanted.result["roles"] == ["backend engineer", "SRE"]
    assert wanted.result["places"] == ["上海", "北京", "Portland, Maine"]
    assert "the limit is 20" in (await lab.call("job_want", roles=list(map(str, range(21))))).summary
    assert "longer than 300" in (await lab.call("job_prefer", text="no " * 101)).summary


async def test_a_preference_is_kept_once_and_can_be_dropped(lab):
    for text in ("No gambling", "no GAMBLING", "Small teams"):
        await lab.call("job_prefer", text=text)
    assert (await lab.call("job_prefer", text="small teams", drop=True)).result == {"preferences": ["No gambling"]}


@pytest.mark.parametrize("place", ["上海市", "Shanghai, China", "China", "全国"])
def test_a_place_is_met_however_it_is_written(place):
    listing = Listing(source="boss", key="", title="后端", company="", place="上海 Shanghai 浦东新区")
    assert objection(listing, Profile(places=(place,))) == ""


@pytest.mark.parametrize(
    ("fields", "passes"),
    [
        *(({}, True), ({"place": "Munchen, DE"}, True), ({"place": "Multiple locations"}, True)),
        *(({"place": "Paris"}, False), ({"place": "Paris", "remote": True}, True)),
        *(({"pay": "5,000 EUR/month"}, False), ({"pay": "5,000 EUR/month x14"}, True), ({"pay": "9 USD/hour"}, True)),
        *(({"title": "Engineering Intern"}, False), ({"title": "Internal Tools"}, True)),
        *(
            ({"title": "Staff Engineer"}, False),
            ({"title": "Staff Nurse"}, True),
            ({"title": "Mid-Market Sales"}, True),
        ),
    ],
)
def test_rules_refuse_only_what_a_posting_states(fields, passes):
    profile = Profile(places=("München",), salary="70,000 EUR/year", levels=("senior",))
    listing = Listing(**{"source": "", "key": "", "title": "Engineer", "company": ""} | fields)
    assert (not objection(listing, profile)) == passes


def test_loading_the_pack_loads_none_of_its_libraries():
    code = "import sys, skills.job; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[3], text=True).split()
    assert not {"patchright", "pypdf", "docx", "lxml"} & {*loaded}
