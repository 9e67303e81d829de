//! FEN, the one-line notation for a position: `B:W21,K30:B1,2`.

use std::cmp::Reverse;
use std::fmt;
use std::ops::RangeInclusive;

use crate::letters::{latin, split_square};
use crate::streaks::{Streak, Streaks};
use crate::{Board, Color, Position, Square, Variant};

/// Far above any real FEN.
const MAX_BYTES: usize = 4096;

/// The most pieces of one side where captures also go along rows and columns. More would give too many paths to list.
const MOST_IN_EIGHT_DIRECTIONS: u32 = 20;

/// Why a text is not a position.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message is the description")]
pub enum FenError {
    #[error("a FEN has at most {MAX_BYTES} bytes")]
    TooLong,
    #[error("a FEN is the side to move and each side's pieces, such as B:W21,K30:B1,2")]
    Shape,
    #[error("{0:?} is not a square; write 12, K12 or 1-12, with commas between")]
    NotASquare(String),
    /// The board has no square of this number.
    #[error("square {0} is not on the board")]
    OffBoard(u32),
    #[error("square {0} is listed twice")]
    Occupied(String),
    #[error("the man on square {0} stands on its crowning row; write K{0} for a king")]
    Uncrowned(String),
    #[error("in this variant a side has at most {0} pieces")]
    Crowded(u32),
    #[error("this FEN ends with counts of king moves, so its variant is frisian")]
    Frisian,
    #[error(
        "the counts of king moves are Black's and White's, each from 0 to the limit and with its king's square, such as +0+246"
    )]
    KingMoves,
    #[error("{0} has several kings; write the square of the one that has moved after its count, such as +246")]
    WhichKing(Color),
    #[error(
        "the count of king moves for {0} is that of no king on the board; write 0, or the count and the king's square"
    )]
    NoSuchKing(Color),
}

/// What to assume where a FEN can be read in several ways.
#[derive(Clone, Copy, Default)]
pub(crate) struct FenReading {
    /// Whether a man on a numbered square of its crowning row is a king, and a FEN that lists neither side an empty board.
    pub mend: bool,
    pub turned: Turned,
}

/// Which names of squares count from the other end of the board.
#[derive(Clone, Copy, Default)]
pub(crate) struct Turned {
    /// Whether a1 is on Black's side.
    pub letters: bool,
    /// Whether square 1 is on White's side.
    pub numbers: bool,
}

impl Variant {
    /// Whether a square such as `c3` is read. Some programs write every game on 8x8 so.
    pub(crate) fn reads_letters(self) -> bool {
        self.is_algebraic || self.board.side == 8
    }
}

impl Position<()> {
    /// Reads [`Position::numeric_fen`].
    pub(crate) fn from_numeric_fen(board: &Board, fen: &str) -> Self {
        let fields = Vec::from_iter(fen.split(':'));
        let bit = |entry: &str| Some(Square::from_number(board, entry.trim_start_matches('K').parse().ok()?)?.bit());
        let [white, black] = [1, 2].map(|field| fields[field][1..].split(','));
        let kings = white.clone().chain(black.clone()).filter(|entry| entry.starts_with('K')).filter_map(bit).sum();
        let turn = if fields[0] == "B" { Color::Black } else { Color::White };
        Self::new((), black.filter_map(bit).sum(), white.filter_map(bit).sum(), kings, turn)
    }
}

impl Position {
    /// Takes either letter case, spaces, ranges, algebraic squares, Cyrillic look-alikes, either order of the
    /// sides, the counters of lidraughts, a closing full stop, quotes, and the `[FEN "…"]` tag of a PDN file.
    pub fn from_fen(variant: Variant, text: &str) -> Result<Self, FenError> {
        Self::read_fen(variant, text, FenReading::default())
    }

    pub(crate) fn read_fen(variant: Variant, text: &str, reading: FenReading) -> Result<Self, FenError> {
        if text.len() > MAX_BYTES {
            return Err(FenError::TooLong);
        }
        let upper: String = text.chars().map(|letter| latin(letter).to_ascii_uppercase()).collect();
        let bare = upper.trim_matches(|c: char| c.is_whitespace() || "\u{feff}[]".contains(c));
        let bare = bare.strip_prefix("FEN").unwrap_or(bare);
        let bare = bare.trim_matches(|c: char| c.is_whitespace() || "\"'“”‘’.".contains(c));
        let mut fields: Vec<&str> = bare.split(':').map(str::trim).collect();
        let streaks = fields.pop_if(|last| last.starts_with('+')).map(|field| &field[1..]);
        if streaks.is_some() && variant.kings.most_steps == 0 {
            return Err(FenError::Frisian);
        }
        let [turn, one, other, ref counters @ ..] = fields[..] else { return Err(FenError::Shape) };
        if !counters.iter().copied().all(is_counter) {
            return Err(FenError::Shape);
        }
        let (turn, "") = split_color(turn)? else { return Err(FenError::Shape) };
        let (one, other) = if reading.mend && one.is_empty() && other.is_empty() { ("W", "B") } else { (one, other) };
        let (black, white) = match (split_color(one)?, split_color(other)?) {
            ((Color::Black, black), (Color::White, white)) | ((Color::White, white), (Color::Black, black)) => {
                (black, white)
            }
            _ => return Err(FenError::Shape),
        };
        let (white, white_kings) = read_pieces(variant, white, Color::White, 0, reading)?;
        let (black, black_kings) = read_pieces(variant, black, Color::Black, white, reading)?;
        let most = MOST_IN_EIGHT_DIRECTIONS;
        if variant.captures.straight && black.count_ones().max(white.count_ones()) > most {
            return Err(FenError::Crowded(most));
        }
        let position = Self::new(variant, black, white, black_kings | white_kings, turn);
        streaks.map_or(Ok(position), |field| position.with_written_streaks(field))
    }

    /// These pieces with the streaks of a FEN's last field, which is given without its first `+`.
    ///
    /// The field is that of lidraughts: `+0+246` is Black's count, and then White's with the square of its king.
    fn with_written_streaks(mut self, field: &str) -> Result<Self, FenError> {
        let (black, white) = field.split_once('+').ok_or(FenError::KingMoves)?;
        let streaks = [self.read_streak(Color::Black, black.trim())?, self.read_streak(Color::White, white.trim())?];
        self.streaks = Streaks(streaks);
        Ok(self)
    }

    fn read_streak(&self, side: Color, text: &str) -> Result<Streak, FenError> {
        let (count, name) = text.split_at_checked(1).ok_or(FenError::KingMoves)?;
        let moves =
            count.parse().ok().filter(|&moves| moves <= self.movement().kings.most_steps).ok_or(FenError::KingMoves)?;
        let named = match name {
            "" => Square::all(self.board()),
            _ => Square::named(self.variant(), name).ok_or(FenError::KingMoves)?.into(),
        };
        let mut kings = self.pieces(side) & self.kings() & named;
        // Lidraughts still counts for a king that has just been taken, until its side has moved.
        let may_be_taken = side == self.turn && (name.is_empty() || (self.pieces(side) & named).is_empty());
        if moves > 0 && kings.is_empty() && !may_be_taken {
            return Err(FenError::NoSuchKing(side));
        }
        let is_limited = moves > 0 && !(self.pieces(side) - self.kings()).is_empty();
        match (kings.next().filter(|_| is_limited), kings.next()) {
            (None, _) => Ok(Streak::default()),
            (Some(king), None) => Ok(Streak { king, moves }),
            (Some(_), Some(_)) => Err(FenError::WhichKing(side)),
        }
    }

    /// The three fields of a FEN with numbers for the squares, whatever the variant's notation.
    pub(crate) fn numeric_fen(&self) -> String {
        let entry =
            |square| format!("{}{}", if self.kings().contains(square) { "K" } else { "" }, square.number(self.board()));
        let [white, black] =
            [Color::White, Color::Black].map(|side| Vec::from_iter(self.pieces(side).map(entry)).join(","));
        format!("{}:W{white}:B{black}", if self.turn == Color::Black { 'B' } else { 'W' })
    }

    /// The last field of a FEN, such as `+0+246`, if a king has a streak.
    pub(crate) fn written_streaks(&self) -> Option<String> {
        let write = |Streak { king, moves }| match moves {
            0 => "+0".into(),
            _ => format!("+{moves}{:02}", king.number(self.board())),
        };
        let streaks = self.streaks();
        (streaks != Streaks::default()).then(|| streaks.0.map(write).concat())
    }
}

/// Lidraughts adds the plies since a man moved or was taken, and the move's number: `:H0:F1`.
fn is_counter(field: &str) -> bool {
    field.strip_prefix(['H', 'F']).is_some_and(|count| count.trim().parse::<u32>().is_ok())
}

fn split_color(field: &str) -> Result<(Color, &str), FenError> {
    match field.split_at_checked(1) {
        Some(("B", rest)) => Ok((Color::Black, rest)),
        Some(("W", rest)) => Ok((Color::White, rest)),
        _ => Err(FenError::Shape),
    }
}

/// One side's pieces, and the kings among them.
fn read_pieces(
    variant: Variant,
    list: &str,
    color: Color,
    taken: u64,
    reading: FenReading,
) -> Result<(u64, u64), FenError> {
    let mut pieces = 0;
    let mut kings = 0;
    for entry in list.split(',').map(str::trim).filter(|entry| !entry.is_empty()) {
        let (king, range) = entry.strip_prefix('K').map_or((false, entry), |rest| (true, rest));
        let named = algebraic(variant.board, range).filter(|_| variant.reads_letters());
        let named_by_letter = named.is_some();
        let mend = reading.mend && !named_by_letter;
        for number in named.or_else(|| numbered(range)).ok_or_else(|| FenError::NotASquare(entry.into()))? {
            let square = Square::from_number(variant.board, number).ok_or(FenError::OffBoard(number))?;
            let is_turned = if named_by_letter { reading.turned.letters } else { reading.turned.numbers };
            let square = if is_turned { square.turned(variant.board) } else { square };
            let bit = square.bit();
            if (taken | pieces) & bit != 0 {
                return Err(FenError::Occupied(square.name(variant)));
            }
            let crowned = variant.board.crowning_row(color) & bit != 0;
            if crowned && !king && !mend {
                return Err(FenError::Uncrowned(square.name(variant)));
            }
            pieces |= bit;
            kings |= if king || crowned { bit } else { 0 };
        }
    }
    Ok((pieces, kings))
}

/// The numbers that `12` or `1-12` stands for.
fn numbered(range: &str) -> Option<RangeInclusive<u32>> {
    let (low, high) = range.split_once(['-', '–']).unwrap_or((range, range));
    Some(low.trim().parse().ok()?..=high.trim().parse().ok()?).filter(|numbers| !numbers.is_empty())
}

/// The one number that `C3` stands for.
fn algebraic(board: &Board, name: &str) -> Option<RangeInclusive<u32>> {
    let (file, rank, "") = split_square(name.trim())? else { return None };
    let number = Square::algebraic(board, file, rank, false)?.number(board);
    Some(number..=number)
}

/// `{}` gives the three fields of the standard. `{:#}` adds the counts of king moves where there are any, and so is
/// read back as the same position.
impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.turn == Color::Black { "B" } else { "W" })?;
        for (side, heading) in [(Color::White, ":W"), (Color::Black, ":B")] {
            let mut squares = Vec::from_iter(self.pieces(side));
            if self.variant().is_algebraic {
                squares.sort_by_key(|square| (square.coordinates(self.board()).1, Reverse(square.index())));
            }
            f.write_str(heading)?;
            for (place, square) in squares.into_iter().enumerate() {
                f.write_str(if place > 0 { "," } else { "" })?;
                f.write_str(if self.kings().contains(square) { "K" } else { "" })?;
                write!(f, "{}", square.written(self.variant()))?;
            }
        }
        match f.alternate().then(|| self.written_streaks()).flatten() {
            Some(streaks) => write!(f, ":{streaks}"),
            None => Ok(()),
        }
    }
}
