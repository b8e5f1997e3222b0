"""Hard kills at seeded random moments, and a count of what they lost or doubled.

A round has one home and three parts. First a daemon, a chat, an MCP server, approvals and forgettings run at once. Then
a backup from before that work is restored. Last, the database of a release is migrated. Each piece of work carries a
word of its own, and counts as acknowledged once its command has printed that it is done.
"""

import asyncio
import json
import random
import re
import shutil
import time
from collections import Counter, defaultdict
from datetime import UTC, datetime
from pathlib import Path

from pulse_tui.config.home import Home
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.sdk.testing import Lab, ManualClock, Say
from pulse_tui.store import copies
from pulse_tui.store.backups import damage_of
from tests.support.terminal import Terminal
from tests.support.victims import Victim, run

RELEASED_HOME = Path(__file__).parents[1] / "release/home-0.1.0.tar.xz"
AT_ONCE = ("daemon", "chat", "mcp", "approve", "forget")
PIECES = 30
"""How many messages a chat is given, and how many reminders an MCP server."""
LONGEST = 120
KEEPING = {
    "calendar_add": ({"summary": "{}", "start": "tomorrow 9am"}, "calendar_events", "ics"),
    "contacts_add": ({"name": "{}"}, "contacts_people", "name"),
    "learning_add": ({"question": "{}", "answer": "Yes"}, "learning_cards", "question"),
    "tasks_add": ({"text": "{}", "due": "in 3 days"}, "tasks_items", "text"),
    "workspace_create": ({"name": "{}"}, "workspace_things", "name"),
}
"""Packs' tools that keep a word: their arguments, and the table and column that hold it afterwards."""
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "faults", "version": "1"}}


def order_in(request):
    return request["messages"][1]["content"].split()[-2:]


def obey(request):
    """`say` is answered, `run` leads to a command that a rule allows, and `try` to one that waits for approval.

    Any other verb is a pack's tool.
    """
    verb, word = order_in(request)
    if verb == "say":
        return Say(f"Heard {word}.")
    if verb in KEEPING and len(request["messages"]) == 2:
        return Say.call(verb, **{name: value.format(word) for name, value in KEEPING[verb][0].items()})
    if verb in KEEPING:
        is_kept = any(each["role"] == "tool" and each["content"].startswith("Done") for each in request["messages"])
        return Say(f"Kept {word}." if is_kept else "It is not kept.")
    if len(request["messages"]) == 2:
        return Say.call("run_command", command=f"{'mktemp' if verb == 'run' else 'env mktemp'} effects/{word}.XXXXXX")
    has_run = re.search(rf"effects/{word}\.(?!XXXXXX)\w{{6}}", json.dumps(request["messages"]))
    return Say(f"Ran {word}." if has_run else "It has not run.")


def column(database, sql):
    with copies.opened(database) as db:
        return [value for (value,) in db.execute(sql)]


def words_in(texts):
    return Counter(word for text in texts for word in set(re.findall(r"word\d+", text)))


class Round:
    def __init__(self, terminal, seed):
        self.kills = Counter()
        self.half_done = Counter()
        """The kills that left a draft or an unfinished forgetting for the next process."""
        self.acknowledged = {kind: set() for kind in ("messages", "commands", "reminders", "records", "forgettings")}
        self.faults = defaultdict(list)
        self._terminal = terminal
        self._home = Home(terminal.home)
        self._chance = random.Random(seed)
        self._spans = {}
        self._words = 0
        self._chats = 0
        self._secrets = set()

    def play(self, kills, pieces):
        """Goes on until each kind has been killed that often, and that much of each kind of work is acknowledged."""
        self._prepare()
        self._work(kills, pieces)
        self._restore(kills)
        asyncio.run(self._settle())
        self._migrate(kills)
        return self

    def findings(self):
        """By kind of fault, the words or the files that show it."""
        stored = self._stored
        said = words_in(stored("SELECT text FROM messages WHERE role = 'user'"))
        answered = words_in(stored("SELECT text FROM messages WHERE role = 'assistant'"))
        effects = words_in(file.name for file in (self._home.workspace / "effects").iterdir())
        logged = words_in(stored("SELECT arguments FROM actions WHERE tool = 'run_command' AND status = 'done'"))
        begun = words_in(stored("SELECT arguments FROM actions WHERE tool = 'run_command' AND started_at"))
        told = words_in(stored("SELECT text FROM notifications WHERE text GLOB 'Reminder:*'"))
        heard = words_in(order_in(request)[1] for request in self._terminal.model.sent())
        tables = stored("SELECT name FROM sqlite_schema")
        places = [f"SELECT lower({column}) FROM {table}" for _, table, column in KEEPING.values() if table in tables]
        records = words_in(text for sql in places for text in stored(sql))
        promised = [
            (self.acknowledged["records"], records),
            (self.acknowledged["messages"] | set(heard), said),
            (self.acknowledged["messages"], answered),
            (self.acknowledged["commands"] | set(logged), effects),
            (self.acknowledged["commands"], logged),
            (set(effects), begun),
            (self.acknowledged["reminders"], told),
        ]
        once_each = (said, answered, effects, told, records)
        found = {
            "lost": sorted({word for words, kept in promised for word in words - set(kept)}),
            "doubled": sorted({word for each in once_each for word in each if each[word] > 1}),
        }
        return {name: cases for name, cases in (found | self.faults).items() if cases}

    def _stored(self, sql):
        return column(self._home.database, sql)

    def _word(self):
        self._words += 1
        return f"word{self._words}"

    def _prepare(self):
        """The backup holds a permission that is then revoked, and a fact that is then forgotten."""
        terminal = self._terminal
        terminal.configure(enabled_packs=[], rules=[{"decision": "allow", "destination": "mktemp *"}])
        terminal.model.script(obey)
        (self._home.workspace / "effects").mkdir(parents=True)
        run(terminal, "run", "run_command", "--args", '{"command": "true"}', code=3)
        run(terminal, "approvals", "approve", 1, "--always", "--yes")
        forgetting, _ = self._start_forget()
        run(terminal, "permissions", "revoke", 1)
        forgetting.wait(LONGEST)

    def _work(self, kills, pieces):
        """It gives up after a number of chats, and not after a time, which would depend on the machine's load."""
        running = {}
        most_chats = 30 + 10 * kills + pieces

        def is_enough():
            counts = [len(self.acknowledged[kind]) for kind in ("messages", "commands", "reminders", "records")]
            return min(self.kills[kind] for kind in AT_ONCE) >= kills and min(counts) >= pieces

        while not is_enough():
            assert self._chats <= most_chats, f"too little got through: {self.kills}, {self.acknowledged}"
            for kind in AT_ONCE:
                if kind not in running and (started := getattr(self, f"_start_{kind}")()):
                    running[kind] = (*started, self._moment(kind))
            time.sleep(0.02)
            for kind, (victim, is_done, moment) in list(running.items()):
                if is_done() or victim.code is not None or victim.age > moment:
                    self._end(kind, victim, is_done)
                    del running[kind]
        for kind, (victim, is_done, _) in running.items():
            self._end(kind, victim, is_done)

    def _moment(self, kind):
        """Spread over the time that this machine needs for the work. The first of a kind runs to its end."""
        span = self._spans.get("chat" if kind == "daemon" else kind)
        return self._chance.uniform(0, 1.5) * span if span else LONGEST

    def _end(self, kind, victim, is_done):
        """A kill counts only if the command had work left."""
        age = victim.age
        was_killed = victim.end()
        if is_done():
            self._spans[kind] = age
        elif was_killed:
            self.kills[kind] += 1
            self._spans[kind] = self._spans.get(kind, age) * 1.02
            self.half_done[kind] += self._is_half_done(kind)
        else:
            self.faults["failed"].append(victim.printed)

    def _is_half_done(self, kind):
        if kind == "forget":
            return bool(self._stored("SELECT 1 FROM state WHERE key = 'forgetting.unfinished' AND value != 'null'"))
        return kind in ("restore", "migrate") and bool(copies.drafts_in(self._home))

    # Each of these returns a victim, and a function that notes what it has acknowledged and says whether that is all.
    # A quick kind of work returns nothing while it is ahead of the chats, so that it is spread over the round.

    def _start_daemon(self):
        """It has no end of its own, so it lives about as long as a chat."""
        return (Victim(self._terminal, "daemon"), lambda: False) if "chat" in self._spans else None

    def _start_chat(self):
        self._chats += 1
        verbs = self._chance.choices(("say", "run", "try", *KEEPING), (6, 4, 1, *[1] * len(KEEPING)), k=PIECES)
        victim = Victim(self._terminal, "chat", typed="".join(f"{verb} {self._word()}\n/new\n" for verb in verbs))

        def is_done():
            self.acknowledged["messages"].update(re.findall(r"Heard (word\d+)\.", printed := victim.printed))
            self.acknowledged["commands"].update(re.findall(r"Ran (word\d+)\.", printed))
            self.acknowledged["records"].update(re.findall(r"Kept (word\d+)\.", printed))
            return victim.code == 0

        return victim, is_done

    def _start_mcp(self):
        has_enough = len(self.acknowledged["reminders"]) > len(self.acknowledged["messages"]) + PIECES
        if has_enough and self.kills["mcp"] >= self.kills["chat"]:
            return None
        words = [self._word() for _ in range(PIECES)]
        talk = [{"id": 0, "method": "initialize", "params": HELLO}, {"method": "notifications/initialized"}]
        for word in words:
            call = {"name": "remind", "arguments": {"text": word, "when": "in 1 second"}}
            talk.append({"id": word, "method": "tools/call", "params": call})
        typed = "".join(json.dumps({"jsonrpc": "2.0", **each}) + "\n" for each in talk)
        victim = Victim(self._terminal, "mcp", "serve", typed=typed, keeps_input=True)

        def is_done():
            answers = words_in(line for line in victim.printed.splitlines() if '"status":"done"' in line)
            self.acknowledged["reminders"].update(answers)
            return len(answers) == PIECES

        return victim, is_done

    def _start_approve(self):
        if self.kills["approve"] > self.kills["chat"] + 3:
            return None
        sql = "SELECT json_array(id, arguments) FROM actions WHERE status = 'pending' ORDER BY id LIMIT 1"
        if not (waiting := self._stored(sql)):
            return None
        action, arguments = json.loads(waiting[0])
        victim = Victim(self._terminal, "approvals", "approve", action)

        def is_done():
            if victim.code == 0:
                self.acknowledged["commands"].update(words_in([arguments]))
            return victim.code == 0

        return victim, is_done

    def _start_forget(self):
        if self.kills["forget"] > self.kills["chat"] + 1:
            return None
        secret = f"secret{self._word()[4:]}x"
        self._secrets.add(secret)
        run(self._terminal, "memory", "add", f"The password is {secret}")
        if not (backup := self._terminal.folder / "old.db").exists():
            run(self._terminal, "backup", backup)
        victim = Victim(self._terminal, "memory", "forget", "--topic", secret, "--yes")

        def is_done():
            if victim.code == 0:
                self.acknowledged["forgettings"].add(secret)
            return victim.code == 0

        return victim, is_done

    def _alone(self, kind, terminal, *arguments):
        victim = Victim(terminal, *arguments)
        victim.wait(self._moment(kind))
        self._end(kind, victim, lambda: victim.code == 0)

    def _restore(self, kills):
        """Each must happen whole or not at all. One that happened is undone, by restoring the copy that it kept."""
        contents = "SELECT text FROM messages UNION ALL SELECT text FROM facts UNION ALL SELECT text FROM patrols"
        self._check_after_a_kill()
        before, spent = self._stored(contents), self._stored("SELECT count(*) FROM requests")
        while self.kills["restore"] < kills:
            shutil.rmtree(self._home.backups, ignore_errors=True)
            self._alone("restore", self._terminal, "restore", "old.db", "--yes")
            self._check_after_a_kill()
            if self._stored("SELECT 1 FROM permissions") or self._stored("SELECT count(*) FROM requests") != spent:
                self.faults["loosened"].append(self.kills["restore"])
            if not self._stored("SELECT 1 FROM messages"):
                run(self._terminal, "restore", "--yes")
            if self._stored(contents) != before:
                self.faults["half restored"].append(self.kills["restore"])

    def _check_after_a_kill(self):
        """Once the next command has run, a secret is a fact that was not yet forgotten, or is nowhere in the file."""
        run(self._terminal, "permissions")
        facts = " ".join(self._stored("SELECT text FROM facts"))
        stored = b"".join(file.read_bytes() for file in self._home.root.glob("pulse.db*"))
        for secret in self._secrets:
            if secret.encode() in stored and (secret not in facts or secret in self.acknowledged["forgettings"]):
                self.faults["not forgotten"].append(secret)
        self._check_files(self._home)

    def _check_files(self, home):
        self.faults["left behind"] += map(str, [*home.root.glob(".restoring*"), *home.backups.glob(".*")])
        self.faults["damaged"] += filter(None, map(damage_of, [home.database, *home.backups.glob("*.db")]))

    async def _settle(self):
        """An hour on, a resident has taken up all that was left, and every reminder has been due."""
        async with Pulse.open(self._home, clock := ManualClock(datetime.now(UTC))) as pulse:
            lab = Lab(pulse, clock, self._terminal.model)
            for _ in range(60):
                await lab.pass_time("1m")

    def _migrate(self, kills):
        folder = self._terminal.folder / "upgrade"
        shutil.unpack_archive(RELEASED_HOME, folder / "released")
        contents = "SELECT text FROM messages UNION ALL SELECT text FROM facts UNION ALL SELECT arguments FROM actions"
        before = column(released := folder / "released/pulse.db", contents)
        with Terminal(folder) as terminal:
            home = Home(terminal.home)
            while self.kills["migrate"] < kills:
                shutil.rmtree(home.backups, ignore_errors=True)
                shutil.copy(released, home.database)
                self._alone("migrate", terminal, "permissions")
                run(terminal, "permissions")
                self._check_files(home)
                if any(column(file, contents) != before for file in (home.database, *home.backups.glob("*.db"))):
                    self.faults["half migrated"].append(self.kills["migrate"])
