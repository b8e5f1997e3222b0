-- Each MCP tool's definition as it was when rules for it were made.
CREATE TABLE mcp_tools (
    name TEXT PRIMARY KEY,
    server TEXT NOT NULL,
    trusted TEXT NOT NULL,  -- empty for a tool that its server added later
    seen TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE generated_tools (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    time REAL NOT NULL,
    program TEXT NOT NULL,
    report TEXT NOT NULL,
    approved TEXT NOT NULL DEFAULT '',  -- the hash of the program that the person saw
    active INTEGER NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX generated_tools_in_use ON generated_tools (name) WHERE active;

-- The workspace before each sandboxed command.
CREATE TABLE snapshots (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time REAL NOT NULL,
    title TEXT NOT NULL,
    entries TEXT NOT NULL,
    changes TEXT,  -- what the command left at each path that it changed; NULL until it has ended
    undone INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE snapshot_files (digest TEXT NOT NULL UNIQUE, content BLOB NOT NULL);
