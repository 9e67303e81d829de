//! Lessons that `master` makes: its scores of every move, in positions near those of the training games.
//!
//! A walk starts at a position of a training game, mostly takes one random step aside, and goes on for a few moves that are
//! drawn by the teacher's scores. The lessons come in numbered sets, and each set follows from its number alone. So a
//! checkpoint need not hold them.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::sync::atomic::AtomicBool;

use blondie_draughts::{DrawRules, Move, Position, Variant};
use blondie_engine::{Contestant, Decision, Engine, Kernel, MoveValue, PolicyBoard, Random};
use rayon::prelude::*;

use crate::Archive;
use crate::loss::Lesson;
use crate::settings::Teaching;

/// The walks of a set, and about how many lessons those give.
const WALKS: usize = 64;
const LESSONS_OF_A_SET: f64 = 320.0;

/// Sets that are made at once, for the threads to share.
const AT_ONCE: u64 = 16;

/// The latest sets that batches are drawn from.
const WINDOW: u64 = 1024;

/// The most positions with a choice on one walk.
const LENGTH: usize = 6;

/// The share of walks that begin with a random step which offers no capture.
const ASIDE: f64 = 0.8;

/// In men, as the teacher's scores are: how freely a walk draws its moves, the lead that ends it, and the score of a win.
const WANDERING: f64 = 0.1;
const DECIDED: f64 = 1.5;
const WIN: f64 = 8.0;

/// The teacher's best hop on a board, and its chance for each legal one.
type Scored = (Decision, Box<[f32]>);

pub(crate) struct Teacher {
    settings: Teaching,
    seed: u64,
    master: Contestant,
    /// Each position of the training games, once.
    starts: Vec<Position>,
    /// The boards that only the other games have. A walk ends before one of them.
    forbidden: HashSet<PolicyBoard>,
    /// The latest sets, and the number of the one that comes next.
    sets: VecDeque<Vec<Scored>>,
    next: u64,
}

/// The softmax of some scores.
fn chances(scores: impl Iterator<Item = f64> + Clone, temperature: f64) -> Vec<f64> {
    let best = scores.clone().fold(f64::MIN, f64::max);
    // The floor keeps the gradient clear of subnormal numbers, which are slow.
    let weights = Vec::from_iter(scores.map(|score| ((score - best) / temperature).max(-30.0).exp()));
    let total: f64 = weights.iter().sum();
    weights.iter().map(|weight| weight / total).collect()
}

impl Teacher {
    pub fn new(settings: &Teaching, seed: u64, archive: &Archive) -> Self {
        let mut seen = HashSet::new();
        let firsts = archive.training.iter().filter(|example| example.is_first).map(|example| example.decision.board);
        let starts = firsts.filter(|&board| seen.insert(board)).filter_map(PolicyBoard::position).collect();
        let others = archive.held_out.iter().chain(&archive.sealed).map(|example| example.decision.board);
        let forbidden = others.filter(|board| !seen.contains(board)).collect();
        let master = Contestant::built_in(&format!("master:3,nodes={},hash=1", settings.nodes), Variant::english())
            .expect("the key's range is the option's");
        Self { settings: settings.clone(), seed, master, starts, forbidden, sets: VecDeque::new(), next: 0 }
    }

    /// So many lessons for a step. There are none if the walks have met no position with a choice.
    pub fn lessons(&mut self, step: u64, count: usize) -> impl Iterator<Item = Lesson<'_>> {
        let needed = (step + 1) as f64 * count as f64 / self.settings.reuse / LESSONS_OF_A_SET;
        let end = (needed.ceil() as u64).next_multiple_of(AT_ONCE);
        let missing = self.next.max(end.saturating_sub(WINDOW))..end;
        let engine = || Engine::new(Kernel::best());
        let made: Vec<_> = missing.into_par_iter().map_init(engine, |engine, set| self.set(engine, set)).collect();
        self.sets.extend(made);
        self.sets.drain(..self.sets.len().saturating_sub(WINDOW as usize));
        self.next = end;

        let mut random = Random::new(self.seed, step, "lessons", 0);
        let sets = &self.sets;
        (0..count).filter_map(move |_| {
            let set = &sets[random.below(sets.len())];
            let (decision, chances) = set.get(random.below(set.len().max(1)))?;
            Some(Lesson { decision: *decision, chances: Some(chances), weight: 1.0 })
        })
    }

    fn set(&self, engine: &mut Engine, number: u64) -> Vec<Scored> {
        let mut random = Random::new(self.seed, number, "walks", 0);
        let mut set = Vec::new();
        engine.new_game(DrawRules::tournament(u32::MAX));
        (0..WALKS).for_each(|_| self.walk(engine, &mut random, &mut set));
        set
    }

    fn walk(&self, engine: &mut Engine, random: &mut Random, set: &mut Vec<Scored>) {
        let mut position = self.starts[random.below(self.starts.len())];
        let steps = position.legal_moves();
        let safe = Vec::from_iter(steps.iter().map(|&step| position.after(step)).filter(|next| !next.can_capture()));
        if random.uniform() < ASIDE && !safe.is_empty() {
            position = safe[random.below(safe.len())];
        }
        let mut choices = 0;
        for _ in 0..3 * LENGTH {
            let legal = position.legal_moves();
            if legal.is_empty() || choices == LENGTH || self.forbidden.contains(&PolicyBoard::of(&position)) {
                return;
            }
            let mut drawn = 0;
            if legal.len() > 1 {
                let scores = Vec::from_iter(legal.iter().map(|&next| self.score(engine, position.after(next), random)));
                set.extend(self.scored(&position, &legal, &scores));
                if scores.iter().fold(f64::MIN, |best, score| score.max(best)).abs() > DECIDED {
                    return;
                }
                choices += 1;
                drawn = random.pick(chances(scores.into_iter(), WANDERING).into_iter());
            }
            position = position.after(legal[drawn]);
        }
    }

    /// The score of a position for the side that has just moved.
    fn score(&self, engine: &mut Engine, position: Position, ties: &mut Random) -> f64 {
        let reply = engine.think_aloud(&self.master, &[position], ties, &AtomicBool::new(false), &mut |_, _| {});
        match reply.and_then(|reply| reply.search) {
            None | Some((_, MoveValue::Loss(_))) => WIN,
            Some((_, MoveValue::Win(_))) => -WIN,
            Some((_, MoveValue::Value(value))) => (-value).clamp(-WIN, WIN),
        }
    }

    /// The lesson of a position whose moves begin with more than one hop. A hop has the score of its best move.
    fn scored(&self, position: &Position, legal: &[Move], scores: &[f64]) -> Option<Scored> {
        let firsts = Decision::first_hops(position, legal);
        let mut by_hop = BTreeMap::new();
        for (first, &score) in firsts.iter().zip(scores) {
            by_hop.entry(first.hop).and_modify(|best| *best = score.max(*best)).or_insert(score);
        }
        let (best, _) = firsts.iter().zip(scores).max_by(|one, other| one.1.total_cmp(other.1))?;
        let chances = chances(by_hop.values().copied(), self.settings.temperature);
        (chances.len() > 1).then(|| (*best, chances.into_iter().map(|chance| chance as f32).collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Settings;

    /// Short random games lie so close together that walks from some of them would soon meet the others.
    fn archive() -> Archive {
        let mut archive = Archive::default();
        let mut random = Random::new(1, 0, "test", 0);
        for _ in 0..600 {
            let start = Position::start(Variant::english());
            let mut position = start;
            let moves = [(); 5].map(|()| {
                let legal = position.legal_moves();
                let played = legal[random.below(legal.len())];
                position = position.after(played);
                played
            });
            archive.add(start, &moves);
        }
        archive
    }

    #[test]
    fn no_lesson_is_of_a_board_that_only_a_held_out_game_has() {
        let archive = archive();
        let mut teacher = Teacher::new(&Settings::default().teacher, 1, &archive);
        let forbidden = teacher.forbidden.clone();
        let leaks = |teacher: &mut Teacher| {
            teacher.lessons(0, 5000).filter(|lesson| forbidden.contains(&lesson.decision.board)).count()
        };
        assert_eq!(leaks(&mut teacher), 0);

        let mut careless = Teacher::new(&Settings::default().teacher, 1, &archive);
        careless.forbidden.clear();
        assert!(leaks(&mut careless) > 0);
    }

    #[test]
    fn a_lesson_has_a_chance_for_each_legal_hop_and_the_best_hop_has_the_most() {
        let mut teacher = Teacher::new(&Settings::default().teacher, 1, &archive());
        let lessons = Vec::from_iter(teacher.lessons(0, 500));
        assert_eq!(lessons.len(), 500);
        for Lesson { decision, chances, .. } in lessons {
            let chances = chances.unwrap();
            let best = chances[(decision.legal & ((1 << decision.hop) - 1)).count_ones() as usize];
            assert_eq!(chances.len(), decision.legal.count_ones() as usize);
            assert!((chances.iter().sum::<f32>() - 1.0).abs() < 1e-5 && chances.iter().all(|&chance| chance <= best));
        }
    }
}
