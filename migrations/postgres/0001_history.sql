-- The tables are internal; the views are the contract. migrations/sqlite has the same of both.
-- Times are milliseconds since 1970 by the database's clock. The history tables have no foreign keys, whose checks
-- would cost more than the inserts; every writer holds its run's row instead.

-- Who may write history. A coordinator leads while it keeps beat_at fresh, and each takeover raises the epoch.
CREATE TABLE leadership (
    id BIGINT PRIMARY KEY CHECK (id = 1),
    epoch BIGINT NOT NULL,
    beat_at BIGINT NOT NULL,
    host TEXT NOT NULL,
    local_url TEXT NOT NULL,
    attended_only BOOLEAN NOT NULL,
    workers BIGINT NOT NULL,
    stalled_workers BIGINT NOT NULL
);
INSERT INTO leadership VALUES (1, 0, 0, '', '', FALSE, 0, 0);

CREATE TABLE runs (
    id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    method TEXT NOT NULL,
    variant TEXT NOT NULL,
    seed TEXT NOT NULL,
    config TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('running', 'paused', 'done', 'failed')),
    reason TEXT,
    -- Raised by each change that a user makes, so that the coordinator notices.
    revision BIGINT NOT NULL DEFAULT 0,
    generations BIGINT NOT NULL DEFAULT 0,
    -- Up to this generation the curve's games are all in.
    settled BIGINT NOT NULL DEFAULT 0 CHECK (settled <= generations),
    games BIGINT NOT NULL DEFAULT 0,
    seconds DOUBLE PRECISION NOT NULL DEFAULT 0,
    -- Of the games of the unfinished generation.
    engine_version BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    -- When an `evolve` command last waited for the run. NULL if it needs none.
    attended_at BIGINT
);

-- The configuration in force after a generation. Only a fork has more than one.
CREATE TABLE phases (
    run_id BIGINT NOT NULL,
    generation BIGINT NOT NULL,
    config TEXT NOT NULL,
    PRIMARY KEY (run_id, generation)
);

-- The method's whole state after a generation. One at generation 0 holds a match's players, or the founder of a run.
CREATE TABLE checkpoints (
    run_id BIGINT NOT NULL,
    generation BIGINT NOT NULL,
    state BYTEA NOT NULL,
    PRIMARY KEY (run_id, generation)
);

CREATE TABLE generations (
    run_id BIGINT NOT NULL,
    generation BIGINT NOT NULL,
    games BIGINT NOT NULL,
    draws BIGINT NOT NULL,
    -- NULL in a match.
    best_fitness DOUBLE PRECISION,
    mean_fitness DOUBLE PRECISION,
    champion BIGINT,
    seconds DOUBLE PRECISION NOT NULL,
    engine_version BIGINT NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (run_id, generation)
);

-- The weights of each generation's champion.
CREATE TABLE champions (
    run_id BIGINT NOT NULL,
    generation BIGINT NOT NULL,
    genome BYTEA NOT NULL,
    PRIMARY KEY (run_id, generation)
);

-- An individual is rebuilt from its parents, the run's seed, its generation of birth and its number.
CREATE TABLE individuals (
    run_id BIGINT NOT NULL,
    individual BIGINT NOT NULL,
    generation BIGINT NOT NULL,
    parent BIGINT,
    second_parent BIGINT,
    king_value DOUBLE PRECISION NOT NULL,
    step_size DOUBLE PRECISION NOT NULL,
    genome_hash BYTEA NOT NULL,
    PRIMARY KEY (run_id, individual)
);

CREATE TABLE standings (
    run_id BIGINT NOT NULL,
    generation BIGINT NOT NULL,
    individual BIGINT NOT NULL,
    -- NULL for one who played for no place, such as the mean of an evolution strategy.
    fitness DOUBLE PRECISION,
    rank BIGINT,
    survived BOOLEAN NOT NULL,
    PRIMARY KEY (run_id, individual, generation)
);
CREATE INDEX standings_by_generation ON standings (run_id, generation);

-- A player is an individual or, where that is NULL, the fixed opponent or the entrant in the label.
CREATE TABLE games (
    run_id BIGINT NOT NULL,
    generation BIGINT NOT NULL,
    game BIGINT NOT NULL,
    first_individual BIGINT,
    second_individual BIGINT,
    worker_id BIGINT NOT NULL,
    outcome BIGINT NOT NULL,
    plies BIGINT NOT NULL,
    purpose TEXT NOT NULL,
    first_label TEXT,
    second_label TEXT,
    ending TEXT NOT NULL,
    moves BYTEA NOT NULL,
    PRIMARY KEY (run_id, generation, game)
);

CREATE TABLE curve_points (
    run_id BIGINT NOT NULL,
    generation BIGINT NOT NULL,
    subject TEXT NOT NULL,
    opponent TEXT NOT NULL,
    wins BIGINT NOT NULL,
    draws BIGINT NOT NULL,
    losses BIGINT NOT NULL,
    mean_payoff DOUBLE PRECISION NOT NULL,
    -- The 95% interval of the score, where the subject is the champion.
    score_low DOUBLE PRECISION,
    score_high DOUBLE PRECISION,
    PRIMARY KEY (run_id, generation, subject, opponent)
);

-- Every two entrants of a finished match or tournament, each way round. Entrants count from 1.
CREATE TABLE matchups (
    run_id BIGINT NOT NULL,
    generation BIGINT NOT NULL,
    entrant BIGINT NOT NULL,
    other_entrant BIGINT NOT NULL,
    player TEXT NOT NULL,
    opponent TEXT NOT NULL,
    wins BIGINT NOT NULL,
    draws BIGINT NOT NULL,
    losses BIGINT NOT NULL,
    score DOUBLE PRECISION NOT NULL,
    elo DOUBLE PRECISION NOT NULL,
    elo_low DOUBLE PRECISION NOT NULL,
    elo_high DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (run_id, entrant, other_entrant)
);

CREATE TABLE ratings (
    run_id BIGINT NOT NULL,
    generation BIGINT NOT NULL,
    entrant BIGINT NOT NULL,
    player TEXT NOT NULL,
    elo DOUBLE PRECISION NOT NULL,
    elo_low DOUBLE PRECISION NOT NULL,
    elo_high DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (run_id, entrant)
);

-- The id is a hash of the name. `games` counts stored games, and `played` also those played twice.
CREATE TABLE workers (
    id BIGINT PRIMARY KEY,
    name TEXT NOT NULL,
    kernel TEXT NOT NULL,
    threads BIGINT NOT NULL,
    games BIGINT NOT NULL,
    played BIGINT NOT NULL,
    busy_seconds DOUBLE PRECISION NOT NULL,
    last_seen BIGINT NOT NULL,
    shut_out TEXT
);

-- Audited games that a worker played differently from the coordinator.
CREATE TABLE disputes (
    run_id BIGINT NOT NULL,
    generation BIGINT NOT NULL,
    game BIGINT NOT NULL,
    worker_id BIGINT NOT NULL,
    ply BIGINT NOT NULL,
    claimed_outcome BIGINT NOT NULL,
    outcome BIGINT NOT NULL,
    PRIMARY KEY (run_id, generation, game, worker_id)
);

-- Weights do not compress, so trying only costs time.
ALTER TABLE checkpoints ALTER state SET STORAGE EXTERNAL;
ALTER TABLE champions ALTER genome SET STORAGE EXTERNAL;

CREATE VIEW run_summary AS
SELECT name AS run, method, variant, CAST(seed AS NUMERIC) AS seed, state, generations, games, CAST(config AS JSONB) AS config,
       seconds, reason, to_timestamp(created_at / 1000) AS created
FROM runs;

CREATE VIEW generation_history AS
SELECT r.name AS run, g.generation, g.games, g.draws, g.best_fitness, g.mean_fitness, g.champion, g.seconds, g.digest,
       g.engine_version
FROM generations g JOIN runs r ON r.id = g.run_id;

CREATE VIEW performance_curve AS
SELECT r.name AS run, c.generation, c.opponent, c.wins + c.draws + c.losses AS games, c.wins, c.draws, c.losses,
       c.mean_payoff, c.subject, (c.wins + CAST(c.draws AS DOUBLE PRECISION) / 2) / (c.wins + c.draws + c.losses) AS score,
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
       i.king_value, i.generation AS born, i.step_size, encode(i.genome_hash, 'hex') AS genome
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
       to_timestamp(last_seen / 1000) AS last_seen, threads, played, busy_seconds, shut_out
FROM workers;

CREATE VIEW dispute_history AS
SELECT r.name AS run, d.generation, d.game, w.name AS worker, d.ply, d.claimed_outcome, d.outcome
FROM disputes d
JOIN runs r ON r.id = d.run_id
LEFT JOIN workers w ON w.id = d.worker_id;

-- A role for analysts, who can read everything and change nothing. An owner who may not create roles goes without.
DO $$
BEGIN
    BEGIN
        CREATE ROLE blondie_reader NOLOGIN;
    EXCEPTION WHEN duplicate_object OR unique_violation OR insufficient_privilege THEN
        NULL;
    END;
    IF EXISTS (SELECT FROM pg_roles WHERE rolname = 'blondie_reader') THEN
        GRANT SELECT ON _sqlx_migrations, leadership, runs, phases, checkpoints, generations, champions, individuals,
            standings, games, curve_points, matchups, ratings, workers, disputes, run_summary, generation_history,
            performance_curve, match_history, tournament_history, individual_history, game_history, worker_activity,
            dispute_history
        TO blondie_reader;
    END IF;
END
$$;
