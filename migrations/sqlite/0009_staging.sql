-- The same table as migrations/postgres, which explains it.

CREATE TABLE staged_runs (
    run_id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    steps INTEGER NOT NULL,
    beat_at INTEGER NOT NULL
);
