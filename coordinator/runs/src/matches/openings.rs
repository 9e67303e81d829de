//! Openings that the user gives a match: a file of them, or one position.

use std::collections::HashSet;
use std::io::Read;
use std::path::Path;

use blondie_draughts::pdn::{PdnGame, Reader};
use blondie_draughts::{Opening, Variant, VariantName, with_variant};
use blondie_input::text::{self, Unreadable};

use crate::{RunError, read_position};

/// A cluster match keeps its openings in each checkpoint.
const MAX_OPENINGS: usize = 200_000;
const MAX_BYTES: u64 = 64 << 20;

/// Openings that all lead to different positions.
#[derive(Default)]
pub(super) struct Listed {
    /// In the order of the file.
    pub openings: Vec<Opening>,
    /// How many were left out, since they lead to the position of an earlier one.
    pub repeats: usize,
}

/// The one opening that is a position.
pub(super) fn from_fen(fen: &str, variant: VariantName) -> Result<Listed, RunError> {
    let opening =
        with_variant!(variant, V => of_fen::<V>(fen)).map_err(|cause| RunError::Refused(format!("--fen: {cause}")))?;
    Ok(Listed { openings: vec![opening], repeats: 0 })
}

/// The openings in a file: games in PDN, or one FEN a line.
pub(super) fn read_openings(path: &Path, variant: VariantName) -> Result<Listed, Unreadable> {
    let mut bytes = Vec::new();
    text::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(|error| Unreadable::new(path, error))?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Unreadable::new(path, format!("it is over the limit of {MAX_BYTES} bytes")));
    }
    with_variant!(variant, V => read::<V>(&bytes)).map_err(|cause| Unreadable::new(path, cause))
}

fn read<V: Variant>(bytes: &[u8]) -> Result<Listed, String> {
    let lines = || (1..).zip(text::lines(bytes).map_while(Result::ok));
    let openings: Box<dyn Iterator<Item = Result<Opening, String>>> =
        if lines().any(|(_, line)| fen_in(&line).is_some()) {
            Box::new(of_lines::<V>(lines()))
        } else {
            let games = (1..).zip(Reader::new(bytes).with_variant(Some(V::NAME)));
            Box::new(games.map(|(number, game)| {
                let opening = game.map_err(|error| error.to_string()).and_then(|game| of_game::<V>(&game));
                opening.map_err(|cause| format!("game {number}: {cause}"))
            }))
        };
    let (mut listed, mut seen) = (Listed::default(), HashSet::new());
    for opening in openings {
        match opening? {
            _ if seen.len() == MAX_OPENINGS => return Err(format!("it is over the limit of {MAX_OPENINGS} openings")),
            opening if seen.insert(opening.position::<V>()) => listed.openings.push(opening),
            _ => listed.repeats += 1,
        }
    }
    if seen.is_empty() {
        Err("it has no openings: neither games in PDN, nor one FEN a line".into())
    } else {
        Ok(listed)
    }
}

/// The FEN that a line starts with, without the quotes of a spreadsheet or a comment after it.
fn fen_in(line: &str) -> Option<&str> {
    let fen =
        line.split(['#', ';', '\t', '{']).find(|part| !part.trim().is_empty() || line.trim_start().starts_with('#'))?;
    let fen = fen.trim().trim_end_matches(',').trim_matches('"');
    let mut start = fen.chars().filter(|c| !c.is_whitespace()).map(|c| c.to_ascii_uppercase());
    matches!([(); 3].map(|()| start.next()), [Some('W' | 'B'), Some(':'), Some('W' | 'B')]).then_some(fen)
}

/// Blank lines and comments are passed over, and so is a title before the first position.
fn of_lines<V: Variant>(lines: impl Iterator<Item = (u64, String)>) -> impl Iterator<Item = Result<Opening, String>> {
    let is_blank = |line: &str| line.trim_start().starts_with(['#', '%']) || !line.contains(char::is_alphanumeric);
    let is_title = |line: &str| fen_in(line).is_none() && line.matches(':').count() < 2;
    let lines = lines.filter(move |(_, line)| !is_blank(line)).skip_while(move |(_, line)| is_title(line));
    lines.map(|(number, line)| {
        of_fen::<V>(fen_in(&line).unwrap_or(&line)).map_err(|cause| format!("line {number}: {cause}"))
    })
}

fn of_fen<V: Variant>(fen: &str) -> Result<Opening, String> {
    let position = read_position::<V>(fen).map_err(|error| error.to_string())?;
    Opening::from_position(position, &[]).map_err(|_| format!("the game is over in {position}"))
}

/// A short game keeps its moves, and a long one only its last position.
fn of_game<V: Variant>(game: &PdnGame) -> Result<Opening, String> {
    if game.variant != V::NAME {
        return Err(format!("it is {} draughts, and the match is {}; see --variant", game.variant, V::NAME));
    }
    let mut position = game.start::<V>();
    let mut play = |&played| {
        let index = position.legal_moves().into_iter().take_while(|&legal| legal != played).count();
        position = position.after(played);
        u8::try_from(index).unwrap_or(u8::MAX)
    };
    let indices: Vec<u8> = game.moves.iter().map(&mut play).collect();
    Opening::from_position(game.start::<V>(), &indices).or_else(|_| of_fen::<V>(&game.final_fen()))
}
