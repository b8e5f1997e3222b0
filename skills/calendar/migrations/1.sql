CREATE TABLE calendar_subscriptions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    url TEXT NOT NULL UNIQUE,
    private INTEGER NOT NULL,
    validators TEXT NOT NULL DEFAULT '{}',  -- the headers of the next conditional request
    digest TEXT NOT NULL DEFAULT '',
    checked_at REAL,
    problem TEXT NOT NULL DEFAULT ''
);

-- A row is a whole series: an event with all of its exceptions.
CREATE TABLE calendar_events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    subscription INTEGER NOT NULL,          -- 0 if it is not from one
    uid TEXT NOT NULL,
    source TEXT NOT NULL,                   -- empty for the person's own
    ics TEXT NOT NULL,                      -- VEVENTs, with times in UTC or IANA zones only
    zones TEXT NOT NULL,
    starts_at REAL NOT NULL,
    ends_at REAL,                           -- NULL if it may go on for ever
    cancelled INTEGER NOT NULL,
    remind REAL,                            -- seconds before each start
    UNIQUE (subscription, uid)
);
CREATE INDEX calendar_events_by_end ON calendar_events (ends_at);

CREATE TABLE calendar_reminders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    event INTEGER NOT NULL,
    due REAL NOT NULL,
    text TEXT NOT NULL,
    name TEXT,                              -- NULL until Pulse has confirmed it
    UNIQUE (event, due, text)
);
