-- The history. Results are derived from the events, in the transaction that stores each event.

CREATE INDEX games_by_table ON games (table_id);

CREATE TABLE players (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL
) STRICT;

CREATE TABLE spellings (
    folded TEXT PRIMARY KEY,
    player_id INTEGER NOT NULL REFERENCES players ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
CREATE INDEX spellings_by_player ON spellings (player_id);

-- One for each row of `games`. It is replaced whole and never updated, which the triggers rely on.
CREATE TABLE plays (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,  -- given at the start, and anew at the end
    game_id TEXT NOT NULL UNIQUE REFERENCES games ON DELETE CASCADE,
    game TEXT,  -- such as "igloo-pop"; NULL until a game of version 1 has been replayed
    variant TEXT NOT NULL DEFAULT '',
    finished INTEGER NOT NULL DEFAULT 0,
    seconds REAL,  -- NULL for an imported game
    margin INTEGER,
    fingerprint TEXT
) STRICT;
CREATE INDEX plays_in_order ON plays (game, finished, sequence);
CREATE INDEX plays_by_state ON plays (finished, sequence) WHERE game IS NOT NULL;
CREATE INDEX plays_by_margin ON plays (game, variant, margin DESC, sequence) WHERE finished;
CREATE INDEX plays_by_length ON plays (game, seconds DESC, sequence) WHERE finished;
CREATE INDEX plays_by_fingerprint ON plays (fingerprint);
INSERT INTO plays (game_id) SELECT id FROM games ORDER BY rowid;

CREATE TABLE placings (
    sequence INTEGER NOT NULL REFERENCES plays ON DELETE CASCADE,
    seat INTEGER NOT NULL,
    game TEXT NOT NULL,
    variant TEXT NOT NULL,
    name TEXT NOT NULL,
    colour TEXT NOT NULL,
    player_id INTEGER REFERENCES players,  -- NULL for a guest
    score INTEGER,  -- NULL until the end, since it may be a secret
    rank INTEGER,
    PRIMARY KEY (sequence, seat)
) STRICT, WITHOUT ROWID;
CREATE INDEX placings_by_player ON placings (player_id, sequence);
CREATE INDEX placings_by_score ON placings (game, variant, score DESC, sequence);

-- A player's figures after each finished game, so that any game can be taken back by going back to them.
CREATE TABLE tallies (
    game TEXT NOT NULL,
    sequence INTEGER NOT NULL,
    player_id INTEGER NOT NULL,
    mu REAL NOT NULL,
    sigma REAL NOT NULL,
    rating INTEGER NOT NULL,
    gain INTEGER NOT NULL,
    played INTEGER NOT NULL,
    wins INTEGER NOT NULL,
    streak INTEGER NOT NULL,
    best_streak INTEGER NOT NULL,
    latest INTEGER NOT NULL,
    PRIMARY KEY (game, sequence, player_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX tallies_by_player ON tallies (player_id, game, sequence);
CREATE INDEX tallies_by_rating ON tallies (game, rating DESC, wins DESC, player_id) WHERE latest;
CREATE INDEX tallies_by_wins ON tallies (game, wins DESC, sequence) WHERE latest;
CREATE INDEX tallies_by_streak ON tallies (game, best_streak DESC, sequence) WHERE latest;

CREATE TABLE totals (
    game TEXT PRIMARY KEY,
    finished INTEGER NOT NULL,
    seconds REAL NOT NULL,
    tallied INTEGER NOT NULL DEFAULT 0  -- the sequence up to which `tallies` is complete
) STRICT;

CREATE TRIGGER play_added AFTER INSERT ON plays WHEN new.finished BEGIN
    INSERT INTO totals (game, finished, seconds) VALUES (new.game, 1, coalesce(new.seconds, 0))
    ON CONFLICT (game) DO UPDATE SET finished = finished + 1, seconds = seconds + excluded.seconds;
END;

CREATE TRIGGER play_removed AFTER DELETE ON plays WHEN old.finished BEGIN
    UPDATE totals SET finished = finished - 1, seconds = seconds - coalesce(old.seconds, 0) WHERE game = old.game;
END;
