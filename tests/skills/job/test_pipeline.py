import csv
import re
from email.message import EmailMessage

from hypothesis import given
from hypothesis import strategies as st

from skills.job.tools.exporting import as_text
from tests.skills.job.samples import greenhouse, material, on_greenhouse, seeded, stages


async def receive(lab, folder, subject, category):
    message = EmailMessage()
    message["From"], message["Subject"], message["Date"] = "Acme <hr@acme.example>", subject, lab.clock.now()
    message.set_content("Regards")
    (folder / "new.eml").write_bytes(message.as_bytes())
    lab.model.script(lambda it: {"messages": [{"id": material(it)[0]["id"], "category": category}]}, route="cheap")
    await lab.call("mail_import", file=folder / "new.eml")
    await lab.run_patrol("job.mail")


async def test_mail_moves_the_one_application_that_it_is_about(lab, site, tmp_path):
    await on_greenhouse(lab, site, [greenhouse(1, "Backend Engineer, Ads"), greenhouse(2, "Backend Engineer, Maps")])
    await lab.call("job_scan")
    for id in (1, 2):
        await lab.call("job_move", id=id, stage="applied")
    await receive(lab, tmp_path, "Your application", "rejection")
    assert set((await stages(lab)).values()) == {"applied"} and "could be about" in (await lab.notifications())[-1]
    await receive(lab, tmp_path, "Interview: Backend Engineer, Maps", "interview")
    await receive(lab, tmp_path, "Papers for Backend Engineer, Maps", "materials")
    assert [(row["id"], row["stage"]) for row in await lab.view("Jobs")] == [(2, "interview"), (1, "applied")]
    history = (await lab.call("job_show", id=2)).result["history"].splitlines()
    assert [line.split()[2] for line in history] == ["found:", "matched:", "applied:", "interview:"]


async def test_an_interview_reaches_the_calendar_once(lab, site):
    await on_greenhouse(lab, site, [greenhouse(1)])
    await lab.call("job_scan")
    for _ in range(2):
        await lab.call("job_move", id=1, stage="interview", at="2027-01-06 14:00")
    (event,) = (await lab.call("calendar_list", start="2027-01-06", end="2027-01-07")).result
    assert event["summary"] == "Interview: Backend Engineer at Acme"


async def test_with_the_calendar_off_a_posting_moves_and_the_receipt_says_what_did_not_happen(lab, site):
    await on_greenhouse(lab, site, [greenhouse(1)])
    await lab.call("job_scan")
    lab.configure(packs=lab.pulse.config().packs | {"calendar": {"enabled": False}})
    receipt = await lab.call("job_move", id=1, stage="interview", at="2027-01-06 14:00")
    assert receipt.status == "done"
    assert "now at 'interview'. It is not in the calendar" in receipt.summary


async def test_an_export_keeps_text_as_text(lab, site, tmp_path):
    names = ["=1+1", "@home", "007", "3-5", "May 2", "a;=1+1", "3M", "字节, 跳动"]
    await on_greenhouse(lab, site, [greenhouse(number, company_name=name) for number, name in enumerate(names)])
    await lab.call("job_scan")
    await lab.call("job_export", path=(file := tmp_path / "jobs.csv"))
    with file.open(encoding="utf-8-sig", newline="") as opened:
        written = [row["company"] for row in csv.DictReader(opened)]
    assert written == ["'=1+1", "'@home", "'007", "'3-5", "'May 2", "a;'=1+1", "3M", "字节, 跳动"]
    assert (await lab.call("job_export", path=file)).status == "pending"


@seeded
@given(st.text('=+-@;\n\t" a1', max_size=8))
def test_no_part_of_a_cell_starts_a_formula_and_nothing_is_lost(text):
    cell = as_text(text)
    assert cell.replace("'", "") == text
    assert not any(part.lstrip().startswith(tuple("=+-@")) for part in re.split("[;\n]", cell))
