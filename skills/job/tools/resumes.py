"""Taking the person's résumé, which is kept as the original and as a summary."""

from __future__ import annotations

import unicodedata
from pathlib import Path

from pulse_tui.sdk import BadInput, Document, Effect, Pack, PulseError, Result, file_size, read_document, replace_file

from .. import profile
from ..asking import ask
from ..profile import Summary
from ..settings import Ctx
from .exporting import overwriting

LARGEST_RESUME = 20_000_000
MOST_TEXT = 20_000
FEWEST_LETTERS = 20

part = Pack()


@part.tool(effect=Effect.STORE, silences=True, title="Read the résumé {path}")
async def resume(ctx: Ctx, path: Path) -> Result:
    """Take the person's résumé from a document or a scan. Not for sending it: use job_send_resume."""
    if not path.is_file():
        raise BadInput(f"{path} is not a file.", "Give the path of the résumé's document.")
    if (size := path.stat().st_size) > LARGEST_RESUME:
        raise BadInput(
            f"{path.name} is {file_size(size)}, and the limit is {file_size(LARGEST_RESUME)}.",
            "Save it without pictures.",
        )
    data = path.read_bytes()
    known = await profile.load(ctx)
    document = await read_document(path.name, data)
    problems = list(document.notes)
    text = text_of(document, path.name)
    if len(text) > MOST_TEXT:
        text = text[:MOST_TEXT]
        problems.append(f"Only its first {MOST_TEXT:,} characters are read.")
    summary = known.summary if text == known.text else None
    try:
        summary = summary or await ask(ctx, Summary, "resume", resume=text)
    except PulseError as error:
        problems.append(f"It has no summary, so its text is used instead. {error}")
    async with ctx.db.transaction():
        await profile.change(ctx, file=path.name, text=text, summary=summary)
        await ctx.db.write("UPDATE job_profile SET original = ?", data)
    return Result({"file": path.name, "summary": summary, "problems": problems}, f"Kept {path.name} as your résumé.")


def text_of(document: Document, name: str) -> str:
    lines = unicodedata.normalize("NFC", "\n".join(page.text for page in document.pages)).replace("\0", "").splitlines()
    text = "\n".join(" ".join(line.split()) for line in lines if line.strip())
    if sum(map(str.isalpha, text)) < FEWEST_LETTERS:
        raise BadInput(f"{name} has no readable text.", "Save it as PDF, DOCX, Markdown or text.")
    return text


@part.tool(effect=Effect.STORE, silences=False, title="Write the résumé to {path}")
async def original(ctx: Ctx, path: Path) -> Result:
    """Write out the résumé's file, exactly as the person gave it."""
    if not (data := await ctx.db.value("SELECT original FROM job_profile")):
        raise BadInput("No résumé is kept.", "Run: pulse job resume FILE")
    replace_file(path, data)
    return Result({"path": str(path)}, f"Wrote {path}.")


resume.inspect(profile.steering)
original.inspect(overwriting)
