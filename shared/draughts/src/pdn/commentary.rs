//! What a game's text says beside its moves, for showing it to a reader.

use super::lines::decode;

/// The marks, comments and variations that follow a move, or that come before the first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Commentary {
    /// Such as `!?`.
    pub mark: String,
    /// Without their braces.
    pub comments: Vec<String>,
    /// Without their brackets, each as it is written. They stand in place of the move.
    pub variations: Vec<String>,
}

/// The marks that `$1` to `$6` stand for.
const NUMBERED: [&str; 6] = ["!", "?", "!!", "??", "!?", "?!"];

fn tidy(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Splits a text after the bracket that closes one that is open. Comments inside it are passed over.
fn closed(text: &str) -> (&str, &str) {
    let mut depth = 1;
    let mut is_comment = false;
    for (at, letter) in text.char_indices() {
        match letter {
            '{' | '}' => is_comment = letter == '{',
            '(' if !is_comment => depth += 1,
            ')' if !is_comment && depth == 1 => return (&text[..at], &text[at + 1..]),
            ')' if !is_comment => depth -= 1,
            _ => {}
        }
    }
    (text, "")
}

impl Commentary {
    /// Reads the bytes from the end of one move to the end of the next.
    pub(super) fn read(bytes: &[u8]) -> Self {
        let text = decode(bytes);
        let mut found = Self::default();
        let mut rest = &*text;
        while let Some(at) = rest.find(['{', '(', '[', '!', '?', '$', '%']) {
            let (sign, after) = rest[at..].split_at(1);
            let until = |end: char| after.split_once(end).unwrap_or((after, ""));
            let inside;
            (inside, rest) = match sign {
                "{" => until('}'),
                "(" => closed(after),
                "[" => after.split_once("\"]").unwrap_or(until(']')),
                "%" => until('\n'),
                "$" => after.split_at(after.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(after.len())),
                _ => (sign, after),
            };
            match sign {
                "[" | "%" => {}
                "{" => found.comments.push(tidy(inside)),
                "$" => found.mark.extend(
                    inside.parse().ok().and_then(|number: usize| NUMBERED.get(number.wrapping_sub(1))).copied(),
                ),
                _ if inside.chars().all(|letter| "!?".contains(letter)) => found.mark.push_str(inside),
                _ => found.variations.push(tidy(inside)),
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use crate::pdn::Document;

    #[test]
    fn each_move_gets_what_follows_it() {
        let text = "[Event \"A {cup} (1)?\"]\n{Intro} 1. 11-15!? {a\r\n(b} 23-19 $2 (1... 22-18 {c)} (1... 24-20) 2. 15x22) 2. 8-11 (?) *";
        let passage = Document::new(text.as_bytes(), None).next().unwrap().unwrap();
        let told =
            passage.commentary().into_iter().map(|own| [own.mark, own.comments.join("|"), own.variations.join("|")]);
        assert_eq!(
            told.collect::<Vec<_>>(),
            [["", "Intro", ""], ["!?", "a (b", ""], ["?", "", "1... 22-18 {c)} (1... 24-20) 2. 15x22"], ["?", "", ""]]
        );
    }
}
