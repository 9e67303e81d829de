//! A match on this machine's cores, which may have external engines in it.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc;

use blondie_draughts::GameRecord;
use blondie_engine::{Kernel, Lane, Pairing, check_hash_memory};
use blondie_engines::ProgramError;
use blondie_input::save::Output;
use blondie_methods::{Entrant, Match, Report, Round};
use blondie_players::Lineup;
use blondie_runs::Refusal;

use crate::MatchError;
use crate::game_log::GameLog;
use crate::notation::as_pdn;
use crate::referee::{Conduct, Played, Referee};

/// What happens during a match.
pub enum Event<'a> {
    /// A game has ended. The match has played so many games, of at most so many.
    Played(u64, u64),
    /// A player has forfeited a game, as this sentence says.
    Forfeited(&'a str),
}

/// What a match has shown.
#[derive(Default)]
pub struct Results {
    /// A match that was stopped before its first pairs of games has none.
    pub report: Option<Report>,
    /// For the places of a player and its opponent, how the first behaved. Nobody measures that on a cluster.
    pub conduct: HashMap<[usize; 2], Conduct>,
    /// Whether the match was stopped before its end.
    pub is_partial: bool,
}

impl Results {
    fn count(&mut self, [first, second]: [usize; 2], conduct: [Conduct; 2]) {
        for (places, more) in [[first, second], [second, first]].into_iter().zip(conduct) {
            let total = self.conduct.entry(places).or_default();
            total.forfeits += more.forfeits;
            total.choices += more.choices;
            total.cpu_time += more.cpu_time;
        }
    }
}

/// Plays a match between these players, to its end or until `stop` is set. An error sets `stop` too. Without a number of
/// `threads`, it takes as many as fit the machine. The `pdn` file gets the games that have ended.
pub fn play(
    mut contest: Match,
    lineup: &Lineup,
    (threads, kernel): (Option<usize>, Kernel),
    stop: &AtomicBool,
    pdn: Option<Output>,
    observer: &mut dyn FnMut(Event<'_>),
) -> Result<Results, MatchError> {
    let threads = threads.unwrap_or_else(|| lineup.games_at_once());
    let mut log = pdn.map(GameLog::new).transpose()?;
    lineup.get_ready()?;
    let entrants = lineup.entrants();
    let mut referees: Vec<Option<Referee<'_>>> = (0..threads).map(|_| None).collect();
    let mut results = Results::default();
    let mut earlier_games = 0;
    let mut done = 0;
    let total = contest.games_left();
    let results = loop {
        let round = contest.plan();
        if earlier_games == 0 {
            let needed = |pairing: &Pairing| pairing.first.hash_megabytes() + pairing.second.hash_megabytes();
            let a_game = round.games.iter().map(|game| needed(&game.pairing)).fold(0, u64::max);
            check_hash_memory(a_game * threads.min(round.games.len()) as u64).map_err(Refusal::new)?;
        }
        let mut records: Vec<Option<GameRecord>> = vec![None; round.games.len()];
        let take = |index: usize, played: Played| {
            let number = earlier_games + index as u64;
            let places = places(&round, index, entrants);
            if let Some((side, reason)) = &played.forfeit {
                let loser = &entrants[places[*side]].label;
                let ply = played.record.plies + 1;
                observer(Event::Forfeited(&format!("{loser} forfeits game {} at ply {ply}: {reason}", number + 1)));
            }
            results.count(places, played.conduct);
            if let Some(log) = &mut log {
                log.add(number, &as_pdn(&round, index, lineup, places, &played))?;
            }
            records[index] = Some(played.record);
            done += 1;
            observer(Event::Played(done, total));
            Ok(())
        };
        if let Err(error) = play_round(&round, lineup, &mut referees, kernel, stop, take) {
            break Err(error);
        } else if records.contains(&None) {
            break Ok(Results { report: contest.report_so_far(&records), is_partial: true, ..results });
        }
        earlier_games += records.len() as u64;
        let records: Vec<GameRecord> = records.into_iter().flatten().collect();
        contest.learn(&round, &records);
        if let report @ Some(_) = contest.report() {
            break Ok(Results { report, ..results });
        }
    };
    let logged = log.map(GameLog::finish).transpose();
    results.and_then(|results| Ok(logged.map(|_| results)?))
}

/// Plays a round with a thread for each referee, or with a lane if there are searchers, and has `take` take each game as it ends.
fn play_round<'a>(
    round: &Round,
    lineup: &'a Lineup,
    referees: &mut [Option<Referee<'a>>],
    kernel: Kernel,
    stop: &'a AtomicBool,
    mut take: impl FnMut(usize, Played) -> Result<(), MatchError>,
) -> Result<(), MatchError> {
    let next = AtomicUsize::new(0);
    let (ended, games) = mpsc::channel();
    let play_next = |referee: &mut Option<Referee<'a>>, lane: Option<&Lane<'_>>| -> Result<_, ProgramError> {
        let index = next.fetch_add(1, Ordering::Relaxed);
        let Some(game) = round.games.get(index).filter(|_| !stop.load(Ordering::Relaxed)) else { return Ok(None) };
        let referee = match referee {
            Some(referee) => referee,
            None => referee.insert(Referee::new(lineup, kernel, stop)?),
        };
        let played = referee.play(&game.pairing, places(round, index, lineup.entrants()), lane)?;
        Ok(played.map(|played| (index, played)))
    };
    std::thread::scope(|scope| {
        let play_next = &play_next;
        let tasks = referees.iter_mut().take(round.games.len()).map(move |referee| {
            let ended = ended.clone();
            move |lane: Option<&Lane<'_>>| {
                _ = std::iter::from_fn(|| play_next(referee, lane).transpose())
                    .try_for_each(|game| ended.send(game).map_err(drop));
            }
        });
        match lineup.model() {
            None => tasks.for_each(|mut task| drop(scope.spawn(move || task(None)))),
            Some(model) => drop(scope.spawn(move || {
                let tasks = tasks.map(|mut task| move |lane: &Lane<'_>| task(Some(lane)));
                stop.fetch_or(Lane::run_all(tasks, model).is_err(), Ordering::Relaxed);
            })),
        }
        let mut outcome = Ok(());
        for game in games {
            let taken = game.map_err(MatchError::from).and_then(|(index, played)| take(index, played));
            // An engine that is cut off by the stop has not failed.
            if taken.is_err() && !stop.swap(true, Ordering::Relaxed) {
                outcome = taken;
            }
        }
        outcome
    })
}

/// The places of a game's first and second player among the entrants. Two players of one name take turns to be first.
fn places(round: &Round, index: usize, entrants: &[Entrant]) -> [usize; 2] {
    let labels = round.games[index].labels.clone().unwrap_or_default();
    let [first, second] = labels.map(|label| entrants.iter().take_while(|entrant| entrant.label != label).count());
    if first == second { [index % 2, 1 - index % 2] } else { [first, second] }
}
