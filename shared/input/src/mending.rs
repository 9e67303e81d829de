//! Turns settings as editors and word processors leave them into TOML. The text inside a string stays as it was typed.

use crate::text::{is_invisible, plain};

/// The straight quote of each kind, and then the curly ones that stand for it.
const QUOTES: [&[char]; 2] = [&['"', '“', '”', '„'], &['\'', '‘', '’']];

/// A whole file. Each line keeps its number.
pub(crate) fn document(text: &str) -> String {
    let mend = |line: &str| {
        // A code fence, pasted with the settings, becomes a blank line.
        if trimmed(line).starts_with("```") { String::new() } else { outside_strings(&quote_bare_word(line)) }
    };
    text.replace("\r\n", "\n").split(['\n', '\r']).map(mend).collect::<Vec<_>>().join("\n")
}

/// Without the blanks at its ends, including those that do not show.
pub(crate) fn trimmed(text: &str) -> &str {
    text.trim_matches(is_blank)
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || is_invisible(c)
}

/// One line, with straight quotes round its strings and plain characters between them.
pub(crate) fn outside_strings(line: &str) -> String {
    let mut mended = String::new();
    let mut rest = line;
    while let Some((start, opener)) =
        rest.char_indices().find(|&(_, c)| matches!(c, '#' | '\\') || kind_of(c).is_some())
    {
        let inside = &rest[start + opener.len_utf8()..];
        // No string follows the start of a comment, or a stray backslash, which is an error.
        let Some(kind) = kind_of(opener) else { break };
        let Some((end, closer)) = closing_quote(inside, opener, kind) else { break };
        mended += &format!("{}{quote}{}{quote}", plain(&rest[..start]), &inside[..end], quote = kind[0]);
        rest = &inside[end + closer.len_utf8()..];
    }
    mended + &plain(rest)
}

fn kind_of(quote: char) -> Option<&'static [char]> {
    QUOTES.into_iter().find(|kind| kind.contains(&quote))
}

/// A straight quote is closed as TOML has it. Otherwise any quote of its kind will do, unless more text follows it, as
/// after the apostrophe of ‘Ann’s’.
fn closing_quote(inside: &str, opener: char, kind: &[char]) -> Option<(usize, char)> {
    let is_escaped =
        |at: usize| kind[0] == '"' && inside[..at].bytes().rev().take_while(|&b| b == b'\\').count() % 2 == 1;
    let quotes = || inside.char_indices().filter(|&(at, c)| kind.contains(&c) && !is_escaped(at));
    let ends_a_value = |&(at, quote): &(usize, char)| {
        let next = inside[at + quote.len_utf8()..].chars().find(|&c| !is_blank(c));
        next.is_none_or(|next| ",]}#=.".contains(next))
    };
    let as_in_toml = || quotes().find(|&(_, quote)| quote == opener);
    (opener == kind[0]).then(as_in_toml).flatten().or_else(|| quotes().find(ends_a_value))
}

/// TOML wants quotes round `blondie-1999` and lower case in `True`. People leave both out, and the meaning is plain.
fn quote_bare_word(line: &str) -> String {
    let Some((key, rest)) = line.split_once('=') else { return line.into() };
    let word = trimmed(rest.split('#').next().unwrap_or_default());
    let is_bare = word.starts_with(|c: char| c.is_ascii_alphabetic()) && !word.contains(['"', '\'', '\\', '{', '}']);
    let is_key = !key.contains(['#', '{', '[']);
    if is_key && is_bare && word.parse::<bool>().is_err() { format!("{key}= \"{word}\"") } else { line.into() }
}
