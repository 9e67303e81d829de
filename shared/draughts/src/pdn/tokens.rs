//! The words of PDN, one at a time from the front of a line.

use std::fmt;

use crate::letters::{DASHES, is_capture_sign, split_file, split_lone_file, split_short_start, split_square};

pub(super) const MAX_TAG_BYTES: usize = 16 << 10;
const MAX_WORD_BYTES: usize = 256;
/// The squares of the largest board.
const MOST_SQUARES: u32 = 50;
const QUOTES: [char; 4] = ['"', '“', '”', '„'];

/// A square as it was written, or a move's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mark {
    Number(u32),
    /// Each from 0.
    Algebraic {
        file: u8,
        rank: u8,
    },
    /// A file alone, as short notation has it.
    File(u8),
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Number(number) => number.fmt(f),
            Self::Algebraic { file, rank } => write!(f, "{}{}", char::from(b'a' + file), rank + 1),
            Self::File(file) => char::from(b'a' + file).fmt(f),
        }
    }
}

pub(super) enum Token<'a> {
    Mark(Mark),
    /// `-` or `x`, in any spelling.
    Separator(char),
    /// A dash with blanks on both sides: a separator, or what stands for a move that was never made.
    Dash,
    /// A capture's sign with no square next to it: a separator, or what stands for the only legal capture.
    CaptureSign,
    Dot,
    /// The start of the dots before a move of the second side.
    Ellipsis,
    Draw,
    Asterisk,
    Tag(&'a str, String),
    /// What follows a `[` that is not closed on its line.
    OpenTag(&'a str),
    /// A set-up in the middle of a game, as FEN.
    Setup(&'a str),
    CommentStart,
    VariationStart,
    VariationEnd,
    /// A move's strength, a glyph or the like.
    Annotation,
    /// Letters that are no move.
    Word(&'a str),
    Wrong(String),
}

/// What came before a token on its line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum After {
    Mark,
    Separator,
    Dot,
    Word,
    Other,
}

impl After {
    pub fn token(token: &Token<'_>) -> Self {
        match token {
            Token::Mark(_) => Self::Mark,
            Token::Dot | Token::Ellipsis => Self::Dot,
            Token::Separator(_) => Self::Separator,
            Token::Word(_) => Self::Word,
            _ => Self::Other,
        }
    }
}

pub(super) fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}')
}

fn take_while<'a>(rest: &mut &'a str, wanted: impl Fn(char) -> bool) -> &'a str {
    let (taken, tail) = rest.split_at(rest.find(|c| !wanted(c)).unwrap_or(rest.len()));
    *rest = tail;
    taken
}

/// Also passes over `\r`, `\n` and `\t` where they are spelt out, as Toernooibase has them. Says whether there were any.
fn skip_blanks(rest: &mut &str) -> bool {
    let length = rest.len();
    take_while(rest, is_blank);
    while let Some(tail) = rest.strip_prefix('\\').and_then(|tail| tail.strip_prefix(['r', 'n', 't', 'R', 'N', 'T'])) {
        *rest = tail.trim_start_matches(is_blank);
    }
    rest.len() < length
}

/// Whether a capture's sign is a word by itself, and no part of a sentence. `tail` follows the sign.
fn is_lone_sign(sign: char, after: After, tail: &str) -> bool {
    let fits = match after {
        After::Mark | After::Dot => true,
        After::Separator | After::Word => false,
        After::Other => sign != ':',
    };
    fits && tail.chars().next().is_none_or(|next| is_blank(next) || "!?$*,;{()\\".contains(next))
}

/// The marks of a word that is two neighbouring files, such as `cd`, and so may be a step in short notation.
pub(super) fn files_of_step(word: &str) -> Option<Vec<Mark>> {
    let (from, rest) = split_file(word)?;
    let (to, rest) = split_file(rest)?;
    (rest.is_empty() && from.abs_diff(to) == 1).then(|| vec![Mark::File(from), Mark::File(to)])
}

/// A line from its first move on, without the name or the number that a list has before that. A word of two files, such
/// as `cd`, counts as a move only if the variant `is_algebraic`.
pub fn from_first_move(line: &str, is_algebraic: bool) -> Option<&str> {
    let mut is_in_comment = false;
    let mut is_in_word = false;
    for (place, letter) in line.char_indices() {
        is_in_comment = letter == '{' || is_in_comment && letter != '}';
        let is_word_start = letter.is_alphanumeric() && !is_in_word;
        is_in_word = letter.is_alphanumeric() || is_in_word && DASHES.contains(&letter);
        if is_word_start && !is_in_comment && starts_with_move(&line[place..], is_algebraic) {
            return Some(&line[place..]);
        }
    }
    None
}

/// No game opens with a capture, so a colon ends a label here, as in `12:11-15`.
fn starts_with_move(mut text: &str, is_algebraic: bool) -> bool {
    let is_square = |token: &Option<Token<'_>>| match token {
        Some(Token::Mark(Mark::Number(number))) => (1..=MOST_SQUARES).contains(number),
        other => matches!(other, Some(Token::Mark(_))),
    };
    let is_step = |word| is_algebraic && files_of_step(word).is_some();
    let first = next(&mut text, After::Other);
    if let Some(Token::Word(word)) = first {
        return is_step(word) && !matches!(next(&mut text, After::Word), Some(Token::Word(other)) if !is_step(other));
    }
    is_square(&first)
        && !text.trim_start().starts_with(':')
        && matches!(next(&mut text, After::Mark), Some(Token::Separator(_) | Token::Dash))
        && is_square(&next(&mut text, After::Separator))
}

/// Whether a line starts with a well-formed tag, and so with a game's header.
pub(super) fn starts_with_tag(line: &str) -> bool {
    let Some(mut rest) = line.trim_start_matches(is_blank).strip_prefix('[') else { return false };
    !take_while(&mut rest, |c| c.is_ascii_alphanumeric()).is_empty() && rest.trim_start().starts_with(QUOTES)
}

fn is_quoted(value: &str) -> bool {
    let inside = value.strip_prefix(QUOTES).and_then(|opened| opened.trim_end().strip_suffix(QUOTES));
    inside.is_some_and(|inside| (inside.len() - inside.trim_end_matches('\\').len()) % 2 == 0)
}

fn tag_name<'a>(rest: &mut &'a str) -> &'a str {
    skip_blanks(rest);
    let name = take_while(rest, |c| c.is_alphanumeric() || c == '_');
    skip_blanks(rest);
    name
}

/// Whether what stands between two brackets is a name, alone or with a value in quotes.
pub(super) fn is_whole_tag(mut inside: &str) -> bool {
    !tag_name(&mut inside).is_empty() && (inside.is_empty() || is_quoted(inside))
}

/// A value ends at a quote before a `]`, so that quotes within it need no escape.
fn tag<'a>(rest: &mut &'a str) -> Token<'a> {
    let whole = *rest;
    let name = tag_name(rest);
    let ends = || rest.bytes().take(MAX_TAG_BYTES).enumerate().filter(|(_, byte)| *byte == b']').map(|(end, _)| end);
    let end = ends().find(|&end| !rest.starts_with(QUOTES) || is_quoted(&rest[..end])).or_else(|| ends().next_back());
    let Some(end) = end.filter(|_| name.len() <= MAX_WORD_BYTES) else {
        *rest = "";
        return Token::OpenTag(whole);
    };
    let quoted = rest[..end].trim_end();
    *rest = &rest[end + 1..];
    let bare = quoted.strip_prefix(QUOTES).map_or(quoted, |value| value.strip_suffix(QUOTES).unwrap_or(value));
    let mut value = String::with_capacity(bare.len());
    let mut letters = bare.chars().peekable();
    while let Some(letter) = letters.next() {
        value.push(letters.next_if(|next| letter == '\\' && matches!(next, '"' | '\\')).unwrap_or(letter));
    }
    // Such as a clock's `[%clk 0:10]` outside a comment, or Toernooibase's `[Empty]` in place of a game that it lacks.
    if name.is_empty() || value.is_empty() && name.eq_ignore_ascii_case("Empty") {
        Token::Annotation
    } else {
        Token::Tag(name, value)
    }
}

fn word<'a>(rest: &mut &'a str) -> Token<'a> {
    let word = take_while(rest, |c| c.is_alphanumeric() || c == '\'');
    match word {
        _ if word.len() > MAX_WORD_BYTES => Token::Wrong(format!("a word is over {MAX_WORD_BYTES} bytes")),
        _ if word.contains(|c: char| c.is_numeric()) => match word.chars().find(|letter| !letter.is_ascii()) {
            Some(letter) => {
                Token::Wrong(format!("{word:?} is not a move; its {letter} is not one of the Latin letters a to j"))
            }
            None => Token::Wrong(format!("{word:?} is not a move")),
        },
        _ => Token::Word(word),
    }
}

/// The next token, or `None` at the end of the line.
pub(super) fn next<'a>(rest: &mut &'a str, after: After) -> Option<Token<'a>> {
    let in_move = after == After::Mark;
    let is_attached = !skip_blanks(rest) && in_move;
    let first = rest.chars().next()?;
    if matches!(first, '1' | '0' | '½')
        && let Some(tail) = ["1/2", "½", "0.5"].into_iter().find_map(|half| rest.strip_prefix(half))
    {
        let other_half = tail.trim_start().strip_prefix(['-', '–', ':']).map(str::trim_start);
        *rest = other_half.and_then(|other| other.strip_prefix(&rest[..rest.len() - tail.len()])).unwrap_or(tail);
        return Some(Token::Draw);
    }
    if first.is_ascii_digit() {
        let digits = take_while(rest, |c| c.is_ascii_digit());
        let number = digits.parse().ok().filter(|_| digits.len() <= 5).map(Mark::Number);
        return Some(number.map_or_else(|| Token::Wrong("a number has over five digits".into()), Token::Mark));
    }
    if let Some((file, rank, tail)) = split_square(rest) {
        if is_attached {
            return Some(Token::Separator('-'));
        }
        *rest = tail;
        return Some(Token::Mark(Mark::Algebraic { file, rank }));
    }
    if let Some((file, tail)) = split_short_start(rest).or(split_lone_file(rest).filter(|_| after == After::Separator))
    {
        *rest = tail;
        return Some(Token::Mark(Mark::File(file)));
    }
    let whole = *rest;
    let tail = &rest[first.len_utf8()..];
    *rest = tail;
    Some(match first {
        _ if is_capture_sign(first) && !is_attached && is_lone_sign(first, after, tail) => Token::CaptureSign,
        '×' | ':' if in_move => Token::Separator('x'),
        _ if is_capture_sign(first)
            && in_move
            && (split_square(tail).is_some() || !tail.starts_with(char::is_alphabetic)) =>
        {
            Token::Separator('x')
        }
        _ if DASHES.contains(&first) && is_attached => Token::Separator('-'),
        _ if DASHES.contains(&first) => {
            let more = take_while(rest, |c| DASHES.contains(&c));
            if rest.is_empty() || skip_blanks(rest) {
                return Some(Token::Dash);
            }
            // A second separator is already one too many, so only the last is left, and a long run is read only once.
            *rest = &tail[more.char_indices().next_back().map_or(0, |(last, _)| last)..];
            Token::Separator('-')
        }
        '.' if !tail.trim_start().starts_with(['.', '…']) => Token::Dot,
        '.' | '…' => Token::Ellipsis,
        // Older files mark a forced move so.
        '*' if is_attached && !tail.trim().is_empty() => Token::Annotation,
        '*' => Token::Asterisk,
        '[' => tag(rest),
        '{' => Token::CommentStart,
        '}' => Token::Wrong("a } closes no comment; comments cannot be nested".into()),
        '(' => Token::VariationStart,
        ')' => Token::VariationEnd,
        '%' | ';' => return None,
        '$' => {
            take_while(rest, |c| c.is_ascii_digit());
            Token::Annotation
        }
        '/' if tail.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("FEN")) => {
            let (fen, after) = tail.split_once('/').unwrap_or((tail, ""));
            *rest = after;
            Token::Setup(fen)
        }
        '!' | '?' | '+' | '#' | '=' | ',' | ':' | '`' => Token::Annotation,
        '\0' => Token::Wrong("the file is not text, or is UTF-16 without a byte order mark".into()),
        _ if first.is_alphabetic() => {
            *rest = whole;
            word(rest)
        }
        _ => Token::Wrong(format!("{first:?} has no meaning here")),
    })
}
