//! A program that is called over DXP, with Blondie as the initiator.
//!
//! Only the side to move may end a game. So the opponent's move is held back until the program is asked for its own, and until
//! then the game can be ended.

use std::io;
use std::net::{TcpStream, ToSocketAddrs};
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use blondie_draughts::{Color, Game, Move, Position};
use blondie_engine::Clock;

use super::NAME;
use super::connection::Connection;
use super::message::{Message, Reason, Request};
use crate::external::{Answer, CLOCK_MARGIN, ExternalEngine, GRACE};
use crate::process::Silence;
use crate::program::{Program, ProgramError};
use crate::remote::USUAL_CLOCK;
use crate::squares;

pub struct DxpEngine<'a> {
    program: &'a Program,
    stop: &'a AtomicBool,
    /// It is made again after a forfeit.
    connection: Option<Connection>,
    side: Color,
    /// The position in the program's game, and how many moves it has made there. Between two of its games there is none.
    known: Option<(Position, u32)>,
    has_accepted_a_game: bool,
}

impl<'a> DxpEngine<'a> {
    /// The program is called when its first game begins.
    pub fn new(program: &'a Program, stop: &'a AtomicBool) -> Self {
        Self { program, stop, connection: None, side: Color::White, known: None, has_accepted_a_game: false }
    }

    fn grace(&self) -> Duration {
        self.program.timeout.unwrap_or(GRACE)
    }

    fn connect(&self) -> io::Result<Connection> {
        let mut stream = Err(io::ErrorKind::NotFound.into());
        for address in self.program.name().to_socket_addrs()? {
            stream = stream.or_else(|_: io::Error| TcpStream::connect_timeout(&address, self.grace()));
        }
        Connection::new(stream?)
    }

    /// Sends a message, if there is one, and waits for the answer. `late` is the reason if none comes.
    fn ask(&mut self, message: Option<Message>, patience: Duration, late: &str) -> Result<Message, String> {
        let connection = self.connection.as_mut().ok_or("it is not connected")?;
        message.iter().for_each(|message| connection.say(message));
        let deadline = Instant::now() + patience;
        loop {
            match connection.hear(deadline, self.stop) {
                Ok(Message::BackRequest(..)) => connection.say(&Message::BackAccept(1)),
                Ok(answer) => return Ok(answer),
                Err(Silence::TimeIsUp) => return Err(late.into()),
                Err(Silence::Ended(reason)) => return Err(reason),
            }
        }
    }

    /// Begins a game of the program's from this position.
    fn request(&mut self, start: &Position) -> Result<(), String> {
        if self.connection.is_none() {
            self.connection = Some(self.connect().map_err(|error| format!("it cannot be reached: {error}"))?);
        }
        self.connection.iter_mut().for_each(|connection| connection.chat = None);
        let Clock { moves, time, .. } = self.program.clock.unwrap_or(USUAL_CLOCK);
        let request = Message::GameRequest(Request::new(NAME, self.side, (time, moves.unwrap_or(0)), start));
        let late = format!("it did not accept a game within {:.3?}", self.grace());
        match self.ask(Some(request), self.grace(), &late)? {
            Message::GameAccept(_, 0) => {}
            Message::GameAccept(name, 1) => return Err(format!("{name} refuses version 1 of DXP")),
            Message::GameAccept(name, 2) => {
                return Err(format!(
                    "{name} refuses the game, perhaps for its clock or since it does not play {} draughts",
                    start.variant()
                ));
            }
            Message::GameAccept(name, _) => return Err(format!("{name} refuses all games")),
            other => return Err(format!("it answered a request for a game with {:?}", other.to_string())),
        }
        self.known = Some((*start, 0));
        self.has_accepted_a_game = true;
        Ok(())
    }

    /// Ends the program's game, if it has one. A program that does not confirm that is called afresh.
    fn end(&mut self, reason: Reason) {
        let end = self.known.take().map(|_| Message::GameEnd(reason, false));
        if end.is_some() && !matches!(self.ask(end, self.grace(), ""), Ok(Message::GameEnd(_, false))) {
            self.connection = None;
        }
    }

    /// Hangs up on the program, and adds its last chat to the reason for that.
    fn give_up(&mut self, reason: String) -> String {
        let Some(connection) = self.connection.take() else { return reason };
        // Some programs take no new game until the last one is ended.
        if self.known.take().is_some() {
            connection.say(&Message::GameEnd(Reason::Unknown, false));
        }
        connection.chat.iter().fold(reason, |reason, chat| format!("{reason}; its last words: {chat}"))
    }

    fn next_move(&mut self, position: &Position, last: Option<Move>, clock: Clock) -> Result<Answer, String> {
        // DXP has no second period. So the clock's moves are one game of the program's, and the next begins where that ends.
        if self.known.is_some_and(|(_, made)| Some(made) == self.program.clock.and_then(|full| full.moves)) {
            self.end(Reason::Unknown);
        }
        if self.known.is_none() {
            self.request(position)?;
        }
        let (known, made) = self.known.unwrap_or((*position, 0));
        let held_back = last.filter(|_| known != *position);
        let held_back = held_back.map(|played| Message::Move(0, squares::numbers(position.variant(), played)));
        let began = Instant::now();
        match self.ask(held_back, clock.time + CLOCK_MARGIN, "it ran out of time")? {
            Message::Move(_, numbers) => {
                let played = squares::find_move(position, &numbers);
                let played = played.ok_or_else(|| {
                    format!("its move from {} to {} is illegal in {position}", numbers[0], numbers[1])
                })?;
                self.known = Some((position.after(played), made + 1));
                Ok(Answer::bare(played, began.elapsed()))
            }
            Message::GameEnd(Reason::Loss, _) => Err("it resigned".into()),
            Message::GameEnd(Reason::Draw, _) => {
                Err(format!("it claimed a draw in {position}, where the game goes on"))
            }
            Message::GameEnd(Reason::Win, _) => Err(format!("it claimed a win in {position}, where the game goes on")),
            Message::GameEnd(Reason::Unknown, _) => Err(format!("it ended the game in {position}")),
            other => Err(format!("it sent {:?} in place of a move", other.to_string())),
        }
    }
}

impl ExternalEngine for DxpEngine<'_> {
    /// Only a program that accepts no first game is an error. Later it is asked again before its first move, and may forfeit.
    fn new_game(&mut self, game: &Game, side: Color) -> Result<(), ProgramError> {
        self.side = side;
        if self.has_accepted_a_game {
            return Ok(());
        }
        self.request(game.position())
            .map_err(|reason| ProgramError::Unready(self.program.name().into(), self.give_up(reason)))
    }

    fn choose(&mut self, game: &Game, moves: &[Move], clock: Option<Clock>) -> Result<Answer, String> {
        let answer = self.next_move(game.position(), moves.last().copied(), clock.unwrap_or(USUAL_CLOCK));
        answer.map_err(|reason| self.give_up(reason))
    }

    fn end_game(&mut self, game: &Game) {
        self.end(match game.winner() {
            Some(winner) if winner == self.side => Reason::Loss,
            Some(_) => Reason::Win,
            None if game.ending().is_some() => Reason::Draw,
            None => Reason::Unknown,
        });
    }
}
