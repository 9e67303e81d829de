//! Why tables cannot be had.

use std::path::PathBuf;

use blondie_draughts::Variant;

/// Why tables cannot be had.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TablesError {
    /// No tables have so many pieces in that variant.
    #[error("the tables of {} draughts have 2 to {} pieces, not {}", .0, .0.most_table_pieces(), .1)]
    Pieces(Variant, u32),
    /// The tables of so many pieces are not all in this folder.
    #[error("the tables of {} pieces are missing from {}; `{}` makes them", .1, .2.display(), command(*.0, *.1))]
    Missing(Variant, u32, PathBuf),
    /// An ending of so many pieces takes more plies than a byte holds.
    #[error("{0} draughts can have no tables of {1} pieces, since some of those endings take over 250 plies")]
    TooLong(Variant, u32),
    /// A file is not what was written.
    #[error("the table {} is damaged: {}; `{}` makes it again", path.display(), cause, command(*variant, *pieces))]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong with the file.
        cause: String,
        /// The table's variant.
        variant: Variant,
        /// The table's pieces.
        pieces: u32,
    },
    /// A file has a later version of the format.
    #[error("the table {} is in the format of a newer release", .0.display())]
    Newer(PathBuf),
    /// The system would not read or write a file or a folder.
    #[error("cannot use {}: {}; BLONDIE_TABLES names another folder for the tables", .0.display(), .1)]
    System(PathBuf, String),
    /// The system would not give so many bytes of memory.
    #[error("there is no memory for {0} bytes of tables")]
    Memory(usize),
}

fn command(variant: Variant, pieces: u32) -> String {
    let flag =
        if variant == Variant::english() { String::new() } else { format!(" --variant {}", variant.as_argument()) };
    format!("blondie tables build {pieces}{flag}")
}
