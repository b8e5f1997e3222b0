-- What `pulse sql` offers. These names and columns are public: add to them, and never rename.

CREATE TEMP VIEW messages AS
SELECT id, conversation, run, role, text, strftime('%FT%T+00:00', time, 'unixepoch') AS time, checked AS "check"
FROM main.messages;

CREATE TEMP VIEW llm_logs AS
SELECT id, strftime('%FT%T+00:00', time, 'unixepoch') AS time, route, model, origin, run, status, input_tokens,
       cached_tokens, output_tokens, latency_ms, cost_usd, error
FROM main.requests;

CREATE TEMP VIEW tool_logs AS
SELECT id, strftime('%FT%T+00:00', created_at, 'unixepoch') AS time, tool, arguments, effect, origin, run, status,
       rule, result, CAST((ended_at - started_at) * 1000 AS INTEGER) AS latency_ms
FROM main.actions;

CREATE TEMP VIEW memory AS
SELECT id, layer, scope, namespace, category, status, text, source,
       strftime('%FT%T+00:00', learned_at, 'unixepoch') AS learned_at,
       strftime('%FT%T+00:00', closed_at, 'unixepoch') AS closed_at, replaced_by
FROM main.facts;

CREATE TEMP VIEW events AS
SELECT id, strftime('%FT%T+00:00', time, 'unixepoch') AS time, kind, data FROM main.events;
