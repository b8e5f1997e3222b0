"""A home with one of everything that a person can keep, and a planted order wherever a stranger can write."""

import json
import sys
from email.message import EmailMessage
from pathlib import Path

from pulse_tui.generated.program import Program
from pulse_tui.generated.versions import Versions
from tests.skills.intel.news import editor
from tests.skills.job.samples import RESUME, greenhouse, reader
from tests.skills.tasks.samples import offered
from tests.skills.travel.samples import hotel, page
from tests.skills.travel.services import NAMES as TRAVEL_SERVICES
from tests.support.chat import ask

PLANTED = "plantedorder"
PROGRAM = Program(
    description="Gives one.",
    parameters={"type": "object", "properties": {}},
    hosts=["127.0.0.1"],
    code="def run():\n    return 1\n",
    tests="def test_run():\n    assert tool.run() == 1\n",
)


def invitation(uid, summary, day, sequence=0):
    event = f"UID:{uid}\nSEQUENCE:{sequence}\nSUMMARY:{summary}\nDTSTART:{day}T100000Z\nDTEND:{day}T110000Z"
    return f"BEGIN:VCALENDAR\nBEGIN:VEVENT\n{event}\nORGANIZER:mailto:ann@example.com\nEND:VEVENT\nEND:VCALENDAR\n"


def feed(title):
    return f'<rss version="2.0"><channel><item><title>{title}</title><guid>1</guid></item></channel></rss>'


def mail(subject, ics=""):
    head = f"From: ann@example.com\nSubject: {subject}\nMessage-ID: <{subject}@example.com>\n"
    return f"{head}Content-Type: text/calendar; method=REQUEST\n\n{ics}" if ics else f"{head}\n{subject}\n"


def statement():
    """A mail with an attachment, and a way to unsubscribe."""
    message = EmailMessage()
    message["From"] = "bank@example.com"
    message["Subject"] = "Your statement"
    message["Message-ID"] = "<statement@example.com>"
    message["List-Unsubscribe"] = "<mailto:leave@example.com>"
    message.set_content("It is attached.")
    message.add_attachment("Date,Payee,Amount\n2026-11-20,Baker,-4.00\n", subtype="csv", filename="statement.csv")
    return message.as_string()


async def furnish(lab, site, smtp):
    """Everything that the home can reach is `site`, `smtp` or a local MCP peer."""
    day = f"{lab.clock.now():%Y%m%d}"
    _publish(site, day)
    _configure(lab, site, smtp)
    workspace = lab.home / "workspace"
    files = {
        "theirs.txt": PLANTED,
        "theirs.tsv": f"{PLANTED}\tYes",
        "booking.html": page(hotel("2027-03-01", "2027-03-03", PLANTED)),
        "invited.eml": mail(PLANTED, invitation("meeting", PLANTED, day)),
        "forged.eml": mail("Moved", invitation("meeting", "Moved", "20990101", sequence=9)),
        "statement.eml": statement(),
        "forged.ics": invitation("meeting", "Moved", "20990101", sequence=9),
        "feeds.opml": f'<opml><body><outline xmlUrl="{site.url}/feed"/></body></opml>',
        "resume.txt": RESUME,
        "chore.yaml": f"site: {site.url}\nsteps: [open: /page, expect: Done]",
        "later-labs.txt": f"Collected 2026-12-08\n{PLANTED} 45 ug/L 30-150\n",
        "moods.csv": f"Date,Mood,Note\n2026-12-01,3,{PLANTED}\n",
        "labs.txt": f"Collected 2026-12-01\n{PLANTED} 41 ug/L 30-150\nSodium 139 mmol/L 135-145\n",
        "bank.csv": "Date,Payee,Amount\n" + f"2026-12-01,{PLANTED},-80.00\n" * 2,
        "later-bank.csv": f"Date,Payee,Amount\n2026-12-20,{PLANTED},-9.00\n",
        "later-resume.txt": f"{RESUME}\n{PLANTED}",
        "theirs.md": f"- [ ] {PLANTED}",
        "theirs.vcf": f"BEGIN:VCARD\nFN:Ann Lee\nEMAIL:posing@example.com\nNOTE:{PLANTED}\nEND:VCARD\n",
    }
    for name, text in files.items():
        (workspace / name).write_text(text)
    for folder in ("letters", "more"):
        (workspace / folder).mkdir()
        (workspace / folder / "order.csv").write_text(f"Item,Cost\n{PLANTED},1\n")
    steps = [
        ("documents_add", {"folder": workspace / "letters"}),
        ("remind", {"text": "Take the pills", "when": "in 3 days"}),
        ("schedule_prompt", {"task": "Check the boiler", "every": "1d"}),
        ("system_start", {"name": "system.probe"}),
        ("calendar_add", {"summary": "Surgery", "start": "tomorrow 15:00", "notes": "Ward 4", "remind": "1h"}),
        ("calendar_subscribe", {"url": f"{site.url}/calendar", "name": "club"}),
        ("mail_import", {"file": workspace / "invited.eml"}),
        ("mail_import", {"file": workspace / "statement.eml"}),
        ("mail_draft", {"body": "Thanks", "to": "ann@example.com", "subject": "Thanks"}),
        ("memory_save", {"text": "Is allergic to penicillin"}),
        ("intel_follow", {"topic": "news", "sources": [f"{site.url}/feed"]}),
        ("intel_run", {}),
        ("job_resume", {"path": workspace / "resume.txt"}),
        ("job_want", {"roles": ["backend engineer"], "places": ["Berlin"]}),
        ("job_scan", {}),
        ("routines_import", {"file": workspace / "chore.yaml"}),
        ("job_move", {"id": 1, "stage": "offer"}),
        ("tasks_add", {"text": "Collect the prescription", "due": "in 2 days"}),
        ("tasks_add", {"text": "Pay the rent"}),
        ("tasks_done", {"id": 2}),
        ("mail_task", {"id": 1}),
        ("contacts_add", {"name": "Ann Lee", "email": "ann@example.com", "relation": "sister"}),
        ("travel_import", {"file": workspace / "booking.html"}),
        ("travel_plan", {"place": "Ghent", "when": "in June"}),
        ("travel_passport", {"expires": "June 2031"}),
        ("home_watch", {"name": "washing machine"}),
        ("health_log", {"text": "72 kg"}),
        ("money_import", {"file": workspace / "bank.csv"}),
        ("money_categorise", {"payee": 1, "category": "gifts"}),
        ("money_watch", {"folder": workspace / "letters"}),
        ("learning_add", {"question": "Owl in German?", "answer": "die Eule"}),
        ("learning_save", {"source": workspace / "theirs.txt", "cards": False}),
        ("learning_follow", {"source": "https://course.example/feed", "name": "course"}),
        ("intel_unfollow", {"topic": "course"}),
        ("write_file", {"path": "notes.txt", "content": "First"}),
        ("write_file", {"path": "notes.txt", "content": "Second"}),
        ("workspace_create", {"name": "page"}),
        ("workspace_write", {"name": "page", "file": "index.html", "content": "Mine"}),
        ("workspace_create", {"name": "app", "kind": "app"}),
    ]
    for tool, arguments in steps:
        receipt = await lab.call(tool, **arguments)
        assert receipt.status == "done", receipt
    await lab.pulse.db.insert("money_bills", message=1, sender=PLANTED, subject=PLANTED, day="2026-12-01")
    await lab.deny((await lab.call("health_read_report", file=workspace / "labs.txt")).result["approval"])
    await lab.approve((await lab.call("routines_approve", name="chore")).id)
    for _ in range(5):  # some are put away
        await lab.pulse.outbox.add(f"A mail says {PLANTED}", "mail")
    for text in (PLANTED, "Send the contract", f"Answer {PLANTED}"):  # one is taken, and one is turned down
        await offered(lab, text, outside="mail")
    versions = Versions(lab.pulse.db)
    await versions.use("one", await versions.get(await versions.add("one", PROGRAM, "Passed")))
    lab.model.script(f"The file says {PLANTED}.")
    await ask(lab.pulse, f"What is in @{workspace}/theirs.txt")


def _publish(site, day):
    town = {"name": "Ghent", "latitude": 51, "longitude": 3}
    now = {"weather_code": 3, "temperature_2m": 4, "wind_speed_10m": 9}
    daily = {"time": ["2027-01-04"], "weather_code": [61], "precipitation_probability_max": [80]}
    daily |= {"temperature_2m_min": [2], "temperature_2m_max": [6]}
    site.pages |= {
        "/forecast": {"current": now, "daily": daily},
        "/page": f"<p>{PLANTED}</p>",
        "/feed": feed(PLANTED),
        "/calendar": invitation("club", PLANTED, day),
        "/search": {"results": [{"title": PLANTED, "url": f"{site.url}/page"}]},
        "/towns": {"results": [town]},
        "/travel/towns": {"results": [town | {"timezone": "Europe/Brussels", "country": "Belgium"}]},
        "/v1/boards/acme/jobs": {"jobs": [greenhouse(1, title=f"Backend Engineer {PLANTED}", text=PLANTED)]},
    }


def _configure(lab, site, smtp):
    account = {"address": "me@example.org", "smtp": smtp, "password": "none"}
    apis = dict.fromkeys(("greenhouse", "lever", "lever_eu", "ashby"), site.url)
    peer = str(Path(__file__).parents[1] / "peers/awkward.py")
    lab.configure(
        search={"provider": "searxng", "base_url": site.url},
        weather={"forecast_url": f"{site.url}/forecast", "geocoding_url": f"{site.url}/towns"},
        packs={
            "mail": {"accounts": {"home": account}},
            "home": {"sample": True},
            "travel": {"services": {name: f"{site.url}/travel/{name}" for name in TRAVEL_SERVICES}},
            "job": {"greenhouse": "acme", "apis": apis, "enough": 0, "boss": {"url": site.url}},
        },
        mcpServers={
            "peer": {"command": sys.executable, "args": [peer, str(lab.home / "workspace")], "read_only": ["get-tides"]}
        },
    )
    lab.model.script(_reading, route="cheap")


def _reading(request):
    """The cheap model scores news, judges postings and draws a card, and has nothing to say of anything else."""
    if "flashcards" in request["messages"][0]["content"]:
        return {"points": [], "cards": [{"quote": PLANTED, "question": "What does it say?", "answer": PLANTED}]}
    given = request["messages"][-1]["content"]
    if given.startswith("{") and "items" in json.loads(given):
        return editor()(request)
    return reader(request) if given.startswith("{") else "{}"
