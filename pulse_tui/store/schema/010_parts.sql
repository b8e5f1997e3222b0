-- What is too large for a message's row, under its SHA-256.
CREATE TABLE blobs (digest TEXT PRIMARY KEY, media_type TEXT NOT NULL, content BLOB NOT NULL);
-- The blobs of the pictures in its result.
ALTER TABLE actions ADD COLUMN pictures TEXT NOT NULL DEFAULT '[]';
-- The approval that it announces.
ALTER TABLE notifications ADD COLUMN action INTEGER;
