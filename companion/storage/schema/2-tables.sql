-- A seat has one phone, and a phone may have several seats.
CREATE TABLE held_seats (
    game_id TEXT NOT NULL REFERENCES games,
    seat INTEGER NOT NULL,
    phone_id INTEGER NOT NULL REFERENCES phones ON DELETE CASCADE,
    PRIMARY KEY (game_id, seat)
) STRICT;
INSERT OR REPLACE INTO held_seats SELECT game_id, seat, phone_id FROM seats ORDER BY rowid;
DROP TABLE seats;
ALTER TABLE held_seats RENAME TO seats;
CREATE INDEX seats_by_phone ON seats (phone_id);

ALTER TABLE tables ADD COLUMN renewals INTEGER NOT NULL DEFAULT 0;  -- of its join code

-- Seconds of play since the event before, by a clock that does not jump. Version 1 has only the one that does.
ALTER TABLE events ADD COLUMN took REAL NOT NULL DEFAULT 0;
UPDATE events SET took = gaps.gap FROM (
    SELECT game_id, revision,
        stored_at - coalesce(lag(stored_at) OVER (PARTITION BY game_id ORDER BY revision), started_at) AS gap
    FROM events JOIN games ON games.id = game_id
) AS gaps WHERE (gaps.game_id, gaps.revision) = (events.game_id, events.revision) AND gap BETWEEN 0 AND 7200;
