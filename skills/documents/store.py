"""Folders, their files and the files' passages, as they are stored."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import Any

from pulse_tui.sdk import FORGOTTEN, BadInput, Document, DocumentPage, NotFound, Records, Table, has_tesseract

from .settings import Ctx

_IN = "IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True)
class Folder:
    id: int
    path: Path
    waiting: int
    others: int
    forgotten: int


@dataclass(frozen=True)
class File:
    id: int
    name: str
    path: Path
    modified: datetime
    format: str
    unit: str
    titles: list[str]
    has_tables: bool
    notes: list[str]
    problem: str


@dataclass(frozen=True)
class Passage:
    id: int
    file: int
    page: int
    citation: str
    modified: datetime
    text: str

    @property
    def is_forgotten(self) -> bool:
        return self.text == FORGOTTEN


FOLDERS = Table("documents_folders", personal=("path",))
FILES = Table("documents_files", personal=("name", "titles", "notes", "problem"))
PASSAGES = Records(
    "documents_passages",
    Passage,
    kind="passage",
    title="citation",
    searched=("text",),
    personal=("citation", "text"),
    time="modified",
    outside=True,
    hidden="is_forgotten",
    shown_by="show",
    blanked={"text": FORGOTTEN},
    if_missing="Its file has changed. Call documents_search again.",
    found_with="pulse documents search",
)


async def folders(ctx: Ctx) -> list[Folder]:
    rows = await ctx.db.all("SELECT * FROM documents_folders ORDER BY id")
    return [Folder(path=Path(row.pop("path")), **row) for row in rows]


async def remove_folder(ctx: Ctx, folder: Folder) -> None:
    async with ctx.db.transaction():
        await remove_files(ctx, await ctx.db.column("SELECT id FROM documents_files WHERE folder = ?", folder.id))
        await ctx.db.write("DELETE FROM documents_folders WHERE id = ?", folder.id)


async def remove_files(ctx: Ctx, ids: Sequence[int]) -> None:
    async with ctx.db.transaction():
        await ctx.db.write(f"DELETE FROM documents_passages WHERE file {_IN}", list(ids))
        await ctx.db.write(f"DELETE FROM documents_files WHERE id {_IN}", list(ids))


async def files(ctx: Ctx, condition: str = "true", *arguments: object, limit: int = 0) -> list[File]:
    """The last to be changed come first."""
    sql = f"""SELECT files.*, path
              FROM documents_files AS files JOIN documents_folders AS folders ON folders.id = folder
              WHERE {condition} ORDER BY modified DESC, files.id LIMIT ?"""
    return [_file(row) for row in await ctx.db.all(sql, *arguments, limit or -1)]


async def files_with_ids(ctx: Ctx, ids: Sequence[int]) -> list[File]:
    """In the order of their ids' first places."""
    found = {file.id: file for file in await files(ctx, f"files.id {_IN}", list(ids))}
    return [found[id] for id in dict.fromkeys(ids) if id in found]


def _file(row: dict[str, Any]) -> File:
    return File(
        id=row["id"],
        name=row["name"],
        path=Path(row["path"]).parent / row["name"],
        modified=datetime.fromtimestamp(row["modified"], UTC),
        format=row["format"],
        unit=row["unit"],
        titles=json.loads(row["titles"]),
        has_tables=bool(row["has_tables"]),
        notes=json.loads(row["notes"]),
        problem=row["problem"],
    )


async def file_named(ctx: Ctx, name: str) -> File | None:
    """By its number, its whole path, the end of its path, or words from that. An error quotes no name."""
    name = name.strip()
    if name.isdecimal() and (numbered := await files(ctx, "files.id = ?", float(name))):
        return numbered[0]
    wanted = PurePosixPath(name)
    alike = await files(ctx, "instr(lower(name), lower(?))", wanted.name) if wanted.name else []
    if wanted.is_absolute() or name.startswith("~"):
        return next((file for file in alike if file.path == ctx.locate(name)), None)
    fitting = [file.id for file in alike if f"/{file.name}".lower().endswith(f"/{name}".lower())]
    if not fitting and not ctx.locate(name).exists():
        names = {row["id"]: row["name"] for row in await ctx.db.all("SELECT id, name FROM documents_files")}
        fitting = ctx.named(name, names, generic="file document note")
    if len(fitting) > 1:
        numbers = ", ".join(map(str, fitting[:8]))
        raise BadInput(
            f"'{name}' fits the documents {numbers}.",
            "Give one of these numbers, or call documents_search.",
            for_person="Give one of these numbers.",
        )
    return next(iter(await files_with_ids(ctx, fitting)), None)


async def document_of(ctx: Ctx, id: int) -> Document:
    """Its text as it is indexed, without what was forgotten."""
    if not (found := await files_with_ids(ctx, [id])):
        raise NotFound(
            f"There is no document {id} any more.",
            "Call documents_search.",
            for_person="Find it with: pulse documents search",
        )
    (file,) = found
    if file.problem:
        return Document(file.format, (DocumentPage(1, ""),), notes=(f"It could not be read. {file.problem}",))
    texts = [""] * len(file.titles)
    for passage in await PASSAGES.select(ctx, "file = ? ORDER BY id", id):
        texts[passage.page - 1] += f"{FORGOTTEN}\n" if passage.is_forgotten else passage.text
    pages = (DocumentPage(at + 1, texts[at], title=title) for at, title in enumerate(file.titles))
    return Document(file.format, tuple(pages), file.unit, tuple(file.notes))


async def unreadable_files(ctx: Ctx) -> int:
    """Without the scans that only wait for their turn, or for Tesseract."""
    return int(await ctx.db.value("SELECT count(*) FROM documents_files WHERE problem != '' AND NOT awaits_ocr"))


async def scans_lacking_tesseract(ctx: Ctx) -> int:
    return 0 if has_tesseract() else int(await ctx.db.value("SELECT count(*) FROM documents_files WHERE awaits_ocr"))


async def has_forgotten_passages(ctx: Ctx, file: File) -> bool:
    return bool(await ctx.db.one("SELECT 1 FROM documents_passages WHERE file = ? AND text = ?", file.id, FORGOTTEN))
