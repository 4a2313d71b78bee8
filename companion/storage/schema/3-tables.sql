-- A removed table keeps its row, for its games, its calibration and its id.
ALTER TABLE tables ADD COLUMN is_removed INTEGER NOT NULL DEFAULT 0;

-- Only the owner may change the games of a party that has left.
ALTER TABLE games ADD COLUMN is_closed INTEGER NOT NULL DEFAULT 0;
