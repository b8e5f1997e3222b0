-- Whether outside content may have shaped the text of an event that has no source.
ALTER TABLE calendar_events ADD COLUMN marked INTEGER NOT NULL DEFAULT 0;
-- Who wrote the earlier ones is known only from the action log. An import may have revised any that was there.
UPDATE calendar_events SET marked = 1 WHERE source = '' AND (
    id NOT IN (SELECT CAST(result ->> 'id' AS INTEGER) FROM actions
               WHERE tool = 'calendar_add' AND status = 'done' AND outside = '[]' AND result ->> 'id' IS NOT NULL)
    OR id IN (SELECT CAST(result ->> 'id' AS INTEGER) FROM actions
              WHERE tool = 'calendar_edit' AND status = 'done' AND outside != '[]')
    OR EXISTS (SELECT 1 FROM actions WHERE tool = 'calendar_import' AND status = 'done' AND result ->> 'updated')
);
