-- The championship that ends a run of the genetic algorithm. A run that was extended has had several.

CREATE TABLE finalists (
    run_id BIGINT NOT NULL,
    generation BIGINT NOT NULL,
    individual BIGINT NOT NULL,
    score DOUBLE PRECISION NOT NULL,
    rank BIGINT NOT NULL,
    PRIMARY KEY (run_id, generation, rank)
);

-- The winner's weights.
CREATE TABLE titles (
    run_id BIGINT NOT NULL,
    generation BIGINT NOT NULL,
    genome BYTEA NOT NULL,
    PRIMARY KEY (run_id, generation)
);

CREATE VIEW championship_history AS
SELECT r.name AS run, f.generation, f.individual, f.score, f.rank, i.generation AS born,
       (SELECT COUNT(*) FROM standings s
        WHERE s.run_id = f.run_id AND s.individual = f.individual AND s.generation <= f.generation AND s.survived) AS survived,
       encode(i.genome_hash, 'hex') AS genome
FROM finalists f
JOIN runs r ON r.id = f.run_id
JOIN individuals i ON i.run_id = f.run_id AND i.individual = f.individual;

ALTER TABLE titles ALTER genome SET STORAGE EXTERNAL;

DO $$
BEGIN
    IF EXISTS (SELECT FROM pg_roles WHERE rolname = 'blondie_reader') THEN
        GRANT SELECT ON finalists, titles, championship_history TO blondie_reader;
    END IF;
END
$$;
