-- Ten queries of the history. Each works on SQLite and on Postgres, for the run that `blondie evolve` starts.

-- The ancestry of the latest champion
WITH RECURSIVE line (individual) AS (
    SELECT champion FROM generation_history h JOIN run_summary s USING (run)
    WHERE run = 'blondie-2001' AND h.generation = s.generations
    UNION
    SELECT i.parent FROM line JOIN individual_history i ON i.individual = line.individual
    WHERE i.run = 'blondie-2001' AND i.parent IS NOT NULL
)
SELECT individual, parent, born, king_value
FROM line JOIN individual_history USING (individual)
WHERE run = 'blondie-2001' AND generation = born
ORDER BY individual DESC;

-- The drift of K among the survivors
SELECT generation, MIN(king_value) AS lowest, AVG(king_value) AS mean, MAX(king_value) AS highest
FROM individual_history
WHERE run = 'blondie-2001' AND survived
GROUP BY generation ORDER BY generation;

-- The draw rate, by blocks of ten generations
SELECT MIN(generation) AS from_generation, 1.0 * SUM(draws) / SUM(games) AS draw_rate
FROM generation_history
WHERE run = 'blondie-2001'
GROUP BY (generation - 1) / 10 ORDER BY 1;

-- The slowest workers
SELECT worker, kernel, games, games_per_second
FROM worker_activity
WHERE games_per_second IS NOT NULL
ORDER BY games_per_second LIMIT 5;

-- The curve, smoothed over ten generations
SELECT generation, mean_payoff,
       AVG(mean_payoff) OVER (ORDER BY generation ROWS 9 PRECEDING) AS smoothed
FROM performance_curve
WHERE run = 'blondie-2001' AND subject = 'parents'
ORDER BY generation;

-- The longest-lived individuals
SELECT individual, born, COUNT(*) AS generations, AVG(fitness) AS mean_fitness
FROM individual_history
WHERE run = 'blondie-2001'
GROUP BY individual, born ORDER BY generations DESC, individual LIMIT 10;

-- How often children survive, and how their step sizes change
SELECT generation, AVG(CASE WHEN survived THEN 1.0 ELSE 0.0 END) AS survival, AVG(step_size) AS step_size
FROM individual_history
WHERE run = 'blondie-2001' AND born = generation AND parent IS NOT NULL
GROUP BY generation ORDER BY generation;

-- How games end, and whether moving first helps
SELECT ending, COUNT(*) AS games, AVG(plies) AS mean_plies, AVG(outcome) AS first_player_edge
FROM game_history
WHERE run = 'blondie-2001' AND purpose = 'selection'
GROUP BY ending ORDER BY ending;

-- The games of one generation's champion
SELECT g.game, g.first_player, g.second_player, g.outcome, g.plies, g.ending
FROM game_history g JOIN generation_history h USING (run, generation)
WHERE run = 'blondie-2001' AND generation = 5 AND h.champion IN (g.first_individual, g.second_individual)
ORDER BY g.game;

-- How far each pair of runs shares its history
SELECT a.run AS one, b.run AS other, MAX(generation) AS equal_up_to
FROM generation_history a JOIN generation_history b USING (generation, digest)
WHERE a.run < b.run
GROUP BY a.run, b.run ORDER BY one, other;
