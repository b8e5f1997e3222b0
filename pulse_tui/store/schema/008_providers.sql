-- What a running request may yet add to its tokens and its cost. The budget keeps that much back.
ALTER TABLE requests ADD COLUMN reserved_tokens INTEGER NOT NULL DEFAULT 0;
ALTER TABLE requests ADD COLUMN reserved_usd REAL NOT NULL DEFAULT 0;

-- The provider refused to answer this message, so it is not sent again.
ALTER TABLE messages ADD COLUMN declined INTEGER NOT NULL DEFAULT 0;
