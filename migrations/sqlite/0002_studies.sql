-- The same tables and views as migrations/postgres, which explains them.

ALTER TABLE generations ADD COLUMN cpu_seconds REAL;

CREATE TABLE fits (
    run_id INTEGER NOT NULL,
    generation INTEGER NOT NULL,
    c REAL NOT NULL,
    gamma REAL NOT NULL,
    max_jump REAL NOT NULL,
    samples INTEGER NOT NULL,
    support_vectors INTEGER NOT NULL,
    rank_correlation REAL,
    PRIMARY KEY (run_id, generation)
);

CREATE TABLE study_members (
    study TEXT NOT NULL,
    place INTEGER NOT NULL,
    group_name TEXT NOT NULL,
    arm TEXT NOT NULL,
    run TEXT NOT NULL,
    PRIMARY KEY (study, run)
);

CREATE TABLE study_findings (
    study TEXT NOT NULL,
    place INTEGER NOT NULL,
    group_name TEXT NOT NULL,
    arm TEXT NOT NULL,
    runs INTEGER NOT NULL,
    reached INTEGER NOT NULL,
    first_score REAL NOT NULL,
    final_score REAL NOT NULL,
    final_margin REAL,
    level REAL NOT NULL,
    generations REAL NOT NULL,
    generations_margin REAL,
    games REAL NOT NULL,
    games_margin REAL,
    cpu_seconds REAL NOT NULL,
    cpu_margin REAL,
    generations_ratio REAL,
    games_ratio REAL,
    cpu_ratio REAL,
    PRIMARY KEY (study, place)
);

DROP VIEW generation_history;
CREATE VIEW generation_history AS
SELECT r.name AS run, g.generation, g.games, g.draws, g.best_fitness, g.mean_fitness, g.champion, g.seconds, g.digest,
       g.engine_version, g.cpu_seconds
FROM generations g JOIN runs r ON r.id = g.run_id;

CREATE VIEW surrogate_history AS
SELECT r.name AS run, f.generation, f.c, f.gamma, f.max_jump, f.samples, f.support_vectors, f.rank_correlation
FROM fits f JOIN runs r ON r.id = f.run_id;

CREATE VIEW study_runs AS
SELECT m.study, m.place, m.group_name, m.arm, m.run, s.seed, s.state, s.generations
FROM study_members m LEFT JOIN run_summary s ON s.run = m.run;

CREATE VIEW study_summary AS SELECT * FROM study_findings;
