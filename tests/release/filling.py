"""A home with something of every kind in it, put there the way a person would."""

from datetime import timedelta
from email.utils import format_datetime

from pulse_tui.actions.permissions import Permission
from pulse_tui.channels.peers import Peers
from pulse_tui.core.effects import Caller
from pulse_tui.core.origin import Origin
from pulse_tui.diary.patterns import Quote
from pulse_tui.importers.importer import Importer
from pulse_tui.sdk.testing import Say
from tests.skills.intel.news import editor, rss, stories
from tests.skills.job.samples import RESUME, greenhouse, on_greenhouse
from tests.skills.mail.samples import imported, message, verdicts
from tests.support.chat import ask, submit
from tests.support.transcripts import as_lines, claude

ACCOUNT = {"address": "me@home.example", "imap": "127.0.0.1:1", "smtp": "127.0.0.1:1", "password": "none"}
DOUBLE = {
    "description": "Double a number.",
    "parameters": {"type": "object", "properties": {"n": {"type": "integer"}}},
    "code": "def run(n):\n    return 2 * n",
    "tests": "def test_two():\n    assert tool.run(2) == 4",
}


async def fill(lab, site):
    for part in (_memory, _diary, _actions, _patrols, _job, _news, _mail_and_calendar):
        await part(lab, site)
    await Peers(lab.pulse.db).admit("telegram", "7")
    lab.model.script({}, route="cheap")


async def done(lab, tool, /, **arguments):
    receipt = await lab.call(tool, **arguments)
    assert receipt.status == "done", receipt.summary
    return receipt.result


async def _memory(lab, site):
    memory = lab.pulse.memory
    lab.model.script(Say.call("memory_save", text="Lives in Lisbon"), "Noted.")
    await ask(lab.pulse, "I live in Lisbon, 里斯本")
    await memory.feedback.give(await memory.feedback.last_reply(None), good=False, note="Say more", better="Lisbon!")
    await memory.edit(1, "Lives in Porto")
    await done(lab, "memory_save", text="Likes early trains", kind="inferred")
    await memory.soul.set("soul", "[CORE] Tell me when you disagree")
    secret = await done(lab, "memory_save", text="The safe is behind the clock")
    await lab.pulse.forgetting.erase(await lab.pulse.forgetting.plan(secret["id"]))


async def _diary(lab, site):
    pulse, file = lab.pulse, lab.home / "workspace/session.jsonl"
    times = [lab.clock.now() - timedelta(days=back) for back in (3, 2, 1)]
    said = "Let us write the test first"
    file.write_bytes(as_lines(claude("user", f"{said} {n}", n, timestamp=at.isoformat()) for n, at in enumerate(times)))
    await Importer(pulse.db, str, pulse.config().zone).read([file])
    lab.model.script({"narrative": "A day of tests."}, route="extract")
    await pulse.diary.narrator.write(times[-1].date(), Caller(Origin("diary")))
    turns = await pulse.db.column("SELECT id FROM messages WHERE run IS NULL")
    await pulse.diary.patterns.propose("Tests first", [Quote(turn=each, quote=said) for each in turns], [], "chat")


async def _actions(lab, site):
    pulse = lab.pulse
    for content in ("first", "second"):
        await done(lab, "write_file", path="notes.txt", content=content)
    once = await submit(pulse, "run_command", command="echo granted")
    await pulse.approvals.approve(once.id, "cli", Permission.like(once))
    lab.model.script(DOUBLE)
    await lab.approve((await done(lab, "custom_create", name="double", request="Double numbers"))["approval"])
    lab.configure(rules=[{"decision": "allow", "sandbox": True}])
    await done(lab, "run_command", command="echo third > notes.txt")
    lab.configure(rules=[])
    await done(lab, "workspace_create", name="page")
    lab.model.script(Say.call("run_command", command="echo waited"), "It ran.")
    await ask(pulse, "Run it")


async def _patrols(lab, site):
    await done(lab, "remind", text="Fired", when="now")
    await done(lab, "remind", text="Water the plants", when="in 2 hours", every="1d")
    await done(lab, "schedule_prompt", task="Look around", cron="0 9 1 1 *", name="yearly")
    await done(lab, "system_start", name="system.probe")
    await lab.pass_time()


async def _job(lab, site):
    await on_greenhouse(lab, site, [greenhouse(1), greenhouse(2, text="COBOL")])
    (file := lab.home / "workspace/cv.md").write_text(RESUME)
    await done(lab, "job_resume", path=file)
    await done(lab, "job_scan")


async def _news(lab, site):
    site.pages["/feed"] = rss(*stories(3))
    lab.model.script(editor(), route="cheap")
    await done(lab, "intel_follow", topic="tech", sources=[f"{site.url}/feed"])
    await done(lab, "intel_run")


async def _mail_and_calendar(lab, site):
    lab.configure(packs=lab.pulse.config().packs | {"mail": {"accounts": {"home": ACCOUNT}}})
    lab.model.script(verdicts({"Rent": "bill"}), route="cheap")
    await imported(lab, message("Rent", "Die Miete für Januar.", Date=format_datetime(lab.clock.now())))
    await done(lab, "mail_draft", body="Paid.", answers=1)
    for summary in ("Standup", "Dentist"):
        await done(lab, "calendar_add", summary=summary, start="tomorrow 10am", repeat="weekly", remind="10m")
    site.pages["/club.ics"] = (
        "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:a\nSUMMARY:Club\nDTSTART:20300101\nEND:VEVENT\nEND:VCALENDAR"
    )
    await done(lab, "calendar_subscribe", url=f"{site.url}/club.ics", name="club")
