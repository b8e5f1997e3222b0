-- What an approval shows in place of the arguments, as [name, value] pairs.
ALTER TABLE actions ADD COLUMN fields TEXT NOT NULL DEFAULT '[]';
-- Digests. A later action of the conversation that shares one is a revision of this one.
ALTER TABLE actions ADD COLUMN revision_keys TEXT NOT NULL DEFAULT '[]';
-- Somebody outside its conversation asked for the same action.
ALTER TABLE actions ADD COLUMN shared INTEGER NOT NULL DEFAULT 0;
-- 'withdrawn' or 'stopped', which the status alone does not tell.
ALTER TABLE actions ADD COLUMN called_off TEXT NOT NULL DEFAULT '';
-- The actions that it submitted, and that were still open when it ended.
ALTER TABLE actions ADD COLUMN left_waiting TEXT NOT NULL DEFAULT '[]';
