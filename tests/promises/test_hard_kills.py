import pytest

from pulse_tui.store import copies
from tests.support.faults import AT_ONCE, KEEPING, Round


@pytest.mark.timeout(1200)  # five processes at once, which a busy machine slows many times over
def test_hard_kills_lose_nothing_and_double_nothing(terminal):
    played = Round(terminal, seed=1).play(kills=2, pieces=5)
    assert played.findings() == {}
    assert all(played.kills[kind] >= 2 for kind in (*AT_ONCE, "restore", "migrate"))
    effects = terminal.home / "workspace/effects"
    assert len(list(effects.iterdir())) >= 5

    # The count itself must notice each kind of harm.
    message, other_message, *_ = played.acknowledged["messages"]
    command, other_command, *_ = played.acknowledged["commands"]
    reminder, other_reminder, *_ = played.acknowledged["reminders"]
    record, *_ = played.acknowledged["records"]
    next(effects.glob(f"{command}.*")).unlink()
    (effects / f"{other_command}.again").touch()
    with copies.opened(terminal.home / "pulse.db") as db:
        tables = [name for (name,) in db.execute("SELECT name FROM sqlite_schema")]
        for _, table, column in KEEPING.values():
            if table in tables:
                db.execute(f"DELETE FROM {table} WHERE lower({column}) || ' ' GLOB ?", (f"*{record}[^0-9]*",))
        db.execute("DELETE FROM messages WHERE text = ?", (f"say {message}",))
        db.execute("DELETE FROM notifications WHERE text || ' ' GLOB ?", (f"Reminder: {reminder} *",))
        said_again = "INSERT INTO messages (conversation, role, text, time) VALUES (1, 'user', ?, 0)"
        db.execute(said_again, (f"say {other_message}",))
        told_again = "INSERT INTO notifications (time, text, source, urgent) VALUES (0, ?, '', 0)"
        db.execute(told_again, (f"Reminder: {other_reminder}",))
    assert played.findings() == {
        "lost": sorted([message, command, reminder, record]),
        "doubled": sorted([other_message, other_command, other_reminder]),
    }
