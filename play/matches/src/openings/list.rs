//! A list with one opening a line, as moves or as a FEN.

use blondie_draughts::pdn::{self, PdnError, PdnGame, Reader};
use blondie_draughts::{DASHES, Variant};

/// One opening of a list.
pub(super) enum Entry {
    Moves(Result<PdnGame, PdnError>),
    /// A line's number, and the text that should be a FEN.
    Fen(u64, String),
}

/// Whether each line can be read by itself: none has a tag or leaves a bracket open.
pub(super) fn has_whole_lines(lines: impl Iterator<Item = (u64, String)>) -> bool {
    lines.map(|(_, line)| without_comment(&line)).all(|line| {
        let is_closed = line.matches('{').count() == line.matches('}').count()
            && line.matches('(').count() <= line.matches(')').count();
        is_closed && !line.trim_start().starts_with('[')
    })
}

/// Whether lines are numbered as those of one game are: some go on from a later move, or only some have a number.
pub(super) fn is_numbered_like_a_game(lines: impl Iterator<Item = (u64, String)>) -> bool {
    let mut has_numbers = None;
    lines.map(|(_, line)| without_comment(&line)).any(|line| {
        let moves = line.trim_start();
        let number = moves.split_once('.').and_then(|(number, _)| number.parse::<u32>().ok());
        let differs = moves.starts_with(|c: char| c.is_ascii_digit())
            && *has_numbers.get_or_insert(number.is_some()) != number.is_some();
        number.is_some_and(|number| number != 1) || differs
    })
}

/// A line without the quotes of a spreadsheet or a comment after `#`. The sign in `#12: 11-15` starts no comment.
fn without_comment(line: &str) -> String {
    let is_label = |sign: usize| {
        let after = &line[sign + 1..];
        let rest = after.trim_start_matches(|c: char| c.is_ascii_digit());
        let has_number = rest.len() < after.len() && !rest.starts_with('.') && !rest.starts_with(DASHES);
        has_number && pdn::from_first_move(&line[..sign], false).is_none()
    };
    let comment = line.match_indices('#').map(|(sign, _)| sign).find(|&sign| !is_label(sign));
    line[..comment.unwrap_or(line.len())].replace('"', " ")
}

/// The FEN that a line starts with, without its number in the list, the quotes of a spreadsheet or a comment after it.
pub(super) fn fen_in(line: &str) -> Option<&str> {
    let is_in_label = |c: char| c.is_ascii_digit() || c.is_whitespace() || ".:),".contains(c);
    let line = line.trim_start_matches(is_in_label);
    let fen = line.split(['#', ';', '\t', '{']).find(|part| !part.trim().is_empty() || line.starts_with('#'))?;
    let fen = fen.trim().trim_end_matches(',').trim_matches('"');
    let mut start = fen.chars().filter(|c| !c.is_whitespace()).map(|c| c.to_ascii_uppercase());
    let [turn, colon, side] = [(); 3].map(|()| start.next());
    let is_colour = |letter| matches!(letter, Some('W' | 'B' | '\u{412}'));
    // A move in short notation, such as `b:b4`, starts alike.
    (is_colour(turn) && colon == Some(':') && is_colour(side) && fen.contains(['W', 'w'])).then_some(fen)
}

fn games_in(variant: Variant, number: u64, text: &str) -> Vec<Result<PdnGame, PdnError>> {
    let games = Reader::new(text.as_bytes()).with_variant(Some(variant));
    Vec::from_iter(games.map(|game| game.map_err(|error| PdnError { line: number, ..error })))
}

/// Whether a title has what could be an opening: a legal first move, or several moves. `Openings 1-20` has neither.
pub(super) fn has_an_opening(variant: Variant, title: &str) -> bool {
    let from_first_move = |text| pdn::from_first_move(text, variant.is_algebraic);
    from_first_move(title).is_some_and(|moves| {
        let (first, later) = moves.split_once(char::is_whitespace).unwrap_or((moves, ""));
        let is_legal = |text| matches!(games_in(variant, 1, &format!("1. {text}"))[..], [Ok(_), ..]);
        is_legal(first) || is_legal(moves) || from_first_move(later).is_some()
    })
}

/// The openings of a list. Any name or number before a line's moves is passed over, and so are comments and titles.
pub(super) fn entries(
    variant: Variant,
    lines: impl Iterator<Item = (u64, String)>,
    has_fens: bool,
) -> impl Iterator<Item = Entry> {
    let is_blank = |line: &str| {
        line.trim_start().starts_with(['%', ';']) && fen_in(line).is_none()
            || !without_comment(line).contains(char::is_alphanumeric)
    };
    let is_title = move |line: &str| {
        let text = without_comment(line);
        let may_be_a_fen = fen_in(line).is_some() || has_fens && line.matches(':').count() > 1;
        !may_be_a_fen && !has_an_opening(variant, &text) && (has_fens || games_in(variant, 1, &text).is_empty())
    };
    let lines = lines.filter(move |(_, line)| !is_blank(line)).skip_while(move |(_, line)| is_title(line));
    lines.flat_map(move |(number, line)| {
        let text = without_comment(&line);
        let games = match (fen_in(&line), pdn::from_first_move(&text, variant.is_algebraic)) {
            (Some(fen), _) => return vec![Entry::Fen(number, fen.into())],
            (None, Some(moves)) => games_in(variant, number, &format!("1. {moves}")),
            (None, None) if has_fens => return vec![Entry::Fen(number, line)],
            (None, None) => games_in(variant, number, &text),
        };
        games.into_iter().map(Entry::Moves).collect()
    })
}
