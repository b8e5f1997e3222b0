-- The kinds of claim that a done action bears out. NULL where its tool declares none.
ALTER TABLE actions ADD COLUMN claims TEXT;
-- The end of the receipt that is advice for the person, and is not told to the model.
ALTER TABLE actions ADD COLUMN hint TEXT NOT NULL DEFAULT '';
ALTER TABLE actions ADD COLUMN by_pack INTEGER NOT NULL DEFAULT 0;
