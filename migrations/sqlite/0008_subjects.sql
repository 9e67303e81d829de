-- A name can stand for a curve of the champions and for one of the parents.
CREATE TABLE with_subjects (
    run_id INTEGER NOT NULL,
    generation INTEGER NOT NULL,
    opponent TEXT NOT NULL,
    player BLOB NOT NULL,
    measurement INTEGER NOT NULL DEFAULT 0,
    subject TEXT NOT NULL DEFAULT 'measured',
    PRIMARY KEY (run_id, opponent, subject)
);

INSERT INTO with_subjects SELECT run_id, generation, opponent, player, measurement, 'measured' FROM measured_players;
DROP TABLE measured_players;
ALTER TABLE with_subjects RENAME TO measured_players;
