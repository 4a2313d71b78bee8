-- Version 1 of the database. Each later version is the scripts of its number, run on the one before.

CREATE TABLE boxes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    deck TEXT  -- JSON, or NULL for the standard deck
) STRICT;

CREATE TABLE tags (
    box_id INTEGER NOT NULL REFERENCES boxes,
    uid TEXT NOT NULL,
    meaning TEXT NOT NULL,  -- JSON: a card, a colour or an igloo
    PRIMARY KEY (box_id, uid)
) STRICT;

CREATE TABLE tables (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    join_code TEXT NOT NULL UNIQUE,
    box_id INTEGER NOT NULL REFERENCES boxes,
    game_id TEXT REFERENCES games
) STRICT;

CREATE TABLE stations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    table_id INTEGER NOT NULL REFERENCES tables,
    key_hash TEXT NOT NULL UNIQUE
) STRICT;

CREATE TABLE phones (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    table_id INTEGER NOT NULL REFERENCES tables,
    key_hash TEXT NOT NULL UNIQUE
) STRICT;

CREATE TABLE games (
    id TEXT PRIMARY KEY,
    table_id INTEGER REFERENCES tables,
    header TEXT NOT NULL,
    started_at REAL NOT NULL  -- for people only: a Pi's clock jumps, so nothing is ordered by it
) STRICT;

CREATE TABLE seats (
    game_id TEXT NOT NULL REFERENCES games,
    phone_id INTEGER NOT NULL REFERENCES phones ON DELETE CASCADE,
    seat INTEGER NOT NULL,
    PRIMARY KEY (game_id, phone_id)
) STRICT;

CREATE TABLE events (
    game_id TEXT NOT NULL REFERENCES games,
    revision INTEGER NOT NULL,
    event TEXT NOT NULL,
    sent_by TEXT NOT NULL,  -- "owner", "code", "phone 3" or "station 1"
    stored_at REAL NOT NULL,
    PRIMARY KEY (game_id, revision)
) STRICT, WITHOUT ROWID;

-- Whether the box has an owner, and each table's half-entered claim.
CREATE TABLE notes (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL  -- JSON
) STRICT;
