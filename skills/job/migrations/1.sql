CREATE TABLE job_profile (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    content TEXT NOT NULL,
    original BLOB
);

CREATE TABLE job_postings (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    key TEXT NOT NULL,
    title TEXT NOT NULL,
    company TEXT NOT NULL,
    url TEXT NOT NULL,
    place TEXT NOT NULL,
    remote INTEGER,
    pay TEXT NOT NULL,
    description TEXT NOT NULL,
    recruiter TEXT NOT NULL,
    stage TEXT NOT NULL DEFAULT 'found',
    closed INTEGER NOT NULL DEFAULT 0,
    judged INTEGER NOT NULL DEFAULT 0,  -- the version of the profile
    score INTEGER,
    reason TEXT NOT NULL DEFAULT '',
    note TEXT NOT NULL DEFAULT '',
    round INTEGER NOT NULL DEFAULT 1,   -- rises when a greeting certainly did not go out
    offered INTEGER NOT NULL DEFAULT 0, -- the last round in which the patrol proposed one
    UNIQUE (source, key)
);

CREATE TABLE job_history (
    id INTEGER PRIMARY KEY,
    posting INTEGER NOT NULL REFERENCES job_postings,
    time REAL NOT NULL,
    stage TEXT NOT NULL,
    why TEXT NOT NULL
);
CREATE INDEX job_history_posting ON job_history (posting);

-- A row is written before the click, and removed only when the site says that nothing went out.
CREATE TABLE job_sends (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    time REAL NOT NULL
);
CREATE INDEX job_sends_subject ON job_sends (subject);

-- Opening a thread marks it read, so it is noted here first.
CREATE TABLE job_unread (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    company TEXT NOT NULL,
    failures INTEGER NOT NULL DEFAULT 0,
    UNIQUE (name, company)
);

CREATE TABLE job_threads (
    id INTEGER PRIMARY KEY,
    recruiter TEXT NOT NULL UNIQUE,
    posting INTEGER NOT NULL REFERENCES job_postings,
    name TEXT NOT NULL,
    company TEXT NOT NULL,
    messages TEXT NOT NULL DEFAULT '[]',
    request TEXT NOT NULL DEFAULT '',
    handled TEXT NOT NULL DEFAULT '',   -- the position that the patrol has dealt with
    reading TEXT,                       -- the model's reading of it at `read_at`
    read_at TEXT NOT NULL DEFAULT '',
    failures INTEGER NOT NULL DEFAULT 0
);

-- Why a reply has to ask, by a digest of its thread, position and text.
CREATE TABLE job_drafts (
    digest TEXT PRIMARY KEY,
    caution TEXT NOT NULL
);
