"""What the person is shown before something is started."""

from __future__ import annotations

import hashlib
from pathlib import Path

from pulse_tui.sdk import decode, file_size

_CODE = (".py", ".html", ".js", ".mjs")
LONGEST_SHOWN = 40_000


def described(folder: Path) -> tuple[str, str]:
    """The code, with the other files by name; and a hash of the code. An app's own data may change meanwhile."""
    parts = []
    digest = hashlib.sha256()
    for file in sorted(each for each in folder.rglob("*") if each.is_file() and not each.is_symlink()):
        parts.append(f"== {file.relative_to(folder)} ({file_size(file.stat().st_size)})")
        if file.suffix in _CODE:
            data = file.read_bytes()
            digest.update(parts[-1].encode(errors="replace") + data)
            text = decode(data) if len(data) <= LONGEST_SHOWN else "(too long to show)"
            parts.append(text or "")
    return "\n".join(parts), digest.hexdigest()
