-- The same tables and views as migrations/postgres, which explains them.

CREATE TABLE leadership (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    epoch INTEGER NOT NULL,
    beat_at INTEGER NOT NULL,
    host TEXT NOT NULL,
    local_url TEXT NOT NULL,
    attended_only BOOLEAN NOT NULL,
    workers INTEGER NOT NULL,
    stalled_workers INTEGER NOT NULL
);
INSERT INTO leadership VALUES (1, 0, 0, '', '', FALSE, 0, 0);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    method TEXT NOT NULL,
    variant TEXT NOT NULL,
    seed TEXT NOT NULL,
    config TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('running', 'paused', 'done', 'failed')),
    reason TEXT,
    revision INTEGER NOT NULL DEFAULT 0,
    generations INTEGER NOT NULL DEFAULT 0,
    settled INTEGER NOT NULL DEFAULT 0 CHECK (settled <= generations),
    games INTEGER NOT NULL DEFAULT 0,
    seconds REAL NOT NULL DEFAULT 0,
    engine_version INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    attended_at INTEGER
);

CREATE TABLE phases (
    run_id INTEGER NOT NULL,
    generation INTEGER NOT NULL,
    config TEXT NOT NULL,
    PRIMARY KEY (run_id, generation)
);

CREATE TABLE checkpoints (
    run_id INTEGER NOT NULL,
    generation INTEGER NOT NULL,
    state BLOB NOT NULL,
    PRIMARY KEY (run_id, generation)
);

CREATE TABLE generations (
    run_id INTEGER NOT NULL,
    generation INTEGER NOT NULL,
    games INTEGER NOT NULL,
    draws INTEGER NOT NULL,
    best_fitness REAL,
    mean_fitness REAL,
    champion INTEGER,
    seconds REAL NOT NULL,
    engine_version INTEGER NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (run_id, generation)
) WITHOUT ROWID;

CREATE TABLE champions (
    run_id INTEGER NOT NULL,
    generation INTEGER NOT NULL,
    genome BLOB NOT NULL,
    PRIMARY KEY (run_id, generation)
);

CREATE TABLE individuals (
    run_id INTEGER NOT NULL,
    individual INTEGER NOT NULL,
    generation INTEGER NOT NULL,
    parent INTEGER,
    second_parent INTEGER,
    king_value REAL NOT NULL,
    step_size REAL NOT NULL,
    genome_hash BLOB NOT NULL,
    PRIMARY KEY (run_id, individual)
) WITHOUT ROWID;

CREATE TABLE standings (
    run_id INTEGER NOT NULL,
    generation INTEGER NOT NULL,
    individual INTEGER NOT NULL,
    fitness REAL,
    rank INTEGER,
    survived BOOLEAN NOT NULL,
    PRIMARY KEY (run_id, individual, generation)
) WITHOUT ROWID;
CREATE INDEX standings_by_generation ON standings (run_id, generation);

CREATE TABLE games (
    run_id INTEGER NOT NULL,
    generation INTEGER NOT NULL,
    game INTEGER NOT NULL,
    first_individual INTEGER,
    second_individual INTEGER,
    worker_id INTEGER NOT NULL,
    outcome INTEGER NOT NULL,
    plies INTEGER NOT NULL,
    purpose TEXT NOT NULL,
    first_label TEXT,
    second_label TEXT,
    ending TEXT NOT NULL,
    moves BLOB NOT NULL,
    PRIMARY KEY (run_id, generation, game)
) WITHOUT ROWID;

CREATE TABLE curve_points (
    run_id INTEGER NOT NULL,
    generation INTEGER NOT NULL,
    subject TEXT NOT NULL,
    opponent TEXT NOT NULL,
    wins INTEGER NOT NULL,
    draws INTEGER NOT NULL,
    losses INTEGER NOT NULL,
    mean_payoff REAL NOT NULL,
    score_low REAL,
    score_high REAL,
    PRIMARY KEY (run_id, generation, subject, opponent)
) WITHOUT ROWID;

CREATE TABLE matchups (
    run_id INTEGER NOT NULL,
    generation INTEGER NOT NULL,
    entrant INTEGER NOT NULL,
    other_entrant INTEGER NOT NULL,
    player TEXT NOT NULL,
    opponent TEXT NOT NULL,
    wins INTEGER NOT NULL,
    draws INTEGER NOT NULL,
    losses INTEGER NOT NULL,
    score REAL NOT NULL,
    elo REAL NOT NULL,
    elo_low REAL NOT NULL,
    elo_high REAL NOT NULL,
    PRIMARY KEY (run_id, entrant, other_entrant)
);

CREATE TABLE ratings (
    run_id INTEGER NOT NULL,
    generation INTEGER NOT NULL,
    entrant INTEGER NOT NULL,
    player TEXT NOT NULL,
    elo REAL NOT NULL,
    elo_low REAL NOT NULL,
    elo_high REAL NOT NULL,
    PRIMARY KEY (run_id, entrant)
);

CREATE TABLE workers (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    kernel TEXT NOT NULL,
    threads INTEGER NOT NULL,
    games INTEGER NOT NULL,
    played INTEGER NOT NULL,
    busy_seconds REAL NOT NULL,
    last_seen INTEGER NOT NULL,
    shut_out TEXT
);

CREATE TABLE disputes (
    run_id INTEGER NOT NULL,
    generation INTEGER NOT NULL,
    game INTEGER NOT NULL,
    worker_id INTEGER NOT NULL,
    ply INTEGER NOT NULL,
    claimed_outcome INTEGER NOT NULL,
    outcome INTEGER NOT NULL,
    PRIMARY KEY (run_id, generation, game, worker_id)
);

CREATE VIEW run_summary AS
SELECT name AS run, method, variant,
       CASE WHEN CAST(CAST(seed AS INTEGER) AS TEXT) = seed THEN CAST(seed AS INTEGER) ELSE seed END AS seed,
       state, generations, games, config, seconds, reason, datetime(created_at / 1000, 'unixepoch') AS created
FROM runs;

CREATE VIEW generation_history AS
SELECT r.name AS run, g.generation, g.games, g.draws, g.best_fitness, g.mean_fitness, g.champion, g.seconds, g.digest,
       g.engine_version
FROM generations g JOIN runs r ON r.id = g.run_id;

CREATE VIEW performance_curve AS
SELECT r.name AS run, c.generation, c.opponent, c.wins + c.draws + c.losses AS games, c.wins, c.draws, c.losses,
       c.mean_payoff, c.subject, (c.wins + CAST(c.draws AS REAL) / 2) / (c.wins + c.draws + c.losses) AS score,
       c.score_low, c.score_high
FROM curve_points c JOIN runs r ON r.id = c.run_id;

CREATE VIEW match_history AS
SELECT r.name AS run, m.entrant, m.player, m.opponent, m.wins + m.draws + m.losses AS games, m.wins, m.draws, m.losses,
       m.score, m.elo, m.elo_low, m.elo_high
FROM matchups m JOIN runs r ON r.id = m.run_id;

CREATE VIEW tournament_history AS
SELECT r.name AS run, t.entrant, t.player, t.elo, t.elo_low, t.elo_high
FROM ratings t JOIN runs r ON r.id = t.run_id;

CREATE VIEW individual_history AS
SELECT r.name AS run, s.generation, s.individual, i.parent, i.second_parent, s.fitness, s.rank, s.survived,
       i.king_value, i.generation AS born, i.step_size, lower(hex(i.genome_hash)) AS genome
FROM standings s
JOIN runs r ON r.id = s.run_id
JOIN individuals i ON i.run_id = s.run_id AND i.individual = s.individual;

CREATE VIEW game_history AS
SELECT r.name AS run, g.generation, g.game, g.purpose,
       COALESCE(g.first_label, CAST(g.first_individual AS TEXT)) AS first_player,
       COALESCE(g.second_label, CAST(g.second_individual AS TEXT)) AS second_player,
       g.outcome, g.plies, g.ending, w.name AS worker, g.first_individual, g.second_individual
FROM games g
JOIN runs r ON r.id = g.run_id
LEFT JOIN workers w ON w.id = g.worker_id;

CREATE VIEW worker_activity AS
SELECT name AS worker, kernel, games, threads * played / NULLIF(busy_seconds, 0) AS games_per_second,
       datetime(last_seen / 1000, 'unixepoch') AS last_seen, threads, played, busy_seconds, shut_out
FROM workers;

CREATE VIEW dispute_history AS
SELECT r.name AS run, d.generation, d.game, w.name AS worker, d.ply, d.claimed_outcome, d.outcome
FROM disputes d
JOIN runs r ON r.id = d.run_id
LEFT JOIN workers w ON w.id = d.worker_id;
