CREATE TABLE mail_messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    fingerprint TEXT NOT NULL UNIQUE,
    account TEXT NOT NULL,                  -- empty if it was imported
    thread INTEGER NOT NULL,
    message_id TEXT NOT NULL,
    ancestors TEXT NOT NULL,
    time REAL NOT NULL,
    sender TEXT NOT NULL,
    sender_name TEXT NOT NULL,
    recipients TEXT NOT NULL,
    copies TEXT NOT NULL,
    reply_to TEXT NOT NULL,
    subject TEXT NOT NULL,
    attachments TEXT NOT NULL,
    bulk INTEGER NOT NULL,
    category TEXT NOT NULL,
    gist TEXT NOT NULL DEFAULT '',
    dates TEXT NOT NULL DEFAULT '[]',
    stage TEXT NOT NULL,                    -- stored, classified, or filed: each step is committed alone
    attempts INTEGER NOT NULL DEFAULT 0,
    retry_at REAL NOT NULL DEFAULT 0,
    seen INTEGER NOT NULL,                  -- it had been read elsewhere when it was fetched
    done INTEGER NOT NULL,
    invitation TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX mail_messages_by_time ON mail_messages (time);
CREATE INDEX mail_messages_by_thread ON mail_messages (thread);
CREATE INDEX mail_messages_unfinished ON mail_messages (stage, time) WHERE stage != 'filed';

-- Every Message-ID that a message has or names, so that a thread holds together in any order of arrival.
CREATE TABLE mail_threads (message_id TEXT PRIMARY KEY, thread INTEGER NOT NULL) WITHOUT ROWID;

-- Trigrams find words in languages that put no spaces between them.
CREATE VIRTUAL TABLE mail_search USING fts5 (
    subject, sender, sender_name, recipients, attachments, body,
    content = 'mail_messages', content_rowid = 'id', tokenize = 'trigram remove_diacritics 1'
);
CREATE TRIGGER mail_search_added AFTER INSERT ON mail_messages BEGIN
    INSERT INTO mail_search (rowid, subject, sender, sender_name, recipients, attachments, body)
    VALUES (new.id, new.subject, new.sender, new.sender_name, new.recipients, new.attachments, new.body);
END;

-- The calendar events that mail made, for a later message to move or cancel.
CREATE TABLE mail_events (
    event TEXT PRIMARY KEY,
    message INTEGER NOT NULL REFERENCES mail_messages,  -- the last that changed it
    kind TEXT NOT NULL,
    start TEXT NOT NULL,
    invited INTEGER NOT NULL,
    cancelled INTEGER NOT NULL
);

CREATE TABLE mail_refusals (account TEXT PRIMARY KEY, reason TEXT NOT NULL, handed_over INTEGER NOT NULL DEFAULT 0);

CREATE TABLE mail_drafts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    account TEXT NOT NULL,
    recipients TEXT NOT NULL,
    copies TEXT NOT NULL,
    subject TEXT NOT NULL,
    body TEXT NOT NULL,
    answers INTEGER REFERENCES mail_messages
);
