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
