-- The runs that are being imported or forked. Their history is stored in many short transactions, and their row in
-- `runs` comes last, so no view shows a part of one.
CREATE TABLE staged_runs (
    run_id BIGINT PRIMARY KEY,
    name TEXT NOT NULL,
    -- How many of those transactions are committed, and when the latest was.
    steps BIGINT NOT NULL,
    beat_at BIGINT NOT NULL
);

DO $$
BEGIN
    IF EXISTS (SELECT FROM pg_roles WHERE rolname = 'blondie_reader') THEN
        GRANT SELECT ON staged_runs TO blondie_reader;
    END IF;
END
$$;
