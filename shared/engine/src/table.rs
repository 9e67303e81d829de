//! Plays games, one at a time.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use blondie_draughts::{Color, Game, GameRecord, Move, Position, Variant, with_variant};

use crate::seat::Seat;
use crate::{Analysis, Contestant, Genome, Kernel, Pairing, Random};

/// Where one thread plays its games. It keeps memory and caches between them, which never changes a move.
pub struct Table {
    seats: [Seat; 2],
}

impl Table {
    /// A table whose networks run on `kernel`.
    pub fn new(kernel: Kernel) -> Self {
        Self { seats: [Seat::new(kernel), Seat::new(kernel)] }
    }

    /// The kernel that its networks run on.
    pub fn kernel(&self) -> Kernel {
        self.seats[0].kernel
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

    /// Plays some games on several tables at once, and gives their records in order. `played` is called after each.
    pub fn play_all(tables: &mut [Self], pairings: &[&Pairing], played: impl Fn() + Sync) -> Vec<GameRecord> {
        let (next, records) = (AtomicUsize::new(0), vec![OnceLock::new(); pairings.len()]);
        let play_on = |table: &mut Self| {
            while let index = next.fetch_add(1, Ordering::Relaxed)
                && let Some(pairing) = pairings.get(index)
            {
                records[index].get_or_init(|| table.play(pairing));
                played();
            }
        };
        std::thread::scope(|scope| tables.iter_mut().for_each(|table| drop(scope.spawn(|| play_on(table)))));
        records.into_iter().filter_map(OnceLock::into_inner).collect()
    }

    fn play_on<V: Variant>(&mut self, pairing: &Pairing, abandoned: &AtomicBool) -> GameRecord {
        if self.seats[1].holds(&pairing.first) || self.seats[0].holds(&pairing.second) {
            self.seats.swap(0, 1);
        }
        let contestants = [&pairing.first, &pairing.second];
        for (seat, contestant) in self.seats.iter_mut().zip(contestants) {
            seat.take(contestant, V::NAME);
        }
        let mut ties = Random::new(pairing.seed, 0, "ties", 0);
        let mut opening = pairing.opening.indices().iter();
        Game::<V>::new(pairing.draw_rules()).play_out(|position, legal| {
            if let Some(&index) = opening.next() {
                return index.into();
            }
            let side = usize::from(position.turn() != V::FIRST);
            self.seats[side].choose(contestants[side].player(), position, legal, &mut ties, abandoned)
        })
    }

    /// The move that a contestant plays in a position, if there is a legal one.
    pub fn choose<V: Variant>(
        &mut self,
        contestant: &Contestant,
        position: &Position<V>,
        ties: &mut Random,
    ) -> Option<Move> {
        let legal = position.legal_moves();
        self.seats[0].take(contestant, V::NAME);
        (!legal.is_empty())
            .then(|| legal[self.seats[0].choose(contestant.player(), position, &legal, ties, &AtomicBool::new(false))])
    }

    /// How a contestant scores each move of a position, if it is one that searches.
    pub fn analyse<V: Variant>(&mut self, contestant: &Contestant, position: &Position<V>) -> Option<Analysis> {
        self.seats[0].take(contestant, V::NAME);
        self.seats[0].analyse(contestant.player(), position)
    }

    /// What a position is worth to `player` by a genome's network, before the output's tanh.
    pub fn value<V: Variant>(&mut self, genome: &Genome, position: &Position<V>, player: Color) -> f64 {
        self.seats[0].load(genome);
        self.seats[0].evaluator.as_mut().map_or(0.0, |evaluator| evaluator.value(position, player))
    }

    /// The leaves evaluated at this table so far. Those found in a cache do not count.
    pub fn evaluations(&self) -> u64 {
        self.seats.iter().map(|seat| seat.search.evaluations).sum()
    }
}
