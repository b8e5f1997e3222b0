"""The routines in the pack's folder. Beside each file that the person approved stands a note of which version it was.

That note is a file too, so that restoring a backup cannot bring back an approval.
"""

from __future__ import annotations

import hashlib
import json
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pulse_tui.sdk import BadInput, Context, NotFound, Schedule, did_you_mean, read_yaml, replace_file

from .routine import Routine

EXAMPLES = Path(__file__).with_name("examples")
_SUFFIXES = (".yaml", ".yml")
_APPROVED = ".approved"
_GENERIC = "routine chore the my daily 例行 任务"


@dataclass(frozen=True)
class Approval:
    digest: str
    words: str
    """The schedule as it was written."""
    schedule: Schedule | None
    """As it was understood then, since 'every other day' has to count from somewhere."""


@dataclass(frozen=True)
class Saved:
    name: str
    file: Path
    digest: str
    routine: Routine
    approval: Approval | None

    @property
    def title(self) -> str:
        return self.routine.title or self.name

    @property
    def is_approved(self) -> bool:
        return bool(self.approval and self.approval.digest == self.digest)

    def next_due(self, ctx: Context) -> datetime | None:
        schedule = self.approval.schedule if self.approval else None
        return schedule.next_after(ctx.now(), ctx.zone) if schedule else None

    def label(self, account: str) -> str:
        return f"{self.name} ({account})" if account else self.name


def files_in(folder: Path) -> dict[str, Path]:
    found = sorted(folder.glob("[!.]*"), reverse=True)  # so that .yaml wins over .yml
    return dict(sorted({file.stem: file for file in found if file.suffix in _SUFFIXES}.items()))


def load(file: Path) -> Saved:
    """Raises BadInput, which names the line."""
    digest = hashlib.sha256(file.read_bytes()).hexdigest()
    routine = read_yaml(file, Routine)
    if digest != hashlib.sha256(file.read_bytes()).hexdigest():
        raise BadInput(f"{file} changed while it was read.", "Try again.")
    return Saved(file.stem, file, digest, routine, approval_of(file))


def load_all(folder: Path) -> tuple[list[Saved], dict[str, str]]:
    """Also returns what is wrong with each file that cannot be read."""
    loaded = []
    problems = {}
    for name, file in files_in(folder).items():
        try:
            loaded.append(load(file))
        except (BadInput, OSError) as error:
            problems[name] = str(error)
    return loaded, problems


def file_named(ctx: Context, words: str) -> Path:
    """By its name, or by words from its name, title or site."""
    files = files_in(ctx.folder)
    if exact := files.get(words) or files.get(slug(words)):
        return exact
    loaded, _ = load_all(ctx.folder)
    texts = {name: re.sub("[-_]", " ", name) for name in files}
    texts |= {each.name: f"{texts[each.name]} {each.routine.title} {each.routine.host}" for each in loaded}
    fitting = ctx.named(words, texts, generic=_GENERIC)
    if len(fitting) == 1:
        return files[fitting[0]]
    # An error carries no mark, so a model is told only the names that the person has seen.
    known = list(files) if ctx.typed else [each.name for each in loaded if each.is_approved]
    message = f"'{words}' fits several routines." if fitting else f"There is no routine '{words}'."
    if near := did_you_mean(words, known):
        raise NotFound(message, near)
    raise NotFound(
        message, "Call routines_list, or run: pulse routines list", for_person="List them with: pulse routines list"
    )


def named(ctx: Context, words: str) -> Saved:
    return load(file_named(ctx, words))


def slug(words: str) -> str:
    return re.sub(r"[\W_]+", "-", words.casefold())[:40].strip("-")


def file_for(ctx: Context, words: str) -> Path:
    """Where a routine of that name is, or would be."""
    if not (name := slug(words)):
        raise BadInput(f"'{words}' cannot name a routine.", "Use a word or two, such as library.")
    return files_in(ctx.folder).get(name, ctx.folder / f"{name}.yaml")


def approval_of(file: Path) -> Approval | None:
    with suppress(OSError, ValueError, KeyError, TypeError):  # a damaged note approves nothing
        note = json.loads(file.with_suffix(_APPROVED).read_bytes())
        return Approval(note["digest"], note["words"], note["schedule"] and Schedule.from_json(note["schedule"]))
    return None


def keep_approval(file: Path, approval: Approval) -> None:
    note = vars(approval) | {"schedule": approval.schedule and approval.schedule.to_json()}
    replace_file(file.with_suffix(_APPROVED), json.dumps(note).encode(), 0o600)


def withdraw_approval(file: Path) -> None:
    file.with_suffix(_APPROVED).unlink(missing_ok=True)


class RoutineFiles:
    """For undoing: a routine's file with its approval, by the file's name."""

    name = "routines_files"

    async def state(self, ctx: Context, key: str) -> dict[str, str] | None:
        return {file.name: file.read_bytes().hex() for file in self._pair(ctx, key) if file.exists()} or None

    async def put_back(self, ctx: Context, key: str, state: dict[str, str] | None) -> None:
        for file in self._pair(ctx, key):
            if state and file.name in state:
                replace_file(file, bytes.fromhex(state[file.name]), 0o600)
            else:
                file.unlink(missing_ok=True)

    def _pair(self, ctx: Context, key: str) -> tuple[Path, Path]:
        return ctx.folder / key, (ctx.folder / key).with_suffix(_APPROVED)


FILES = RoutineFiles()


async def write(ctx: Context, file: Path, content: bytes) -> None:
    """What takes another routine's place does not inherit its approval."""
    await ctx.changing(FILES, file.name)
    withdraw_approval(file)
    replace_file(file, content, 0o600)
