-- Whether a kept version was Pulse's own, marked or neither, so that restoring it brings that back too.
-- Of the versions that were kept before, it is not known.
ALTER TABLE file_versions ADD COLUMN provenance TEXT NOT NULL DEFAULT 'marked';
