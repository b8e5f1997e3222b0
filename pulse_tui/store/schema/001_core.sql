-- Times are seconds since 1970. AUTOINCREMENT is used where people or events refer to an id, so that
-- an id never comes to mean something else after a deletion.

CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time REAL NOT NULL,
    kind TEXT NOT NULL,
    data TEXT NOT NULL
);

CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE notifications (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time REAL NOT NULL,
    text TEXT NOT NULL,
    source TEXT NOT NULL,
    once TEXT,
    urgent INTEGER NOT NULL,
    delivered INTEGER NOT NULL DEFAULT 0,
    seen INTEGER NOT NULL DEFAULT 0,
    UNIQUE (source, once)
);
CREATE INDEX notifications_undelivered ON notifications (id) WHERE NOT delivered;
CREATE INDEX notifications_unseen ON notifications (id) WHERE NOT seen;

-- Conversations

-- A system prompt with its tool list. Most conversations share one.
CREATE TABLE prompts (id INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE, system TEXT NOT NULL, tools TEXT NOT NULL);

CREATE TABLE conversations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    origin TEXT NOT NULL,
    source_id TEXT UNIQUE,  -- its name where it was imported from
    title TEXT NOT NULL DEFAULT '',
    updated_at REAL NOT NULL,
    folders TEXT NOT NULL DEFAULT '[]',
    outside TEXT NOT NULL DEFAULT '[]',
    prompt INTEGER REFERENCES prompts,
    standing TEXT NOT NULL DEFAULT '{}',  -- the core memory and skills that the model was last told of
    consolidated INTEGER NOT NULL DEFAULT 0,  -- messages up to this id have been read for memories
    summarised INTEGER NOT NULL DEFAULT 0,  -- messages up to this position are sent as a summary
    shrunk INTEGER NOT NULL DEFAULT 0,  -- tool results up to this position are sent as handles
    rewritten INTEGER NOT NULL DEFAULT 0  -- thinking blocks up to this position no longer fit what precedes them
);
CREATE INDEX conversations_by_time ON conversations (origin, updated_at);

-- Addresses that the person typed, or that stood verbatim in a page.
CREATE TABLE links (
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    url TEXT NOT NULL,
    PRIMARY KEY (conversation, url)
) WITHOUT ROWID;

CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    status TEXT NOT NULL,
    owner TEXT,
    started_at REAL NOT NULL,
    ended_at REAL,
    error TEXT NOT NULL DEFAULT ''
);
CREATE INDEX runs_by_conversation ON runs (conversation);
CREATE INDEX runs_by_status ON runs (status);

CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    position INTEGER,  -- NULL while it is queued behind another run
    run INTEGER,
    role TEXT NOT NULL,
    text TEXT NOT NULL,
    time REAL NOT NULL,
    context TEXT NOT NULL DEFAULT '[]',
    calls TEXT NOT NULL DEFAULT '[]',
    answers TEXT NOT NULL DEFAULT '',
    action INTEGER,
    failed INTEGER NOT NULL DEFAULT 0,
    native TEXT,
    checked TEXT NOT NULL DEFAULT '',
    remark TEXT NOT NULL DEFAULT '',
    speaker TEXT NOT NULL DEFAULT '',
    source_id TEXT
);
CREATE UNIQUE INDEX messages_in_order ON messages (conversation, position);
CREATE INDEX messages_by_run ON messages (run) WHERE run IS NOT NULL;
CREATE INDEX messages_by_time ON messages (time);

-- Model requests. The row is written before the request, with an estimate that the budget counts.
CREATE TABLE requests (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time REAL NOT NULL,
    route TEXT NOT NULL,
    model TEXT NOT NULL,
    origin TEXT NOT NULL,
    run INTEGER,
    status TEXT NOT NULL,
    input_tokens INTEGER NOT NULL DEFAULT 0,
    cached_tokens INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0,
    latency_ms INTEGER,
    cost_usd REAL,  -- NULL when the price is unknown
    error TEXT NOT NULL DEFAULT ''
);
CREATE INDEX requests_by_time ON requests (time);
CREATE INDEX requests_by_run ON requests (run) WHERE run IS NOT NULL;

-- Actions

CREATE TABLE actions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    tool TEXT NOT NULL,
    arguments TEXT NOT NULL,
    effect TEXT NOT NULL,
    title TEXT NOT NULL,
    destinations TEXT NOT NULL,
    preview TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    origin TEXT NOT NULL,
    conversation INTEGER,
    run INTEGER,
    folders TEXT NOT NULL,
    outside TEXT NOT NULL,
    typed INTEGER NOT NULL,
    status TEXT NOT NULL,
    rule TEXT NOT NULL,
    reason TEXT NOT NULL,
    dedupe TEXT,
    created_at REAL NOT NULL,
    expires_at REAL,
    decided_by TEXT NOT NULL DEFAULT '',
    owner TEXT,
    started_at REAL,
    ended_at REAL,
    result TEXT NOT NULL DEFAULT 'null',
    receipt TEXT NOT NULL DEFAULT '',
    source TEXT NOT NULL DEFAULT '',  -- where the result came from, if it is outside content
    links TEXT NOT NULL DEFAULT '[]',
    replaced_by INTEGER,
    bad_input INTEGER NOT NULL DEFAULT 0  -- it failed because of what it was given
);
CREATE INDEX actions_by_status ON actions (status);
CREATE INDEX actions_by_rule ON actions (rule, created_at);
CREATE INDEX actions_by_dedupe ON actions (dedupe) WHERE dedupe IS NOT NULL;

-- Several runs can wait for one action. `reported` is set once the run's model has been told the outcome.
CREATE TABLE run_actions (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    action INTEGER NOT NULL REFERENCES actions,
    reported INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (run, action)
) WITHOUT ROWID;
CREATE INDEX run_actions_by_action ON run_actions (action);

CREATE TABLE permissions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    tool TEXT NOT NULL,
    origin TEXT,
    destinations TEXT NOT NULL,
    per_day INTEGER,
    created_at REAL NOT NULL
);

-- Files as Pulse last wrote them: any other content is from outside.
CREATE TABLE written_files (path TEXT PRIMARY KEY, digest TEXT NOT NULL, marked INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE file_versions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path TEXT NOT NULL,
    time REAL NOT NULL,
    content BLOB NOT NULL
);
CREATE INDEX file_versions_by_path ON file_versions (path);

-- Patrols

CREATE TABLE patrols (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    payload TEXT NOT NULL,
    schedule TEXT NOT NULL,
    basis TEXT NOT NULL,  -- the zone and schedule from which next_due was worked out
    outside TEXT NOT NULL,
    enabled INTEGER NOT NULL,
    next_due REAL,
    again_at REAL,  -- a retry, a snooze or a run on request
    attempt INTEGER NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,
    rest_until REAL,
    handover TEXT NOT NULL DEFAULT '',
    memo TEXT NOT NULL DEFAULT '{}'
);

CREATE TABLE patrol_runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    patrol INTEGER NOT NULL REFERENCES patrols ON DELETE CASCADE,
    due REAL,  -- NULL for a run outside the schedule
    missed INTEGER NOT NULL,
    status TEXT NOT NULL,
    owner TEXT,
    started_at REAL NOT NULL,
    ended_at REAL,
    output TEXT NOT NULL DEFAULT '',
    run INTEGER,
    awaits TEXT NOT NULL DEFAULT '[]',
    UNIQUE (patrol, due)
);
CREATE INDEX patrol_runs_in_order ON patrol_runs (patrol, id);
CREATE INDEX patrol_runs_by_status ON patrol_runs (status);
CREATE INDEX patrol_runs_by_time ON patrol_runs (started_at);
