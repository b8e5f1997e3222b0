-- One row for each act of forgetting, by which it is done again in a backup that lacks the row. It holds only hashes.
CREATE TABLE erasures (token TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
