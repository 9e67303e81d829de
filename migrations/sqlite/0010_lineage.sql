-- These lead from an individual to its children.
CREATE INDEX individuals_by_parent ON individuals (run_id, parent);
CREATE INDEX individuals_by_second_parent ON individuals (run_id, second_parent) WHERE second_parent IS NOT NULL;

-- Without statistics, SQLite takes a run to have ten rows in each table, and reads them all where a key would find one.
-- Nothing gathers statistics as a file grows, so these are fixed: those of ten runs of 1,000 generations. Each has a
-- table's rows, and then the rows that share the first column of an index, its first two, and so on.
ANALYZE sqlite_schema;
DELETE FROM sqlite_stat1;
INSERT INTO sqlite_stat1 (tbl, idx, stat) VALUES
    ('runs', 'sqlite_autoindex_runs_1', '10 1'),
    ('generations', 'generations', '10000 1000 1'),
    ('individuals', 'individuals', '200000 20000 1'),
    ('individuals', 'individuals_by_parent', '200000 20000 3'),
    ('individuals', 'individuals_by_second_parent', '20000 20000 3'),
    ('standings', 'standings', '400000 40000 2 1'),
    ('standings', 'standings_by_generation', '400000 40000 40'),
    ('games', 'games', '2000000 200000 200 1'),
    ('game_details', 'sqlite_autoindex_game_details_1', '2000000 200000 200 1'),
    ('curve_points', 'curve_points', '20000 2000 2 1 1'),
    ('metrics', 'sqlite_autoindex_metrics_1', '50000 5000 5 1');
-- This makes the open connection read them.
ANALYZE sqlite_schema;
