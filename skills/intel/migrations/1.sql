CREATE TABLE intel_sources (
    topic TEXT NOT NULL,
    address TEXT NOT NULL,
    feed TEXT NOT NULL,  -- where its entries were last read: for a site, the feed that it names
    etag TEXT NOT NULL,
    modified TEXT NOT NULL,
    title TEXT NOT NULL,
    problem TEXT NOT NULL,
    PRIMARY KEY (topic, address)
);

CREATE TABLE intel_items (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- the person quotes it, so it is never used twice
    key TEXT NOT NULL UNIQUE,
    story TEXT NOT NULL,  -- the key of the first item that told the same story
    topic TEXT NOT NULL,
    address TEXT NOT NULL,
    source TEXT NOT NULL,
    title TEXT NOT NULL,
    url TEXT NOT NULL,
    text TEXT NOT NULL,
    dated REAL,
    found REAL NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('new', 'old', 'duplicate', 'scored', 'passed', 'published')),
    attempts INTEGER NOT NULL DEFAULT 0,
    score REAL,
    reason TEXT NOT NULL DEFAULT '',
    contrarian INTEGER NOT NULL DEFAULT 0,
    summary TEXT NOT NULL DEFAULT '',
    rating INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX intel_items_by_state ON intel_items (topic, state);
CREATE INDEX intel_items_by_story ON intel_items (story);
CREATE INDEX intel_items_rated ON intel_items (id) WHERE rating;

CREATE VIRTUAL TABLE intel_index USING fts5 (
    title, text, content = '', contentless_delete = 1, tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE TRIGGER intel_items_unindexed AFTER DELETE ON intel_items BEGIN
    DELETE FROM intel_index WHERE rowid = old.id;
END;

CREATE TABLE intel_digests (
    id INTEGER PRIMARY KEY,
    topic TEXT NOT NULL,
    title TEXT NOT NULL,
    made REAL NOT NULL,
    weighed INTEGER NOT NULL,
    notes TEXT NOT NULL,
    filed INTEGER NOT NULL  -- its Markdown file is written, or none is wanted
);

CREATE TABLE intel_picks (
    item INTEGER PRIMARY KEY REFERENCES intel_items,
    digest INTEGER NOT NULL REFERENCES intel_digests,
    place INTEGER NOT NULL,
    why TEXT NOT NULL
);
CREATE INDEX intel_picks_by_digest ON intel_picks (digest, place);
