//! One of Blondie's players as a follower, which a DXP program calls.

use std::io;
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use blondie_draughts::{Color, DrawRules, Position};
use blondie_engine::{Clock, Engine, Kernel, Random};

use super::NAME;
use super::connection::Connection;
use super::message::{Message, Reason, Request};
use crate::level::Level;
use crate::own_player::{OwnPlayer, until_hurried};
use crate::process::Silence;
use crate::squares;

/// The most callers at once. Each has a thread and a hash table.
const MOST_CALLERS: usize = 64;
/// A game is ended after so many plies.
const MOST_PLIES: usize = 2000;
/// How long a caller may be silent between games, and in a game without a clock.
const PATIENCE: Duration = Duration::from_secs(3600);
/// How far a caller may go past its clock.
const OVERTIME: Duration = Duration::from_secs(5);
/// The first move follows the acceptance no sooner than this. pydraughts loses a message that comes right behind another.
const FIRST_MOVE_DELAY: Duration = Duration::from_millis(50);

/// A player that any number of programs can call.
pub struct DxpServer {
    /// Who plays.
    pub player: OwnPlayer,
    /// The kernel of the player's network.
    pub kernel: Kernel,
    /// Seeds a player that breaks ties at random.
    pub seed: u64,
}

impl DxpServer {
    /// Serves each caller on a thread of its own, for as long as the process lives. `report` gets a sentence for each game.
    pub fn serve(&self, listener: &TcpListener, report: &(dyn Fn(&str) + Sync)) {
        let callers = &AtomicUsize::new(0);
        std::thread::scope(|scope| {
            for stream in listener.incoming().flatten().filter(|_| callers.load(Ordering::Relaxed) < MOST_CALLERS) {
                callers.fetch_add(1, Ordering::Relaxed);
                scope.spawn(move || {
                    if let Err(error) = self.serve_caller(stream, report) {
                        tracing::warn!("a caller is dropped: {error}");
                    }
                    callers.fetch_sub(1, Ordering::Relaxed);
                });
            }
        });
    }

    fn serve_caller(&self, stream: TcpStream, report: &dyn Fn(&str)) -> io::Result<()> {
        let mut caller = Caller {
            player: &self.player,
            connection: Connection::new(stream)?,
            engine: Engine::new(self.kernel),
            ties: Random::new(self.seed, 0, "ties", 0),
        };
        loop {
            let request = match caller.hear(PATIENCE) {
                Ok(Message::GameRequest(request)) => request,
                Ok(Message::GameEnd(_, true)) | Err(_) => return Ok(()),
                // Among these is the confirmation of an end that this side has sent.
                Ok(_) => continue,
            };
            let outcome = caller.play(&request);
            let (Ok(words) | Err(words)) = &outcome;
            report(&format!("The game against {:?} is over: {words}.", request.name));
            if outcome.is_err() {
                return Ok(());
            }
        }
    }
}

/// One connection, and the player's side of its games.
struct Caller<'a> {
    player: &'a OwnPlayer,
    connection: Connection,
    engine: Engine,
    ties: Random,
}

impl Caller<'_> {
    /// The error is why the caller forfeits.
    fn hear(&mut self, patience: Duration) -> Result<Message, String> {
        self.connection.hear(Instant::now() + patience, &AtomicBool::new(false)).map_err(|silence| match silence {
            Silence::TimeIsUp => "it ran out of time".into(),
            Silence::Ended(reason) => reason,
        })
    }

    /// Ends the game, and says why.
    fn end(&self, reason: Reason, words: String) -> String {
        self.connection.say(&Message::GameEnd(reason, false));
        words
    }

    /// The first position of a game that is accepted.
    fn accept(&mut self, request: &Request) -> Result<Position, String> {
        let start = match request.start(self.player.variant) {
            _ if request.version != 1 => Err((1, format!("its version {} of DXP is unknown", request.version))),
            Ok(start) if !start.can_move() => Err((2, "its position has no legal move".into())),
            Ok(start) => Ok(start),
            Err(_) => Err((2, format!("its position is not one of {} draughts", self.player.variant))),
        };
        self.connection.say(&Message::GameAccept(NAME.into(), start.as_ref().err().map_or(0, |(code, _)| *code)));
        start.map_err(|(_, words)| words)
    }

    /// Plays a game, and says how it has ended. After an error the caller is dropped.
    fn play(&mut self, request: &Request) -> Result<String, String> {
        let moves = Some(request.moves).filter(|&moves| moves > 0);
        let full =
            Some(Clock { moves, time: request.time, increment: Duration::ZERO }).filter(|full| !full.time.is_zero());
        self.engine.new_game(DrawRules::tournament(u32::MAX));
        self.engine.prepare(&self.player.within(Level::on_clock(full)).0, self.player.variant);
        let mut line = match self.accept(request) {
            Ok(start) => vec![start],
            Err(words) => return Ok(format!("it was refused, since {words}")),
        };
        // The time that the player has taken, and its opponent.
        let mut spent = [Duration::ZERO; 2];
        loop {
            let began = Instant::now();
            let position = line[line.len() - 1];
            let is_own_turn = position.turn() == request.follower;
            let made = (line.len() as u32 - 1) / 2;
            if !is_own_turn {
                let patience = full.map_or(PATIENCE, |full| (full.time + OVERTIME).saturating_sub(spent[1]));
                if let Some(words) = self.follow(&mut line, patience)? {
                    return Ok(words);
                }
            } else if !position.can_move() {
                let reason = if position.winner() == request.follower { Reason::Win } else { Reason::Loss };
                return Ok(self.end(reason, format!("{} has won", position.winner())));
            } else if Some(made) == moves || line.len() > MOST_PLIES {
                return Ok(self.end(Reason::Unknown, format!("its {made} moves are played")));
            } else {
                let left = |full: Clock| Clock {
                    moves: moves.map(|moves| moves - made),
                    time: full.time.saturating_sub(spent[0]),
                    ..full
                };
                self.make_move(&mut line, full.map(left));
            }
            spent[usize::from(!is_own_turn)] += began.elapsed();
        }
    }

    /// Searches the last position of a `line`, which has a legal move, and plays that.
    fn make_move(&mut self, line: &mut Vec<Position>, clock: Option<Clock>) {
        let began = Instant::now();
        let position = line[line.len() - 1];
        let level = Level::on_clock(clock);
        let (contestant, clock) = self.player.within(level);
        if clock.is_some() {
            self.engine.set_clock(clock);
        }
        let most_time = level.most_time(&contestant).unwrap_or(Duration::MAX);
        let is_closed = &*self.connection.is_closed;
        let is_hurried = || began.elapsed() > most_time || is_closed.load(Ordering::Relaxed);
        let choice = until_hurried(is_hurried, |stop| self.engine.think(&contestant, line, &mut self.ties, stop, drop));
        let played = choice.expect("the position has a legal move").played;
        if line.len() == 1 {
            std::thread::sleep(FIRST_MOVE_DELAY.saturating_sub(began.elapsed()));
        }
        self.connection
            .say(&Message::Move(began.elapsed().as_secs() as u32, squares::numbers(position.variant(), played)));
        line.push(position.after(played));
    }

    /// Takes the caller's next message in its turn. If that ends the game, the result says how.
    fn follow(&mut self, line: &mut Vec<Position>, patience: Duration) -> Result<Option<String>, String> {
        let position = line[line.len() - 1];
        match self
            .hear(patience)
            .map_err(|reason| self.end(Reason::Win, format!("the caller forfeits, since {reason}")))?
        {
            Message::Move(_, numbers) => match squares::find_move(&position, &numbers) {
                Some(played) => line.push(position.after(played)),
                None => {
                    let words = format!(
                        "the caller forfeits, since its move from {} to {} is illegal in {position}",
                        numbers[0], numbers[1]
                    );
                    return Ok(Some(self.end(Reason::Win, words)));
                }
            },
            Message::GameEnd(reason, is_last) => {
                self.connection.say(&Message::GameEnd(Reason::Unknown, is_last));
                let words = match reason {
                    Reason::Unknown => "the caller has ended it",
                    Reason::Loss => "the caller has lost",
                    Reason::Draw => "the caller calls it a draw",
                    Reason::Win => "the caller claims the win",
                };
                return if is_last { Err(words.into()) } else { Ok(Some(words.into())) };
            }
            Message::BackRequest(number, side) => {
                let kept = positions_until(&line[0], number, side).filter(|&kept| kept <= line.len());
                line.truncate(kept.unwrap_or(line.len()));
                self.connection.say(&Message::BackAccept(if kept.is_some() { 0 } else { 2 }));
            }
            Message::GameRequest(_) => self.connection.say(&Message::GameAccept(NAME.into(), 2)),
            Message::GameAccept(..) | Message::BackAccept(_) | Message::Chat(_) => {}
        }
        Ok(None)
    }
}

/// How many positions a game has, up to the one in which a `side` makes the move of this `number`.
fn positions_until(start: &Position, number: u32, side: Color) -> Option<usize> {
    let place = |side| usize::from(side != start.variant().first);
    (2 * number.checked_sub(1)? as usize + place(side)).checked_sub(place(start.turn())).map(|plies| plies + 1)
}
