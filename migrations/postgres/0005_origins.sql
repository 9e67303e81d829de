-- The generations of other runs that a run came from, in order: those whose champions founded it, and then the one that
-- it is a fork of. The source is a name, since that run may be deleted.
CREATE TABLE origins (
    run_id BIGINT NOT NULL,
    place BIGINT NOT NULL,
    is_fork BOOLEAN NOT NULL,
    source TEXT NOT NULL,
    generation BIGINT NOT NULL,
    PRIMARY KEY (run_id, place)
);

-- A stored fork has a copy of its source's generation, down to the time that it took. The oldest run with that played it.
INSERT INTO origins
SELECT f.run_id, 0, TRUE, r.name, f.generation
FROM (SELECT run_id, MAX(generation) AS generation FROM phases WHERE generation > 0 GROUP BY run_id) f
JOIN generations own ON own.run_id = f.run_id AND own.generation = f.generation
JOIN runs r ON r.id = (
    SELECT MIN(s.id) FROM runs s JOIN generations g ON g.run_id = s.id AND g.generation = f.generation
    WHERE s.id < f.run_id AND g.digest = own.digest AND g.seconds = own.seconds
);

-- The pieces of a value that is too large for one statement. A transaction deletes its own before it commits.
CREATE UNLOGGED TABLE uploads (
    start BIGINT NOT NULL,
    bytes BYTEA NOT NULL
);
ALTER TABLE uploads ALTER COLUMN bytes SET STORAGE EXTERNAL;

DO $$
BEGIN
    IF EXISTS (SELECT FROM pg_roles WHERE rolname = 'blondie_reader') THEN
        GRANT SELECT ON origins, uploads TO blondie_reader;
    END IF;
END
$$;
