//! The PDN file of a match, which gets each game as it ends.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;

use blondie_draughts::pdn::PdnGame;
use blondie_input::save::{Draft, Output, Unwritable};

/// Games end in any order, and the file has the planned one in the end.
pub(crate) struct GameLog {
    output: Output,
    destination: Destination,
}

enum Destination {
    File {
        /// The file takes its name with the first game, so that an earlier file lasts until then.
        file: Option<File>,
        /// The number of each game in the file, and its bytes there.
        places: Vec<(u64, Range<u64>)>,
    },
    /// A stream cannot be sorted afterwards, so there a game waits for those before it.
    Stream { draft: Draft, waiting: BTreeMap<u64, String>, next: u64 },
}

impl GameLog {
    /// A log without games.
    pub fn new(output: Output) -> Result<Self, Unwritable> {
        let destination = match output.is_stream() {
            true => Destination::Stream { draft: output.draft()?, waiting: BTreeMap::new(), next: 0 },
            false => Destination::File { file: None, places: Vec::new() },
        };
        Ok(Self { output, destination })
    }

    /// Takes the game that has this `number` in the planned order, from 0.
    pub fn add(&mut self, number: u64, game: &PdnGame) -> Result<(), Unwritable> {
        let text = format!("{game}\n");
        let failure = |cause| self.output.failure(cause);
        match &mut self.destination {
            Destination::File { file, places } => {
                let start = places.last().map_or(0, |(_, bytes)| bytes.end);
                places.push((number, start..start + text.len() as u64));
                if file.is_none() {
                    (_, *file) = self.output.draft()?.publish()?;
                }
                file.iter_mut().try_for_each(|file| file.write_all(text.as_bytes())).map_err(failure)
            }
            Destination::Stream { draft, waiting, next } => {
                waiting.insert(number, text);
                while let Some(text) = waiting.remove(next) {
                    *next += 1;
                    draft.write_all(text.as_bytes()).map_err(failure)?;
                }
                draft.flush().map_err(failure)
            }
        }
    }

    /// Puts the games in order.
    pub fn finish(self) -> Result<(), Unwritable> {
        match self.destination {
            Destination::File { file: None, .. } => Ok(()),
            Destination::File { file: Some(mut unsorted), mut places } => {
                places.sort_by_key(|(number, _)| *number);
                let mut sorted = self.output.draft()?;
                let copied = places.iter().try_for_each(|(_, bytes)| {
                    unsorted.seek(SeekFrom::Start(bytes.start))?;
                    std::io::copy(&mut (&unsorted).take(bytes.end - bytes.start), &mut sorted).map(drop)
                });
                copied.map_err(|cause| self.output.failure(cause))?;
                // Windows does not replace a file that is open.
                drop(unsorted);
                sorted.finish().map(drop)
            }
            Destination::Stream { mut draft, waiting, .. } => {
                let rest = waiting.values().try_for_each(|text| draft.write_all(text.as_bytes()));
                rest.map_err(|cause| self.output.failure(cause))?;
                draft.finish().map(drop)
            }
        }
    }
}
