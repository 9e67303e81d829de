//! Splits a stream into games: tags, and the moves of the main line as they are written. It knows no rules.

use std::collections::VecDeque;
use std::io::BufRead;

use super::lines::{Line, Lines, MAX_LINE_BYTES, Text};
use super::tokens::{self, After, MAX_TAG_BYTES, Mark, Token};
use super::{Cause, PdnError};
use crate::Outcome;
use crate::letters::has_cyrillic;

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
    /// The place in the stream after whatever came before it.
    start: u64,
    /// The place in the stream just after its last square.
    pub end: u64,
    /// A lone `x` has none.
    pub marks: Vec<Mark>,
    pub separator: char,
    /// Whether the move's dashes have blanks on both sides.
    is_spaced: bool,
}

impl Written {
    pub fn text(&self) -> String {
        if self.marks.is_empty() {
            return "x".into();
        }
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
    /// The place in the stream after the latest tag, set-up or comment.
    pub remarks_end: u64,
    /// Whether a square of the moves is written with a Cyrillic letter.
    pub has_cyrillic_squares: bool,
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

    /// Whether a `1.` starts the next game, as in a list of openings with no results.
    fn may_end_before(&self, number: &Written) -> bool {
        let starts_line = self.moves.last().is_some_and(|last| last.line < number.line);
        let has_both_moves = self.moves.len() > 1;
        if self.tags.is_empty() { starts_line || has_both_moves } else { starts_line && has_both_moves }
    }

    /// Whether the game's moves have begun, and none of them has numbered squares.
    fn may_be_lettered(&self) -> bool {
        let first = self.moves.iter().find_map(|written| written.marks.first());
        first.map_or(self.number > 0, |mark| !matches!(mark, Mark::Number(_)))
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

/// The parser is compiled once, for `dyn BufRead`.
pub(super) struct Games<R: ?Sized> {
    /// The titles so far with their lines, for a reader that wants them.
    pub titles: Option<Vec<(u64, String)>>,
    is_over: bool,
    /// Each with the place in the stream where it ends.
    finished: VecDeque<(Result<GameText, PdnError>, u64)>,
    /// The place after the latest token that was taken.
    place: u64,
    game: GameText,
    /// The move being read, and whether a separator came last.
    open: Option<(Written, bool)>,
    /// What has been read if the open move's latest `x` proves to stand alone: the move before it, and that `x`.
    lone_sign: Option<[Written; 2]>,
    /// The line on which an unfinished comment began.
    comment: Option<u64>,
    /// The line on which each unfinished variation began.
    variations: Vec<u64>,
    pub lines: Lines<R>,
}

impl<R: BufRead> Games<R> {
    pub fn new(source: R) -> Self {
        Self {
            lines: Lines::new(source),
            titles: None,
            is_over: false,
            finished: VecDeque::new(),
            place: 0,
            game: GameText::default(),
            open: None,
            lone_sign: None,
            comment: None,
            variations: Vec::new(),
        }
    }

    pub fn parser(&mut self) -> &mut Games<dyn BufRead + '_> {
        self
    }
}

impl Games<dyn BufRead + '_> {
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

    /// The moves of one line of text, such as a variation, whatever else it holds.
    pub fn moves_of_line(&mut self) -> Vec<Written> {
        self.game.number = 1;
        if let Ok(Line::Text(text)) = self.lines.read() {
            self.take_line(&text);
            self.close_move();
        }
        self.finished.pop_front().and_then(|(game, _)| game.ok()).unwrap_or(std::mem::take(&mut self.game)).moves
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
        let mut next = |after| tokens::next(&mut line, after);
        match next(After::Other) {
            Some(Token::Mark(Mark::File(_))) => {
                matches!((next(After::Other), next(After::Other)), (Some(Token::Mark(_)), Some(Token::Word(_))))
            }
            Some(Token::Mark(_)) => matches!(next(After::Other), Some(Token::Word(word)) if word.len() > 1),
            first => matches!(
                first,
                Some(
                    Token::Word(_)
                        | Token::Wrong(_)
                        | Token::Annotation
                        | Token::Separator(_)
                        | Token::Dash
                        | Token::CaptureSign
                )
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
            if let Some(titles) = &mut self.titles {
                titles.push((self.lines.number, rest.into()));
            }
            return None;
        }
        let mut after = After::Other;
        loop {
            if self.comment.is_some() {
                (_, rest) = rest.split_once('}')?;
                self.comment = None;
                self.place = line.place_of(rest);
                self.game.remarks_end = if self.variations.is_empty() { self.place } else { self.game.remarks_end };
            }
            let before = rest;
            let token = tokens::next(&mut rest, after)?;
            if let Token::OpenTag(start) = token
                && let Some(joined) = self.join_tag(start)
            {
                return Some(joined);
            }
            after = After::token(&token);
            let end = line.place_of(rest);
            let is_header = matches!(token, Token::Tag(..) | Token::Setup(_));
            let is_cyrillic = matches!(token, Token::Mark(_)) && has_cyrillic(&before[..before.len() - rest.len()]);
            self.take(token, end);
            self.game.has_cyrillic_squares |= is_cyrillic;
            self.place = end;
            if is_header {
                self.game.remarks_end = end;
            }
        }
    }

    /// Reads on only if that gives a well-formed tag, so that a tag which lacks its `]` swallows no moves.
    fn join_tag(&mut self, start: &str) -> Option<Text> {
        let mut joined = start.to_owned();
        for skipped in 0..MAX_BREAKS_IN_TAG {
            let line = self.lines.peek(skipped)?;
            let text = &line.text;
            if text.trim_start().starts_with('[') || joined.len() > MAX_TAG_BYTES {
                return None;
            }
            joined = format!("{} {}", joined.trim_end(), text.trim_start());
            if let Some((inside, _)) = joined.split_once(']') {
                let whole = tokens::is_whole_tag(inside).then(|| line.as_end_of(format!("[{joined}")))?;
                self.lines.skip(skipped + 1);
                return Some(whole);
            }
        }
        None
    }

    /// Takes a token that ends at this place in the stream.
    fn take(&mut self, token: Token<'_>, end: u64) {
        let line = self.lines.number;
        self.settle_lone_sign(&token);
        let start = self.place;
        let begun = |marks| Written { line, start, end, marks, separator: '-', is_spaced: false };
        match (&token, &mut self.open) {
            (Token::CaptureSign, Some((written, wants @ false)))
                if written.marks.len() == 1 || written.separator == 'x' =>
            {
                let is_whole = written.marks.len() > 1 || written.marks == [Mark::Number(self.game.number + 1)];
                self.lone_sign = is_whole.then(|| [written.clone(), begun(Vec::new())]);
                return (written.separator, *wants) = ('x', true);
            }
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
            (Token::Dot | Token::Ellipsis, Some((written, false)))
                if matches!(written.marks[..], [Mark::Number(_)]) =>
            {
                let [Mark::Number(number)] = written.marks[..] else { return };
                if number == 1 && matches!(token, Token::Dot) && self.game.may_end_before(written) {
                    self.place = written.start;
                    self.close_game(false);
                }
                return (self.open, self.game.number, self.game.has_body) = (None, number, true);
            }
            // The word after a sign is the fault, and not the move that it cuts short.
            (Token::Wrong(_), Some((_, true))) => (self.open, self.lone_sign, self.game.has_body) = (None, None, true),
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
            Token::Mark(mark) => self.open = Some((begun(vec![mark]), false)),
            Token::CaptureSign => self.take_move(begun(Vec::new()), false),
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
            Token::Word(word) => match tokens::files_of_step(word).filter(|_| self.game.may_be_lettered()) {
                Some(marks) => self.take_move(begun(marks), false),
                None => self.note(format!("passed over the text {word:?}, which is in no comment")),
            },
            Token::Wrong(problem) => self.fail(problem),
            Token::Dot | Token::Ellipsis | Token::Annotation | Token::VariationEnd => {}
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

    /// In `9x18 x 27` the `x` goes on with the capture. It stands alone if what follows it starts a move or is a move's
    /// number, as in `9x18 x 5x14` and `9x18 x 3.`.
    fn settle_lone_sign(&mut self, next: &Token<'_>) {
        let Some((written, false)) = &self.open else { return };
        let Some([before, sign]) = self.lone_sign.take() else { return };
        if matches!(next, Token::Dot | Token::Ellipsis | Token::Separator(_) | Token::Dash) {
            let marks = written.marks[before.marks.len()..].to_vec();
            self.open =
                Some((Written { line: self.lines.number, start: sign.end, end: written.end, marks, ..sign }, false));
            self.take_move(before, false);
            self.take_move(sign, false);
        }
    }

    fn close_move(&mut self) {
        match (self.open.take(), self.lone_sign.take()) {
            (Some((_, true)), Some(both)) => both.into_iter().for_each(|written| self.take_move(written, false)),
            (Some((written, wants_more)), _) => self.take_move(written, wants_more),
            (None, _) => {}
        }
    }

    /// Takes what has been read for a move, a result, or a move's number without its dot.
    fn take_move(&mut self, written: Written, wants_more: bool) {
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
            let of_first_move = game.moves.first().map_or(self.lines.number, |first| first.line);
            game.line = game.tags.first().map_or(of_first_move, |tag| tag.0);
            self.finished.push_back((game.error.take().map_or(Ok(game), Err), self.place));
        }
    }
}
