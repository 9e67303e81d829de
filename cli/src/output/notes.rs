//! What the reader of a file of games has had to assume.

use blondie_draughts::pdn::PdnGame;

use crate::output;

/// Notes past this many are only counted.
const MOST_NOTES: usize = 20;

/// Prints the notes of a file's games on standard error.
#[derive(Default)]
pub struct Notes {
    count: usize,
}

impl Notes {
    /// Prints the notes of the game that has this `number` in the file.
    pub fn add(&mut self, number: u64, game: &PdnGame) {
        for (line, note) in &game.notes {
            self.count += 1;
            if self.count <= MOST_NOTES {
                output::note(format_args!("note: game {number}, line {line}: {note}"));
            }
        }
    }

    /// Says how many notes were not printed.
    pub fn finish(self) {
        if self.count > MOST_NOTES {
            output::note(format_args!("note: and {} more notes", self.count - MOST_NOTES));
        }
    }
}
