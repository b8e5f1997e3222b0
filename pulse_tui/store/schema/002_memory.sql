CREATE TABLE facts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    layer TEXT NOT NULL,
    scope TEXT NOT NULL,
    holder TEXT NOT NULL,  -- the pack, conversation or run that the scope means; for core, the section
    namespace TEXT NOT NULL,
    category TEXT NOT NULL,
    status TEXT NOT NULL,
    text TEXT NOT NULL,
    digest TEXT NOT NULL,  -- the same for texts that differ only in case, spacing and punctuation
    source TEXT NOT NULL,
    message INTEGER,  -- the turn that it came from
    outside INTEGER NOT NULL,
    learned_at REAL NOT NULL,
    confirmed_at REAL NOT NULL,
    confirmations INTEGER NOT NULL DEFAULT 1,
    closed_at REAL,
    replaced_by INTEGER,
    conflicts_with INTEGER,
    compared INTEGER NOT NULL DEFAULT 0  -- whether a model has set it against similar facts
);
CREATE INDEX facts_by_digest ON facts (digest);
CREATE INDEX facts_by_layer ON facts (status, layer, holder);

CREATE VIRTUAL TABLE fact_index USING fts5(
    terms, content = '', contentless_delete = 1, tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE VIRTUAL TABLE turn_index USING fts5(
    terms, content = '', contentless_delete = 1, tokenize = 'porter unicode61 remove_diacritics 2'
);
-- The vector tables are made when they are first needed: their width is the embedder's, and sqlite-vec may be absent.

CREATE TABLE speakers (name TEXT PRIMARY KEY) WITHOUT ROWID;

-- Hashes of what was forgotten, so that it is not imported or suggested again.
CREATE TABLE tombstones (digest TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE soul_changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time REAL NOT NULL,
    kind TEXT NOT NULL,
    section TEXT NOT NULL,
    old INTEGER,  -- the facts that it closes and opens
    new INTEGER,
    before TEXT NOT NULL,  -- with their labels
    after TEXT NOT NULL,
    reason TEXT NOT NULL,
    status TEXT NOT NULL
);

CREATE TABLE feedback (
    message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    time REAL NOT NULL,
    good INTEGER NOT NULL,
    note TEXT NOT NULL,
    better TEXT NOT NULL
);

-- Every record that an import has seen, whether or not it is a turn.
CREATE TABLE imported (
    id INTEGER PRIMARY KEY,
    key BLOB NOT NULL UNIQUE,
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    message INTEGER,
    time REAL NOT NULL,
    project TEXT NOT NULL,
    branch TEXT NOT NULL,
    tools TEXT NOT NULL,
    reply TEXT NOT NULL,  -- records of one reply share this, and each repeats its tokens
    tokens INTEGER NOT NULL
);
CREATE INDEX imported_by_time ON imported (time);
CREATE INDEX imported_by_reply ON imported (conversation, reply);
CREATE INDEX imported_by_message ON imported (message) WHERE message IS NOT NULL;

CREATE TABLE import_cursors (
    path TEXT PRIMARY KEY,
    stamp TEXT NOT NULL,  -- size and time of change when it was last read to its end; empty while it is unfinished
    position INTEGER NOT NULL,
    fingerprint TEXT NOT NULL,  -- of the bytes before the position, to notice a file that was replaced
    state TEXT NOT NULL
) WITHOUT ROWID;

-- What a model wrote about a day. A card's facts are not stored: they are counted from the whole day when it is read.
CREATE TABLE narratives (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    day TEXT NOT NULL UNIQUE,
    basis TEXT NOT NULL,  -- the zone and the number of turns that it was written for
    model TEXT NOT NULL,
    turns TEXT NOT NULL,
    input TEXT NOT NULL,
    output TEXT NOT NULL
);

CREATE TABLE patterns (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time REAL NOT NULL,
    text TEXT NOT NULL,
    source TEXT NOT NULL,
    turns TEXT NOT NULL,
    evidence TEXT NOT NULL,
    status TEXT NOT NULL,
    fact INTEGER
);
