//! Plays games, one at a time.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use blondie_draughts::{Color, GameRecord, Move, Position, Variant, with_variant};

use super::loaded::LoadedPlayer;
use crate::kernel::Kernel;
use crate::network::Genome;
use crate::player::{Contestant, Pairing};
use crate::random::Random;
use crate::search::{Analysis, MoveValue};
use crate::spec::{Player, SearchSettings};

/// The move that a player would make now.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Choice {
    /// The move.
    pub played: Move,
    /// The depth of the minimax that found it, and what it leads to. A forced move has none.
    pub search: Option<(u32, MoveValue)>,
}

/// Plays games on one thread. It keeps memory and caches between them, which never changes a move.
pub struct Engine {
    players: [LoadedPlayer; 2],
}

impl Engine {
    /// An engine whose networks run on `kernel`.
    pub fn new(kernel: Kernel) -> Self {
        Self { players: [LoadedPlayer::new(kernel), LoadedPlayer::new(kernel)] }
    }

    /// The kernel that its networks run on.
    pub fn kernel(&self) -> Kernel {
        self.players[0].kernel
    }

    /// Plays one game.
    pub fn play(&mut self, pairing: &Pairing) -> GameRecord {
        with_variant!(pairing.variant, V => self.play_on::<V>(pairing, &AtomicBool::new(false)))
    }

    /// Plays one game, but gives up within moments if another thread sets `abandoned`, which must then stay set.
    pub fn play_unless(&mut self, pairing: &Pairing, abandoned: &AtomicBool) -> Option<GameRecord> {
        let record = with_variant!(pairing.variant, V => self.play_on::<V>(pairing, abandoned));
        (!abandoned.load(Ordering::Relaxed)).then_some(record)
    }

    /// Plays some games on several engines at once, and gives their records in order. `played` is called after each.
    pub fn play_all(engines: &mut [Self], pairings: &[&Pairing], played: impl Fn() + Sync) -> Vec<GameRecord> {
        let (next, records) = (AtomicUsize::new(0), vec![OnceLock::new(); pairings.len()]);
        let play_on = |engine: &mut Self| {
            while let index = next.fetch_add(1, Ordering::Relaxed)
                && let Some(pairing) = pairings.get(index)
            {
                records[index].get_or_init(|| engine.play(pairing));
                played();
            }
        };
        std::thread::scope(|scope| engines.iter_mut().for_each(|engine| drop(scope.spawn(|| play_on(engine)))));
        records.into_iter().filter_map(OnceLock::into_inner).collect()
    }

    fn play_on<V: Variant>(&mut self, pairing: &Pairing, abandoned: &AtomicBool) -> GameRecord {
        if self.players[1].holds(&pairing.first) || self.players[0].holds(&pairing.second) {
            self.players.swap(0, 1);
        }
        let contestants = [&pairing.first, &pairing.second];
        for (loaded, contestant) in self.players.iter_mut().zip(contestants) {
            loaded.take(contestant, V::NAME);
        }
        let mut ties = Random::new(pairing.seed, 0, "ties", 0);
        let mut opening = pairing.opening.indices().iter();
        let mut game = pairing.game::<V>();
        let mut scores = Vec::new();
        while game.ending().is_none() {
            let side = usize::from(game.position().turn() != V::FIRST);
            let (set, player) = (opening.next(), contestants[side].player());
            let index = match (set, player) {
                (Some(&index), _) => index.into(),
                (None, Player::Outside(_)) => break,
                (None, _) => self.players[side].choose(player, game.line(), game.legal(), &mut ties, abandoned),
            };
            if pairing.scored {
                let was_searched = set.is_none() && game.legal().len() > 1 && player.search().is_some();
                scores.push(if was_searched {
                    self.players[side].search.value().recorded()
                } else {
                    GameRecord::NO_SCORE
                });
            }
            game.play(index);
        }
        let mut record = game.record();
        record.scores = scores;
        record
    }

    /// The move that a contestant plays in a position, if there is a legal one.
    pub fn choose<V: Variant>(
        &mut self,
        contestant: &Contestant,
        position: &Position<V>,
        ties: &mut Random,
    ) -> Option<Move> {
        self.choose_after(contestant, &[*position], ties)
    }

    /// The same at the end of a game's `line` of positions, which some players remember.
    pub fn choose_after<V: Variant>(
        &mut self,
        contestant: &Contestant,
        line: &[Position<V>],
        ties: &mut Random,
    ) -> Option<Move> {
        let legal = line.last()?.legal_moves();
        self.players[0].take(contestant, V::NAME);
        (!legal.is_empty())
            .then(|| legal[self.players[0].choose(contestant.player(), line, &legal, ties, &AtomicBool::new(false))])
    }

    /// [`Self::choose_after`] against the clock: it gives the best move so far within moments of another thread's
    /// setting `stop`. A minimax deepens ply by ply up to its depth, and `report` is told of each.
    pub fn think<V: Variant>(
        &mut self,
        contestant: &Contestant,
        line: &[Position<V>],
        ties: &mut Random,
        stop: &AtomicBool,
        mut report: impl FnMut(Choice),
    ) -> Option<Choice> {
        let (loaded, legal) =
            (&mut self.players[0], Some(line.last()?.legal_moves()).filter(|legal| !legal.is_empty())?);
        loaded.take(contestant, V::NAME);
        let Some(search) = contestant.player().search().filter(|_| legal.len() > 1) else {
            return Some(Choice {
                played: legal[loaded.choose(contestant.player(), line, &legal, ties, stop)],
                search: None,
            });
        };
        let mut choice = None;
        for depth in 1..=search.depth() {
            let settings = SearchSettings::new(depth, search.captures()).ok()?;
            let player =
                if contestant.genome().is_some() { Player::Network(settings) } else { Player::Material(settings) };
            let index = loaded.choose(player, line, &legal, ties, stop);
            // A search of one ply never looks at the flag.
            if depth > 1 && stop.load(Ordering::Relaxed) {
                break;
            }
            let value = loaded.search.value();
            report(*choice.insert(Choice { played: legal[index], search: Some((depth, value)) }));
            if !matches!(value, MoveValue::Value(_)) {
                break;
            }
        }
        choice
    }

    /// How a contestant scores each move of a position, if it is one that does.
    pub fn analyse<V: Variant>(&mut self, contestant: &Contestant, position: &Position<V>) -> Option<Analysis> {
        self.players[0].take(contestant, V::NAME);
        self.players[0].analyse(contestant.player(), position)
    }

    /// What a position is value to `player` by a genome's network, before the output's tanh. A network that does not
    /// search has no such view, and gives 0.
    pub fn value<V: Variant>(&mut self, genome: &Genome, position: &Position<V>, player: Color) -> f64 {
        self.players[0].load(genome);
        self.players[0]
            .evaluator
            .as_mut()
            .filter(|_| genome.architecture().kind().searches())
            .map_or(0.0, |evaluator| evaluator.value(position, player))
    }

    /// The leaves evaluated by this engine so far. Those found in a cache do not count.
    pub fn evaluations(&self) -> u64 {
        self.players.iter().map(|loaded| loaded.search.evaluations).sum()
    }
}
