//! The PDN file of a match, which gets each game as it ends.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use blondie_draughts::pdn::PdnGame;
use blondie_input::save;

use crate::RunError;

/// Games end in any order, and the file has the planned one in the end.
pub struct GameLog {
    path: PathBuf,
    /// It is opened with the first game, so that an earlier file lasts until then.
    out: Option<Box<dyn Write + Send>>,
    /// The number of each game in a file, and its bytes there.
    places: Vec<(u64, Range<u64>)>,
    /// A stream cannot be sorted afterwards, so there a game waits for those before it.
    waiting: Option<BTreeMap<u64, String>>,
    streamed: u64,
}

impl GameLog {
    /// `-` is standard output. It finds out now whether a file can be written.
    pub fn new(path: &Path) -> Result<Self, RunError> {
        Some(path).filter(|path| *path != "-").map(save::check_writable).transpose()?;
        let waiting = (path == "-" || save::is_stream(path)).then(BTreeMap::new);
        Ok(Self { path: path.into(), out: None, places: Vec::new(), waiting, streamed: 0 })
    }

    fn write(&mut self, text: &str) -> io::Result<()> {
        let out = match &mut self.out {
            Some(out) => out,
            None if self.path == Path::new("-") => self.out.insert(Box::new(io::stdout())),
            None => self.out.insert(Box::new(File::create(&self.path)?)),
        };
        out.write_all(text.as_bytes()).and_then(|()| out.flush())
    }

    /// Takes the game that has this `number` in the planned order, from 0.
    pub fn add(&mut self, number: u64, game: &PdnGame) -> io::Result<()> {
        let text = format!("{game}\n");
        let Some(waiting) = &mut self.waiting else {
            let start = self.places.last().map_or(0, |(_, bytes)| bytes.end);
            self.places.push((number, start..start + text.len() as u64));
            return self.write(&text);
        };
        waiting.insert(number, text);
        while let Some(next) = self.waiting.as_mut().and_then(|waiting| waiting.remove(&self.streamed)) {
            self.streamed += 1;
            self.write(&next)?;
        }
        Ok(())
    }

    /// Puts the games in order.
    pub fn finish(mut self) -> Result<(), RunError> {
        self.waiting.take().into_iter().flatten().try_for_each(|(_, text)| self.write(&text))?;
        if self.places.is_sorted_by_key(|(number, _)| number) {
            return Ok(());
        }
        self.places.sort_by_key(|(number, _)| *number);
        Ok(save::replace(&self.path, |sorted| {
            let (mut unsorted, mut game) = (File::open(&self.path)?, Vec::new());
            self.places.iter().try_for_each(|(_, bytes)| {
                game.resize((bytes.end - bytes.start) as usize, 0);
                unsorted.seek(SeekFrom::Start(bytes.start))?;
                unsorted.read_exact(&mut game).and_then(|()| sorted.write_all(&game))
            })
        })?)
    }
}
