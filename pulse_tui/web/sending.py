"""Taking a device's messages and files. However often a message is sent, it is taken once."""

from __future__ import annotations

from datetime import timedelta
from functools import partial

from starlette.requests import Request

from pulse_tui.actions.records import Action
from pulse_tui.agent.agent import Answer
from pulse_tui.app.session import Session
from pulse_tui.app.slash_commands import SHARED, SlashCommand
from pulse_tui.core.errors import BadInput, explain
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.text import one_line, visible
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.web.routes import BY
from pulse_tui.web.routing import Body, Id, endpoint, read_body
from pulse_tui.web.server_state import LARGEST_UPLOAD, ServerState, server_state
from pulse_tui.web.work import PATIENCE_SECONDS, RequestId

IDS_KEPT = timedelta(days=90)


class Sent(Body):
    id: RequestId
    text: str = ""
    session: Id | None = None
    uploads: list[str] = []


@endpoint("POST", "/uploads")
async def upload(pulse: Pulse, request: Request) -> JsonObject:
    """Read the body as the file ?name=, and hold it for a message's `uploads`."""
    name = one_line(request.query_params.get("name", ""), 200)
    if not name:
        raise BadInput("Give the file's name, as ?name=.")
    data = await read_body(request, LARGEST_UPLOAD, name)
    attachment = await pulse.agent.attachment(name, data)
    return {"id": server_state(request).uploads.add(attachment), "name": visible(name)}


@endpoint("POST", "/messages", Sent)
async def send(pulse: Pulse, request: Request, body: Sent) -> JsonObject:
    """Store a message, or run a slash command, without waiting for a reply. One with a known id is not taken again."""
    state = server_state(request)
    if body.text.split()[:1] == ["/start"]:  # packs' hints name it
        raise BadInput("/start sets Pulse up, and works only in its dashboard.", "Open `pulse` in a terminal.")
    if found := SHARED.find(body.text):
        if body.uploads:
            raise BadInput("A command takes no file.", "Remove the file, or send it with a message.")
        return await state.work.once(f"command {body.id}", partial(_run_command, pulse, state, body, *found))
    return await state.work.once(f"message {body.id}", partial(_say, pulse, state, body))


async def _say(pulse: Pulse, state: ServerState, sent: Sent) -> JsonObject:
    if receipt := await _earlier_receipt(pulse, sent):
        return receipt
    attached = [state.uploads.get(id) for id in sent.uploads]
    text = sent.text.strip() or " ".join(f"[{part.ref}]" for part in attached)
    mentioned = await pulse.agent.files_named_in(sent.text, sent.session)
    async with pulse.db.transaction():  # the message and its id are stored together, or neither is
        run = await pulse.agent.say(text, sent.session, attached, mentioned=mentioned)
        await _remember(pulse, sent, run.id)
    for id in sent.uploads:
        state.uploads.drop(id)
    state.work.start(pulse.agent.finish(run.id))
    return {"session": run.conversation, "run": run.id, "notice": ""}


async def _run_command(
    pulse: Pulse, state: ServerState, sent: Sent, command: SlashCommand[Session], words: str
) -> JsonObject:
    if receipt := await _earlier_receipt(pulse, sent):
        return receipt
    await _remember(pulse, sent, None)  # first, since a command such as /undo must never run twice
    session = _CommandSession(pulse, sent.session)
    if not await state.work.wait_for(session.run(command, words), PATIENCE_SECONDS):
        session.notices.append(f"/{command.name} is under way.")
    notice = pulse.secrets.redact("\n".join(filter(None, session.notices)))
    return {"session": session.conversation, "run": None, "notice": visible(notice)}


async def _earlier_receipt(pulse: Pulse, sent: Sent) -> JsonObject | None:
    sql = "SELECT run, conversation FROM web_messages LEFT JOIN runs ON runs.id = run WHERE web_messages.id = ?"
    if not (row := await pulse.db.one(sql, sent.id)):
        return None
    if row["run"] is None:
        return {"session": sent.session, "run": None, "notice": "Pulse had received that already."}
    return {"session": row["conversation"], "run": row["run"], "notice": ""}


async def _remember(pulse: Pulse, sent: Sent, run: int | None) -> None:
    now = pulse.clock.now()
    async with pulse.db.transaction():
        await pulse.db.write("DELETE FROM web_messages WHERE time < ?", now - IDS_KEPT)
        await pulse.db.write("INSERT INTO web_messages VALUES (?, ?, ?)", sent.id, run, now)


async def ids_by_run(pulse: Pulse, conversation: int) -> dict[int, str]:
    sql = "SELECT run, web_messages.id FROM web_messages JOIN runs ON runs.id = run WHERE conversation = ?"
    return {row["run"]: row["id"] for row in await pulse.db.all(sql, conversation)}


class _CommandSession(Session):
    """It gathers what one command has to say."""

    def __init__(self, pulse: Pulse, conversation: int | None) -> None:
        super().__init__(pulse, BY)
        self._conversation = conversation
        self.notices: list[str] = []

    async def run(self, command: SlashCommand[Session], words: str) -> bool:
        try:
            self.notices.append(await command.run(self, words) or "")
        except Exception as error:
            self.notices.append(explain(error))
        return True

    @property
    def conversation(self) -> int | None:
        return self._conversation

    async def open(self, conversation: int | None) -> None:
        self._conversation = conversation

    async def offer(self, action: Action) -> None:
        self.notices.append(f"Approval {action.id} waits in the Inbox: {action.title}")

    async def show_outcome(self, action: Action) -> None:
        self.notices.append(f"Approval {action.id} is {action.state}. {action.receipt}")

    async def show_answer(self, answer: Answer) -> bool:
        return answer.run.conversation == self._conversation
