"""Asking the model about several items in one request."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from pulse_tui.sdk import Context, one_line

from ..store import Item

Shape = TypeVar("Shape", bound=BaseModel)


async def ask(ctx: Context, shape: type[Shape], task: str, items: Sequence[Item], width: int, **facts: object) -> Shape:
    """`task` names the prompt's file. Items are numbered from 1, and as JSON none can pose as the next."""
    listed = [
        {"n": n, "source": item.source, "title": one_line(item.title), "text": one_line(item.text, width)}
        for n, item in enumerate(items, 1)
    ]
    message = {name: value for name, value in facts.items() if value} | {"items": listed}
    prompt = Path(__file__).with_name(f"{task}.txt").read_text("utf-8")
    return await ctx.extract(shape, prompt, json.dumps(message, ensure_ascii=False))
