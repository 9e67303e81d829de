//! What the manual's queries must answer, worked out in this process with no SQL and no database.

use std::collections::BTreeMap;

use blondie_draughts::GameRecord;
use blondie_engine::{Engine, Kernel};
use blondie_methods::{Config, Evolution, Generation, PlannedGame, Standing};
use serde_json::{Value, json};

struct Played {
    generation: Generation,
    /// The games of selection, and then the curve's games.
    games: Vec<(PlannedGame, GameRecord)>,
    payoff: f64,
}

fn play(config: &Config, generations: usize) -> Vec<Played> {
    let mut evolution = Evolution::new(config);
    let mut engine = Engine::new(Kernel::best());
    let next = || {
        let mut games = Vec::new();
        let mut play = |game: &PlannedGame| games.push_mut((game.clone(), engine.play(&game.pairing))).1.clone();
        let generation = evolution.play_generation(&mut play);
        let curve = &generation.curves[0];
        let payoff = curve.point(&curve.round.games.iter().map(play).collect::<Vec<_>>()).mean_payoff;
        Played { generation, games, payoff }
    };
    std::iter::repeat_with(next).take(generations).collect()
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.into_iter().collect();
    values.iter().sum::<f64>() / values.len() as f64
}

fn king(standing: &Standing) -> f64 {
    standing.individual.genome.king_value().into()
}

/// The rows for each query in turn but that of the slowest workers, when `blondie-2001` has 12 generations of `config`
/// and `twin` has 3.
pub fn expected(config: &Config) -> Vec<Vec<Value>> {
    let run = play(config, 12);
    let each = |row: &dyn Fn(u32, &[Standing]) -> Value| {
        run.iter().map(|played| row(played.generation.number, &played.generation.standings)).collect()
    };
    let mut lives: BTreeMap<u64, Vec<&Standing>> = BTreeMap::new();
    for standing in run.iter().flat_map(|played| &played.generation.standings) {
        lives.entry(standing.individual.id.0).or_default().push(standing);
    }

    let line = std::iter::successors(Some(&run[11].generation.standings[0]), |child| {
        Some(lives[&child.individual.parent?.0][0])
    });
    let ancestry = line
        .map(|one| json!([one.individual.id.0, one.individual.parent.map(|id| id.0), one.individual.born, king(one)]));
    let kings = each(&|number, standings| {
        let kings = || standings[..15].iter().map(king);
        json!([number, kings().reduce(f64::min), mean(kings()), kings().reduce(f64::max)])
    });
    let draws = run.chunks(10).map(|block| {
        json!([block[0].generation.number, mean(block.iter().map(|played| f64::from(played.generation.draws) / 150.0))])
    });
    let curve = (0..12).map(|last: usize| {
        json!([last + 1, run[last].payoff, mean(run[last.saturating_sub(9)..=last].iter().map(|played| played.payoff))])
    });
    let mut longest: Vec<_> = lives.iter().collect();
    longest.sort_by_key(|(_, life)| std::cmp::Reverse(life.len()));
    let longest = longest[..10]
        .iter()
        .map(|(id, life)| json!([id, life[0].individual.born, life.len(), mean(life.iter().map(|one| one.fitness))]));
    let children = each(&|number, standings| {
        let children =
            || standings.iter().filter(|one| one.individual.born == number && one.individual.parent.is_some());
        json!([
            number,
            mean(children().map(|child| child.survived.into())),
            mean(children().map(|child| child.individual.step_size.into()))
        ])
    });
    let mut endings: BTreeMap<&str, Vec<&GameRecord>> = BTreeMap::new();
    for (_, record) in run.iter().flat_map(|played| &played.games[..150]) {
        endings.entry(record.ending.name()).or_default().push(record);
    }
    let endings = endings.iter().map(|(ending, games)| {
        json!([
            ending,
            games.len(),
            mean(games.iter().map(|game| game.plies.into())),
            mean(games.iter().map(|game| game.outcome.sign().into()))
        ])
    });
    let champion = Some(run[4].generation.standings[0].individual.id);
    let its_games = (1..).zip(&run[4].games).filter(|(_, (game, _))| game.individuals.contains(&champion)).map(
        |(number, (game, record))| {
            let [first, second] = game.individuals.map(|id| id.map_or("heuristic".into(), |id| id.to_string()));
            json!([number, first, second, record.outcome.sign(), record.plies, record.ending.name()])
        },
    );
    let shared = vec![json!(["blondie-2001", "twin", 3])];
    vec![
        ancestry.collect(),
        kings,
        draws.collect(),
        curve.collect(),
        longest.collect(),
        children,
        endings.collect(),
        its_games.collect(),
        shared,
    ]
}
