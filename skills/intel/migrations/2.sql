-- Forgetting blanks an item, and nothing else changes a title.
CREATE TRIGGER intel_items_blanked AFTER UPDATE OF title ON intel_items BEGIN
    DELETE FROM intel_index WHERE rowid = old.id;
END;
