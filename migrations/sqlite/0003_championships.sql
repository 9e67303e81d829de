-- The same tables and views as migrations/postgres, which explains them.

CREATE TABLE finalists (
    run_id INTEGER NOT NULL,
    generation INTEGER NOT NULL,
    individual INTEGER NOT NULL,
    score REAL NOT NULL,
    rank INTEGER NOT NULL,
    PRIMARY KEY (run_id, generation, rank)
);

CREATE TABLE titles (
    run_id INTEGER NOT NULL,
    generation INTEGER NOT NULL,
    genome BLOB NOT NULL,
    PRIMARY KEY (run_id, generation)
);

CREATE VIEW championship_history AS
SELECT r.name AS run, f.generation, f.individual, f.score, f.rank, i.generation AS born,
       (SELECT COUNT(*) FROM standings s
        WHERE s.run_id = f.run_id AND s.individual = f.individual AND s.generation <= f.generation AND s.survived) AS survived,
       lower(hex(i.genome_hash)) AS genome
FROM finalists f
JOIN runs r ON r.id = f.run_id
JOIN individuals i ON i.run_id = f.run_id AND i.individual = f.individual;
