//! What a game's text says beside its moves, for showing it to a reader.

use super::syntax::{Games, Written};

/// The marks, comments and variations that follow a move, or that come before the first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Commentary {
    /// Such as `!?`.
    pub mark: String,
    /// Without their braces, and without the commands for programs, such as `[%clock 0:10:00]`.
    pub comments: Vec<String>,
    /// The lines that stand in place of the move.
    pub variations: Vec<Variation>,
}

/// Another way to go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variation {
    /// The variation as it is written, without its brackets and without commands.
    pub text: String,
    /// The variation's main line, for [`crate::Position::read_move`]. Nothing has checked that these moves are legal.
    pub moves: Vec<String>,
}

impl Variation {
    fn read(text: &str) -> Self {
        let text = tidy(&tidy(text).replace("{ }", "").replace("{}", ""));
        let moves = Games::new(text.as_bytes()).parser().moves_of_line().iter().map(Written::text).collect();
        Self { text, moves }
    }
}

/// The marks that `$1` to `$6` stand for.
const NUMBERED: [&str; 6] = ["!", "?", "!!", "??", "!?", "?!"];

/// A text on one line, without its commands.
fn tidy(text: &str) -> String {
    let mut parts = text.split("[%");
    let first = parts.next().unwrap_or_default();
    let after_commands = parts.map(|part| part.split_once(']').map_or(part, |(_, after)| after));
    [first].into_iter().chain(after_commands).flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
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
    /// Reads the text from the end of one move to the end of the next.
    pub(super) fn read(mut rest: &str) -> Self {
        let mut found = Self::default();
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
                "{" => found.comments.extend(Some(tidy(inside)).filter(|comment| !comment.is_empty())),
                "$" => found.mark.extend(
                    inside.parse().ok().and_then(|number: usize| NUMBERED.get(number.wrapping_sub(1))).copied(),
                ),
                _ if inside.chars().all(|letter| "!?".contains(letter)) => found.mark.push_str(inside),
                _ => found.variations.push(Variation::read(inside)),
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
        let told = passage.commentary().into_iter().map(|own| {
            [own.mark, own.comments.join("|"), own.variations.into_iter().map(|variation| variation.text).collect()]
        });
        assert_eq!(
            told.collect::<Vec<_>>(),
            [["", "Intro", ""], ["!?", "a (b", ""], ["?", "", "1... 22-18 {c)} (1... 24-20) 2. 15x22"], ["?", "", ""]]
        );
    }

    #[test]
    fn commands_are_no_comments_and_a_variation_gives_its_main_line() {
        let text = "1. cd4 {[%clock w0:10:00 B0:10:00]} fg5 {[%eval 3] Sharp [%clk 1]} (1... dc5 {[%clk 2]} (1... ba5) 2. bc3 fg5 x)";
        let commentary = Document::new(text.as_bytes(), None).next().unwrap().unwrap().commentary();
        assert!(commentary[1].comments.is_empty());
        assert_eq!(commentary[2].comments, ["Sharp"]);
        assert_eq!(commentary[2].variations[0].text, "1... dc5 (1... ba5) 2. bc3 fg5 x");
        assert_eq!(commentary[2].variations[0].moves, ["d-c5", "b-c3", "f-g5", "x"]);
    }
}
