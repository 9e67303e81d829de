//! A review in words, and how those are known again in a file that is annotated once more.

use blondie_draughts::pdn::Annotator;

use super::{Fault, Outlook, Review, Side};

/// Ends the comment on a move whose mark is the user's, so that a later review leaves that mark alone.
const KEPT_MARK: &str = " Its mark was there before.";

impl Side {
    fn in_words(self, name: &str) -> String {
        let count = |count: u32, kind: &str| format!("{count} {kind}{}", if count == 1 { "" } else { "s" });
        let mistakes = count(self.mistakes, "mistake");
        let blunders = count(self.blunders, "blunder");
        format!("{name}: {mistakes}, {blunders}, mean loss {:.3}.", self.mean_loss)
    }
}

impl Outlook {
    /// Such as `0.62`, or `0.50 (draw)`.
    pub(crate) fn told(&self) -> String {
        let is_known = self.is_draw || self.win_in.is_some();
        if is_known { format!("{:.2} ({})", self.score, self.in_words()) } else { self.in_words() }
    }
}

impl Fault {
    /// The fault in words.
    pub fn in_words(&self) -> String {
        let Self { mark, told: [before, after], better, .. } = self;
        let kind = if *mark == "?" { "Mistake" } else { "Blunder" };
        format!("{kind}: the expected score falls from {before} to {after}. Better is {}.", better.join(" "))
    }
}

impl Review {
    /// A sentence for each side.
    pub fn summary(&self) -> [String; 2] {
        [self.black.in_words("Black"), self.white.in_words("White")]
    }
}

/// A comment without its numbers, moves, known results and plurals, however it is broken into lines.
fn wording(comment: &str) -> String {
    let is_figure =
        |word: &&str| word.contains(|c: char| c.is_ascii_digit()) && word.chars().all(|c| "0123456789.-x)".contains(c));
    let is_result = |word: &&str| ["(draw)", "(wins", "(loses", "in"].contains(&word.trim_end_matches('.'));
    let words: Vec<&str> = comment.split_whitespace().filter(|word| !is_figure(word) && !is_result(word)).collect();
    words.join(" ").replace("s,", ",")
}

impl Annotator for Review {
    fn own_mark(&self, comment: &str) -> Option<&'static str> {
        let found = wording(comment);
        let (found, is_kept) = found.strip_suffix(KEPT_MARK).map_or((&*found, false), |start| (start, true));
        let of_fault = |mark| {
            let told = ["0", "0"].map(String::from);
            wording(&Fault { ply: 0, mark, before: 0.0, after: 0.0, told, better: vec!["1-5".into()] }.in_words())
        };
        let mark = ["?", "??"].into_iter().find(|mark| of_fault(mark) == found);
        let is_summary = found == wording(&self.summary().join(" "));
        if is_summary || is_kept { (is_summary || mark.is_some()).then_some("") } else { mark }
    }

    fn remark(&self, ply: usize, is_marked: bool) -> (&'static str, Vec<String>) {
        let fault = self.faults.iter().find(|fault| fault.ply == ply + 1);
        let words = fault.map(|fault| fault.in_words() + if is_marked { KEPT_MARK } else { "" });
        let summary = (ply + 2 == self.scores.len()).then(|| self.summary().join(" "));
        (fault.filter(|_| !is_marked).map_or("", |fault| fault.mark), words.into_iter().chain(summary).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_its_own_words_are_known_again() {
        let blunder = "Blunder: the expected score falls from 0.52 to\r\n0.11. Better is 9-13 22x15x8.";
        for (comment, mark) in [
            (blunder, Some("??")),
            ("Blunder: the expected score falls from 1.00 (wins in 13) to 0.50 (draw). Better is 9-13.", Some("??")),
            (&format!("{blunder}{KEPT_MARK}"), Some("")),
            ("Black: 1 mistake, 2 blunders, mean loss 0.026. White: 0 mistakes, 1 blunder, mean loss 0.005.", Some("")),
            (&format!("{blunder} I saw that too late."), None),
            ("Blunder: I was tired.", None),
            ("Black: Ann", None),
        ] {
            assert_eq!(Review::default().own_mark(comment), mark, "{comment}");
        }
    }
}
