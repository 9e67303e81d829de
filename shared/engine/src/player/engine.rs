//! Plays games, one at a time.

use std::cell::{Cell, RefCell};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use blondie_draughts::{Color, DrawRules, Game, GameRecord, Move, Position, Variant};

use super::loaded::LoadedPlayer;
use crate::evaluation::{Lane, Model, ModelFailed};
use crate::kernel::Kernel;
use crate::network::Genome;
use crate::player::{Contestant, Pairing};
use crate::random::Random;
use crate::search::{Analysis, Choice, MoveValue, Turn};
use crate::spec::{Clock, Player};

/// Plays games on one thread. It keeps memory and caches between them, which never changes a move.
pub struct Engine {
    players: [LoadedPlayer; 2],
    /// The random numbers of the game that was begun last.
    ties: Random,
}

impl Engine {
    /// An engine whose networks run on `kernel`.
    pub fn new(kernel: Kernel) -> Self {
        Self { players: [LoadedPlayer::new(kernel), LoadedPlayer::new(kernel)], ties: Random::new(0, 0, "ties", 0) }
    }

    /// The kernel that the engine's networks run on.
    pub fn kernel(&self) -> Kernel {
        self.players[0].kernel
    }

    /// Plays one game.
    pub fn play(&mut self, pairing: &Pairing) -> GameRecord {
        self.play_on(pairing, None, &AtomicBool::new(false))
    }

    /// Plays one game, but gives up within moments if another thread sets `abandoned`, which must then stay set.
    pub fn play_unless(&mut self, pairing: &Pairing, abandoned: &AtomicBool) -> Option<GameRecord> {
        let record = self.play_on(pairing, None, abandoned);
        (!abandoned.load(Ordering::Relaxed)).then_some(record)
    }

    /// Plays some games on several engines at once, and gives their records in order. `played` is called after each.
    pub fn play_all(engines: &mut [Self], pairings: &[&Pairing], played: impl Fn() + Sync) -> Vec<GameRecord> {
        let next = AtomicUsize::new(0);
        let records = vec![OnceLock::new(); pairings.len()];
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

    /// Plays some games on this thread, with a `model` that judges for their players of [`crate::Kind::Model`]. The games of one
    /// such player go on at once, as many as there are engines. It gives their records in order, or `None` as [`Self::play_unless`] does.
    pub fn play_together(
        engines: &mut [Self],
        pairings: &[Pairing],
        model: &dyn Model,
        abandoned: &AtomicBool,
    ) -> Result<Option<Vec<GameRecord>>, ModelFailed> {
        let records = &RefCell::new(vec![None; pairings.len()]);
        let first_judged = |&index: &usize| {
            let mut sides = [&pairings[index].first, &pairings[index].second].into_iter();
            sides.find(|side| side.model().is_some()).and_then(Contestant::genome).map(Genome::hash)
        };
        let mut order = Vec::from_iter(0..pairings.len());
        order.sort_by_key(first_judged);
        for group in order.chunk_by(|one, next| first_judged(one) == first_judged(next)) {
            let next = &Cell::new(0);
            let tasks = engines.iter_mut().take(group.len()).map(|engine| {
                move |lane: &Lane<'_>| {
                    while let Some(&index) = group.get(next.replace(next.get() + 1))
                        && !abandoned.load(Ordering::Relaxed)
                    {
                        let record = engine.play_on(&pairings[index], Some(lane), abandoned);
                        records.borrow_mut()[index] = Some(record);
                    }
                }
            });
            Lane::run_all(tasks, model)?;
        }
        Ok(records.take().into_iter().collect::<Option<_>>().filter(|_| !abandoned.load(Ordering::Relaxed)))
    }

    /// Gets ready for a game whose moves the caller asks for one by one, with [`Self::next_move`].
    pub fn begin(&mut self, pairing: &Pairing) {
        if self.players[1].holds(&pairing.first) || self.players[0].holds(&pairing.second) {
            self.players.swap(0, 1);
        }
        for (loaded, contestant) in self.players.iter_mut().zip([&pairing.first, &pairing.second]) {
            loaded.take(contestant, pairing.variant);
        }
        self.new_game(pairing.draw_rules());
        self.ties = Random::new(pairing.seed, 0, "ties", 0);
    }

    /// The index of the next move in the game that was begun, which is not over. `clock` is what the caller's clock
    /// shows for that player, if it keeps one. Once `stop` is set, it soon gives any index. A user's model needs a `lane`.
    pub fn next_move(
        &mut self,
        game: &Game,
        clock: Option<Clock>,
        lane: Option<&Lane<'_>>,
        stop: &AtomicBool,
    ) -> usize {
        let loaded = &mut self.players[usize::from(game.position().turn() != game.variant().first)];
        let turn = Turn { line: game.line(), moves: game.legal(), stop };
        if let Some(index) = lane.and_then(|lane| loaded.choose_in(lane, turn)) {
            return index;
        }
        loaded.tournament.clock = clock.or(loaded.tournament.clock);
        let player = loaded.contestant.as_ref().map_or(Player::Random, Contestant::player);
        loaded.choose(player, turn, &mut self.ties)
    }

    /// The depth and the value of the [`Self::next_move`] that was just given for a game, if a minimax has chosen it.
    pub fn latest_search(&self, game: &Game) -> Option<(u32, MoveValue)> {
        let loaded = &self.players[usize::from(game.position().turn() != game.variant().first)];
        let search = loaded.contestant.as_ref()?.player().search().filter(|_| game.legal().len() > 1)?;
        Some((if search.is_tournament() { loaded.depth } else { search.depth() }, loaded.value))
    }

    /// Has the tournament search start afresh, with a full clock, for a game under these draw rules.
    pub fn new_game(&mut self, draw_rules: DrawRules) {
        self.players.iter_mut().for_each(|loaded| loaded.new_game(draw_rules));
    }

    /// Sets the clock of the player who is asked next, unless that is by [`Self::next_move`].
    pub fn set_clock(&mut self, clock: Option<Clock>) {
        self.players[0].tournament.clock = clock;
    }

    /// Lays out a contestant's weights and gets its memory, so that no move's time goes into that.
    pub fn prepare(&mut self, contestant: &Contestant, variant: Variant) {
        self.players[0].take(contestant, variant);
    }

    /// [`Self::new_game`] for judging a game that others have played, in which only a third occurrence is a draw.
    pub fn new_review(&mut self, draw_rules: DrawRules) {
        self.new_game(draw_rules);
        self.players.iter_mut().for_each(|loaded| loaded.tournament.is_reviewing = true);
    }

    fn play_on(&mut self, pairing: &Pairing, lane: Option<&Lane<'_>>, abandoned: &AtomicBool) -> GameRecord {
        self.begin(pairing);
        let mut opening = pairing.opening.indices().iter();
        let mut game = pairing.game();
        let mut scores = Vec::new();
        while game.ending().is_none() {
            let side = usize::from(game.position().turn() != game.variant().first);
            let set = opening.next();
            let player = [&pairing.first, &pairing.second][side].player();
            let index = match (set, player) {
                (Some(&index), _) => index.into(),
                (None, Player::External(_)) => break,
                (None, _) => self.next_move(&game, None, lane, abandoned),
            };
            if pairing.scored {
                let was_searched = set.is_none() && game.legal().len() > 1 && player.search().is_some();
                scores.push(if was_searched { self.players[side].value.recorded() } else { GameRecord::NO_SCORE });
            }
            game.play(index);
        }
        GameRecord { scores, ..game.record() }
    }

    /// The move that a contestant plays in a position, if there is a legal one.
    pub fn choose(&mut self, contestant: &Contestant, position: &Position, ties: &mut Random) -> Option<Move> {
        let legal = Some(position.legal_moves()).filter(|legal| !legal.is_empty())?;
        self.players[0].take(contestant, position.variant());
        let turn = Turn { line: &[*position], moves: &legal, stop: &AtomicBool::new(false) };
        Some(legal[self.players[0].choose(contestant.player(), turn, ties)])
    }

    /// [`Self::choose`] at the end of a game's `line`. The best move so far comes within moments of another thread's
    /// setting `stop`. A minimax deepens ply by ply up to its depth, and `report` is told of each.
    pub fn think(
        &mut self,
        contestant: &Contestant,
        line: &[Position],
        ties: &mut Random,
        stop: &AtomicBool,
        mut report: impl FnMut(Choice),
    ) -> Option<Choice> {
        let legal = line.last()?.legal_moves();
        match legal[..] {
            [only] => Some(Choice::unsearched(only)),
            _ => self.think_aloud(contestant, line, ties, stop, &mut |choice, _| report(choice)),
        }
    }

    /// [`Self::think`] that also tells `report` of the line that it expects. The tournament search then scores a forced
    /// move too. The exact search gives only the first move of its line.
    pub fn think_aloud(
        &mut self,
        contestant: &Contestant,
        line: &[Position],
        ties: &mut Random,
        stop: &AtomicBool,
        report: &mut dyn FnMut(Choice, &[Move]),
    ) -> Option<Choice> {
        let legal = Some(line.last()?.legal_moves()).filter(|legal| !legal.is_empty())?;
        let loaded = &mut self.players[0];
        let player = contestant.player();
        let turn = Turn { line, moves: &legal, stop };
        loaded.take(contestant, line[0].variant());
        let search = match player.search() {
            Some(search) if search.is_tournament() => {
                return Some(loaded.search_tournament(search, turn, ties, Some(report)));
            }
            Some(search) if legal.len() > 1 => search,
            _ => return Some(Choice::unsearched(legal[loaded.choose(player, turn, ties)])),
        };
        let mut choice = None;
        let judged_before = loaded.exact.evaluations;
        for depth in 1..=search.depth() {
            let played = legal[loaded.choose(player.with_search(search.within_depth(depth)), turn, ties)];
            // A search of one ply is finished although it is stopped, unless it has far too many captures.
            if stop.load(Ordering::Relaxed) && (depth > 1 || search.captures() && loaded.exact.was_cut_short) {
                return choice.or(Some(Choice::unsearched(played)));
            }
            let nodes = loaded.exact.evaluations - judged_before;
            let found = Choice { played, search: Some((depth, loaded.value)), nodes, without_bonus: None };
            report(*choice.insert(found), &[played]);
            if !matches!(loaded.value, MoveValue::Value(_)) {
                break;
            }
        }
        choice
    }

    /// How a contestant scores each move of a position, if it is one that does. The tournament search scores only its best.
    pub fn analyse(&mut self, contestant: &Contestant, position: &Position) -> Option<Analysis> {
        self.analyse_by(None, contestant, position, &AtomicBool::new(false)).ok()?
    }

    /// [`Self::analyse`] for a contestant whose judge may be a user's `model`. Once `stop` is set, it soon gives anything.
    pub fn analyse_by(
        &mut self,
        model: Option<&dyn Model>,
        contestant: &Contestant,
        position: &Position,
        stop: &AtomicBool,
    ) -> Result<Option<Analysis>, ModelFailed> {
        let loaded = &mut self.players[0];
        let mut analysis = None;
        loaded.take(contestant, position.variant());
        match model {
            Some(model) => {
                Lane::run_all([|lane: &Lane<'_>| analysis = loaded.analyse_in(lane, position, stop)], model)?
            }
            None => analysis = loaded.analyse(contestant.player(), position, stop),
        }
        Ok(analysis)
    }

    /// What a position is worth to `player` by a genome's network, before the output's tanh. A network that does not
    /// search has no such view, and gives 0.
    pub fn value(&mut self, genome: &Genome, position: &Position, player: Color) -> f64 {
        let loaded = &mut self.players[0];
        loaded.load(genome);
        let evaluator = loaded.evaluator.as_mut().filter(|_| genome.architecture().kind().searches());
        evaluator.map_or(0.0, |evaluator| evaluator.value(position, player))
    }

    /// What each of some positions is worth to its side to move, by a contestant's judge and before any tanh. A contestant that
    /// judges no positions gives `None`, and so does one whose judge is a user's model.
    pub fn values(&mut self, contestant: &Contestant, variant: Variant, positions: &[Position]) -> Option<Vec<f32>> {
        let loaded = &mut self.players[0];
        loaded.take(contestant, variant);
        loaded.judge(&Position::start(variant))?;
        positions.iter().map(|position| loaded.judge(position).map(|value| value as f32)).collect()
    }

    /// The leaves evaluated by this engine so far. Those found in a cache do not count.
    pub fn evaluations(&self) -> u64 {
        self.players.iter().map(|loaded| loaded.exact.evaluations + loaded.tournament.evaluations).sum()
    }

    /// The CPU time so far of the threads that players with `threads=N` have had beside the caller's.
    pub fn helper_time(&self) -> Duration {
        self.players.iter().map(|loaded| loaded.tournament.helper_time).sum()
    }
}
