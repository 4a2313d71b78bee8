-- Ear training. A row names its player by spelling, not by id, since the history forgets those with no game.
CREATE TABLE attempts (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL,  -- chosen by the phone, so that a retry adds nothing
    table_id INTEGER NOT NULL REFERENCES tables,
    name TEXT NOT NULL,
    folded TEXT NOT NULL,
    source TEXT NOT NULL,  -- "cradle", "recorded" or "simulated"
    guess INTEGER NOT NULL,
    truth INTEGER NOT NULL,
    giant INTEGER,  -- NULL where the Giant sat out
    UNIQUE (table_id, id)
) STRICT;
CREATE INDEX attempts_by_player ON attempts (folded, sequence);
CREATE INDEX attempts_by_table ON attempts (table_id, sequence);
