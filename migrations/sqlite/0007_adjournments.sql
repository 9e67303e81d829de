-- The same tables and views as migrations/postgres, which explains them.

ALTER TABLE generations ADD COLUMN adjourned INTEGER NOT NULL DEFAULT 0;

UPDATE games SET ending = 'adjourned'
WHERE run_id IN (SELECT id FROM runs WHERE method IN ('self-play', 'self-play-10x10'))
      AND purpose = 'selection' AND ending = 'move_limit';

UPDATE generations SET adjourned = cut.games, draws = draws - cut.games
FROM (SELECT run_id, generation, COUNT(*) AS games FROM games WHERE ending = 'adjourned' GROUP BY run_id, generation) cut
WHERE generations.run_id = cut.run_id AND generations.generation = cut.generation;

DROP VIEW generation_history;
CREATE VIEW generation_history AS
SELECT r.name AS run, g.generation, g.games, g.draws, g.best_fitness, g.mean_fitness, g.champion, g.seconds, g.digest,
       g.engine_version, g.cpu_seconds, g.adjourned
FROM generations g JOIN runs r ON r.id = g.run_id;

DROP VIEW game_history;
CREATE VIEW game_history AS
SELECT r.name AS run, g.generation, g.game, g.purpose,
       COALESCE(g.first_label, CAST(g.first_individual AS TEXT)) AS first_player,
       COALESCE(g.second_label, CAST(g.second_individual AS TEXT)) AS second_player,
       CASE WHEN g.ending <> 'adjourned' THEN g.outcome END AS outcome,
       g.plies, g.ending, w.name AS worker, g.first_individual, g.second_individual,
       NULLIF(d.start_fen, '') AS start_fen
FROM games g
JOIN runs r ON r.id = g.run_id
LEFT JOIN workers w ON w.id = g.worker_id
LEFT JOIN game_details d ON d.run_id = g.run_id AND d.generation = g.generation AND d.game = g.game;

ALTER TABLE measured_players ADD COLUMN measurement INTEGER NOT NULL DEFAULT 0;
