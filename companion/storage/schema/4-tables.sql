-- What tells a table from every other, in any backup, whatever its name, number and join code have become.
-- A new table gets a random one. An older table gets its present code, so that two copies of it agree.
ALTER TABLE tables ADD COLUMN identity TEXT;
UPDATE tables SET identity = 'code ' || join_code;

-- The games that were deleted, so that an older copy of the data folder does not bring them back.
CREATE TABLE deleted_games (id_hash TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
