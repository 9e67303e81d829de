//! What any player makes of one position, as `analyse --json` gives it.

use std::sync::atomic::AtomicBool;
use std::time::Instant;

use blondie_draughts::{Move, Position};
use blondie_engine::{Choice, Contestant, Engine, Kernel, Model, MoveValue, Player, Random, WeightFile};
use serde_json::{Value, json};

use crate::tables::{load_tables, with_tables};
use crate::{Outlook, Reviewer};

/// A player who is to be asked about positions.
pub struct Inquiry<'a> {
    /// Who is asked. `master` without options is the judge.
    pub contestant: &'a Contestant,
    /// The user's model that judges for it, if one does.
    pub model: Option<&'a dyn Model>,
    /// What evaluates networks.
    pub kernel: Kernel,
    /// Seeds the move of a player that has chance in it.
    pub seed: u64,
    /// Once this is set, the answer comes at once and is worthless.
    pub stop: &'a AtomicBool,
}

impl Inquiry<'_> {
    /// The facts of a position. There are none if the side to move has no move, or if the model fails. `report` gets the
    /// facts so far after each depth.
    pub fn about(&self, position: &Position, report: &mut dyn FnMut(Value)) -> Option<Value> {
        let variant = position.variant();
        if !position.can_move() {
            return None;
        }
        load_tables(self.contestant, position);
        let began = Instant::now();
        let usual = WeightFile::master_of(variant).map(|master| master.contestant());
        if self.contestant.is_master()
            && *self.contestant == usual.unwrap_or(self.contestant.clone().searching_as_master())
        {
            let judge = Reviewer::new(self.contestant.clone(), self.kernel, self.stop).ok()?;
            let ranked = judge.rank(&[*position], &position.legal_moves());
            let nodes = ranked.iter().map(|own| own.nodes).sum();
            return Some(with_effort(judged(position, &ranked), ranked[0].depth, nodes, began));
        }
        let contestant = &with_tables(self.contestant, position);
        let mut engine = Engine::new(self.kernel);
        let scale = engine.score_scale(contestant, variant);
        let mut ties = Random::new(self.seed, 0, "ties", 0);
        let search = contestant.player().search().filter(|_| self.model.is_none());
        let is_tournament = search.is_some_and(|search| search.is_tournament());
        let describe = |choice: Choice, expected: &[Move]| {
            let facts = match is_tournament && contestant.is_master() {
                true => judged(position, &[Outlook::of(contestant, scale, position, choice, expected)]),
                false => {
                    let rows = choice.shown().map(|(_, value)| row(contestant, position, value, expected));
                    summed_up(position, Vec::from_iter(rows), expected)
                }
            };
            with_effort(facts, choice.search.map_or(0, |(depth, _)| depth), choice.nodes, began)
        };
        let mut expected = Vec::new();
        let mut after_depth = |choice, line: &[Move]| {
            report(describe(choice, line));
            expected = line.into();
        };
        let choice =
            search.and_then(|_| engine.think_aloud(contestant, &[*position], &mut ties, self.stop, &mut after_depth));
        if let Some(choice) = choice.filter(|_| is_tournament) {
            // The last depth may have found another move without finishing.
            let is_expected = expected.first() == Some(&choice.played);
            return Some(describe(choice, if is_expected { &expected } else { std::slice::from_ref(&choice.played) }));
        }
        Some(match engine.analyse_by(self.model, contestant, position, self.stop).ok()? {
            Some(analysis) => {
                let rows = analysis.moves.iter().zip(&analysis.lines);
                let rows = rows.map(|(&(_, value), line)| row(contestant, position, value, line));
                let mut facts = summed_up(position, rows.collect(), &analysis.lines[0]);
                if let Some(search) = contestant.player().search() {
                    facts["depth"] = search.depth().into();
                }
                facts
            }
            None => summed_up(position, Vec::new(), engine.choose(contestant, position, &mut ties).as_slice()),
        })
    }
}

/// A depth of 0 means that nothing was searched.
fn with_effort(mut facts: Value, depth: u32, nodes: u64, began: Instant) -> Value {
    facts["depth"] = (depth > 0).then_some(depth).into();
    facts["nodes"] = nodes.into();
    facts["nodes_per_second"] = ((nodes as f64 / began.elapsed().as_secs_f64()) as u64).into();
    facts
}

/// The facts of the judge's outlooks, best first. They have the keys of any other network's, and the judge's own scale.
fn judged(position: &Position, ranked: &[Outlook]) -> Value {
    let scored = |outlook: &Outlook| {
        let score = 2.0 * outlook.score - 1.0;
        json!({
            "move": position.written(outlook.line[0]),
            "score": score,
            "value": outlook.win_in.is_none().then(|| score.atanh()),
            "win_in": outlook.win_in,
            "expected_score": outlook.score,
            "is_draw": outlook.is_draw,
            "verdict": outlook.in_words(),
            "line": position.written_line(&outlook.line),
        })
    };
    summed_up(position, ranked.iter().map(scored).collect(), &ranked[0].line)
}

/// The facts of the first move of a `line`.
fn row(contestant: &Contestant, position: &Position, value: MoveValue, line: &[Move]) -> Value {
    // Only the engine's networks end in a tanh. Any other judge has no score that stands for a win, so it gets a high one.
    let is_network = matches!(contestant.player(), Player::Network(_)) && contestant.model().is_none();
    let win = if is_network { 1.0 } else { 100.0 };
    let (score, value, plies) = match value {
        MoveValue::Win(plies) => (win, None, Some(i64::from(plies))),
        MoveValue::Loss(plies) => (-win, None, Some(-i64::from(plies))),
        MoveValue::Value(value) => (if is_network { value.tanh() } else { value }, Some(value), None),
    };
    let line = position.written_line(line);
    json!({ "move": line[0], "score": score, "value": value, "win_in": plies, "line": line })
}

fn summed_up(position: &Position, moves: Vec<Value>, line: &[Move]) -> Value {
    let line = position.written_line(line);
    let score = moves.first().map(|best| best["score"].clone());
    json!({ "fen": format!("{position:#}"), "move": line[0], "score": score, "line": line, "moves": moves })
}
