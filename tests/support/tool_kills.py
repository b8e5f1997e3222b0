"""Hard kills inside a call of each tool that does more than read, made from the tools that there are.

Every trial starts from the same furnished home, and ends once a new resident has taken up what was left. The call is
first left to finish, which shows its steps and its whole effect. A killed call is then held against that.

An effect is judged without what the tools declare: by rows, by files, and by what reached the servers.
"""

import asyncio
import random
import re
import shutil
from collections import Counter
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from pulse_tui.config.home import Home
from pulse_tui.core.effects import Effect
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.privacy.scrubbing import FINISHED
from pulse_tui.sdk import Call
from pulse_tui.sdk.testing import Lab, ManualClock
from pulse_tui.store import copies
from pulse_tui.store.backups import damage_of
from tests.browser.chromium import confined
from tests.support.dying import Forks, call_tool, recover
from tests.support.furnished import PROGRAM, furnish
from tests.support.generated_calls import arguments_for, every_tool, harmful_values
from tests.support.kill_scenes import Scenes, change_mail_account

_BOOKS = ("actions", "run_actions", "events", "requests", "prompts", "mcp_tools", "research_steps")
"""Tables that record attempts, and are no part of an effect."""
_NO_EFFECT = re.compile(r"pulse\.db|locks/|logs/|browser/|(.*/)?\.\w{12}\.part$")
"""The last is the draft of a file, which a later write in its folder removes."""
_HALF_WAY = {
    "travel_correct": r"workspace/calendar\.ics of [1-9]",  # it moves the event, and then edits it
    "routines_record": r".*\.approved gone",  # the old approval goes before the routine is replaced
    "routines_run": r"a new row in (routines_runs|records)|.*/screenshots/",  # each attempt is logged
}
"""What an interrupted call may rightly leave, although one that finishes does not."""
_UNSETTLED = """SELECT 'action ' || id FROM actions WHERE status IN ('approved', 'running')
    UNION ALL SELECT 'run ' || id FROM runs WHERE status = 'running'
    UNION ALL SELECT 'patrol run ' || id FROM patrol_runs WHERE status = 'running'"""
_STATUS = """SELECT status FROM actions WHERE id > ?1 AND replaced_by IS NULL
    AND (tool = ?2 OR id IN (SELECT value FROM actions, json_each(left_waiting) WHERE tool = ?2))
    ORDER BY status = 'done', id LIMIT 1"""
"""A call that left an approval waiting is done only once that is."""
_TOLD = """SELECT 1 FROM actions WHERE id = ?1 AND receipt LIKE 'Pulse stopped%'
    AND (status = 'failed' OR status = 'unknown'
         AND EXISTS (SELECT 1 FROM notifications WHERE text LIKE 'Action ' || ?1 || ' may or may not%'))"""


@dataclass(frozen=True)
class Whole:
    """A call that was left alone."""

    status: str
    receipt: str
    steps: list[str]
    effect: Counter


@dataclass(frozen=True)
class Trial:
    step: str
    """What the call was about to do when it was killed."""
    status: str
    """Its action's, after the recovery."""
    faults: list[str]


class ToolKills:
    def __init__(self, terminal, forks, scenes, calls):
        self.calls = calls
        self._home = Home(terminal.home)
        self._furnished = terminal.folder / "furnished"
        self._forks = forks
        self._scenes = scenes
        self._starts = {}
        self._wholes = {}
        forks.run(recover)
        shutil.copytree(self._home.root, self._furnished, symlinks=True)
        (self._last_action,) = self._column("SELECT max(id) FROM actions")

    @classmethod
    @contextmanager
    def open(cls, terminal):
        with ExitStack() as stack:
            scenes = Scenes(terminal.folder, stack)
            calls = asyncio.run(_furnish(terminal, scenes))
            environment = terminal.env | scenes.environment | {"HOME": str(terminal.folder / "user")}
            yield cls(terminal, stack.enter_context(Forks(environment)), scenes, calls)

    def has_scene(self, tool):
        return self._scenes.has_one_for(tool)

    def whole(self, tool):
        if tool not in self._wholes:
            start = self._start(tool)
            ending = self._call(tool, self.calls[tool])
            self._forks.run(recover)
            self._wholes[tool] = Whole(*ending, _effect(start, self._state()))
        return self._wholes[tool]

    def trials(self, tool, kills, seed):
        """At different steps. Before its first one a call has left nothing, so that is never chosen."""
        steps = range(1, len(self.whole(tool).steps))
        chosen = random.Random(f"{seed} {tool}").sample(steps, min(kills, len(steps)))
        return [self.trial(tool, step) for step in sorted(chosen)]

    def trial(self, tool, step, recovery=recover):
        whole = self.whole(tool)
        assert self._call(tool, self.calls[tool], step) is None, f"{tool} was not killed"
        interrupted = self._column("SELECT id FROM actions WHERE status = 'running'")
        sent = self._scenes.sent()
        self._forks.run(recovery)
        effect = _effect(self._start(tool), self._state())
        status = next(iter(self._column(_STATUS, self._last_action, tool)), "not recorded")
        faults = [f"damaged: {damage}" for damage in [damage_of(self._home.database)] if damage]
        faults += [f"never ended: {work}" for work in self._column(_UNSETTLED)]
        faults += [f"not told: action {action}" for action in interrupted if not self._column(_TOLD, action)]
        faults += [f"sent unasked: {each}" for each in self._scenes.sent() - sent if interrupted]
        faults += [f"doubled or torn: {change}" for change in self._excess(tool, effect, bool(interrupted))]
        if status == "done":
            faults += [f"done without: {change}" for change in whole.effect - effect]
        if status == "failed" and effect:
            twice = self._excess(tool, self._ask_again(tool), was_interrupted=True)
            faults += [f"doubled by asking again: {change}" for change in twice]
        return Trial(whole.steps[step], status, faults)

    def _excess(self, tool, effect, was_interrupted):
        excess = list(effect - self.whole(tool).effect)
        if was_interrupted and tool in _HALF_WAY:
            return [change for change in excess if not re.match(_HALF_WAY[tool], change)]
        return excess

    def _ask_again(self, tool):
        """Returns the effect of both calls. Whoever hears that a call has failed will make it once more."""
        self._forks.run(call_tool, self.calls[tool])
        self._forks.run(recover)
        return _effect(self._start(tool), self._state())

    def _start(self, tool):
        """The state that there would be without the call."""
        key = tool if self.has_scene(tool) else None
        if key not in self._starts:
            self._call(tool, None)
            self._forks.run(recover)
            self._starts[key] = self._state()
        return self._starts[key]

    def _call(self, tool, call, dies_at=None):
        """The copy goes where the home was furnished, since rows hold whole paths."""
        shutil.rmtree(self._home.root)
        shutil.copytree(self._furnished, self._home.root, symlinks=True)
        return self._forks.run(call_tool, call, self._scenes.set_for(tool), dies_at)

    def _column(self, sql, *arguments):
        with copies.opened(self._home.database) as db:
            return [value for (value,) in db.execute(sql, arguments)]

    def _state(self):
        return _rows(self._home.database), _files(self._home.root) | self._scenes.held(), self._scenes.sent()


def _rows(database):
    """By table and key."""
    rows = {}
    with copies.opened(database) as db:
        tables = db.execute("SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
        for table in {name for (name,) in tables} - set(_BOOKS):
            columns = db.execute("SELECT name, pk FROM pragma_table_info(?)", (table,)).fetchall()
            names = [name for name, _ in columns]
            keys = [f'"{name}"' for name, is_key in columns if is_key] or ["rowid"]
            for found in db.execute(f"SELECT {', '.join(keys)}, * FROM {table}"):
                row = dict(zip(names, found[len(keys) :], strict=True))
                if table == "patrol_runs":
                    row = {}  # its words say whether the patrol or the call came first to an unsent change
                if not _tells_of_a_kill(table, row):
                    rows[table, found[: len(keys)]] = row
        for key in db.execute("SELECT id FROM actions WHERE undone OR called_off != ''"):
            rows["the actions that were taken back", key] = {}
    return rows


def _tells_of_a_kill(table, row):
    """A notice to the person, or the note by which the files that a killed call wrote are marked later."""
    if table == "notifications":
        return row["source"] == "actions" or row["text"] == FINISHED
    return table == "state" and row["key"].startswith("files.watch.")


def _files(home):
    paths = {str(path.relative_to(home)): path for path in home.rglob("*") if path.is_file()}
    return {name: path.read_bytes() for name, path in paths.items() if not _NO_EFFECT.match(name)}


def _effect(before, after):
    """Values are not compared, since some are random. A file that was cut short or written twice shows by its size."""
    old_rows, old_files, old_sent = before
    new_rows, new_files, new_sent = after
    effect = new_sent - old_sent
    effect.update(f"a new row in {table}" for table, _ in new_rows.keys() - old_rows.keys())
    effect.update(f"a row gone from {table}" for table, _ in old_rows.keys() - new_rows.keys())
    for table, key in old_rows.keys() & new_rows.keys():
        changed = [name for name, value in new_rows[table, key].items() if value != old_rows[table, key][name]]
        effect.update(f"a change to {table}.{name}" for name in changed)
    effect.update(f"{name} gone" for name in old_files.keys() - new_files.keys())
    effect.update(f"{name} of {len(held)} bytes" for name, held in new_files.items() if held != old_files.get(name))
    return effect


async def _furnish(terminal, scenes):
    """Returns a call for each tool that does more than read."""
    async with Pulse.open(Home(terminal.home), clock := ManualClock()) as pulse:
        lab = Lab(pulse, clock, terminal.model)
        await furnish(lab, scenes.site, scenes.mail_account["smtp"])
        scenes.publish()
        await change_mail_account(lab, scenes.mail_account)
        lab.configure(browser=confined(terminal.folder, light=True))
        lab.model.script(lambda request: "Done." if request.get("tools") else PROGRAM.model_dump())
        values = harmful_values(1, scenes.site.url) | scenes.values
        tools = [tool for tool in (await every_tool(pulse)).values() if tool.effect is not Effect.READ]
        return {tool.name: Call(tool.name, arguments_for(tool, values)) for tool in tools}
