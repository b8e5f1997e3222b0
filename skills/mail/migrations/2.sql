-- Whether every word of it is the person's, or was written for them before any outside content was read.
ALTER TABLE mail_messages ADD COLUMN own INTEGER NOT NULL DEFAULT 0;
ALTER TABLE mail_drafts ADD COLUMN own INTEGER NOT NULL DEFAULT 0;
