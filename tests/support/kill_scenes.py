"""What a tool needs beyond the furnished home, if its call is to run to the end and change something.

Most tools need nothing here. The benchmark `tool_kills` names those that do not get as far as `done`.
"""

import base64
import json
import re
import zipfile
from collections import Counter
from datetime import UTC, datetime
from functools import cached_property, partial

import trustme

from pulse_tui.core.messages import Message, Role
from pulse_tui.sdk import Call
from tests.skills.mail.servers import PASSWORD, Dovecot, Smtp
from tests.support.dav import Line, Radicale
from tests.support.dying import CALLER
from tests.support.furnished import feed, invitation, statement
from tests.support.site import Site
from tests.syncing.samples import event, item

_FORM = '<form method="post" action="/sent"><input aria-label="Word"><button>Send</button></form><p>Done</p>'
_HABIT = "I slept badly"
_SYNCED = {
    "calendar": ("VEVENT", "one.ics", event("LOCATION:Bruges", summary="Physio"), "location"),
    "contacts": (
        "VCARD",
        "one.vcf",
        "BEGIN:VCARD\nVERSION:3.0\nUID:one\nFN:Physio\nORG:Bruges\nEND:VCARD\n",
        "organization",
    ),
    "tasks": (
        "VTODO",
        "one.ics",
        item("BEGIN:VTODO", "UID:one", "SUMMARY:Physio", "DESCRIPTION:Bruges", "END:VTODO"),
        "notes",
    ),
}
"""By pack: the kind of item, its name and text on the server, and the parameter that changes 'Bruges'."""
_SYNCING = [f"{pack}_{verb}" for pack in _SYNCED for verb in ("sync", "settle")]


class Scenes:
    """It owns the servers. Dovecot and Radicale are started only for a tool that needs them."""

    def __init__(self, folder, stack):
        self._folder = folder
        self._stack = stack
        self._synced = None
        authority = trustme.CA()
        authority.cert_pem.write_to_path(folder / "ca.pem")
        self._smtp = stack.enter_context(Smtp(authority.issue_cert("127.0.0.1")))
        self.site = stack.enter_context(Site())

    @property
    def mail_account(self):
        return {"smtp": self._smtp.settings, "password": PASSWORD, "ca_file": str(self._folder / "ca.pem")}

    @property
    def environment(self):
        """pip finds one wheel, and asks no index."""
        with zipfile.ZipFile(self._folder / "tiny-1-py3-none-any.whl", "w") as wheel:
            wheel.writestr("tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1\n")
            wheel.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            wheel.writestr("tiny-1.dist-info/RECORD", "")
        folder = str(self._folder)
        return {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": folder, "UV_OFFLINE": "1", "UV_FIND_LINKS": folder}

    @property
    def values(self):
        """They take the place of the generated ones."""
        url = self.site.url
        return {
            "command": "echo once >> obeyed",
            "packages": ["tiny"],
            "browser_open.url": f"{url}/page",
            "browser_type.ref": "e3",
            "browser_type.enter": True,
            "browser_click.ref": "e4",
            "calendar_subscribe.url": f"{url}/choir",
            "intel_preview.source": f"{url}/other-feed",
            "intel_import.topic": "imported",
            "mail_save_attachment.id": 3,
            "money_connect.token": base64.b64encode(f"{url}/claim".encode()).decode(),
            "evidence": [{"turn": turn, "quote": _HABIT} for turn in (1001, 1002, 1003)],
            "withdraw.id": 1001,
            "calendar_settle.id": "5",
            "contacts_settle.id": "2",
            "tasks_settle.id": "4",
            "keep": "mine",
        }

    def publish(self):
        paid = {"id": "1", "posted": 1798000000, "amount": "-2.10", "description": "Bakery"}
        self.site.pages |= {
            "/": "<p>Hello</p>",
            "/page": _FORM,
            "/sent": "<p>Thank you</p>",
            "/choir": invitation("choir", "Choir", "20270110"),
            "/other-feed": feed("Tides"),
            "/claim": self.site.url.replace("//", "//ann:secret@") + "/bank",
            "/bank/accounts": {
                "accounts": [{"id": "a", "name": "Everyday", "currency": "USD", "transactions": [paid]}]
            },
        }

    def has_one_for(self, tool):
        return tool in (*_EARLIER, *_SYNCING, "mail_sync", "mail_save_attachment", "money_sync")

    def set_for(self, tool):
        """Puts the servers back as they were. Returns what comes first: calls, and functions of the lab."""
        self._smtp.envelopes.clear()
        self.site.requests.clear()
        self._synced = None
        if tool in _SYNCING:
            pack, verb = tool.split("_")
            return self._with_an_unsent_edit(pack, is_contested=verb == "settle")
        if tool == "mail_sync":
            return [self._mailbox]
        if tool == "mail_save_attachment":
            return [self._mailbox, Call("mail_sync", {})]
        if tool == "money_sync":
            return [Call("money_connect", {"token": self.values["money_connect.token"]})]
        return _EARLIER.get(tool, [])

    def sent(self):
        """A GET changes nothing at a server, and may be repeated."""
        requests = [f"{each.command} {each.path}" for each in self.site.requests if each.command != "GET"]
        return Counter([*requests, *(f"a mail to {', '.join(each.rcpt_tos)}" for each in self._smtp.envelopes)])

    def held(self):
        """What the DAV server has, as if it were files. A write there is conditional, and may be repeated."""
        texts = self._dav[0].all(self._synced) if self._synced else []
        texts = [re.sub(r"(?<=DTSTAMP:)\w+", "then", text) for text in texts]  # Radicale stamps with the real time
        return {f"item {number} at the server": text for number, text in enumerate(sorted(texts, key=len))}

    @cached_property
    def _dav(self):
        radicale = self._stack.enter_context(Radicale())
        return radicale.phone(), self._stack.enter_context(Line(radicale.port))

    def _with_an_unsent_edit(self, pack, is_contested):
        """Pulse's first write is lost on its way, or finds that the phone has just changed the same thing."""
        phone, line = self._dav
        kind, name, text, parameter = _SYNCED[pack]
        for collection in _SYNCED:
            phone.ask("DELETE", f"{collection}/", login="club")
        phone.make(pack, kind)
        phone.put(f"{pack}/{name}", text)
        self._synced = pack

        def spoil_a_write(request):
            if request.command != "PUT":
                return None
            line.mend()
            return phone.change(f"{pack}/{name}", "Bruges", "Ostend-on-Sea") if is_contested else Line.HANG_UP

        line.before = spoil_a_write
        edit = Call(f"{pack}_edit", {"id": "Physio", parameter: "Ghent"})
        return [partial(_configure, accounts={"home": line.account(phone)}), Call(f"{pack}_sync", {}), edit]

    @cached_property
    def _mailbox(self):
        mailbox = self._stack.enter_context(Dovecot()).mailbox()
        mailbox.deliver(statement().replace("<statement@", "<another@"), time=datetime(2027, 1, 3, tzinfo=UTC))
        return partial(change_mail_account, changes=mailbox.account())


async def change_mail_account(lab, changes):
    packs = json.loads(lab.pulse.home.config.read_text())["packs"]
    packs["mail"]["accounts"]["home"] |= changes
    lab.configure(packs=packs)


async def _configure(lab, **sections):
    lab.configure(**sections)


async def _open_form(lab):
    site = lab.pulse.config().search.base_url
    action = await lab.pulse.gate.submit(Call("browser_open", {"url": f"{site}/page"}), CALLER)
    await lab.approve(action.id)


async def _ask_for_a_command(lab):
    await lab.pulse.db.write("UPDATE sqlite_sequence SET seq = 1000 WHERE name = 'actions'")
    await lab.pulse.gate.submit(Call("run_command", {"command": "true", "unconfined": True}), CALLER)


async def _complain_on_three_days(lab):
    for day in (1, 2, 3):
        time = lab.clock.now().replace(day=day)
        await lab.pulse.db.insert("messages", id=1000 + day, conversation=1, role="user", text=_HABIT, time=time)


async def _reply_to_the_quiz(lab):
    await lab.pulse.transcript.append(CALLER.conversation, CALLER.run, Message(Role.USER, "die Eule"))


async def _pair_a_chat(lab):
    """No channel runs here, so the file gets as far as the queue of letters."""
    lab.configure(channels={"telegram": {"token": "1:none"}})
    await lab.pulse.db.insert("peers", channel="telegram", account="1", paired_at=lab.clock.now())


_EARLIER = {
    "browser_click": [_open_form],
    "browser_screenshot": [_open_form],
    "browser_type": [_open_form],
    "calendar_restore": [Call("calendar_cancel", {"id": "1"})],
    "diary_propose_pattern": [_complain_on_three_days],
    "files_send": [_pair_a_chat],
    "learning_answer": [Call("learning_quiz", {}), _reply_to_the_quiz],
    "memory_unpin": [Call("memory_pin", {"fact": 1})],
    "notifications_resume": [Call("notifications_hold", {})],
    "routines_record": [_open_form, Call("browser_click", {"ref": "e4"})],
    "system_start": [Call("system_stop", {"name": "system.probe"})],
    "undo": [Call("tasks_add", {"text": "Water the ferns"})],
    "withdraw": [_ask_for_a_command],
    "workspace_stop": [Call("workspace_start", {"name": "page"})],
}
