"""The pack's form in the first steps, its checks for the doctor, and its sample data."""

from __future__ import annotations

from pulse_tui.sdk import Check, FormField, Pack, Samples, Setup, count

from . import store
from .settings import Ctx
from .tools.folders import add

part = Pack()


@part.setup(
    "Index your documents",
    about="notes, letters and scans",
    intro="The folder is indexed on this machine and kept current. A model is sent only the passages that it looks up.",
    fields=[FormField("Folder", example="~/Documents")],
    meanwhile="Reading the folder",
)
async def index_folder(setup: Setup, folder: str) -> str:
    path = setup.path_in(folder)
    return (await setup.call(add(path))).summary


@part.check
async def health(ctx: Ctx) -> list[Check]:
    checks = []
    for folder in await store.folders(ctx):
        if not folder.path.is_dir():
            remedy = f"Bring it back, or run: pulse documents remove {folder.path}"
            checks.append(Check("documents", "warning", f"{folder.path} is not there.", remedy))
    if unreadable := await store.unreadable_files(ctx):
        detail = f"{count(unreadable, 'file')} could not be read."
        checks.append(Check("documents", "warning", detail, "Run: pulse documents list --unreadable"))
    if scans := await store.scans_lacking_tesseract(ctx):
        remedy = "Install Tesseract: `apt install tesseract-ocr`, or `brew install tesseract`."
        checks.append(Check("documents", "warning", f"{count(scans, 'scan')} cannot be read.", remedy))
    return checks


@part.sample
async def sample(samples: Samples) -> None:
    await samples.call(add(samples.folder / "Notes"))
