//! A PDN file that is being written.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use blondie_draughts::pdn::PdnGame;
use blondie_store::{Database, GameFilter, GamePages, Run};

pub struct GameFile {
    out: BufWriter<Box<dyn Write>>,
    count: u64,
}

impl GameFile {
    /// `-` is standard output.
    pub fn create(path: &Path) -> Result<Self> {
        let out: Box<dyn Write> = match path.to_str() {
            Some("-") => Box::new(io::stdout()),
            _ => Box::new(File::create(path).with_context(|| format!("cannot write {}", path.display()))?),
        };
        Ok(Self { out: BufWriter::new(out), count: 0 })
    }

    pub fn write(&mut self, game: &PdnGame) -> io::Result<()> {
        self.count += 1;
        writeln!(self.out, "{game}")
    }

    pub async fn write_stored(&mut self, database: &mut Database, run: Run, filter: GameFilter) -> Result<()> {
        let mut pages = GamePages::new(run, filter);
        while let Some(games) = pages.next(database).await? {
            games.iter().try_for_each(|game| self.write(game))?;
        }
        Ok(())
    }

    /// Gives how many games it has.
    pub fn finish(mut self) -> io::Result<u64> {
        self.out.flush().map(|()| self.count)
    }
}
