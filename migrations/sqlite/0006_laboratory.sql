-- The same tables and views as migrations/postgres, which explains them.

CREATE TABLE measured_players (
    run_id INTEGER NOT NULL,
    generation INTEGER NOT NULL,
    opponent TEXT NOT NULL,
    player BLOB NOT NULL,
    PRIMARY KEY (run_id, opponent)
);

CREATE TABLE study_comparisons (
    study TEXT NOT NULL,
    place INTEGER NOT NULL,
    baseline_place INTEGER NOT NULL,
    equal TEXT NOT NULL,
    budget REAL NOT NULL,
    difference REAL NOT NULL,
    margin REAL,
    verdict TEXT NOT NULL,
    seeds_needed INTEGER,
    PRIMARY KEY (study, place, baseline_place, equal)
);

CREATE VIEW study_differences AS
SELECT c.study, a.group_name, a.arm, b.arm AS baseline, c.equal, c.budget, a.runs AS seeds, c.difference,
       c.difference - c.margin AS low, c.difference + c.margin AS high, c.verdict, c.seeds_needed, c.place, c.baseline_place
FROM study_comparisons c
JOIN study_findings a ON a.study = c.study AND a.place = c.place
JOIN study_findings b ON b.study = c.study AND b.place = c.baseline_place;
