//! Splits a stream into games: tags, and the moves of the main line as they are written. It knows no rules.

use std::collections::VecDeque;
use std::io::BufRead;

use super::lines::{Line, Lines, MAX_LINE_BYTES, Text};
use super::tokens::{self, MAX_TAG_BYTES, Mark, Token};
use super::{Cause, PdnError};
use crate::Outcome;

const MAX_NESTING: usize = 256;
const MAX_PLIES: usize = 20_000;
const MAX_TAGS: usize = 256;
const MAX_SQUARES: usize = 40;
const MAX_NOTES: usize = 8;
const MAX_BREAKS_IN_TAG: usize = 8;

const MISSING_MOVE: &str = "a move is missing: a - stands in its place";

/// A move as it stands in the file.
#[derive(Clone)]
pub(super) struct Written {
    pub line: u64,
    /// The place in the stream just after its last square.
    pub end: u64,
    pub marks: Vec<Mark>,
    separator: char,
    /// Whether its dashes have blanks on both sides.
    is_spaced: bool,
}

impl Written {
    pub fn text(&self) -> String {
        self.marks.iter().map(Mark::to_string).collect::<Vec<_>>().join(&self.separator.to_string())
    }
}

/// One game's text.
#[derive(Default)]
pub(super) struct GameText {
    pub line: u64,
    /// Each with its line.
    pub tags: Vec<(u64, String, String)>,
    pub moves: Vec<Written>,
    /// The latest set-up among the moves, with its line. Those before it are dropped.
    pub setup: Option<(u64, String)>,
    /// The result after the moves.
    pub outcome: Option<Outcome>,
    pub notes: Vec<(u64, String)>,
    /// Whether anything has come after the tags.
    has_body: bool,
    /// The latest move number.
    number: u32,
    /// The line of a dash in place of a move. The game must end there.
    gap: Option<u64>,
    error: Option<PdnError>,
}

impl GameText {
    /// A tag's line and value, unless it is missing or blank.
    pub fn tag(&self, name: &str) -> Option<(u64, &str)> {
        let (line, _, value) = self.tags.iter().find(|(_, known, _)| known.eq_ignore_ascii_case(name))?;
        Some((*line, value.trim())).filter(|(_, value)| !value.is_empty())
    }

    fn is_empty(&self) -> bool {
        self.tags.is_empty() && self.moves.is_empty() && self.setup.is_none() && self.error.is_none()
    }
}

/// The outcome that a result stands for, if it is one: either spelling, or a double forfeit, which has none.
pub(super) fn result(text: &str) -> Option<Option<Outcome>> {
    match &*text.replace(' ', "").replace('–', "-") {
        "1-0" | "2-0" => Some(Some(Outcome::Win)),
        "0-1" | "0-2" => Some(Some(Outcome::Loss)),
        "1-1" | "1/2-1/2" | "½-½" | "1/2" => Some(Some(Outcome::Draw)),
        "0-0" => Some(None),
        _ => None,
    }
}

pub(super) struct Games<R> {
    pub lines: Lines<R>,
    is_over: bool,
    /// Each with the place in the stream where it ends.
    finished: VecDeque<(Result<GameText, PdnError>, u64)>,
    /// The place after the latest token that was taken.
    place: u64,
    game: GameText,
    /// The move being read, and whether a separator came last.
    open: Option<(Written, bool)>,
    /// The line on which an unfinished comment began.
    comment: Option<u64>,
    /// The same for each unfinished variation.
    variations: Vec<u64>,
}

impl<R: BufRead> Games<R> {
    pub fn new(source: R) -> Self {
        Self {
            lines: Lines::new(source),
            is_over: false,
            finished: VecDeque::new(),
            place: 0,
            game: GameText::default(),
            open: None,
            comment: None,
            variations: Vec::new(),
        }
    }

    /// The next game, and the place in the stream where it ends.
    pub fn next(&mut self) -> Option<(Result<GameText, PdnError>, u64)> {
        while self.finished.is_empty() && !self.is_over {
            match self.lines.read() {
                Ok(Line::Text(mut text)) => {
                    while let Some(joined) = self.take_line(&text) {
                        text = joined;
                    }
                }
                Ok(Line::TooLong) => self.fail(format!("a line is over {MAX_LINE_BYTES} bytes")),
                Ok(Line::End) => self.is_over = true,
                Err(error) => {
                    self.close_move();
                    self.game.error =
                        Some(PdnError { line: self.lines.number, cause: Cause::Input(error.to_string()) });
                    self.is_over = true;
                }
            }
            if self.is_over {
                self.close_move();
                self.close_game(false);
            }
        }
        self.finished.pop_front()
    }

    fn fail_at(&mut self, line: u64, problem: impl Into<String>) {
        self.game.has_body |= self.game.tags.is_empty();
        self.game.error.get_or_insert_with(|| PdnError { line, cause: Cause::Syntax(problem.into()) });
    }

    fn fail(&mut self, problem: impl Into<String>) {
        self.fail_at(self.lines.number, problem);
    }

    fn note(&mut self, text: String) {
        let notes = &mut self.game.notes;
        let line = self.lines.number;
        if notes.len() < MAX_NOTES && notes.last().is_none_or(|(latest, _)| *latest != line) {
            notes.push((line, text));
        }
    }

    /// A title, or a remark between two games, starts with something that no game does.
    fn is_title(&self, mut line: &str) -> bool {
        let is_between =
            self.game.is_empty() && self.game.number == 0 && self.open.is_none() && self.variations.is_empty();
        if !is_between || line.contains('\0') || line.contains("[Event") {
            return false;
        }
        match tokens::next(&mut line, false) {
            Some(Token::Mark(_)) => matches!(tokens::next(&mut line, false), Some(Token::Word(word)) if word.len() > 1),
            first => matches!(
                first,
                Some(Token::Word(_) | Token::Wrong(_) | Token::Annotation | Token::Separator(_) | Token::Dash)
            ),
        }
    }

    /// Where the line ends inside a tag, this gives that tag joined with the lines that finish it, to be taken next.
    fn take_line(&mut self, line: &Text) -> Option<Text> {
        let mut rest = &line.text[..];
        if self.comment.is_some() && tokens::starts_with_tag(rest) && !rest.contains('}') {
            self.close_game(false);
        }
        if self.comment.is_none() && !rest.trim_start_matches(tokens::is_blank).starts_with('[') && self.is_title(rest)
        {
            return None;
        }
        let mut in_move = false;
        let mut bytes_left = line.bytes_of(rest);
        loop {
            let before = rest;
            if self.comment.is_some() {
                (_, rest) = rest.split_once('}')?;
                self.comment = None;
                self.place = line.end.saturating_sub(bytes_left - line.bytes_of(&before[..before.len() - rest.len()]));
            }
            let token = tokens::next(&mut rest, in_move)?;
            if let Token::OpenTag(start) = token
                && let Some(joined) = self.join_tag(start)
            {
                return Some(joined);
            }
            in_move = matches!(token, Token::Mark(_));
            bytes_left -= line.bytes_of(&before[..before.len() - rest.len()]);
            let end = line.end.saturating_sub(bytes_left);
            self.take(token, end);
            self.place = end;
        }
    }

    /// Reads on only if that gives a well-formed tag, so that a tag which lacks its `]` swallows no moves.
    fn join_tag(&mut self, start: &str) -> Option<Text> {
        let mut joined = start.to_owned();
        for skipped in 0..MAX_BREAKS_IN_TAG {
            let &Text { ref text, end, is_utf8 } = self.lines.peek(skipped)?;
            if text.trim_start().starts_with('[') || joined.len() > MAX_TAG_BYTES {
                return None;
            }
            joined = format!("{} {}", joined.trim_end(), text.trim_start());
            if let Some((inside, _)) = joined.split_once(']') {
                tokens::is_whole_tag(inside).then(|| self.lines.skip(skipped + 1))?;
                return Some(Text { text: format!("[{joined}"), end, is_utf8 });
            }
        }
        None
    }

    /// Takes a token that ends at this place in the stream.
    fn take(&mut self, token: Token<'_>, end: u64) {
        let line = self.lines.number;
        match (&token, &mut self.open) {
            (Token::Mark(mark), Some((written, wants @ true))) if written.marks.len() < MAX_SQUARES => {
                (*wants, written.end) = (false, end);
                return written.marks.push(*mark);
            }
            (Token::Separator(separator), Some((written, wants @ false))) => {
                return (written.separator, *wants) = (*separator, true);
            }
            (Token::Dash, Some((written, wants @ false))) if written.marks.len() == 1 || written.is_spaced => {
                return (written.is_spaced, *wants) = (true, true);
            }
            (Token::Dot, Some((written, false))) if matches!(written.marks[..], [Mark::Number(_)]) => {
                let [Mark::Number(number)] = written.marks[..] else { return };
                return (self.open, self.game.number, self.game.has_body) = (None, number, true);
            }
            _ => self.close_move(),
        }
        match token {
            Token::Tag(name, value) => self.take_tag(name, value),
            Token::CommentStart => self.comment = Some(line),
            Token::VariationStart if self.variations.len() == MAX_NESTING => {
                self.fail(format!("variations are nested over {MAX_NESTING} deep"));
            }
            Token::VariationStart => self.variations.push(line),
            Token::VariationEnd if self.variations.pop().is_none() => self.fail("a ) closes no variation"),
            _ if !self.variations.is_empty() => {}
            Token::Mark(mark) => {
                self.open = Some((Written { line, end, marks: vec![mark], separator: '-', is_spaced: false }, false))
            }
            Token::Separator(_) => self.fail(MISSING_MOVE),
            Token::Dash => self.game.gap = Some(line).filter(|_| self.game.has_body),
            Token::OpenTag(_) => {
                self.fail(format!("a tag is not closed, or is over {MAX_TAG_BYTES} bytes; write [Name \"value\"]"));
            }
            Token::Draw | Token::Asterisk => {
                self.game.outcome = matches!(token, Token::Draw).then_some(Outcome::Draw);
                self.close_game(true);
            }
            Token::Setup(fen) => {
                self.game.moves.clear();
                (self.game.setup, self.game.has_body) = (Some((line, fen.into())), true);
            }
            Token::Word(word) => self.note(format!("passed over the text {word:?}, which is in no comment")),
            Token::Wrong(problem) => self.fail(problem),
            Token::Dot | Token::Annotation | Token::VariationEnd => {}
        }
    }

    fn take_tag(&mut self, name: &str, value: String) {
        // A game of nothing but tags ends where its first tag, or its position, comes again.
        let is_again = |(index, (_, known, _)): (usize, &(u64, String, String))| {
            known.eq_ignore_ascii_case(name) && (index == 0 || name.eq_ignore_ascii_case("FEN"))
        };
        if self.game.has_body || !self.variations.is_empty() || self.game.tags.iter().enumerate().any(is_again) {
            self.close_game(false);
        }
        match self.game.tags.len() {
            MAX_TAGS => self.fail(format!("a game has over {MAX_TAGS} tags")),
            _ => self.game.tags.push((self.lines.number, name.into(), value)),
        }
    }

    /// Takes what was being read for a move, a result, or a move's number without its dot.
    fn close_move(&mut self) {
        let Some((written, wants_more)) = self.open.take() else { return };
        self.game.has_body = true;
        let ends_in_gap = wants_more && written.is_spaced && written.marks.len() > 1;
        let gap = self.game.gap;
        self.game.gap = gap.or(ends_in_gap.then_some(written.line));
        match written.marks[..] {
            _ if wants_more && !ends_in_gap => {
                self.fail_at(written.line, format!("the move that starts {} is cut short, or too long", written.text()))
            }
            [Mark::Number(number)] if number == self.game.number + 1 => self.game.number = number,
            [mark] => self.fail_at(written.line, format!("{mark} is neither a move nor the next move's number")),
            [Mark::Number(..3), Mark::Number(..3)] if result(&written.text()).is_some() => {
                self.game.outcome = result(&written.text()).flatten();
                self.close_game(true);
            }
            _ if self.game.moves.len() == MAX_PLIES => {
                self.fail_at(written.line, format!("a game has over {MAX_PLIES} plies"))
            }
            _ => match gap {
                Some(line) => self.fail_at(line, MISSING_MOVE),
                None => self.game.moves.push(written),
            },
        }
    }

    fn close_game(&mut self, has_terminator: bool) {
        if let Some(line) = self.comment.take() {
            self.fail_at(line, "a comment is not closed");
        }
        if let Some(&line) = std::mem::take(&mut self.variations).first() {
            self.fail_at(line, "a variation is not closed");
        }
        let mut game = std::mem::take(&mut self.game);
        // Some tournaments score a game as 4-6.
        let score = game.tag("Result").map(|(_, score)| score.to_owned()).filter(|_| !has_terminator);
        game.moves.pop_if(|last| Some(last.text()) == score);
        if !game.is_empty() {
            game.line = game
                .tags
                .first()
                .map(|tag| tag.0)
                .or(game.moves.first().map(|first| first.line))
                .unwrap_or(self.lines.number);
            self.finished.push_back((game.error.take().map_or(Ok(game), Err), self.place));
        }
    }
}
