"""A progress bar on standard error, which appears only once there is progress to show."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from pulse_tui.cli.output import note
from pulse_tui.core.text import file_size, visible
from pulse_tui.net.download import Progress


@contextmanager
def progress_bar(title: str, *, in_bytes: bool = True, downloading: bool = True) -> Iterator[Progress]:
    """Without a terminal, a download is announced in one line."""
    draw: Progress | None = None
    has_begun = False

    def advance(done: int, total: int) -> None:
        nonlocal draw, has_begun
        if not has_begun:
            has_begun = True
            if sys.stderr.isatty():
                draw = closing.enter_context(_drawn(title, in_bytes))
            elif in_bytes and downloading:
                note(f"Downloading {title} ({file_size(total)}).")
        if draw:
            draw(done, total)

    with ExitStack() as closing:
        yield advance


@contextmanager
def _drawn(title: str, in_bytes: bool) -> Iterator[Progress]:
    from rich import progress
    from rich.console import Console

    amount = progress.DownloadColumn() if in_bytes else progress.MofNCompleteColumn()
    name = progress.TextColumn("{task.description}", markup=False)
    columns = (name, progress.BarColumn(), amount, progress.TimeRemainingColumn())
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(visible(title), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
