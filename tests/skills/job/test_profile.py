import io
import subprocess
import sys
from pathlib import Path

import docx
import pytest
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from pulse_tui.sdk import BadInput
from skills.job.pay import read_floor, read_pay
from skills.job.postings import Listing
from skills.job.profile import Profile
from skills.job.resumes import text_of
from skills.job.rules import objection
from tests.skills.job.samples import RESUME, reader


def pdf(text):
    writer, file, content = PdfWriter(), io.BytesIO(), StreamObject()
    page = writer.add_blank_page(600, 800)
    names = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    font = DictionaryObject({NameObject(key): NameObject(value) for key, value in names.items()})
    page["/Resources"][NameObject("/Font")] = DictionaryObject({NameObject("/F"): font})
    content.set_data(f"BT /F 12 Tf 50 700 Td ({text}) Tj ET".encode())
    page.replace_contents(content)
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


@pytest.mark.parametrize("data", [pdf(""), b"", b"%PDF-1.7 cut", b"PK\3\4", b"{\\rtf1 Ann}", bytes(200)], ids=range(6))
def test_a_resume_with_no_readable_text_is_named(data):
    with pytest.raises(BadInput, match=r"^scan\.pdf "):
        text_of("scan.pdf", data)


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


@pytest.mark.parametrize(
    ("text", "a_year"),
    [
        *(("15-25K", 300_000), ("12-18K·14薪", 252_000), ("240-260元/天", 67_860), ("1.5-2万", 240_000)),
        *(("8000-12K", 144_000), ("30-50万/年", 500_000)),
        *(("面议", None), ("-元/天", None), ("1\ue032-25K", None), ("0-0K", None), ("", None)),
    ],
)
def test_an_unreadable_salary_is_unknown_and_never_zero(text, a_year):
    pay = read_pay(text, "CNY", "month")
    assert (pay and pay.most_a_year) == a_year
    assert pay is None or (read_pay(str(pay)) == pay and pay.low <= pay.high)


def test_a_floor_needs_its_currency_and_period():
    spellings = ("70k EUR/year", "€70.000 per year", "70 000 eur p.a.", "EUR 70,000 a year", "€70K/yr")
    assert {str(read_floor(each)) for each in spellings} == {"70,000 EUR/year"}
    for vague in ("70k", "70k EUR", "70k a year", "60-70k EUR/year", "70k min a year"):
        with pytest.raises(BadInput):
            read_floor(vague)


@pytest.mark.parametrize(
    ("fields", "passes"),
    [
        *(({}, True), ({"place": "Munchen, DE"}, True), ({"place": "Multiple locations"}, True)),
        *(({"place": "Paris"}, False), ({"place": "Paris", "remote": True}, True)),
        *(({"pay": "5,000 EUR/month"}, False), ({"pay": "5,000 EUR/month x14"}, True), ({"pay": "9 USD/hour"}, True)),
        *(({"title": "Engineering Intern"}, False), ({"title": "Internal Tools"}, True)),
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
