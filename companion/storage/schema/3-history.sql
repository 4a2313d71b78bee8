-- A game's place in time, and who played it, in a form that travels with its record.

ALTER TABLE games ADD COLUMN is_dated INTEGER NOT NULL DEFAULT 1;  -- if not, `started_at` is when it was imported
ALTER TABLE games ADD COLUMN table_name TEXT;  -- where an imported game was played
UPDATE games SET is_dated = 0 WHERE id IN (SELECT game_id FROM plays WHERE game IS NOT NULL AND seconds IS NULL);
CREATE INDEX undated_games ON games (id) WHERE NOT is_dated;

-- A play keeps the sequence of its first end, even if that is undone.
ALTER TABLE plays ADD COLUMN has_ended INTEGER NOT NULL DEFAULT 0;
UPDATE plays SET has_ended = 1 WHERE finished OR fingerprint NOT LIKE 'unfinished %';
DROP INDEX plays_by_fingerprint;
ALTER TABLE plays DROP COLUMN fingerprint;

-- A sequence is now a time in milliseconds, raised as far as it takes to keep the order. The least is 10^11,
-- so that no new one meets an old one on the way.
PRAGMA defer_foreign_keys = ON;
CREATE TABLE moved (old INTEGER PRIMARY KEY, new INTEGER NOT NULL);
INSERT INTO moved SELECT sequence, place + max(milliseconds - place) OVER (ORDER BY sequence) FROM (
    SELECT sequence, row_number() OVER (ORDER BY sequence) AS place,
        max(100000000000, CAST(1000 * (started_at + coalesce(seconds, 0)) AS INTEGER)) AS milliseconds
    FROM plays JOIN games ON games.id = game_id
);
UPDATE plays SET sequence = new FROM moved WHERE old = sequence;
UPDATE placings SET sequence = new FROM moved WHERE old = sequence;
UPDATE tallies SET sequence = new FROM moved WHERE old = sequence;
UPDATE totals SET tallied = coalesce((SELECT max(new) FROM moved WHERE old <= tallied), 0);
DROP TABLE moved;
DELETE FROM notes WHERE name LIKE 'evening at table %';

ALTER TABLE placings ADD COLUMN played_by TEXT;  -- a name, if the owner gave the seat to another player

-- A player's names are a tree, so that any rename or merge can be undone. The present name has no parent.
ALTER TABLE spellings ADD COLUMN name TEXT NOT NULL DEFAULT '';
ALTER TABLE spellings ADD COLUMN parent TEXT;  -- the folded name that this one was renamed to or merged into
ALTER TABLE spellings ADD COLUMN is_merged INTEGER NOT NULL DEFAULT 0;
-- `history/upgrade.py` does what takes more than SQL.
INSERT INTO notes SELECT 'history of version 2', 'true' WHERE EXISTS (SELECT 1 FROM placings UNION SELECT 1 FROM attempts);
