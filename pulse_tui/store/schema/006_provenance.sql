-- Whether a kept version was Pulse's own, marked or neither, so that restoring it brings that back too.
-- Of the versions that were kept before, it is not known.
ALTER TABLE file_versions ADD COLUMN provenance TEXT NOT NULL DEFAULT 'marked';
-- The outside content that had been read when a tool's code was written.
ALTER TABLE generated_tools ADD COLUMN outside TEXT NOT NULL DEFAULT '';
-- The tools that the MCP client which asked is served.
ALTER TABLE actions ADD COLUMN served TEXT NOT NULL DEFAULT '[]';
-- Through which tools each conversation has read outside content.
CREATE INDEX actions_that_marked ON actions (conversation, tool, source) WHERE source != '' AND conversation IS NOT NULL;
