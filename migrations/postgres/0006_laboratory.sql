-- Whom each name stands for among a run's curve points with the subject 'measured'. The player is a hash, so that the
-- database never holds a command. The generation is always 0, so that a fork copies the row.
CREATE TABLE measured_players (
    run_id BIGINT NOT NULL,
    generation BIGINT NOT NULL,
    opponent TEXT NOT NULL,
    player BYTEA NOT NULL,
    PRIMARY KEY (run_id, opponent)
);

-- Written with study_findings, whose arms it names by their places.
CREATE TABLE study_comparisons (
    study TEXT NOT NULL,
    place BIGINT NOT NULL,
    baseline_place BIGINT NOT NULL,
    equal TEXT NOT NULL,
    budget DOUBLE PRECISION NOT NULL,
    difference DOUBLE PRECISION NOT NULL,
    margin DOUBLE PRECISION,
    verdict TEXT NOT NULL,
    seeds_needed BIGINT,
    PRIMARY KEY (study, place, baseline_place, equal)
);

CREATE VIEW study_differences AS
SELECT c.study, a.group_name, a.arm, b.arm AS baseline, c.equal, c.budget, a.runs AS seeds, c.difference,
       c.difference - c.margin AS low, c.difference + c.margin AS high, c.verdict, c.seeds_needed, c.place, c.baseline_place
FROM study_comparisons c
JOIN study_findings a ON a.study = c.study AND a.place = c.place
JOIN study_findings b ON b.study = c.study AND b.place = c.baseline_place;

DO $$
BEGIN
    IF EXISTS (SELECT FROM pg_roles WHERE rolname = 'blondie_reader') THEN
        GRANT SELECT ON measured_players, study_comparisons, study_differences TO blondie_reader;
    END IF;
END
$$;
