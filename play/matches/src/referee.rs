//! Runs one game at a time: asks each side for its moves, and keeps the clocks.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use blondie_draughts::{Game, GameRecord, Move};
use blondie_engine::{Clock, Engine, Kernel, Lane, Pairing, ScoreScale};
use blondie_engines::{Answer, ExternalEngine, ProgramError};
use blondie_players::Lineup;
use cpu_time::ThreadTime;

const SIGNAL_DELAY: Duration = Duration::from_millis(50);

/// How a player has behaved in some games, beside their results.
#[derive(Clone, Copy, Debug, Default)]
pub struct Conduct {
    /// The games that the player has forfeited.
    pub forfeits: u32,
    /// The player's moves that were not forced.
    pub choices: u64,
    /// The time of the moves that were not forced.
    pub cpu_time: Duration,
}

/// A game that has ended.
pub(super) struct Played {
    pub record: GameRecord,
    /// How the first player has behaved, and the second.
    pub conduct: [Conduct; 2],
    /// What is known of each move after the opening.
    pub answers: Vec<Answer>,
    /// The side that has forfeited, and why.
    pub forfeit: Option<(usize, String)>,
}

/// One thread's players.
pub(crate) struct Referee<'a> {
    engine: Engine,
    /// For each entrant that is another program.
    external: Vec<Option<Box<dyn ExternalEngine + 'a>>>,
    /// For each entrant, how its values become men.
    scales: Vec<ScoreScale>,
    lineup: &'a Lineup,
    stop: &'a AtomicBool,
}

impl<'a> Referee<'a> {
    /// Starts each entrant's program, if it has one.
    pub fn new(lineup: &'a Lineup, kernel: Kernel, stop: &'a AtomicBool) -> Result<Self, ProgramError> {
        let external = (0..lineup.entrants().len())
            .map(|place| lineup.program(place).map(|own| own.start(lineup.variant, stop)).transpose());
        let mut engine = Engine::new(kernel);
        let scales = lineup.entrants().iter().map(|own| engine.score_scale(&own.contestant, lineup.variant)).collect();
        Ok(Self { engine, external: external.collect::<Result<_, _>>()?, scales, lineup, stop })
    }

    /// Plays a game between the entrants at these `places`. One during which the match is stopped counts for nothing.
    pub(super) fn play(
        &mut self,
        pairing: &Pairing,
        places: [usize; 2],
        lane: Option<&Lane<'_>>,
    ) -> Result<Option<Played>, ProgramError> {
        self.engine.begin(pairing);
        let mut game = pairing.game();
        let mut moves = Vec::new();
        for &index in pairing.opening.indices() {
            if game.ending().is_none() {
                moves.push(game.legal()[usize::from(index)]);
                game.play(index.into());
            }
        }
        for (place, side) in places.into_iter().zip([pairing.variant.first, !pairing.variant.first]) {
            self.external[place].iter_mut().try_for_each(|engine| engine.new_game(&game, side))?;
        }
        let full = places.map(|place| self.lineup.clock(place));
        let mut clocks = full;
        let mut answers = Vec::new();
        let mut conduct = [Conduct::default(); 2];
        let mut forfeit = None;
        while game.ending().is_none() && !self.stop.load(Ordering::Relaxed) {
            let side = usize::from(game.position().turn() != pairing.variant.first);
            match self.ask(places[side], (&game, &moves), clocks[side], lane, &mut conduct[side]) {
                Ok(answer) => {
                    clocks[side] = clocks[side].zip(full[side]).map(|(left, full)| left.after(answer.time, full));
                    game.play_move(answer.played);
                    moves.push(answer.played);
                    answers.push(answer);
                }
                Err(reason) => {
                    // A signal that has ended an engine may be on its way to this process too.
                    std::thread::sleep(SIGNAL_DELAY);
                    conduct[side].forfeits = 1;
                    forfeit = Some((side, reason));
                    break;
                }
            }
        }
        for place in places {
            self.external[place].iter_mut().for_each(|engine| engine.end_game(&game));
        }
        Ok((!self.stop.load(Ordering::Relaxed)).then(|| Played { record: game.record(), conduct, answers, forfeit }))
    }

    /// The move of the entrant at `place` at the start of a pairing's game, in which it has that side, or why it has none.
    pub fn first_move(&mut self, pairing: &Pairing, place: usize) -> Result<Result<Move, String>, ProgramError> {
        self.engine.begin(pairing);
        let game = pairing.game();
        self.external[place].iter_mut().try_for_each(|engine| engine.new_game(&game, game.position().turn()))?;
        let answer = self.ask(place, (&game, &[]), self.lineup.clock(place), None, &mut Conduct::default());
        self.external[place].iter_mut().for_each(|engine| engine.end_game(&game));
        Ok(answer.map(|answer| answer.played))
    }

    /// An entrant's move, or why it forfeits.
    fn ask(
        &mut self,
        place: usize,
        (game, moves): (&Game, &[Move]),
        clock: Option<Clock>,
        lane: Option<&Lane<'_>>,
        conduct: &mut Conduct,
    ) -> Result<Answer, String> {
        let began = Instant::now();
        let (answer, cpu_time) = match &mut self.external[place] {
            Some(engine) => {
                let before = engine.cpu_time();
                let answer = engine.choose(game, moves, clock)?;
                let spent = engine.cpu_time().zip(before).map(|(after, before)| after.saturating_sub(before));
                (answer, spent.unwrap_or(answer.time))
            }
            None if let Some(function) = self.lineup.function(place) => {
                let played = function.choose(game.clone());
                self.stop.fetch_or(played.is_none(), Ordering::Relaxed);
                (Answer::bare(played.ok_or("it has failed")?, began.elapsed()), began.elapsed())
            }
            None if game.legal().len() == 1 => return Ok(Answer::bare(game.legal()[0], Duration::ZERO)),
            None => {
                // The thread's time would include that of the other lanes.
                let cpu_time = || lane.map_or_else(|| ThreadTime::now().as_duration(), Lane::time);
                let before = cpu_time();
                let helpers = self.engine.helper_time();
                let played = game.legal()[self.engine.next_move(game, clock, lane, self.stop)];
                let time = began.elapsed();
                if clock.is_some_and(|left| time > left.time) {
                    return Err("it ran out of time".into());
                }
                let (depth, value) = self.engine.latest_search(game).unzip();
                let score = value.map(|value| self.scales[place].engine_score(value, game.position()));
                (Answer { played, time, score, depth }, cpu_time() - before + (self.engine.helper_time() - helpers))
            }
        };
        if game.legal().len() > 1 {
            conduct.choices += 1;
            conduct.cpu_time += cpu_time;
        }
        Ok(answer)
    }
}
