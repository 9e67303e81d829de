//! Plays games, one at a time.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use blondie_draughts::{Color, Game, GameRecord, Move, Position, Variant, with_variant};

use crate::material::Material;
use crate::network::Network;
use crate::search::Search;
use crate::{Analysis, Contestant, Genome, Kernel, Pairing, Player, Random, heuristic};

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
            seat.take(contestant);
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
        self.seats[0].take(contestant);
        (!legal.is_empty())
            .then(|| legal[self.seats[0].choose(contestant.player(), position, &legal, ties, &AtomicBool::new(false))])
    }

    /// How a contestant scores each move of a position, if it is one that searches.
    pub fn analyse<V: Variant>(&mut self, contestant: &Contestant, position: &Position<V>) -> Option<Analysis> {
        let seat = &mut self.seats[0];
        seat.take(contestant);
        match (contestant.player(), &mut seat.network) {
            (Player::Network(settings), Some(network)) => Some(seat.search.analyse(network, settings, position)),
            (Player::Material(settings), _) => Some(seat.search.analyse(&mut Material, settings, position)),
            _ => None,
        }
    }

    /// What a position is worth to `player` by a genome's network, before the output's tanh.
    pub fn value<V: Variant>(&mut self, genome: &Genome, position: &Position<V>, player: Color) -> f64 {
        self.seats[0].load(genome).value(&if player == Color::White { *position } else { position.turned() })
    }

    /// The leaves evaluated at this table so far. Those found in a cache do not count.
    pub fn evaluations(&self) -> u64 {
        self.seats.iter().map(|seat| seat.search.evaluations).sum()
    }
}

/// One player's side of the table.
struct Seat {
    kernel: Kernel,
    occupant: Option<Contestant>,
    network: Option<Network>,
    search: Search,
    shuffled: Vec<Move>,
    replies: Vec<Move>,
}

impl Seat {
    fn new(kernel: Kernel) -> Self {
        Self { kernel, occupant: None, network: None, search: Search::new(), shuffled: Vec::new(), replies: Vec::new() }
    }

    fn holds(&self, contestant: &Contestant) -> bool {
        self.occupant.as_ref() == Some(contestant)
    }

    fn take(&mut self, contestant: &Contestant) {
        if let Some(genome) = contestant.genome() {
            self.load(genome);
        }
        if !self.holds(contestant) {
            self.occupant = Some(contestant.clone());
            self.search.forget();
        }
    }

    fn load(&mut self, genome: &Genome) -> &mut Network {
        let network = match self.network.take() {
            Some(network) if network.hash() == genome.hash() => network,
            old => Network::new(self.kernel, genome, old),
        };
        self.network.insert(network)
    }

    /// The index of the move that the occupant, who plays as `player`, picks among the `legal` ones.
    fn choose<V: Variant>(
        &mut self,
        player: Player,
        position: &Position<V>,
        legal: &[Move],
        ties: &mut Random,
        abandoned: &AtomicBool,
    ) -> usize {
        if legal.len() == 1 {
            return 0;
        }
        if let (Player::Network(settings), Some(network)) = (player, &mut self.network) {
            return self.search.choose(network, settings, position, legal, abandoned);
        }
        // The first best move in a random order is a uniform choice among the best.
        self.shuffled.clear();
        self.shuffled.extend(legal);
        ties.shuffle(&mut self.shuffled);
        let chosen = self.shuffled[match player {
            Player::Material(settings) => {
                self.search.choose(&mut Material, settings, position, &self.shuffled, abandoned)
            }
            Player::Heuristic => heuristic::choose(position, &self.shuffled, &mut self.replies),
            Player::Random | Player::Network(_) => 0,
        }];
        legal.iter().take_while(|&&candidate| candidate != chosen).count()
    }
}
