-- A name can stand for a curve of the champions and for one of the parents.
ALTER TABLE measured_players ADD COLUMN subject TEXT NOT NULL DEFAULT 'measured',
    DROP CONSTRAINT measured_players_pkey, ADD PRIMARY KEY (run_id, opponent, subject);
