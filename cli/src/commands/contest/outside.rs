//! The games of a match that has outside engines in it.

use std::sync::Mutex;

use anyhow::{Result, anyhow};
use blondie_draughts::{Game, GameRecord, International};
use blondie_engine::{Pairing, Player, Random, Table};
use blondie_evolution::{Entrant, Round};

use crate::hub::client::{Engine, Program};
use crate::output;
use crate::player::Name;

/// A game, and why it was forfeited if it was.
type Played = (GameRecord, Option<String>);

pub fn programs(entrants: &[Entrant]) -> Result<Vec<Program>> {
    let outside = entrants.iter().filter(|entrant| matches!(entrant.contestant.player(), Player::Outside(_)));
    outside.map(|entrant| Program::named(&Name::parse(&entrant.label)?)).collect()
}

/// Plays a round, with a process of each program for each table. `played` is called after each game.
pub fn play_all(
    tables: &mut [Table],
    programs: &[Program],
    round: &Round,
    played: impl Fn() + Sync,
) -> Result<Vec<Played>> {
    let queue = Mutex::new(round.games.iter().enumerate());
    let play_some = |table: &mut Table| {
        let (mut engines, mut games) = (programs.iter().map(Engine::new).collect::<Vec<_>>(), Vec::new());
        while let Some((index, game)) = queue.lock().ok().and_then(|mut queue| queue.next()) {
            let (record, forfeit) = play(table, &mut engines, &game.pairing)?;
            if let (Some(reason), Some(labels)) = (&forfeit, &game.labels) {
                let (loser, ply) = (&labels[record.plies as usize % 2], record.plies + 1);
                output::note(format_args!("{loser} forfeits game {} at ply {ply}: {reason}", index + 1));
            }
            games.push((index, (record, forfeit)));
            played();
        }
        anyhow::Ok(games)
    };
    let shares = std::thread::scope(|scope| {
        let threads: Vec<_> = tables.iter_mut().map(|table| scope.spawn(|| play_some(table))).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().map_err(|_| anyhow!("a game panicked"))?)
            .collect::<Result<Vec<_>>>()
    });
    let mut games = shares?.concat();
    games.sort_by_key(|(index, _)| *index);
    Ok(games.into_iter().map(|(_, game)| game).collect())
}

fn play(table: &mut Table, engines: &mut [Engine<'_>], pairing: &Pairing) -> Result<Played> {
    let (mut game, mut ties) =
        (Game::<International>::new(pairing.draw_rules()), Random::new(pairing.seed, 0, "ties", 0));
    pairing.opening.indices().iter().for_each(|&index| game.play(index.into()));
    engines.iter_mut().for_each(Engine::new_game);
    let mut moves = game.line()[0].decode(pairing.opening.indices())?;
    while game.ending().is_none() {
        let contestant = if game.plies() % 2 == 0 { &pairing.first } else { &pairing.second };
        let chosen = match engines.iter_mut().find(|engine| contestant.player() == Player::Outside(engine.program.id()))
        {
            Some(engine) => match engine.choose(game.position(), &moves)? {
                Ok(chosen) => chosen,
                Err(reason) => return Ok((game.record(), Some(reason))),
            },
            None => table.choose_after(contestant, game.line(), &mut ties).unwrap_or_default(),
        };
        game.play_move(chosen);
        moves.push(chosen);
    }
    Ok((game.record(), None))
}
