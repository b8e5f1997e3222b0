"""Everything that a pack declares."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any, Literal

from pulse_tui.config.fields import Settings
from pulse_tui.config.home import Home
from pulse_tui.core.effects import Effect
from pulse_tui.core.errors import BadInput
from pulse_tui.sdk.cards import DeclaredCard
from pulse_tui.sdk.claims import Claim
from pulse_tui.sdk.records import Records, Table
from pulse_tui.sdk.setup import FormField, SetupForm
from pulse_tui.sdk.tool import Function, Tool, Undoable
from pulse_tui.sdk.views import View, ViewAction
from pulse_tui.timing.durations import parse_duration
from pulse_tui.timing.schedule import Schedule


@dataclass(frozen=True)
class PackPatrol:
    function: Function
    schedule: Schedule
    time_limit: timedelta | None
    outside_content: bool

    @property
    def description(self) -> str:
        return " ".join((self.function.__doc__ or "").split())


@dataclass(frozen=True)
class Plan:
    """One patrol that a pack's files ask for."""

    name: str
    description: str
    schedule: Schedule


@dataclass(frozen=True)
class PatrolFamily:
    function: Function
    plans: Callable[[Path], Iterable[Plan]]
    time_limit: timedelta | None
    outside_content: bool


@dataclass(frozen=True)
class Route:
    function: Function
    media_type: str
    own_token: bool


class Pack:
    def __init__(self, *, settings: type[Settings] = Settings, tables: Sequence[Table] = ()) -> None:
        self.name = ""
        """Its folder's name, set when it is loaded."""
        self.settings = settings
        self.tools: dict[str, Tool] = {}
        self.patrols: dict[str, PackPatrol] = {}
        self.families: dict[str, PatrolFamily] = {}
        self.views: list[View] = []
        self.checks: list[Function] = []
        self.due_soon: list[Function] = []
        self.tables = list(tables)
        self.cards: list[DeclaredCard] = []
        self.forms: list[SetupForm] = []
        self.samples: list[Function] = []
        self.reconcilers: list[Function] = []
        self.routes: dict[str, Route] = {}
        self.lookups: dict[str, Function] = {}
        self.listeners: dict[str, Function] = {}

    def include(self, *parts: Pack) -> None:
        """Take over all that other modules have declared, each on a `Pack()` of its own."""
        for part in parts:
            for named in ("tools", "patrols", "families", "routes", "lookups", "listeners"):
                own: dict[str, object] = getattr(self, named)
                if twice := own.keys() & getattr(part, named).keys():
                    raise BadInput(f"'{min(twice)}' is declared twice.", "Rename one of the two.")
                own.update(getattr(part, named))
            for listed in ("views", "checks", "due_soon", "tables", "cards", "forms", "samples", "reconcilers"):
                getattr(self, listed).extend(getattr(part, listed))
            for tool in part.tools.values():
                tool.pack = self

    @property
    def records(self) -> list[Records[Any]]:
        return [table for table in self.tables if isinstance(table, Records)]

    def folder_in(self, home: Home) -> Path:
        return home.packs / self.name

    def tool(
        self,
        *,
        effect: Effect,
        silences: bool | None = None,
        name: str = "",
        title: str = "",
        outside_content: bool = False,
        needs_resident: bool = False,
        time_limit: str | None = "5m",
        claims: Claim | Iterable[Claim] | None = None,
        shows: Sequence[str] | None = None,
        shown_as: Mapping[str, str] | None = None,
        repeatable: bool = False,
        resumes: bool = False,
        answered_by: str = "",
        undo: Undoable | Literal["submitted"] | None = None,
    ) -> Callable[[Function], Tool]:
        """Declare a tool. Its docstring tells the model when to use it and when not to.

        `title` is a format string over the parameters. A parameter of type Path reaches the function resolved,
        and the gate guards it. `claims` are what a reply may say once the tool is done. `shows` names the optional
        parameters that a model is shown; the others still work. `shown_as` gives parameters another name for a model.
        A `repeatable` tool runs again when a model repeats a call, where any other gives the first call's receipt.
        One that `resumes` is called again by its run, once the calls that it left waiting have been decided.
        If a result has a `question`, which its receipt asks, `answered_by` names the pack's tool that takes the reply.
        `silences` says whether it can stop, delay or remove something of the person's; if so, it asks after outside
        content. `undo` is the table, or other kind of thing, whose changes by this tool can be taken back; or
        'submitted' for a tool that makes its change by submitting one call.
        """
        if isinstance(claims, str):
            claims = [claims]
        supported = None if claims is None else frozenset(map(Claim, claims))

        def declare(function: Function) -> Tool:
            short = _checked(name or function.__name__, function, self.tools)
            if not function.__doc__:
                raise BadInput(f"The tool '{short}' has no docstring.", "Say when to use it and when not to.")
            if unknown := {*(shows or ()), *(shown_as or ())} - set(inspect.signature(function).parameters):
                raise BadInput(
                    f"The tool '{short}' shows '{min(unknown)}', which is not one of its parameters.",
                    "Correct `shows` or `shown_as`.",
                )
            self.tools[short] = Tool(
                pack=self,
                short_name=short,
                function=function,
                effect=effect,
                silences=silences,
                title=title,
                outside_content=outside_content,
                needs_resident=needs_resident,
                time_limit=parse_duration(time_limit) if time_limit else None,
                claims=supported,
                shows=shows,
                shown_as=shown_as or {},
                repeatable=repeatable,
                resumes=resumes,
                answered_by=answered_by,
                undo=undo,
            )
            return self.tools[short]

        return declare

    def patrol(
        self,
        *,
        every: str | None = None,
        cron: str | None = None,
        hours: str | None = None,
        weekdays: str | None = None,
        weekends: str | None = None,
        time_limit: str | None = None,
        outside_content: bool = True,
    ) -> Callable[[Function], Function]:
        """Declare scheduled work, which starts disabled. Text that it returns is kept as the run's output."""
        schedule = Schedule.parse(None, every, cron, hours, weekdays, weekends)
        limit = parse_duration(time_limit) if time_limit else None

        def declare(function: Function) -> Function:
            name = _checked(function.__name__, function, self.patrols)
            self.patrols[name] = PackPatrol(function, schedule, limit, outside_content)
            return function

        return declare

    def patrol_each(
        self, plans: Callable[[Path], Iterable[Plan]], *, time_limit: str | None = None, outside_content: bool = True
    ) -> Callable[[Function], Function]:
        """Declare a patrol, PACK.FUNCTION.NAME, for each plan that `plans` reads from the pack's folder.

        The function is given the plan's name. These patrols start enabled, since the person's own file asks for them.
        """
        limit = parse_duration(time_limit) if time_limit else None

        def declare(function: Function) -> Function:
            name = _checked(function.__name__, function, self.families)
            self.families[name] = PatrolFamily(function, plans, limit, outside_content)
            return function

        return declare

    def listener(self, patrol: str) -> Callable[[Function], Function]:
        """Declare a function that waits for word from a server, in the resident, while that patrol is on.

        It is given `ctx` and `wake`, and awaits `wake()` to have the patrol run at once, within its hours.
        """

        def declare(function: Function) -> Function:
            self.listeners[_checked(patrol, function, self.listeners)] = function
            return function

        return declare

    def view(
        self,
        title: str,
        *,
        empty: str = "",
        actions: Sequence[Tool | ViewAction] = (),
        detail: Tool | None = None,
        filters: Sequence[str] = (),
        chart: Function | None = None,
        page: Function | None = None,
        search: Function | None = None,
        named_by: str = "",
        section: str = "",
        week: bool = False,
        shown_if: Callable[[Any], bool] | None = None,
    ) -> Callable[[Function], Function]:
        """Declare a table for the Desk. The function returns its rows, as dicts or dataclasses.

        Each of `actions` gets a key, and is called with the selected row's values for its parameters. Beside the
        table is the selected row's detail: the `Page` that the function `page` makes of the row, or else what the
        `read` tool `detail` returns. Without either, the first action serves as `detail`.

        `filters` are columns by whose values the person can narrow the rows. `chart` is a function that returns a
        `Chart`, which is drawn above them. A view that lists only some of its rows gives `search`, a function from
        the typed words to rows. `named_by` is the column that is never left out, if that is not `title`, `subject`,
        `name`, `text` or the last. `section` is the pack's heading in the side list, if not its name. A view is
        left out while its `shown_if`, which is given `ctx`, says no.

        With `week`, the rows are drawn in a grid of days. The function is then given the week's Monday, and each row
        has `_from` and `_until`: two times, or two dates of which the second is the day after the last.
        """
        keyed = [each if isinstance(each, ViewAction) else ViewAction(each) for each in actions]

        def declare(function: Function) -> Function:
            view = View(
                function,
                title,
                empty,
                keyed,
                detail,
                filters,
                chart,
                page=page,
                search=search,
                named_by=named_by,
                section=section,
                week=week,
                shown_if=shown_if,
            )
            self.views.append(view)
            return function

        return declare

    def card(
        self, title: str, *, order: int = 50, empty: str = "", actions: Sequence[ViewAction] = (), weekly: bool = False
    ) -> Callable[[Function], Function]:
        """Declare a function that returns a list of CardLine about today. Cards of a lower `order` come first.

        With no lines, Today shows `empty`, or else leaves the card out. Each of `actions` is a key on a line, and is
        given the line's `id`. A `weekly` card is for the Sunday review, and covers the seven days behind or ahead.
        """

        def declare(function: Function) -> Function:
            self.cards.append(DeclaredCard(function, title, order, empty, actions, weekly))
            return function

        return declare

    def setup(
        self, title: str, *, about: str, fields: Sequence[FormField], intro: str = "", meanwhile: str = ""
    ) -> Callable[[Function], Function]:
        """Declare a form for the first steps. The function is given a `Setup` and each field's text.

        It tries what was typed, and returns a line that says what was done. If it raises, the form stays open.
        """

        def declare(function: Function) -> Function:
            self.forms.append(SetupForm(function, title, about, intro, fields, meanwhile))
            return function

        return declare

    def sample(self, function: Function) -> Function:
        """Declare a function that is given `Samples`, and fills the home of `pulse demo`."""
        self.samples.append(function)
        return function

    def reconcile(self, function: Function) -> Function:
        """Declare a function that brings the pack's files and reminders in line with its rows.

        It is called after Pulse has changed those rows by forgetting or undoing, and may be called again.
        Text that it returns is added to the receipt of an undo.
        """
        self.reconcilers.append(function)
        return function

    def route(
        self, name: str, *, media_type: str = "application/json", own_token: bool = False
    ) -> Callable[[Function], Function]:
        """Declare GET /packs/PACK/NAME in the API. The function returns bytes, or a value to be sent as JSON.

        With `own_token`, the pack's own token opens it too, as ?token=, for programs that take only an address.
        """
        if not re.fullmatch(r"[a-z0-9][a-z0-9_.-]*", name):
            raise BadInput(f"'{name}' cannot be a route's name.", "Use lower-case letters, digits, dots and dashes.")

        def declare(function: Function) -> Function:
            self.routes[name] = Route(function, media_type, own_token)
            return function

        return declare

    def lookup(self, function: Function) -> Function:
        """Declare a function that answers a contract's lookup of the same name. It only reads, and is no tool."""
        self.lookups[_checked(function.__name__, function, self.lookups)] = function
        return function

    def at_hand(self, function: Function) -> Function:
        """Declare a function that is given a time, and returns a list of AtHand: what is due from now until then."""
        self.due_soon.append(function)
        return function

    def check(self, function: Function) -> Function:
        """Declare a function that returns a list of Check, for `pulse doctor`. It may log in, and changes nothing."""
        self.checks.append(function)
        return function


def _checked(name: str, function: Function, taken: Container[str]) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", name):
        raise BadInput(f"'{name}' cannot be a name.", "Use up to 40 lower-case letters, digits and underscores.")
    if name in taken:
        raise BadInput(f"'{name}' is declared twice.", "Rename one of the two.")
    if not inspect.iscoroutinefunction(function):
        raise BadInput(f"'{name}' must be declared with async def.")
    return name
