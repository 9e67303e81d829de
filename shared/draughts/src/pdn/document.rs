//! A file of games that is written out again byte for byte, but for the remarks on its moves.

use std::io::{self, BufRead};
use std::ops::Range;

use encoding_rs::Encoding;

use super::replay::split_legs;
use super::syntax::Written;
use super::variations;
use super::{Cause, Commentary, PdnError, PdnGame, Reader};
use crate::{Move, Variant};

/// The games of a stream, one at a time, each with its bytes.
pub struct Document<R>(Reader<R>);

/// One game as it stands in its file, with whatever comes between it and the game before.
pub struct Passage {
    /// The game, or why it cannot be had.
    pub game: Result<PdnGame, PdnError>,
    /// The game's bytes.
    pub bytes: Vec<u8>,
    /// Where each move ends among the `bytes`.
    move_ends: Vec<usize>,
    /// Where the moves would go, in a game that has none.
    remarks_end: usize,
    encoding: &'static Encoding,
}

/// Somebody who remarks on moves, and knows their own remarks when they meet them again.
pub trait Annotator {
    /// For a comment of theirs, without its braces, the mark that they wrote with it. That is empty if they wrote none.
    fn own_mark(&self, comment: &str) -> Option<&'static str>;

    /// The mark and the comments for a ply, from 0. The mark is empty for a move that `is_marked` by somebody else.
    fn remark(&self, ply: usize, is_marked: bool) -> (&'static str, Vec<String>);
}

impl<R: BufRead> Document<R> {
    /// Games that name no variant are of this `variant`.
    pub fn new(source: R, variant: Option<Variant>) -> Self {
        let mut reader = Reader::new(source).with_variant(variant);
        reader.games.lines.kept = Some(Default::default());
        Self(reader)
    }

    /// Takes this variant for each game that names none, unless the game's set-up or first move does not fit it.
    #[must_use]
    pub fn preferring(self, preferred: Option<Variant>) -> Self {
        Self(Reader { preferred, ..self.0 })
    }

    /// What follows the last game, once that has been read.
    pub fn rest(mut self) -> Vec<u8> {
        self.0.games.parser().lines.take_kept(u64::MAX).1
    }
}

impl<R: BufRead> Iterator for Document<R> {
    /// An error here is one of the stream, after which the file cannot be copied whole.
    type Item = io::Result<Passage>;

    fn next(&mut self) -> Option<Self::Item> {
        let (text, end) = self.0.games.parser().next()?;
        let (written, remarks_end) =
            text.as_ref().map(|text| (text.moves.clone(), text.remarks_end)).unwrap_or_default();
        let game = self.0.replay(text);
        let (start, bytes) = self.0.games.parser().lines.take_kept(end);
        let move_ends = match &game {
            Ok(game) => ends_of(game, &written, start),
            Err(error @ PdnError { cause: Cause::Input(_), .. }) => return Some(Err(io::Error::other(error.clone()))),
            Err(_) => Vec::new(),
        };
        let remarks_end = bytes.len().min(remarks_end.saturating_sub(start) as usize);
        Some(Ok(Passage { game, bytes, move_ends, remarks_end, encoding: self.0.games.lines.encoding }))
    }
}

fn ends_of(game: &PdnGame, mut written: &[Written], start: u64) -> Vec<usize> {
    let end = |position| {
        let legs;
        (legs, written) = split_legs(written, &position);
        (legs[legs.len() - 1].end - start) as usize
    };
    game.start.along(&game.moves).take(game.moves.len()).map(end).collect()
}

/// The length of the mark at the start of some bytes, such as `?!`, `$2` or `(?)`.
fn mark_length(bytes: &[u8]) -> Option<usize> {
    let run =
        |from: usize, wanted: fn(&u8) -> bool| from + bytes[from..].iter().take_while(|byte| wanted(byte)).count();
    let is_strength: fn(&u8) -> bool = |byte| matches!(byte, b'!' | b'?');
    match bytes {
        [b'!' | b'?', ..] => Some(run(0, is_strength)),
        [b'$', ..] => Some(run(1, u8::is_ascii_digit)),
        [b'(', b'!' | b'?', ..] => {
            Some(run(1, is_strength)).filter(|&end| bytes.get(end) == Some(&b')')).map(|end| end + 1)
        }
        _ => None,
    }
}

/// The marks and comments that follow a move.
#[derive(Default)]
struct Remarks {
    marks: Vec<Range<usize>>,
    /// With their braces.
    comments: Vec<Range<usize>>,
}

impl Remarks {
    /// Where the last mark or comment ends.
    fn end(&self) -> usize {
        self.marks.iter().chain(&self.comments).map(|remark| remark.end).fold(0, usize::max)
    }

    /// The remarks at the start of the bytes after a move.
    fn read(bytes: &[u8]) -> Self {
        let mut remarks = Self::default();
        let mut at = 0;
        // A star that does not end the line marks a forced move, and does not end the game.
        if let [b'*', after @ ..] = bytes
            && after.iter().take_while(|byte| !matches!(byte, b'\r' | b'\n')).any(|byte| !byte.is_ascii_whitespace())
        {
            remarks.marks.push(0..1);
            at = 1;
        }
        loop {
            // The two bytes beyond ASCII are those of a no-break space.
            at += bytes[at..]
                .iter()
                .take_while(|byte| byte.is_ascii_whitespace() || b"+#=,\xc2\xa0".contains(byte))
                .count();
            let comment = || bytes[at..].strip_prefix(b"{")?.iter().position(|&byte| byte == b'}');
            let (list, length) = match (mark_length(&bytes[at..]), comment()) {
                (Some(length), _) => (&mut remarks.marks, length),
                (_, Some(inside)) => (&mut remarks.comments, inside + 2),
                _ => return remarks,
            };
            list.push(at..at + length);
            at += length;
        }
    }
}

impl Passage {
    /// The passage as text.
    pub fn text(&self) -> String {
        self.decoded(0..self.bytes.len())
    }

    fn decoded(&self, range: Range<usize>) -> String {
        self.encoding.decode_without_bom_handling(&self.bytes[range]).0.into()
    }

    /// Writes lines of legal moves from the game's first position into its bytes, as variations. A game without moves
    /// gets the first line as its main line.
    pub fn add_lines(&mut self, lines: &[Vec<Move>]) {
        let Ok(game) = &mut self.game else { return };
        if let (true, Some(first)) = (game.moves.is_empty(), lines.first()) {
            game.moves.clone_from(first);
            let mut at = self.remarks_end;
            for (ply, word) in game.numbered_moves().into_iter().enumerate() {
                let text = format!("{}{word}", if ply == 0 { "\n\n" } else { " " });
                self.bytes.splice(at..at, text.bytes());
                at += text.len();
                self.move_ends.push(at);
            }
            self.bytes.insert(at, b' ');
        }
        for (ply, text) in variations::beside(game, lines) {
            let end = self.move_ends[ply];
            let next_end = self.move_ends.get(ply + 1).copied().unwrap_or(self.bytes.len());
            let at = end + Remarks::read(&self.bytes[end..next_end]).end();
            self.bytes.splice(at..at, text.bytes());
            self.move_ends[ply + 1..].iter_mut().for_each(|later| *later += text.len());
        }
    }

    /// What stands before the game's first move, and then after each.
    pub fn commentary(&self) -> Vec<Commentary> {
        let bounds = Vec::from_iter([0].into_iter().chain(self.move_ends.iter().copied()).chain([self.bytes.len()]));
        bounds.array_windows().map(|&[start, end]| Commentary::read(&self.decoded(start..end))).collect()
    }

    /// The passage's bytes, with an annotator's remarks in place of those that they wrote before. All others stay with their moves.
    pub fn annotated(&self, annotator: &impl Annotator) -> Vec<u8> {
        let starts = self.move_ends.iter().copied();
        let ends = starts.clone().skip(1).chain([self.bytes.len()]);
        let mut out = self.bytes[..starts.clone().next().unwrap_or(self.bytes.len())].to_vec();
        for (ply, (start, end)) in starts.zip(ends).enumerate() {
            let after = without_own(&self.bytes[start..end], annotator);
            let marks_end = Remarks::read(&after).marks.last().map_or(0, |mark| mark.end);
            let (mark, comments) = annotator.remark(ply, marks_end > 0);
            out.extend(&after[..marks_end]);
            out.extend(mark.as_bytes());
            comments.iter().for_each(|comment| out.extend(format!(" {{{comment}}}").as_bytes()));
            out.extend(&after[marks_end..]);
        }
        out
    }
}

/// The bytes after a move, as they were before an annotator had their say.
fn without_own(bytes: &[u8], annotator: &impl Annotator) -> Vec<u8> {
    let Remarks { marks, comments } = Remarks::read(bytes);
    let mut dropped = Vec::new();
    let mut first_mark = marks.first();
    for comment in comments {
        let Some(own) = annotator.own_mark(&String::from_utf8_lossy(&bytes[comment.start + 1..comment.end - 1])) else {
            continue;
        };
        dropped.extend(first_mark.take_if(|mark| mark.start == 0 && bytes[..mark.end] == *own.as_bytes()).cloned());
        dropped.push(comment.start - usize::from(bytes[..comment.start].ends_with(b" "))..comment.end);
    }
    dropped.sort_by_key(|range| range.start);
    let mut kept = Vec::new();
    let mut at = 0;
    for range in dropped {
        kept.extend(&bytes[at..range.start]);
        at = range.end;
    }
    kept.extend(&bytes[at..]);
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Finds fault with every move, or with none.
    struct Critic(bool);

    impl Annotator for Critic {
        fn own_mark(&self, comment: &str) -> Option<&'static str> {
            [("no", "?"), ("so", "")].into_iter().find(|(own, _)| *own == comment).map(|(_, mark)| mark)
        }

        fn remark(&self, _: usize, is_marked: bool) -> (&'static str, Vec<String>) {
            match (self.0, is_marked) {
                (false, _) => ("", Vec::new()),
                (true, false) => ("?", vec!["no".into()]),
                (true, true) => ("", vec!["so".into()]),
            }
        }
    }

    fn annotated(text: &[u8], critic: &Critic) -> Vec<u8> {
        // A small buffer splits line ends and characters.
        let mut document = Document::new(io::BufReader::with_capacity(3, text), None);
        let games: Vec<u8> = document.by_ref().flat_map(|passage| passage.unwrap().annotated(critic)).collect();
        [games, document.rest()].concat()
    }

    #[test]
    fn remarks_follow_their_moves_come_off_again_and_all_else_stays() {
        let cases: [(&[u8], &[u8]); 13] = [
            (b"1. 11-15 22-18 2. x 25x18 3. 9-13", b"1. 11-15? {no} 22-18? {no} 2. x? {no} 25x18? {no} 3. 9-13? {no}"),
            (b"1. 9-13\n1. 9-14\n", b"1. 9-13? {no}\n1. 9-14? {no}\n"),
            (
                b"1. 9-13 {\xb0\xd7\xb7\xbd\xd5\xbc\xd3\xc5\xca\xc6} 22-18",
                b"1. 9-13? {no} {\xb0\xd7\xb7\xbd\xd5\xbc\xd3\xc5\xca\xc6} 22-18? {no}",
            ),
            (b"1. 11-15 {\xc3\xa9} (1. 9-13) 22-18!  \r\n*", b"1. 11-15? {no} {\xc3\xa9} (1. 9-13) 22-18! {so}  \r\n*"),
            (b"Title\r1. 11-15* 22 - 18 $2 1-0\r\rend", b"Title\r1. 11-15* {so} 22 - 18 $2 {so} 1-0\r\rend"),
            (b"[FEN \"B:W6,15,32:\nB1\"] 1x10 10x19* ", b"[FEN \"B:W6,15,32:\nB1\"] 1x10 10x19? {no}* "),
            (b"1. 11-19 * 1. 9-13 *", b"1. 11-19 * 1. 9-13? {no} *"),
            (
                b"{\xcf\xe5} 1. 11\x9615 {\x80\x9c} 22-18 {\xff}\xa0",
                b"{\xcf\xe5} 1. 11\x9615? {no} {\x80\x9c} 22-18? {no} {\xff}\xa0",
            ),
            (
                b"1. 11-15 ? 22-18\r\n(?!) 2. 15x22 {mine} !",
                b"1. 11-15 ? {so} 22-18\r\n(?!) {so} 2. 15x22 {mine} ! {so}",
            ),
            (b"1. 11-15?", b"1. 11-15? {so}"),
            (b"[A \"\"] 1. 9-13 {a\nb}\n[A \"\"] 1. 9-14", b"[A \"\"] 1. 9-13? {no} {a\nb}\n[A \"\"] 1. 9-14? {no}"),
            (b"1. 9-13 {open\n[A \"\"]\n1. 9-14 *", b"1. 9-13 {open\n[A \"\"]\n1. 9-14? {no} *"),
            (b"1. 9-13 1-0 1. 9-14 0-1", b"1. 9-13? {no} 1-0 1. 9-14? {no} 0-1"),
        ];
        for (text, expected) in cases {
            let once = annotated(text, &Critic(true));
            assert_eq!(once.escape_ascii().to_string(), expected.escape_ascii().to_string());
            assert_eq!(annotated(&once, &Critic(true)), once);
            assert_eq!(annotated(&once, &Critic(false)), text);
        }
    }

    #[test]
    fn lines_are_added_as_variations_and_all_else_stays() {
        let cases: [(&[u8], &[&str], &[u8]); 4] = [
            (
                b"1. 11-15! {\xe9t\xe9} 23-19 *",
                &["9-13 22-18 10-14", "9-13 21-17", "11-15", "11-15 22-18", "10-14"],
                b"1. 11-15! {\xe9t\xe9} (1. 9-13 22-18 (1... 21-17) 2. 10-14) (1. 10-14) 23-19 (1... 22-18) *",
            ),
            (b"1. 11-15 1-0", &["11-15 22-18 15x22"], b"1. 11-15 (1. 11-15 22-18 2. 15x22) 1-0"),
            (
                b"[FEN \"W:W22:B1\"] {Win}*",
                &["22-18 1-5", "22-18 1-6"],
                b"[FEN \"W:W22:B1\"] {Win}\n\n1... 22-18 2. 1-5 (2. 1-6) *",
            ),
            (b"1. 9-13 *", &[], b"1. 9-13 *"),
        ];
        for (text, lines, expected) in cases {
            let mut document = Document::new(text, Some(Variant::english()));
            let mut passage = document.next().unwrap().unwrap();
            let rest = document.rest();
            let start = passage.game.as_ref().unwrap().start;
            let read = |line: &&str| {
                let mut position = start;
                let play = |written| position.read_move(written).inspect(|&played| position = position.after(played));
                line.split(' ').map(play).collect::<Result<_, _>>().unwrap()
            };
            passage.add_lines(&Vec::from_iter(lines.iter().map(read)));
            assert_eq!(
                [&passage.bytes[..], &rest].concat().escape_ascii().to_string(),
                expected.escape_ascii().to_string()
            );
            assert_eq!([passage.annotated(&Critic(true)), rest].concat(), annotated(expected, &Critic(true)));
        }
    }

    #[test]
    fn a_mark_that_the_user_has_changed_is_the_users() {
        assert_eq!(annotated(b"1. 9-13?! {no} 22-18? {no} $4 *", &Critic(false)), b"1. 9-13?! 22-18 $4 *");
    }
}
