CREATE TABLE tasks_items (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    text TEXT NOT NULL,
    list TEXT NOT NULL COLLATE NOCASE,
    due_day TEXT,                           -- an ISO date, if it is due on a day
    due_at REAL,                            -- or else this, if it is due at a time
    repeat TEXT NOT NULL DEFAULT '',        -- an iCalendar rule
    repeat_from REAL,
    repeat_until REAL,
    remind TEXT NOT NULL DEFAULT '',        -- empty for when it is due, a length of time before that, or 'off'
    priority TEXT NOT NULL DEFAULT 'normal',
    notes TEXT NOT NULL DEFAULT '',
    waiting_for TEXT NOT NULL DEFAULT '',
    link TEXT NOT NULL DEFAULT '',          -- PACK:KIND:ID
    outside TEXT NOT NULL DEFAULT '',       -- the outside content that may have shaped its words
    done_at REAL
);
CREATE TABLE tasks_reminders (
    id INTEGER PRIMARY KEY,
    task INTEGER NOT NULL,
    due REAL NOT NULL,
    text TEXT NOT NULL,
    name TEXT,
    UNIQUE (task, due, text)
);
