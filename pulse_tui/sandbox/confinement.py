"""Whether this machine has a sandbox, and starting a program in it."""

from __future__ import annotations

import asyncio
import functools
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pulse_tui.config.home import CHILD_MARKER
from pulse_tui.core.errors import PulseError, describe
from pulse_tui.core.text import one_line
from pulse_tui.safety.file_state import walk
from pulse_tui.safety.paths import PathGuard
from pulse_tui.sandbox.command_line import Confinement, bubblewrap, seatbelt

APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_PROFILE = "bwrap-userns-restrict"


def in_sandbox(confinement: Confinement, command: Sequence[str]) -> list[str]:
    if sys.platform == "darwin":
        return seatbelt(confinement, command)
    name, *rest = bubblewrap(confinement, command, knows_size=_bubblewrap_knows_size())
    return [shutil.which(name) or name, *rest]


@functools.cache
def _bubblewrap_knows_size() -> bool:
    return b"--size" in subprocess.run(["bwrap", "--help"], capture_output=True, timeout=20).stdout


@functools.cache
def why_no_sandbox() -> str:
    """Empty if there is one. It is tried, since a system may have bubblewrap and still forbid what it needs."""
    if sys.platform == "win32":
        return "Pulse has none for Windows"
    if sys.platform != "darwin" and not shutil.which("bwrap"):
        return "bubblewrap is not installed"
    with tempfile.TemporaryDirectory() as folder:
        confinement = Confinement(Path(folder).resolve(), 2**28)
        try:
            tried = subprocess.run(
                in_sandbox(confinement, ["true"]),
                env=confinement.environment,
                capture_output=True,
                text=True,
                timeout=20,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            return describe(error)
    return (one_line(tried.stderr) or "it does not start") if tried.returncode else ""


def remedy_for_no_sandbox() -> str:
    if sys.platform == "win32":
        return "Run Pulse under WSL 2, and install bubblewrap there."
    if sys.platform == "darwin":
        return "sandbox-exec does not start inside another sandbox. Run Pulse from an ordinary terminal."
    if not shutil.which("bwrap"):
        return "Install the package bubblewrap, for example with: sudo apt install bubblewrap"
    if APPARMOR_SWITCH.exists() and APPARMOR_SWITCH.read_text().strip() == "1":
        return (
            "AppArmor keeps bubblewrap from making user namespaces, as on Ubuntu 24.04. Load its profile with: "
            "sudo apt install apparmor-profiles && "
            f"sudo cp /usr/share/apparmor/extra-profiles/{_PROFILE} /etc/apparmor.d/ && "
            f"sudo apparmor_parser -r /etc/apparmor.d/{_PROFILE}"
        )
    return (
        "Bubblewrap needs user namespaces. The sysctl user.max_user_namespaces must not be 0, nor must "
        "kernel.unprivileged_userns_clone where it exists. A container usually forbids them: run Pulse outside it."
    )


def interpreter_files() -> list[Path]:
    """What a confined Python must be able to read."""
    return [
        Path(sys.executable).resolve(),
        *(Path(sys.base_prefix, part).resolve() for part in ("lib", "lib64", "Python")),
    ]


def secrets_in(folder: Path, guard: PathGuard) -> list[Path]:
    found = [path for path, _ in walk(folder) if not path.is_symlink() and guard.refusal(path)]
    return [path for path in found if path.parent not in found]


async def start_confined(confinement: Confinement, command: Sequence[str], **pipes: Any) -> asyncio.subprocess.Process:
    if reason := await asyncio.to_thread(why_no_sandbox):
        raise PulseError(f"There is no sandbox on this machine: {reason}.", "`pulse doctor` gives the remedy.")
    return await asyncio.create_subprocess_exec(
        *in_sandbox(confinement, command),
        env=confinement.environment,
        cwd=confinement.writable,
        start_new_session=True,
        **pipes,
    )


async def kill_group(process: asyncio.subprocess.Process) -> None:
    with suppress(ProcessLookupError, PermissionError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, signal.SIGKILL)
        else:
            process.kill()
    await process.communicate()


# A list of what may pass, because a secret can have any name.
_PASSED = re.compile(
    r"PATH|HOME|USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_[A-Z]+|TZ|TMPDIR"
    r"|SYSTEMROOT|WINDIR|COMSPEC|PATHEXT|TEMP|TMP|USERPROFILE|APPDATA|LOCALAPPDATA"
)


def child_environment() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if _PASSED.fullmatch(name)}
    return kept | {CHILD_MARKER: "1", "TERM": "dumb", "NO_COLOR": "1"}
