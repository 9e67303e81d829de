-- What any method may have: figures of its own, input from outside, and games with a position or scores.

-- What a running run lacks, as its driver last saw it.
ALTER TABLE runs ADD COLUMN waiting TEXT;

-- A method's own figures.
CREATE TABLE metrics (
    run_id BIGINT NOT NULL,
    generation BIGINT NOT NULL,
    name TEXT NOT NULL,
    value DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (run_id, generation, name)
);

-- What another program has given a method for a generation. Only the method can read it.
CREATE TABLE inputs (
    run_id BIGINT NOT NULL,
    generation BIGINT NOT NULL,
    input BYTEA NOT NULL,
    PRIMARY KEY (run_id, generation)
);

-- Only for a game that has either, so that other games cost no more. An empty start is the start position.
CREATE TABLE game_details (
    run_id BIGINT NOT NULL,
    generation BIGINT NOT NULL,
    game BIGINT NOT NULL,
    start_fen TEXT NOT NULL,
    scores BYTEA NOT NULL,
    PRIMARY KEY (run_id, generation, game)
);

INSERT INTO metrics
SELECT run_id, generation, 'surrogate.c', c FROM fits
UNION ALL SELECT run_id, generation, 'surrogate.gamma', gamma FROM fits
UNION ALL SELECT run_id, generation, 'surrogate.max_jump', max_jump FROM fits
UNION ALL SELECT run_id, generation, 'surrogate.samples', samples FROM fits
UNION ALL SELECT run_id, generation, 'surrogate.support_vectors', support_vectors FROM fits
UNION ALL SELECT run_id, generation, 'surrogate.rank_correlation', rank_correlation FROM fits WHERE rank_correlation IS NOT NULL;

CREATE VIEW metric_history AS
SELECT r.name AS run, m.generation, m.name, m.value
FROM metrics m JOIN runs r ON r.id = m.run_id;

CREATE OR REPLACE VIEW surrogate_history AS
SELECT r.name AS run, m.generation,
       MAX(CASE m.name WHEN 'surrogate.c' THEN m.value END) AS c,
       MAX(CASE m.name WHEN 'surrogate.gamma' THEN m.value END) AS gamma,
       MAX(CASE m.name WHEN 'surrogate.max_jump' THEN m.value END) AS max_jump,
       CAST(MAX(CASE m.name WHEN 'surrogate.samples' THEN m.value END) AS BIGINT) AS samples,
       CAST(MAX(CASE m.name WHEN 'surrogate.support_vectors' THEN m.value END) AS BIGINT) AS support_vectors,
       MAX(CASE m.name WHEN 'surrogate.rank_correlation' THEN m.value END) AS rank_correlation
FROM metrics m JOIN runs r ON r.id = m.run_id
WHERE m.name LIKE 'surrogate.%'
GROUP BY r.name, m.generation;

DROP TABLE fits;

CREATE OR REPLACE VIEW game_history AS
SELECT r.name AS run, g.generation, g.game, g.purpose,
       COALESCE(g.first_label, CAST(g.first_individual AS TEXT)) AS first_player,
       COALESCE(g.second_label, CAST(g.second_individual AS TEXT)) AS second_player,
       g.outcome, g.plies, g.ending, w.name AS worker, g.first_individual, g.second_individual,
       NULLIF(d.start_fen, '') AS start_fen
FROM games g
JOIN runs r ON r.id = g.run_id
LEFT JOIN workers w ON w.id = g.worker_id
LEFT JOIN game_details d ON d.run_id = g.run_id AND d.generation = g.generation AND d.game = g.game;

DO $$
BEGIN
    IF EXISTS (SELECT FROM pg_roles WHERE rolname = 'blondie_reader') THEN
        GRANT SELECT ON metrics, inputs, game_details, metric_history TO blondie_reader;
    END IF;
END
$$;
