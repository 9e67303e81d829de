//! The protocol's messages. Each is a letter, and then fields of fixed widths.

use std::fmt::{self, Display, Formatter};
use std::time::Duration;

use blondie_draughts::{Color, Position, Variant};

use crate::squares;

/// The most characters in a message.
pub const MOST_BYTES: usize = 127;

/// Why a game ends, as the sender of GAMEEND sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reason {
    Unknown = 0,
    Loss = 1,
    Draw = 2,
    Win = 3,
}

/// The terms of a game.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub version: u32,
    pub name: String,
    pub follower: Color,
    /// Each side's time for the game. Some programs send none.
    pub time: Duration,
    /// The moves after which either side may end the game, or 0.
    pub moves: u32,
    /// The first position as [`squares::write_position`] has it, unless that is the usual one.
    position: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    GameRequest(Request),
    /// The follower's name, and 0 if it plays. 1 refuses the version, 2 this game, and 3 any game.
    GameAccept(String, u32),
    /// The seconds of thought, and the move's [`squares::numbers`].
    Move(u32, Vec<u32>),
    /// The reason, and whether the sender wants no further game.
    GameEnd(Reason, bool),
    Chat(String),
    /// The number of a move to go back to, and the side that is to move there.
    BackRequest(u32, Color),
    /// 0 if the moves are taken back. 1 refuses all such requests, and 2 this one.
    BackAccept(u32),
}

impl Request {
    pub fn new(name: &str, follower: Color, (time, moves): (Duration, u32), start: &Position) -> Self {
        let is_usual = *start == Position::start(Variant::international());
        Self {
            version: 1,
            name: name.into(),
            follower,
            time,
            moves,
            position: (!is_usual).then(|| squares::write_position(start)),
        }
    }

    /// The first position under some rules, which the protocol cannot name.
    pub fn start(&self, variant: Variant) -> Result<Position, String> {
        self.position.as_ref().map_or(Ok(Position::start(variant)), |text| squares::read_position(variant, text))
    }
}

/// What is left of a message.
struct Fields<'a>(&'a [u8]);

impl Fields<'_> {
    /// A byte that is no printable ASCII becomes a question mark.
    fn text(&mut self, width: usize) -> Option<String> {
        let shown = |&byte: &u8| if (b' '..=b'~').contains(&byte) { char::from(byte) } else { '?' };
        Some(self.0.split_off(..width)?.iter().map(shown).collect::<String>().trim().into())
    }

    fn number(&mut self, width: usize) -> Option<u32> {
        self.text(width)?.parse().ok()
    }

    fn colour(&mut self) -> Option<Color> {
        match &*self.text(1)? {
            "W" => Some(Color::White),
            "Z" => Some(Color::Black),
            _ => None,
        }
    }

    fn request(&mut self) -> Option<Request> {
        Some(Request {
            version: self.number(2)?,
            name: self.text(32)?,
            follower: self.colour()?,
            // Some programs take fractions of a minute, such as `0.5`.
            time: self
                .text(3)?
                .parse::<f64>()
                .ok()
                .filter(|minutes| (0.0..=999.0).contains(minutes))
                .map(|minutes| Duration::from_secs_f64(60.0 * minutes))?,
            moves: self.number(3)?,
            position: match &*self.text(1)? {
                "A" => None,
                "B" => Some(self.text(self.0.len())?.replace(['b', 'B'], "?").replace('z', "b").replace('Z', "B")),
                _ => return None,
            },
        })
    }

    fn message(&mut self) -> Option<Message> {
        Some(match &*self.text(1)? {
            "R" => Message::GameRequest(self.request()?),
            "A" => Message::GameAccept(self.text(32)?, self.number(1)?),
            "M" => {
                let seconds = self.number(4)?;
                let ends = [self.number(2), self.number(2)];
                let victims = (0..self.number(2)?).map(|_| self.number(2));
                Message::Move(seconds, ends.into_iter().chain(victims).collect::<Option<_>>()?)
            }
            "E" => {
                let reason = [Reason::Unknown, Reason::Loss, Reason::Draw, Reason::Win].get(self.number(1)? as usize);
                Message::GameEnd(*reason?, self.number(1)? != 0)
            }
            "C" => Message::Chat(self.text(self.0.len())?),
            "B" => Message::BackRequest(self.number(3)?, self.colour()?),
            "K" => Message::BackAccept(self.number(1)?),
            _ => return None,
        })
    }
}

impl Message {
    /// Reads a message without the zero at its end. The error has the text.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let message = Fields(bytes).message().filter(|_| bytes.len() <= MOST_BYTES);
        message.ok_or_else(|| {
            format!("{:?} is no message of DXP", Fields(bytes).text(bytes.len().min(MOST_BYTES)).unwrap_or_default())
        })
    }
}

impl Display for Message {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let letter = |side: &Color| if *side == Color::White { 'W' } else { 'Z' };
        match self {
            Self::GameRequest(Request { version, name, follower, time, moves, position }) => {
                write!(f, "R{version:02}{name:32.32}{}{:03}{moves:03}", letter(follower), time.as_secs() / 60)?;
                match position {
                    Some(position) => write!(f, "B{}", position.replace('b', "z").replace('B', "Z")),
                    None => f.write_str("A"),
                }
            }
            Self::GameAccept(name, code) => write!(f, "A{name:32.32}{code}"),
            Self::Move(seconds, numbers) => {
                let (ends, victims) = numbers.split_at(2);
                write!(f, "M{:04}", seconds.min(&9999))?;
                ends.iter()
                    .chain(&[victims.len() as u32])
                    .chain(victims)
                    .try_for_each(|number| write!(f, "{number:02}"))
            }
            Self::GameEnd(reason, is_last) => write!(f, "E{}{}", *reason as u8, u8::from(*is_last)),
            Self::Chat(text) => write!(f, "C{:.1$}", text.replace(|c: char| !c.is_ascii(), "?"), MOST_BYTES - 1),
            Self::BackRequest(number, side) => write!(f, "B{number:03}{}", letter(side)),
            Self::BackAccept(code) => write!(f, "K{code}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_are_written_as_the_specification_has_them() {
        let start = Position::from_fen(Variant::international(), "B:WK1,50:B2,K3").unwrap();
        let request = |start: &Position| Request::new("Mine", Color::Black, (Duration::from_secs(3600), 75), start);
        for (message, text) in [
            (Message::GameRequest(request(&Position::start(start.variant()))), format!("R01{:32}Z060075A", "Mine")),
            (Message::GameRequest(request(&start)), format!("R01{:32}Z060075BZWzZ{}w", "Mine", "e".repeat(46))),
            (Message::GameAccept("Mine".into(), 2), format!("A{:32}2", "Mine")),
            (Message::Move(12, vec![6, 11]), "M0012061100".into()),
            (Message::Move(12, vec![5, 25, 22, 12, 23, 20]), "M001205250422122320".into()),
            (Message::GameEnd(Reason::Draw, true), "E21".into()),
            (Message::BackRequest(5, Color::Black), "B005Z".into()),
            (Message::BackAccept(0), "K0".into()),
        ] {
            assert_eq!(message.to_string(), text);
            assert_eq!(Message::parse(text.as_bytes()), Ok(message));
            assert!(
                (0..text.len().min(42)).all(|length| Message::parse(&text.as_bytes()[..length]).is_err()),
                "{text}"
            );
        }
        assert_eq!(request(&start).start(start.variant()), Ok(start));
        assert_eq!(Message::parse(b"C\x1b[2J\xff"), Ok(Message::Chat("?[2J?".into())));
    }
}
