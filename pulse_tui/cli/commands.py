"""Turning an async function over a running Pulse into a command."""

from __future__ import annotations

import asyncio
import inspect
import signal
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

Json = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
Limit = Annotated[int, typer.Option(min=0, help="How many to list; 0 means all.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask for confirmation.")]
WAITING = 3
_PLAIN: dict[str, Any] = {"rich_markup_mode": None, "add_completion": False, "pretty_exceptions_enable": False}


def on_termination(stop: Callable[[], object]) -> None:
    with suppress(NotImplementedError, AttributeError, ValueError, RuntimeError):  # Windows, or not the main thread
        for number in (signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, stop)


def with_pulse(function: Callable[..., Awaitable[int | None]]) -> Callable[..., None]:
    """The function's first parameter is the open Pulse, the rest are the command's, and it returns the exit code."""

    async def run(values: dict[str, Any]) -> int | None:
        from pulse_tui.kernel.pulse import Pulse

        task = asyncio.current_task()
        assert task
        on_termination(task.cancel)
        async with Pulse.open() as pulse:
            return await function(pulse, **values)

    def command(**values: Any) -> None:
        try:
            raise typer.Exit(asyncio.run(run(values)) or 0)
        except asyncio.CancelledError:
            raise typer.Exit(128 + signal.SIGTERM) from None

    _, *parameters = inspect.signature(function, eval_str=True).parameters.values()
    command.__name__ = function.__name__
    command.__doc__ = function.__doc__
    return with_parameters(command, parameters)


def with_parameters(function: Callable[..., Any], parameters: Sequence[inspect.Parameter]) -> Callable[..., Any]:
    vars(function)["__signature__"] = inspect.Signature(parameters)
    function.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return function


def group(summary: str, default: str = "list", *, open_ended: bool = False) -> typer.Typer:
    """A group of verbs, which runs `default` when it is given none. If `open_ended`, other words go to it too."""

    class WithDefault(TyperGroup):
        def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
            verbless = not args or args[0].startswith("-") or (open_ended and args[0] not in self.commands)
            if verbless and not ctx.resilient_parsing and args[:1] not in (["-h"], ["--help"]):
                args = [default, *args]
            return super().parse_args(ctx, args)

    app = typer.Typer(cls=WithDefault, help=summary, **_PLAIN)
    app.callback()(lambda: None)
    return app


def as_command(target: typer.Typer | Callable[..., Any], name: str, **settings: Any) -> Any:
    if not isinstance(target, typer.Typer):
        function = target
        target = typer.Typer(**_PLAIN)
        target.command(name, **settings)(function)
    return typer.main.get_command(target)
