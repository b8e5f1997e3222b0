"""Adding skills to the home, and removing them."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from string import Template

from pulse_tui.config.home import Home, replace_file, require_person
from pulse_tui.core.errors import BadInput, NotFound, PulseError, describe
from pulse_tui.core.text import file_size, one_line
from pulse_tui.packs.discovery import Found, read

LARGEST = 50_000_000
_NAME = re.compile(r"[a-z0-9]+([-_][a-z0-9]+)*")
_NEW_PACK = Path(__file__).with_name("new_pack")
_TEMPLATE = """---
name: {name}
description: Say here, in a line, what this skill is for and when to use it.
---

Write the instructions here. Longer material can go in references/, and is read only when it is needed.
"""


@contextmanager
def staged(source: str) -> Iterator[list[Found]]:
    """The skills in a folder or git repository, to be looked at. Nothing in them runs."""
    require_person("add a skill")
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(source).expanduser()
        if re.match(r"[a-z+]+://|[\w.-]+@[\w.-]+:", source):
            repository = re.split(r"[/:]", source.rstrip("/"))[-1].removesuffix(".git").strip(".")
            root = _cloned(source, Path(scratch, repository or "skill"))
        elif not source or not root.exists():
            raise NotFound(f"There is no folder '{source}'.", "Give a folder, or a git URL that starts with https://.")
        root = (root.parent if root.name == "SKILL.md" else root).resolve()
        files = [root / "SKILL.md"] if (root / "SKILL.md").exists() else sorted(root.glob("**/SKILL.md"))
        found: dict[str, Found] = {}
        for file in files:
            if not file.is_symlink():
                skill = read(file.parent.name, file.parent, "home")
                found.setdefault(skill.name, skill)  # a repository may hold a copy for each program that it supports
        if not found:
            raise NotFound(
                f"There is no SKILL.md in {source}.", "Give the folder of a skill, or one that holds several."
            )
        yield list(found.values())


def _cloned(url: str, target: Path) -> Path:
    environment = os.environ | {"GIT_TERMINAL_PROMPT": "0", "GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file"}
    command = ["git", "-c", f"core.hooksPath={os.devnull}", "clone", "--quiet", "--depth", "1", "--", url, str(target)]
    try:
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise PulseError(
            f"Could not run git: {describe(error)}.", "Install git, or download the skill and give its folder."
        ) from error
    if done.returncode:
        is_page = re.search(r"/(tree|blob)/", url)
        hint = "Give the repository's own address, and pick the skill with --only." if is_page else "Check its address."
        raise PulseError(f"Could not clone {url}: {one_line(done.stderr)}", hint)
    return target


def files_of(found: Found) -> list[Path]:
    """What would be copied. A link is left out, since it could lead anywhere."""
    everything = (Path(folder, name) for folder, _, names in os.walk(found.folder) for name in names)
    kept = [path.relative_to(found.folder) for path in everything if path.is_file() and not path.is_symlink()]
    return sorted(path for path in kept if {".git", "__pycache__"}.isdisjoint(path.parts))


def install(found: Found, home: Home) -> Path:
    if found.problem:
        raise BadInput(found.problem)
    target = _free_folder(home, _folder_name(found))
    if sum((found.folder / file).stat().st_size for file in files_of(found)) > LARGEST:
        raise BadInput(
            f"The skill '{found.name}' is over {file_size(LARGEST)}.",
            "Remove its large files, or list its folder under skill_folders.",
        )
    with tempfile.TemporaryDirectory(dir=home.root) as scratch:  # whole, or not at all
        for file in files_of(found):
            (copy := Path(scratch, "skill", file)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(found.folder / file, copy)
        return Path(scratch, "skill").rename(target)


def _folder_name(found: Found) -> str:
    if found.has_code:
        return found.name
    plain = re.sub(r"[^a-z0-9]+", "-", found.name.lower()).strip("-")
    if plain and found.name.isascii():
        return plain
    return f"{plain[:50].strip('-') or 'skill'}-{hashlib.sha256(found.name.encode()).hexdigest()[:6]}"


def create(name: str, home: Home) -> Path:
    require_person("add a skill")
    (target := _free_folder(home, name)).mkdir()
    (target / "SKILL.md").write_text(_TEMPLATE.format(name=name), "utf-8")
    return target / "SKILL.md"


def create_pack(name: str, home: Home) -> Path:
    """A small pack that works, with a test."""
    require_person("add a skill")
    if not re.fullmatch(r"[a-z][a-z0-9-]{0,22}", name):
        raise BadInput(f"'{name}' cannot be a pack's name.", "Use up to 23 lower-case letters, digits and hyphens.")
    target = _free_folder(home, name)
    words = {"name": name, "key": name.replace("-", "_"), "title": name.replace("-", " ").capitalize()}
    for template in _NEW_PACK.rglob("*.in"):
        text = Template(template.read_text("utf-8")).substitute(words)
        replace_file(target / template.relative_to(_NEW_PACK).with_suffix(""), text.encode())
    return target


def remove(found: Found) -> None:
    require_person("remove a skill")
    if found.origin != "home":
        raise BadInput(
            f"'{found.name}' is not in Pulse's own skills folder, so it was not removed.", "Disable it instead."
        )
    if found.folder.is_symlink():
        found.folder.unlink()
    else:
        shutil.rmtree(found.folder)


def _free_folder(home: Home, name: str) -> Path:
    if not _NAME.fullmatch(name) or len(name) > 64:
        raise BadInput(f"'{name}' cannot be a skill's name.", "Use lower-case letters, digits and hyphens.")
    if (home.skills / name).exists():
        raise BadInput(f"There is already a skill '{name}'.", f"Remove it first: pulse skills remove {name}")
    return home.skills / name
