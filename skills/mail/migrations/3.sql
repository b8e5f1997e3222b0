-- Forgetting deletes messages.
CREATE TRIGGER mail_search_deleted AFTER DELETE ON mail_messages BEGIN
    INSERT INTO mail_search (mail_search, rowid, subject, sender, sender_name, recipients, attachments, body)
    VALUES ('delete', old.id, old.subject, old.sender, old.sender_name, old.recipients, old.attachments, old.body);
END;
