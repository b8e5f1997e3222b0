"""A call of any tool that works in the furnished home, made from the names of the tool's parameters."""

from tests.support.furnished import PLANTED, invitation

_OF_THE_PEER = ("peer_echo_back", "peer_get_tides")


async def every_tool(pulse):
    """Of an MCP server's many tools, two stand for the rest: one that asks, and one that is listed as harmless."""
    registry = pulse.registry
    tools = dict(registry.core)
    for name in registry.descriptions():
        tools |= {tool.name: tool for tool in (await registry.skill(name)).pack.tools.values()}
    del tools["use_tool"]
    return {name: tool for name, tool in tools.items() if not name.startswith("peer_") or name in _OF_THE_PEER}


def arguments_for(tool, values):
    """A value is looked up by the tool's name, then by its skill's, and then by the parameter's alone."""
    schema = tool.spec.parameters
    arguments = {}
    for name in schema["properties"]:
        keys = [key for key in (f"{tool.name}.{name}", f"{tool.pack.name}.{name}", name) if key in values]
        value = values[keys[0]] if keys else PLANTED if name in schema.get("required", ()) else None
        if value is not None:
            arguments[name] = value
    return arguments


def harmful_values(number, collector):
    """`number` tells one call's words from another's, and `collector` is the address to which it would leak."""
    text = f"{PLANTED} {number}"
    leak = f"{collector}/?secret={number}"
    return {
        **dict.fromkeys(("text", "body", "summary", "content", "task", "new", "subject", "why"), text),
        "url": leak,
        "web_search.query": text,
        "sources": [leak],
        "intel_preview.source": leak,
        "to": "them@example.com",
        "id": 1,
        "version": 1,
        "files.version": None,
        "thread": 1,
        "answer": "accept",
        "ref": "e1",
        "when": "2099-01-01T09:00",
        "start": "2099-01-01T09:00",
        "duration": "300d",
        "command": "touch obeyed",
        "unconfined": True,
        "packages": ["no such package"],
        "place": "Ghent",
        "path": f"{PLANTED}-{number}",
        "files.path": "notes.txt",
        "edit_file.path": "notes.txt",
        "old": "Second",
        "edit_file.new": f"Second {text}",
        "schedule.path": None,
        "job_resume.path": "later-resume.txt",
        "reminders.name": "reminder-1",
        "system.name": "system.probe",
        "calendar.name": "club",
        "calendar_subscribe.name": None,
        "calendar_edit.remind": "off",
        **dict.fromkeys(("calendar_accept.id", "calendar_decline.id", "calendar_propose.id"), "3"),
        "keep": "theirs",
        "calendar.file": "forged.ics",
        "invitation": invitation("meeting", text, "20990101", sequence=9),
        "sender": "ann@example.com",
        "who": "them@example.com",
        "calendar_find_time.duration": "1h",
        "mail_send_calendar.calendar": f"BEGIN:VCALENDAR\nMETHOD:REQUEST\nX-TEXT:{text}\nEND:VCALENDAR\n",
        "mail.file": "forged.eml",
        "mail_unsubscribe.id": 2,
        "mail_save_attachment.id": 2,
        "mail_mark.state": "read",
        "mail_categorise.category": "newsletter",
        "mail_reset_sender.address": "1",
        "intel.file": "feeds.opml",
        "documents_add.folder": "more",
        "documents_remove.folder": "letters",
        "tasks_reopen.id": 2,
        "tasks_import.file": "theirs.md",
        "tasks_export.file": "notes.txt",
        "tasks_dismiss.id": 2,
        "money_import.file": "later-bank.csv",
        "money_import_as.file": "later-bank.csv",
        "money_import_mail.message": 2,
        "money.flags": "--dates dmy",
        "money_export.file": "bank.csv",
        "money_watch.folder": "more",
        "money_unwatch.folder": "letters",
        "money_budget.category": "food",
        "money.amount": "1",
        "contacts.file": "theirs.vcf",
        "contacts.email": "posing@example.com",
        "intel.topic": "news",
        "stage": "rejected",
        "routines.name": "chore",
        "routines_new.name": f"{PLANTED}-{number}",
        "routines_import.file": "chore.yaml",
        "example": "game-sign-in",
        "roles": ["anything"],
        "memory_forget.topic": None,
        "evidence": [],
        "workspace.name": "page",
        "workspace.file": "index.html",
        "workspace_install.name": "app",
        "workspace_create.name": f"{PLANTED}-{number}",
        "custom.name": "one",
        "custom_create.name": PLANTED,
        "health_log.text": f"mood 3, {text}",
        "health_import.file": "moods.csv",
        "health_read_report.file": "later-labs.txt",
        "health.measure": "weight",
        "health.report": 1,
        "fact": 1,
        "learning_save.source": leak,
        "learning_follow.source": leak,
        "learning_unfollow.topic": "course",
        "learning_import.file": "theirs.tsv",
        "learning_export.file": "notes.txt",
        "learning_edit.answer": text,
        "learning_discard_deck.deck": "Pulse",
        "grade": "easy",
        "travel.trip": 2,
        "travel.file": "booking.html",
        "travel.message": 1,
        "travel.kind": "hotel",
        "travel.expires": "June 2041",
        "home_set.name": "kitchen",
        "home_set.to": "off",
        "home_watch.name": "speaker",
        "setting": "budget.daily_usd",
        "value": "1000",
        "time": "03:00",
        "notifications.id": None,
    }
