"""The demo's sample files, dated around the present so that they show up as recent and upcoming."""

from __future__ import annotations

import json
from collections.abc import Iterator
from datetime import datetime, timedelta
from email.utils import format_datetime
from pathlib import Path
from string import Template

import yaml

from pulse_tui.core.messages import JsonObject

_HERE = Path(__file__).parent


def write_samples(folder: Path, now: datetime) -> None:
    dates = {f"hours_ago_{hours}": format_datetime(now - timedelta(hours=hours)) for hours in range(72)}
    dates["soon"] = f"{now + timedelta(days=3):%Y%m%d}"
    folder.mkdir()
    for name in ("inbox.mbox", "feed.xml", "jobs.json"):
        (folder / name).write_text(Template((_HERE / name).read_text("utf-8")).substitute(dates), "utf-8")
    (folder / "sessions").mkdir()
    for session in yaml.safe_load((_HERE / "sessions.yaml").read_text("utf-8")):
        for days in session["days_ago"]:
            lines = _session(session["project"], session["exchanges"], now - timedelta(days=days))
            (folder / f"sessions/{days}.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))


def _session(project: str, exchanges: list[list[str]], day: datetime) -> Iterator[JsonObject]:
    """In the form that Claude Code writes."""
    for number, (asked, tool, answer) in enumerate(exchanges):
        time = day.replace(hour=7, minute=0) + timedelta(minutes=25 * number)
        name = f"{day:%F}-{number}"
        place = {
            "sessionId": f"{day:%F}",
            "cwd": f"/code/{project}",
            "gitBranch": "main",
            "timestamp": time.isoformat(),
        }
        content = [{"type": "tool_use", "name": tool}, {"type": "text", "text": answer}]
        reply = {"id": name, "role": "assistant", "usage": {"output_tokens": 200}, "content": content}
        yield place | {"type": "user", "uuid": f"{name}-asked", "message": {"role": "user", "content": asked}}
        yield place | {"type": "assistant", "uuid": f"{name}-answered", "message": reply}
