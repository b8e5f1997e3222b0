CREATE TABLE sites (
    name TEXT PRIMARY KEY,
    folder TEXT NOT NULL,
    back_end INTEGER NOT NULL,
    state TEXT NOT NULL,
    starts INTEGER NOT NULL DEFAULT 0,
    port INTEGER NOT NULL DEFAULT 0,
    problem TEXT NOT NULL DEFAULT ''
) WITHOUT ROWID;

-- A person's account on a chat platform, once paired.
CREATE TABLE peers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    channel TEXT NOT NULL,
    account TEXT NOT NULL,
    paired_at REAL NOT NULL,
    conversation INTEGER REFERENCES conversations ON DELETE SET NULL,
    failures INTEGER NOT NULL DEFAULT 0,
    UNIQUE (channel, account)
);

-- The runs whose replies go to a peer, each with the last of its messages that has gone.
CREATE TABLE channel_runs (
    run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    peer INTEGER NOT NULL REFERENCES peers ON DELETE CASCADE,
    told INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE channel_updates (channel TEXT NOT NULL, id TEXT NOT NULL, time REAL NOT NULL, PRIMARY KEY (channel, id)) WITHOUT ROWID;
CREATE INDEX channel_updates_by_time ON channel_updates (time);

-- What is still to be sent. A sent approval stays, with the platform's id for it, until its action ends.
CREATE TABLE letters (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    peer INTEGER NOT NULL REFERENCES peers ON DELETE CASCADE,
    text TEXT NOT NULL,
    urgent INTEGER NOT NULL,
    action INTEGER,
    last INTEGER NOT NULL,  -- a long text is several letters
    sent_as TEXT,
    shows_approved INTEGER NOT NULL DEFAULT 0
);
