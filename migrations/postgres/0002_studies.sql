-- Surrogate models, CPU time, and studies.

-- NULL in generations from before this migration.
ALTER TABLE generations ADD COLUMN cpu_seconds DOUBLE PRECISION;

-- The model that chose a generation's agents.
CREATE TABLE fits (
    run_id BIGINT NOT NULL,
    generation BIGINT NOT NULL,
    c DOUBLE PRECISION NOT NULL,
    gamma DOUBLE PRECISION NOT NULL,
    max_jump DOUBLE PRECISION NOT NULL,
    samples BIGINT NOT NULL,
    support_vectors BIGINT NOT NULL,
    rank_correlation DOUBLE PRECISION,
    PRIMARY KEY (run_id, generation)
);

-- The runs that a study has or will have, by name. `place` numbers its arms through all its groups, from 1.
CREATE TABLE study_members (
    study TEXT NOT NULL,
    place BIGINT NOT NULL,
    group_name TEXT NOT NULL,
    arm TEXT NOT NULL,
    run TEXT NOT NULL,
    PRIMARY KEY (study, run)
);

-- Written when all of a study's runs are done.
CREATE TABLE study_findings (
    study TEXT NOT NULL,
    place BIGINT NOT NULL,
    group_name TEXT NOT NULL,
    arm TEXT NOT NULL,
    runs BIGINT NOT NULL,
    reached BIGINT NOT NULL,
    first_score DOUBLE PRECISION NOT NULL,
    final_score DOUBLE PRECISION NOT NULL,
    final_margin DOUBLE PRECISION,
    level DOUBLE PRECISION NOT NULL,
    generations DOUBLE PRECISION NOT NULL,
    generations_margin DOUBLE PRECISION,
    games DOUBLE PRECISION NOT NULL,
    games_margin DOUBLE PRECISION,
    cpu_seconds DOUBLE PRECISION NOT NULL,
    cpu_margin DOUBLE PRECISION,
    generations_ratio DOUBLE PRECISION,
    games_ratio DOUBLE PRECISION,
    cpu_ratio DOUBLE PRECISION,
    PRIMARY KEY (study, place)
);

CREATE OR REPLACE VIEW generation_history AS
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

DO $$
BEGIN
    IF EXISTS (SELECT FROM pg_roles WHERE rolname = 'blondie_reader') THEN
        GRANT SELECT ON fits, study_members, study_findings, surrogate_history, study_runs, study_summary TO blondie_reader;
    END IF;
END
$$;
