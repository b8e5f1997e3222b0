"""A progress bar on standard error, which appears only once there is progress to show."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from pulse_tui.cli.output import note
from pulse_tui.core.text import file_size, visible
from pulse_tui.net.download import Progress


@contextmanager
def progress_bar(title: str, *, in_bytes: bool = True, downloading: bool = True) -> Iterator[Progress]:
    bars: list[Any] = []

    def advance(done: int, total: int) -> None:
        if not bars:
            bars.append(stack.enter_context(_bar(title, in_bytes)) if sys.stderr.isatty() else None)
            if bars[0] is None and in_bytes and downloading:
                note(f"Downloading {title} ({file_size(total)}).")
        if bars[0] is not None:
            bars[0].update(bars[0].task_ids[0], completed=done, total=total)

    with ExitStack() as stack:
        yield advance


def _bar(title: str, in_bytes: bool) -> Any:
    from rich import progress
    from rich.console import Console

    amount = progress.DownloadColumn() if in_bytes else progress.MofNCompleteColumn()
    name = progress.TextColumn("{task.description}", markup=False)
    bar = progress.Progress(
        name, progress.BarColumn(), amount, progress.TimeRemainingColumn(), console=Console(stderr=True), transient=True
    )
    bar.add_task(visible(title), total=None)
    return bar
