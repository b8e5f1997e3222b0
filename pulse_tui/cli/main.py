"""The `pulse` command. A command's module is imported only when it runs, which keeps `--help` quick."""

import io
import os
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from pulse_tui import __version__
from pulse_tui.core.gc_pauses import spare_imports

# Under the help's headings: each command's module, the function or group in it, and its line.
SECTIONS = {
    "Every day": {
        "today": ("today", "today", "Show your day, or review the week."),
        "ask": ("ask", "ask", "Ask one thing, and print the checked reply."),
        "chat": ("chat", "chat", "Talk in plain lines, without the dashboard."),
        "remind": ("patrols", "remind", "Set a reminder."),
        "search": ("search", "search", "Search memory and everything that packs hold."),
        "approvals": ("approvals", "app", "Approve, edit or deny what is waiting."),
        "notifications": ("notifications", "app", "Read what reminders and patrols have told you."),
        "undo": ("undo", "undo", "Take back an action, or what a sandboxed command changed."),
    },
    "Setting up": {
        "demo": ("dashboard", "demo", "Look around with sample data. It needs no key."),
        "config": ("config", "app", "Show and change the configuration, the model and keys."),
        "accounts": ("accounts", "app", "Connect your mail, calendars, tasks and contacts."),
        "channels": ("channels", "app", "Connect a chat app, to talk and approve from there."),
        "serve": ("serve", "app", "Serve the web app and the HTTP API."),
        "devices": ("devices", "app", "Sign a phone or a browser in to the web app, and out again."),
        "skills": ("skills", "app", "List, add and switch skills and packs."),
        "mcp": ("mcp", "app", "Serve Pulse to other AI tools, and use their servers."),
        "browser": ("browser", "app", "Log in to a site in Pulse's browser, or see its profiles."),
        "permissions": ("approvals", "permissions", "List and revoke standing permissions."),
    },
    "Unattended work": {
        "patrols": ("patrols", "app", "List, add and run scheduled work."),
        "pause": ("patrols", "pause", "Stop all unattended work. Reminders still fire."),
        "resume": ("patrols", "resume", "Start unattended work again."),
        "daemon": ("daemon", "app", "Run patrols without a screen."),
    },
    "What Pulse knows": {
        "memory": ("memory", "app", "Search, correct, export and erase what Pulse remembers."),
        "soul": ("soul", "app", "Read and change core memory, and rate replies."),
        "diary": ("diary", "app", "Read a day's card, a review, or patterns to confirm."),
        "import": ("importing", "import_files", "Read transcripts and exports into memory."),
        "export": ("search", "export", "Write everything that Pulse holds to a folder."),
    },
    "What Pulse did": {
        "history": ("history", "history", "Print stored messages."),
        "runs": ("runs", "runs", "Follow, stop, trace or continue a run."),
        "actions": ("actions", "app", "Read the log of tool calls."),
        "cost": ("cost", "app", "Show what was spent, or raise today's limit."),
        "events": ("events", "events", "Print or follow the event log."),
    },
    "Upkeep and scripts": {
        "doctor": ("doctor", "doctor", "Check the installation, and say how to mend each fault."),
        "backup": ("backup", "backup", "Copy the database, and verify the copy."),
        "restore": ("backup", "restore", "Put a backup in the database's place."),
        "eval": ("evaluation", "evaluate", "Try your model on everyday tasks."),
        "run": ("actions", "run", "Call one tool, through the gate."),
        "sql": ("events", "sql", "Run a read-only query."),
    },
}
# Named here because reading their descriptions would double the time that the help takes.
BUNDLED_PACKS = (
    "mail, calendar, tasks, contacts, documents, money, travel, health, home, learning, routines, intel (news), "
    "research, job, workspace, system"
)
COMMANDS = {name: command for section in SECTIONS.values() for name, command in section.items()}


class LazyGroup(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        """Listing needs only the line of help. `resolve_command` loads the real one."""
        return TyperCommand(cmd_name, short_help=COMMANDS[cmd_name][2]) if cmd_name in COMMANDS else None

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, COMMANDS))
        for heading, section in SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), line) for name, (_, _, line) in section.items()])
            if heading == "Every day":
                with formatter.section("Packs, each a command too, as in `pulse tasks add` or `pulse mail --help`"):
                    formatter.write_text(BUNDLED_PACKS)

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str, Any, list[str]]:
        from pulse_tui.cli.commands import as_command

        name, *rest = args
        if name == "help":
            if not rest:
                print(ctx.get_help())
                raise typer.Exit
            name, *rest = [*rest, "--help"]
        if name not in COMMANDS:
            return name, import_module("pulse_tui.cli.packs").command_for(name, COMMANDS), rest
        module, attribute, _ = COMMANDS[name]
        return name, as_command(getattr(import_module(f"pulse_tui.cli.{module}"), attribute), name), rest


app = typer.Typer(
    cls=LazyGroup,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="New here? `pulse` leads you through setting up, and `pulse demo` shows it with sample data.",
)


@app.callback(invoke_without_command=True)
def root(
    ctx: typer.Context,
    folders: Annotated[
        list[str] | None, typer.Option("--dir", metavar="FOLDER", help="Let tools use this folder in the dashboard.")
    ] = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
    debug: Annotated[bool, typer.Option("--debug", help="Show a traceback with an error.")] = False,
) -> None:
    """A personal assistant that asks before it acts in your name. With no command, it opens the dashboard."""
    if version:
        print(f"pulse {__version__}")
        raise typer.Exit
    if ctx.invoked_subcommand is None:
        import_module("pulse_tui.cli.dashboard").open_dashboard(folders or [])
    elif folders:
        raise typer.BadParameter("put it after the command, as in: pulse ask --dir FOLDER", param_hint="--dir")


def main() -> None:
    spare_imports()
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # looking for them reads every installed package
    arguments = sys.argv[1:]
    options = arguments[: arguments.index("--")] if "--" in arguments else arguments
    if debug := "--debug" in options:
        arguments.remove("--debug")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a terminal may know only ASCII
    try:
        app(arguments, prog_name="pulse")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        if debug:
            raise
        sys.exit(_report(error))


def _report(error: Exception) -> int:
    """Returns the exit code."""
    from pulse_tui.core.errors import PulseError, cause_and_next_step
    from pulse_tui.core.text import visible

    cause, step = cause_and_next_step(error)
    if not (step or isinstance(error, PulseError)):
        step = "--debug shows where."
    print(visible(f"{cause}\n{step}".strip()), file=sys.stderr)
    return error.exit_code if isinstance(error, PulseError) else 1
