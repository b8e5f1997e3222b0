-- Whether its name was chosen after outside content was read, and it has not been started since.
ALTER TABLE workspace_things ADD COLUMN marked INTEGER NOT NULL DEFAULT 0;
