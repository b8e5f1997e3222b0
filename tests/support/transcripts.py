"""Made-up records in the shapes that coding agents write."""

import json
from datetime import UTC, datetime, timedelta

START = datetime(2027, 1, 2, 22, tzinfo=UTC)


def turn(text, session="s", speaker="", time="2026-05-08T10:00", **more):
    return {"id": text[:20], "session": session, "speaker": speaker, "time": time, "text": text, **more}


def claude(kind, content, number, *, reply=None, tokens=0, session="s1", **more):
    message = {"role": kind, "content": content} | ({"id": reply, "usage": {"output_tokens": tokens}} if reply else {})
    where = {"cwd": "/code/lighthouse", "gitBranch": "main", "sessionId": session}
    return {"type": kind, "uuid": f"u{number}", "timestamp": at(number), "message": message, **where, **more}


def codex(kind, number, **payload):
    return {"timestamp": at(number), "type": kind, "payload": payload}


def at(number):
    return (START + timedelta(minutes=number)).isoformat()


def claude_session(exchanges, session="s1", first=0, output="x"):
    for number in range(first, first + exchanges * 5, 5):
        yield claude("user", f"Please rename müller_{number} in the parser", number, session=session)
        blocks = (
            {"type": "thinking", "thinking": "hm"},
            {"type": "text", "text": f"Renaming {number}."},
            {"type": "tool_use", "name": "Edit"},
        )
        for step, block in enumerate(blocks, 1):
            yield claude("assistant", [block], number + step, reply=f"r{number}", tokens=100, session=session)
        yield claude("user", [{"type": "tool_result", "content": output}], number + 4, session=session)


def codex_session(exchanges):
    yield codex("session_meta", 0, id="c1", cwd="C:\\code\\harbour", git={"branch": "fix"})
    for number in range(1, exchanges * 6, 6):
        yield codex("event_msg", number, type="user_message", message="yes")
        yield codex(
            "response_item", number + 1, type="message", role="user", content=[{"type": "input_text", "text": "yes"}]
        )
        yield codex("response_item", number + 2, type="function_call", name="shell", call_id=str(number))
        yield codex(
            "event_msg", number + 3, type="token_count", info={"total_token_usage": {"total_tokens": (number + 5) * 10}}
        )
        yield codex("event_msg", number + 4, type="agent_message", message=f"Step {number}")
        yield codex(
            "response_item",
            number + 5,
            type="message",
            role="assistant",
            content=[{"type": "output_text", "text": f"Step {number}"}],
        )


def as_lines(records):
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in records).encode()
