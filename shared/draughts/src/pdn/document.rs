//! A file of games that is written out again as it was, but for remarks on its moves.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::io::{self, BufRead};

use super::lines::{Line, Lines, MAX_LINE_BYTES};
use super::replay::split_legs;
use super::syntax::{Games, Place, Written};
use super::{PdnError, PdnGame};
use crate::{Variant, VariantName, with_variant};

const MAX_BYTES: usize = 64 << 20;

/// What is to be written after a move.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Remark {
    /// Such as `?`. A move that has a mark keeps its own.
    pub mark: &'static str,
    /// The comments, without their braces. One that is there already is not written again.
    pub comments: Vec<String>,
}

/// The text of a file, with its games. It displays as that text with the remarks, in UTF-8 and with LF.
pub struct Document {
    text: String,
    games: Vec<Result<PdnGame, PdnError>>,
    /// Where each game's moves end.
    ends: Vec<Vec<Place>>,
    remarks: BTreeMap<Place, Remark>,
}

impl Document {
    /// Reads up to 64 MiB. `variant` is the board of games that name none.
    pub fn read(source: impl BufRead, variant: Option<VariantName>) -> io::Result<Self> {
        let (mut lines, mut text) = (Lines::new(source), String::new());
        loop {
            match lines.read()? {
                Line::Text(_) if text.len() > MAX_BYTES => return Err(io::Error::other("it is over 64 MiB; split it")),
                Line::Text(line) => text.extend([&line, "\n"]),
                Line::TooLong => {
                    return Err(io::Error::other(format!("line {} is over {MAX_LINE_BYTES} bytes", lines.number)));
                }
                Line::End => break,
            }
        }
        let (mut texts, mut latest) = (Games::new(text.as_bytes()), VariantName::English);
        let (mut games, mut ends) = (Vec::new(), Vec::new());
        while let Some(own) = texts.next() {
            let written = own.as_ref().map(|own| own.moves.clone()).unwrap_or_default();
            let game = own.and_then(|own| own.replay(variant, latest)).inspect(|game| latest = game.variant);
            ends.push(
                game.as_ref().map_or(Vec::new(), |game| with_variant!(latest, V => ends_of::<V>(game, &written))),
            );
            games.push(game);
        }
        Ok(Self { text, games, ends, remarks: BTreeMap::new() })
    }

    /// Its games, in order.
    pub fn games(&self) -> &[Result<PdnGame, PdnError>] {
        &self.games
    }

    /// Gives a game's moves their remarks, from its first on. Games count from 0.
    pub fn remark(&mut self, game: usize, remarks: impl IntoIterator<Item = Remark>) {
        let placed = self.ends.get(game).into_iter().flatten().copied().zip(remarks);
        self.remarks.extend(placed.filter(|(_, remark)| *remark != Remark::default()));
    }
}

fn ends_of<V: Variant>(game: &PdnGame, mut written: &[Written]) -> Vec<Place> {
    let mut position = game.start::<V>();
    let end = |&played| {
        let legs;
        (legs, written) = split_legs(written, &position);
        position = position.after(played);
        legs[legs.len() - 1].end
    };
    game.moves.iter().map(end).collect()
}

impl Remark {
    /// Writes it after the marks at the start of `rest`, and gives what follows those.
    fn write<'a>(&self, f: &mut Formatter<'_>, rest: &'a str) -> Result<&'a str, fmt::Error> {
        // A star that does not end the line marks a forced move, and does not end the game.
        let after = rest.strip_prefix('*').filter(|after| !after.trim().is_empty()).unwrap_or(rest);
        let (marks, after) = rest.split_at(rest.len() - after.trim_start_matches(['!', '?']).len());
        let is_marked =
            !marks.is_empty() || ["$", "!", "?", "(!", "(?"].iter().any(|mark| after.trim_start().starts_with(mark));
        f.write_str(if is_marked { marks } else { self.mark })?;
        let comments: String =
            self.comments.iter().map(|comment| format!(" {{{}}}", comment.replace(['{', '}'], ""))).collect();
        if !after.starts_with(&comments) {
            f.write_str(&comments)?;
        }
        Ok(after)
    }
}

impl Display for Document {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (number, line) in (1..).zip(self.text.split_terminator('\n')) {
            let (mut done, length) = (0, line.trim_end().len());
            for (&(_, following), remark) in self.remarks.range((number, 0)..(number + 1, 0)).rev() {
                f.write_str(&line[done..length - following])?;
                done = line.len() - remark.write(f, &line[length - following..])?.len();
            }
            writeln!(f, "{}", &line[done..])?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn remarked(text: &str) -> String {
        let mut document = Document::read(text.as_bytes(), None).unwrap();
        let remark = Remark { mark: "?", comments: vec!["no}".into()] };
        (0..document.games().len()).for_each(|game| document.remark(game, vec![remark.clone(); 9]));
        let moves = |document: &Document| {
            Vec::from_iter(document.games().iter().map(|game| game.clone().ok().map(|game| game.moves)))
        };
        let written = document.to_string();
        assert_eq!(moves(&Document::read(written.as_bytes(), None).unwrap()), moves(&document), "{written}");
        written
    }

    #[test]
    fn remarks_follow_their_moves_and_all_else_stays() {
        for (text, expected) in [
            ("1. 11-15 {é} (1. 9-13) 22-18!  \r\n*", "1. 11-15? {no} {é} (1. 9-13) 22-18! {no}  \n*\n"),
            ("Title\n1. 11-15* 22 - 18 $2 1-0", "Title\n1. 11-15* {no} 22 - 18 {no} $2 1-0\n"),
            ("[FEN \"B:W6,15,32:\nB1\"] 1x10 10x19* ", "[FEN \"B:W6,15,32:\nB1\"] 1x10 10x19? {no}* \n"),
            ("1. 11-19 * 1. 9-13 *", "1. 11-19 * 1. 9-13? {no} *\n"),
        ] {
            assert_eq!(remarked(text), expected);
        }
        assert_eq!(remarked("1. 9-13? {no} *"), "1. 9-13? {no} *\n");
    }
}
