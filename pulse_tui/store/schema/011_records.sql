-- Packs' records, as the one search knows them. Triggers on their tables mark a row as stale when it changes.
CREATE TABLE records (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL,  -- the table
    row INTEGER NOT NULL,
    stale INTEGER NOT NULL DEFAULT 1,
    UNIQUE (source, row)
);
CREATE INDEX records_stale ON records (source) WHERE stale;
CREATE VIRTUAL TABLE record_index USING fts5 (
    title, text, content = '', contentless_delete = 1, tokenize = 'porter unicode61 remove_diacritics 2'
);

-- What it changed, with the earlier state of each thing and a digest of the state that it left.
ALTER TABLE actions ADD COLUMN changes TEXT NOT NULL DEFAULT '[]';
ALTER TABLE actions ADD COLUMN undone INTEGER NOT NULL DEFAULT 0;
