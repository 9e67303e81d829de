//! A match on this machine's cores, which may have outside engines in it.

use std::sync::Mutex;

use blondie_draughts::pdn::PdnGame;
use blondie_draughts::{GameRecord, International, Variant, with_variant};
use blondie_engine::{Engine, Kernel, Pairing, Player, PlayerSpec, Random};
use blondie_evolution::{Entrant, Evolution, Report, Round};
use blondie_outside::{HubEngine, Program, ProgramError};

use crate::{RunError, players};

/// A game, and why it was forfeited if it was.
type Played = (GameRecord, Option<String>);

/// Whoever follows a match.
pub trait Observer: Sync {
    /// A game has ended.
    fn played(&self);

    /// An outside engine has forfeited a game, as this sentence says.
    fn forfeited(&self, sentence: &str);
}

/// Plays a match between these `entrants` on so many threads. `write` gets each game, in order.
pub fn play(
    mut contest: Evolution,
    entrants: &[Entrant],
    (threads, kernel): (usize, Kernel),
    observer: &impl Observer,
    mut write: Option<impl FnMut(&PdnGame) -> std::io::Result<()>>,
) -> Result<Report, RunError> {
    let mut programs = Vec::new();
    for entrant in entrants {
        programs.extend(players::program(PlayerSpec::parse(&entrant.label)?)?);
    }
    let mut engines: Vec<Engine> = (0..threads).map(|_| Engine::new(kernel)).collect();
    loop {
        let round = contest.plan();
        let pairings: Vec<_> = round.games.iter().map(|game| &game.pairing).collect();
        let (records, forfeits) = match programs[..] {
            [] => (Engine::play_all(&mut engines, &pairings, || observer.played()), Vec::new()),
            _ => play_all(&mut engines, &programs, &round, observer)?.into_iter().unzip(),
        };
        if let Some(write) = &mut write {
            for (index, record) in records.iter().enumerate() {
                let forfeit = forfeits.get(index).and_then(Option::as_deref);
                write(&with_variant!(pairings[index].variant, V => as_pdn::<V>(&round, index, record, forfeit)))?;
            }
        }
        if let Some(report) = contest.learn(&round, &records).and_then(|generation| generation.report) {
            return Ok(report);
        }
    }
}

fn as_pdn<V: Variant>(round: &Round, index: usize, record: &GameRecord, forfeit: Option<&str>) -> PdnGame {
    let start = round.games[index].pairing.opening.start::<V>();
    let [first, second] = round.games[index].labels.clone().unwrap_or_default();
    let game = PdnGame::new(start, start.decode(&record.moves).unwrap_or_default(), Some(record.outcome))
        .with_tag("Event", "match");
    let game = game.with_tag("Round", format!("{}.{}", round.generation, index + 1)).with_players(&first, &second);
    game.with_tag("Termination", forfeit.map_or(record.ending.name().into(), |reason| format!("forfeit: {reason}")))
}

/// Plays a round, with a process of each program for each engine.
fn play_all(
    engines: &mut [Engine],
    programs: &[Program],
    round: &Round,
    observer: &impl Observer,
) -> Result<Vec<Played>, ProgramError> {
    let queue = Mutex::new(round.games.iter().enumerate());
    let play_some = |engine: &mut Engine| {
        let (mut outside, mut games) = (programs.iter().map(HubEngine::new).collect::<Vec<_>>(), Vec::new());
        while let Some((index, game)) = queue.lock().ok().and_then(|mut queue| queue.next()) {
            let (record, forfeit) = play_one(engine, &mut outside, &game.pairing)?;
            if let (Some(reason), Some(labels)) = (&forfeit, &game.labels) {
                let (loser, ply) = (&labels[record.plies as usize % 2], record.plies + 1);
                observer.forfeited(&format!("{loser} forfeits game {} at ply {ply}: {reason}", index + 1));
            }
            games.push((index, (record, forfeit)));
            observer.played();
        }
        Ok(games)
    };
    let shares = std::thread::scope(|scope| {
        let threads: Vec<_> = engines.iter_mut().map(|engine| scope.spawn(|| play_some(engine))).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect::<Result<Vec<_>, ProgramError>>()
    });
    let mut games = shares?.concat();
    games.sort_by_key(|(index, _)| *index);
    Ok(games.into_iter().map(|(_, game)| game).collect())
}

fn play_one(engine: &mut Engine, outside: &mut [HubEngine<'_>], pairing: &Pairing) -> Result<Played, ProgramError> {
    let (mut game, mut ties) = (pairing.game::<International>(), Random::new(pairing.seed, 0, "ties", 0));
    pairing.opening.indices().iter().for_each(|&index| game.play(index.into()));
    outside.iter_mut().for_each(HubEngine::new_game);
    let mut moves = game.line()[0].decode(pairing.opening.indices()).unwrap_or_default();
    while game.ending().is_none() {
        let contestant = if game.plies() % 2 == 0 { &pairing.first } else { &pairing.second };
        let chosen = match outside.iter_mut().find(|engine| contestant.player() == Player::Outside(engine.program.id()))
        {
            Some(engine) => match engine.choose(game.position(), &moves)? {
                Ok(chosen) => chosen,
                Err(reason) => return Ok((game.record(), Some(reason))),
            },
            None => engine.choose_after(contestant, game.line(), &mut ties).unwrap_or_default(),
        };
        game.play_move(chosen);
        moves.push(chosen);
    }
    Ok((game.record(), None))
}
