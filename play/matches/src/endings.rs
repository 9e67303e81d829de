//! Measures how often a player's move keeps the value of a won or a drawn ending.

use std::collections::HashSet;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use blondie_draughts::{DrawRules, Move, Opening, Variant};
use blondie_endgame::{Library, Tables, TablesError};
use blondie_engine::{Kernel, Pairing, Random, check_hash_memory};
use blondie_players::Lineup;
use blondie_runs::{NetworkError, Refusal, champions_config};
use blondie_store::{Database, Run};

use crate::MatchError;
use crate::champions::{champion, sample};
use crate::referee::Referee;

/// After so many draws in a row without a new position, the tables are taken to have no more.
const PATIENCE: u32 = 20_000;

/// A position in which some moves keep the value, and some do not.
struct Problem {
    start: Opening,
    keeping: Vec<Move>,
    is_won: bool,
    /// The share of the legal moves that keep the value.
    chance: f64,
}

/// The positions that players are asked about.
pub struct Endings {
    variant: Variant,
    pieces: u32,
    seed: u64,
    all: Vec<Problem>,
}

/// How a player has done in the won endings, or in the drawn ones.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Share {
    /// How many endings the player was asked about.
    pub positions: u32,
    /// In how many endings the player's move kept the value.
    pub kept: u32,
    /// The share that random moves would keep.
    pub by_chance: f64,
}

impl Share {
    /// The share that was kept, from 0 to 1.
    pub fn share(self) -> f64 {
        f64::from(self.kept) / f64::from(self.positions)
    }

    /// Wilson's 95% interval.
    pub fn interval(self) -> [f64; 2] {
        let share = self.share();
        let spread = 1.96 * 1.96 / f64::from(self.positions);
        let margin = (spread * share * (1.0 - share) + spread * spread / 4.0).sqrt();
        [-margin, margin].map(|margin| ((share + spread / 2.0 + margin) / (1.0 + spread)).clamp(0.0, 1.0))
    }
}

impl Endings {
    /// So many won and so many drawn endings of up to so many pieces, drawn alike from those in which a move can spoil the value.
    pub fn draw(variant: Variant, pieces: u32, each: u32, seed: u64) -> Result<Self, TablesError> {
        let tables = Library::standard().tables(variant, pieces)?;
        let mut random = Random::new(seed, 0, "endings", 0);
        Ok(Self { variant, pieces, seed, all: draw(&tables, each, &mut random) })
    }

    /// How many endings there are in all.
    pub fn count(&self) -> usize {
        self.all.len()
    }

    /// How the first player of a lineup does in the won and in the drawn endings. A forfeit is an error. `asked` is called after
    /// each. Gives nothing if `stop` is set before the end.
    pub fn ask(
        &self,
        lineup: &Lineup,
        (threads, kernel): (Option<usize>, Kernel),
        stop: &AtomicBool,
        asked: &(dyn Fn() + Sync),
    ) -> Result<Option<[Share; 2]>, MatchError> {
        lineup.get_ready()?;
        let next = AtomicUsize::new(0);
        let player = &lineup.entrants()[0].contestant;
        let threads = threads.unwrap_or_else(|| lineup.games_at_once());
        // The player has both sides of each pairing.
        check_hash_memory(2 * player.hash_megabytes() * threads as u64).map_err(Refusal::new)?;
        let ask_some = || -> Result<[u32; 2], MatchError> {
            let mut referee = Referee::new(lineup, kernel, stop)?;
            let mut kept = [0; 2];
            while let index = next.fetch_add(1, Ordering::Relaxed)
                && let Some(ending) = self.all.get(index).filter(|_| !stop.load(Ordering::Relaxed))
            {
                let pairing =
                    Pairing::new(self.variant, 1, player.clone(), player.clone(), self.seed.wrapping_add(index as u64));
                let pairing = pairing.with_opening(ending.start.clone()).with_draw_rules(DrawRules::tournament(1000));
                let played = match referee.first_move(&pairing, 0)? {
                    Ok(played) => played,
                    Err(_) if stop.swap(true, Ordering::Relaxed) => break,
                    Err(reason) => {
                        let player = &lineup.entrants()[0].label;
                        return Err(MatchError::Failed(format!("{player} gave no move: {reason}")));
                    }
                };
                kept[usize::from(!ending.is_won)] += u32::from(ending.keeping.contains(&played));
                asked();
            }
            Ok(kept)
        };
        let parts = std::thread::scope(|scope| -> Result<Vec<[u32; 2]>, MatchError> {
            let threads: Vec<_> = (0..threads).map(|_| scope.spawn(ask_some)).collect();
            threads.into_iter().map(|own| own.join().unwrap_or_else(|panic| resume_unwind(panic))).collect()
        })?;
        let share = |kind: usize| {
            let chances: Vec<f64> =
                self.all.iter().filter(|own| own.is_won == (kind == 0)).map(|own| own.chance).collect();
            let by_chance = chances.iter().sum::<f64>() / chances.len() as f64;
            Share { positions: chances.len() as u32, kept: parts.iter().map(|kept| kept[kind]).sum(), by_chance }
        };
        Ok((!stop.load(Ordering::Relaxed)).then(|| [0, 1].map(share)))
    }

    /// The names of the two figures in `metric_history`.
    pub fn metric_names(&self) -> [String; 2] {
        ["won", "drawn"].map(|kind| format!("endings.{}.{kind}", self.pieces))
    }

    /// Asks the champions of a run's first generation, each multiple of `every` and the latest, and stores their shares as
    /// metrics. `begins` is told before each how many of how many are done. It ends early once `stop` is set.
    pub async fn ask_champions(
        &self,
        (database, run): (&mut Database, &Run),
        every: u32,
        machine: (Option<usize>, Kernel),
        stop: &AtomicBool,
        mut begins: impl FnMut(usize, usize),
    ) -> Result<Vec<(u32, [Share; 2])>, MatchError> {
        champions_config(run)?;
        if run.generations() == 0 {
            return Err(Refusal::new(NetworkError::NotYet(run.name().clone())).into());
        }
        let generations = sample(run, every, true);
        let mut points = Vec::new();
        for &generation in &generations {
            begins(points.len(), generations.len());
            let lineup = Lineup::new(self.variant, vec![champion(database, run, generation).await?]);
            let Some(shares) = self.ask(&lineup, machine, stop, &|| {})? else { break };
            for (name, share) in self.metric_names().iter().zip(shares).filter(|(_, share)| share.positions > 0) {
                database.add_metric(run, generation, name, share.share()).await?;
            }
            points.push((generation, shares));
        }
        Ok(points)
    }
}

fn draw(tables: &Tables, each: u32, random: &mut Random) -> Vec<Problem> {
    let mut endings = Vec::new();
    let mut seen = HashSet::new();
    let mut wanted = [each; 2];
    let mut in_vain = 0;
    let mut positions = tables.positions(|count| random.below(count));
    while wanted != [0; 2]
        && in_vain < PATIENCE
        && let Some(position) = positions.next()
    {
        in_vain += 1;
        // Both colours get their turn.
        let own = if endings.len() % 2 == 0 { position } else { position.turned() };
        let moves = tables.moves(&own).unwrap_or_default();
        let [(_, best), .., (_, worst)] = moves[..] else { continue };
        let kind = usize::from(best.sign() == 0);
        if best.sign() > worst.sign() && wanted[kind] > 0 && seen.insert(position) {
            let keeping: Vec<Move> =
                moves.iter().filter(|(_, its)| its.sign() == best.sign()).map(|(played, _)| *played).collect();
            let chance = keeping.len() as f64 / moves.len() as f64;
            let start = Opening::from_position(own, &[]).expect("a position with moves is not the end of a game");
            endings.push(Problem { start, keeping, is_won: kind == 0, chance });
            wanted[kind] -= 1;
            in_vain = 0;
        }
    }
    endings
}
