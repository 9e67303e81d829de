//! The letters and signs of a move or a FEN, in each spelling that people type.

/// What stands between the squares of a move that captures nothing.
pub const DASHES: [char; 5] = ['-', '–', '—', '−', '‑'];

/// A letter in lower case. A Cyrillic letter that passes for one of the notation's becomes that Latin letter.
///
/// Each accented letter here has the same byte in Windows-1252 as the Cyrillic one in Windows-1251. A file with no other
/// Cyrillic text does not show which of the two it is in.
pub(crate) fn latin(letter: char) -> char {
    match letter {
        '\u{410}' | '\u{430}' | 'À' | 'à' => 'a',
        '\u{412}' | '\u{432}' | 'Â' | 'â' => 'b',
        '\u{421}' | '\u{441}' | 'Ñ' | 'ñ' => 'c',
        '\u{415}' | '\u{435}' | 'Å' | 'å' => 'e',
        '\u{41d}' | '\u{43d}' | 'Í' | 'í' => 'h',
        '\u{41a}' | '\u{43a}' | 'Ê' | 'ê' => 'k',
        '\u{425}' | '\u{445}' | 'Õ' | 'õ' => 'x',
        other => other.to_ascii_lowercase(),
    }
}

/// Whether a square that has been read has a Cyrillic letter in it, whichever code page it was taken to be in.
pub(crate) fn has_cyrillic(square: &str) -> bool {
    square.contains(|letter: char| letter.is_alphabetic() && !letter.is_ascii())
}

pub(crate) fn is_capture_sign(sign: char) -> bool {
    matches!(latin(sign), 'x' | '×' | ':')
}

/// The file, from 0, whose letter a text starts with, and the rest of the text.
pub(crate) fn split_file(text: &str) -> Option<(u8, &str)> {
    let mut letters = text.chars();
    let file @ 'a'..='j' = latin(letters.next()?) else { return None };
    Some((file as u8 - b'a', letters.as_str()))
}

/// The file and the rank, each from 0, of a square such as `c3` at the start of a text, and the rest of the text.
pub(crate) fn split_square(text: &str) -> Option<(u8, u8, &str)> {
    let (file, rest) = split_file(text)?;
    if let Some(rest) = rest.strip_prefix("10").filter(|rest| !rest.starts_with(|next: char| next.is_ascii_digit())) {
        return Some((file, 9, rest));
    }
    let mut letters = rest.chars();
    let digit = letters.next()?;
    let rest = letters.as_str();
    let rank = match digit {
        '1'..='9' if !rest.starts_with(|next: char| next.is_ascii_digit()) => digit as u8 - b'1',
        // Scanned books have these Cyrillic letters for 3 and 6.
        '\u{417}' if !rest.starts_with(char::is_alphanumeric) => 2,
        '\u{431}' if !rest.starts_with(char::is_alphanumeric) => 5,
        _ => return None,
    };
    Some((file, rank, rest))
}

/// The file whose letter is a word by itself at the start of a text, and the rest of the text.
pub(crate) fn split_lone_file(text: &str) -> Option<(u8, &str)> {
    split_file(text).filter(|(_, rest)| !rest.starts_with(char::is_alphanumeric))
}

/// The file that a move in short notation starts with, such as `cd4`, `b:d4` or `b:d`, and the rest of the move.
pub(crate) fn split_short_start(text: &str) -> Option<(u8, &str)> {
    let (file, rest) = split_file(text)?;
    let after_sign = rest.trim_start().strip_prefix(|sign| is_capture_sign(sign) || DASHES.contains(&sign));
    let ends_on_square = split_square(after_sign.map_or(rest, str::trim_start)).is_some();
    (ends_on_square || rest.strip_prefix([':', '×']).and_then(split_lone_file).is_some()).then_some((file, rest))
}
