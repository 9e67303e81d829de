//! Runs one game at a time: asks each side for its moves, and keeps the clocks.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use blondie_draughts::{Game, GameRecord, Move};
use blondie_engine::{Engine, Kernel, Lane, Pairing};
use blondie_engines::{HubEngine, Program, ProgramError};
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
    /// The side that has forfeited, and why.
    pub forfeit: Option<(usize, String)>,
}

/// One thread's players.
pub(crate) struct Referee<'a> {
    engine: Engine,
    /// For each entrant that is another program.
    external: Vec<Option<(&'a Program, HubEngine<'a>)>>,
    lineup: &'a Lineup,
    stop: &'a AtomicBool,
}

impl<'a> Referee<'a> {
    /// Starts each entrant's program, if it has one.
    pub fn new(lineup: &'a Lineup, kernel: Kernel, stop: &'a AtomicBool) -> Result<Self, ProgramError> {
        let start = |program| Ok((program, HubEngine::start(program, lineup.variant, stop)?));
        let external = (0..lineup.entrants().len()).map(|place| lineup.program(place).map(start).transpose());
        Ok(Self { engine: Engine::new(kernel), external: external.collect::<Result<_, _>>()?, lineup, stop })
    }

    /// Plays a game between the entrants at these `places`. One during which the match is stopped counts for nothing.
    pub(super) fn play(
        &mut self,
        pairing: &Pairing,
        places: [usize; 2],
        lane: Option<&Lane<'_>>,
    ) -> Result<Option<Played>, ProgramError> {
        self.engine.begin(pairing);
        let mut clocks =
            [&pairing.first, &pairing.second].map(|own| own.player().search().and_then(|search| search.clock()));
        for (clock, place) in clocks.iter_mut().zip(places) {
            if let Some((program, engine)) = &mut self.external[place] {
                engine.new_game()?;
                *clock = program.clock;
            }
        }
        let mut time_left = clocks.map(|clock| clock.map(|clock| clock.base()));
        let mut game = pairing.game();
        let mut moves = Vec::new();
        let mut opening = pairing.opening.indices().iter();
        let mut conduct = [Conduct::default(); 2];
        let mut forfeit = None;
        while game.ending().is_none() && !self.stop.load(Ordering::Relaxed) {
            let side = usize::from(game.position().turn() != pairing.variant.first);
            let chosen = match opening.next() {
                Some(&index) => Ok(game.legal()[usize::from(index)]),
                None => {
                    let began = Instant::now();
                    let chosen = self.ask(places[side], (&game, &moves), time_left[side], lane, &mut conduct[side]);
                    let increment = clocks[side].map_or(Duration::ZERO, |clock| clock.increment());
                    time_left[side] = time_left[side].map(|left| left.saturating_sub(began.elapsed()) + increment);
                    chosen
                }
            };
            match chosen {
                Ok(played) => {
                    game.play_move(played);
                    moves.push(played);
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
        Ok((!self.stop.load(Ordering::Relaxed)).then(|| Played { record: game.record(), conduct, forfeit }))
    }

    /// The move of the entrant at `place` at the start of a pairing's game, in which it has that side, or why it has none.
    pub fn first_move(&mut self, pairing: &Pairing, place: usize) -> Result<Result<Move, String>, ProgramError> {
        self.engine.begin(pairing);
        let mut clock = None;
        if let Some((program, engine)) = &mut self.external[place] {
            engine.new_game()?;
            clock = program.clock.map(|clock| clock.base());
        }
        Ok(self.ask(place, (&pairing.game(), &[]), clock, None, &mut Conduct::default()))
    }

    /// An entrant's move, or why it forfeits.
    fn ask(
        &mut self,
        place: usize,
        (game, moves): (&Game, &[Move]),
        time_left: Option<Duration>,
        lane: Option<&Lane<'_>>,
        conduct: &mut Conduct,
    ) -> Result<Move, String> {
        let began = Instant::now();
        let (played, cpu_time) = match &mut self.external[place] {
            Some((_, engine)) => {
                let before = engine.cpu_time();
                let played = engine.choose(game, moves, time_left)?;
                let spent = engine.cpu_time().zip(before).map(|(after, before)| after.saturating_sub(before));
                (played, spent.unwrap_or_else(|| began.elapsed()))
            }
            None if let Some(function) = self.lineup.function(place) => {
                let played = function.choose(game.clone());
                self.stop.fetch_or(played.is_none(), Ordering::Relaxed);
                (played.ok_or("it has failed")?, began.elapsed())
            }
            None if game.legal().len() == 1 => return Ok(game.legal()[0]),
            None => {
                // The thread's time would include that of the other lanes.
                let clock = || lane.map_or_else(|| ThreadTime::now().as_duration(), Lane::time);
                let before = clock();
                let helpers = self.engine.helper_time();
                let played = game.legal()[self.engine.next_move(game, time_left, lane, self.stop)];
                if time_left.is_some_and(|left| began.elapsed() > left) {
                    return Err("it ran out of time".into());
                }
                (played, clock() - before + (self.engine.helper_time() - helpers))
            }
        };
        if game.legal().len() > 1 {
            conduct.choices += 1;
            conduct.cpu_time += cpu_time;
        }
        Ok(played)
    }
}
