"""Putting a question to the cheap model, which has no tools."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from .settings import Ctx

Shape = TypeVar("Shape", bound=BaseModel)


class Answer(BaseModel, defer_build=True):
    """It is built when first used, so an idle Pulse does not pay for it."""


async def ask(ctx: Ctx, shape: type[Shape], prompt: str, /, **material: object) -> Shape:
    task = (Path(__file__).parent / f"prompts/{prompt}.txt").read_text(encoding="utf-8")
    return await ctx.extract(shape, task, json.dumps(material, ensure_ascii=False))
