"""Command lines that confine a program: no network, no secrets, one writable folder, limited memory."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
_FROM_ETC = ("alternatives", "ld.so.cache", "localtime", "fonts")
_MAC_SYSTEM = (
    "/usr",
    "/bin",
    "/sbin",
    "/System",
    "/Library/Developer",
    "/opt/homebrew",
    "/private/var/db/dyld",
    "/private/var/select",
    "/dev",
)
SCRATCH_BYTES = 256 * 2**20


@dataclass(frozen=True)
class Confinement:
    writable: Path
    memory_bytes: int
    readable: Sequence[Path] = ()
    """Besides the system's programs and libraries."""
    hidden: Sequence[Path] = ()
    """Folders and files that stay out of sight, even inside a readable or the writable folder."""

    @property
    def environment(self) -> dict[str, str]:
        path = "/usr/local/bin:/opt/homebrew/bin:/usr/bin:/bin"
        return {"PATH": path, "HOME": str(self.writable), "LANG": "C.UTF-8", "TERM": "dumb", "NO_COLOR": "1"}


def _limited(command: Sequence[str], memory_bytes: int | None) -> list[str]:
    limits = f"ulimit -c 0; ulimit -f {2**21}"
    if memory_bytes:
        # The data limit counts memory that is used. The address-space limit would stop runtimes that only reserve it.
        limits += f"; ulimit -d {memory_bytes // 1024}"
    return ["/bin/sh", "-c", f'{limits}; exec "$@"', "sh", *command]


def bubblewrap(confinement: Confinement, command: Sequence[str], *, knows_size: bool) -> list[str]:
    """`--size` came with bubblewrap 0.7. Without it, /tmp may grow to half of the machine's memory."""
    size = ["--size", str(SCRATCH_BYTES)] if knows_size else []
    words = ["bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    for folder in _SYSTEM:
        if os.path.islink(folder):
            words += ["--symlink", os.readlink(folder), folder]
        else:
            words += ["--ro-bind-try", folder, folder]
    words += ["--proc", "/proc", "--dev", "/dev", *size, "--tmpfs", "/tmp"]
    for shown in (*(f"/etc/{name}" for name in _FROM_ETC), *map(str, confinement.readable)):
        words += ["--ro-bind-try", shown, shown]
    inside = [path for path in confinement.hidden if path.is_relative_to(confinement.writable)]
    in_sight = [*map(Path, _SYSTEM), *confinement.readable]
    exposed = [path for path in confinement.hidden if any(path.is_relative_to(each) for each in in_sight)]
    # Each mount covers those before it: the writable folder may lie in a hidden one, and hold hidden files itself.
    words += [*_covered(exposed), "--bind", str(confinement.writable), str(confinement.writable), *_covered(inside)]
    words += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", str(confinement.writable)]
    return [*words, *_limited(command, confinement.memory_bytes)]


def _covered(paths: Sequence[Path]) -> list[str]:
    words = []
    for path in paths:
        words += ["--tmpfs", str(path)] if path.is_dir() else ["--ro-bind", "/dev/null", str(path)]
    return words


def seatbelt(confinement: Confinement, command: Sequence[str]) -> list[str]:
    """In a profile the last matching rule wins, and whatever is not allowed, the network included, is denied."""

    def paths(each: Sequence[Path | str]) -> str:
        return " ".join(f"(subpath {json.dumps(str(path), ensure_ascii=False)})" for path in each)

    inside = [path for path in confinement.hidden if path.is_relative_to(confinement.writable)]
    rules = [
        "(version 1) (deny default) (allow process-exec process-fork sysctl-read file-read-metadata)",
        "(allow signal (target same-sandbox))",
        f'(allow file-read* (literal "/") {paths([*_MAC_SYSTEM, *confinement.readable])})',
        f"(deny file-read-data {paths(confinement.hidden)})" if confinement.hidden else "",
        f'(allow file-read* file-write* (literal "/dev/null") {paths([confinement.writable])})',
        f"(deny file-read-data file-write* {paths(inside)})" if inside else "",
    ]
    # macOS refuses a data limit, so there is none on memory.
    return ["/usr/bin/sandbox-exec", "-p", "\n".join(filter(None, rules)), *_limited(command, None)]
