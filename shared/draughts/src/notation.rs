//! From the squares that somebody wrote to the legal move that they meant.

use crate::letters::{DASHES, is_capture_sign, split_file, split_square};
use crate::{Counting, Move, Position, Square, SquareSet, Variant};

/// Why some squares are not one legal move.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MoveError {
    /// No legal move fits. These are the legal ones.
    #[error("{}", if .0.is_empty() { "the game is over".into() } else { format!("the legal moves are {}", .0.join(" ")) })]
    Illegal(Vec<String>),
    /// Several moves fit, which are these.
    #[error("it could be {}", .0.join(" or "))]
    Ambiguous(Vec<String>),
}

/// Whether each leg jumps one of a move's victims, and all are jumped. A king may touch down anywhere behind one.
fn jumps_its_victims(variant: Variant, squares: &[Square], played: Move) -> bool {
    let victims = played.victims(variant.board);
    let jump = |taken: u64, &[from, to]: &[Square; 2]| {
        let gone = if variant.captures.remove_at_once { taken } else { 0 };
        let victim = from.between(variant.board, to)? & victims.0 & !gone;
        victim.is_power_of_two().then_some(taken | victim)
    };
    squares.len() == victims.size() as usize + 1 && squares.array_windows().try_fold(0, jump) == Some(victims.0)
}

/// What each square or file of a typed move can stand for, if it has nothing else.
/// Lettered squares need no sign between them.
fn typed_places(variant: Variant, text: &str) -> Option<Vec<SquareSet>> {
    let mut places = Vec::new();
    for mut part in text.split(|c: char| c.is_whitespace() || c == ',' || DASHES.contains(&c) || is_capture_sign(c)) {
        while !part.is_empty() {
            let (place, rest) = match (split_square(part), split_file(part)) {
                (Some((.., rest)), _) => (Square::named(variant, &part[..part.len() - rest.len()])?.into(), rest),
                (_, Some((file, rest))) if variant.is_algebraic => (Square::on_file(variant.board, file, false), rest),
                _ => (Square::named(variant, part)?.into(), ""),
            };
            places.push(place);
            part = rest;
        }
    }
    Some(places)
}

impl Position {
    /// The legal move from the first of some squares to the last, by way of any between. A whole path is that move,
    /// even if a longer one has the same ends.
    pub fn find_move(&self, squares: &[Square]) -> Result<Move, MoveError> {
        self.only_move(self.moves_along(squares, false))
    }

    /// [`Self::find_move`] for short notation, where a file alone stands for any of its squares. Where a step and a
    /// capture have the same ends, the move's sign decides.
    pub(crate) fn find_move_among(&self, places: &[SquareSet], has_capture_sign: bool) -> Result<Move, MoveError> {
        let &[starts, ref landings @ .., ends] = places else { return self.find_move(&[]) };
        // Nearly every move of a file is two whole squares.
        let only = |mut place: SquareSet| place.next().filter(|_| place.is_empty());
        if let ([], Some(start), Some(end)) = (landings, only(starts), only(ends)) {
            return self.only_move(self.moves_along(&[start, end], has_capture_sign));
        }
        if landings.iter().all(|landing| landing.size() == 1) {
            let along = |start, end| {
                let squares = [start].into_iter().chain(landings.iter().copied().flatten()).chain([end]);
                self.moves_along(&Vec::from_iter(squares), has_capture_sign)
            };
            return self.only_move(starts.flat_map(|start| ends.flat_map(move |end| along(start, end))).collect());
        }
        let fits = |path: &[Square]| {
            path.len() == places.len() && path.iter().zip(places).all(|(&square, place)| place.contains(square))
        };
        let paths = self.paths();
        let mut fitting = self.legal_moves();
        fitting.retain(|legal| paths.iter().any(|(path, its)| its == legal && fits(path)));
        self.only_move(fitting)
    }

    /// The move that a lone `x` stands for.
    pub(crate) fn find_only_capture(&self) -> Result<Move, MoveError> {
        self.only_move(self.legal_moves().into_iter().filter(|legal| legal.is_capture()).collect())
    }

    fn moves_along(&self, squares: &[Square], has_capture_sign: bool) -> Vec<Move> {
        let mut fitting = self.legal_moves();
        fitting.retain(|legal| matches!(squares, [from, .., to] if (*from, *to) == (legal.from(), legal.to())));
        if fitting.iter().any(|legal| legal.is_capture()) && fitting.iter().any(|legal| !legal.is_capture()) {
            fitting.retain(|legal| legal.is_capture() == (has_capture_sign || squares.len() > 2));
        }
        let whole =
            Vec::from_iter(fitting.iter().copied().filter(|&own| jumps_its_victims(self.variant(), squares, own)));
        match whole[..] {
            [] => {}
            [_] => return whole,
            // The same victims can leave a man or a king.
            _ => fitting = whole,
        }
        if squares.len() > 2 {
            let passes = |path: &[Square]| {
                let mut ahead = path.iter();
                squares.iter().all(|square| ahead.any(|landing| landing == square))
            };
            let paths = self.paths();
            fitting.retain(|legal| paths.iter().any(|(path, its)| its == legal && passes(path)));
        }
        fitting
    }

    fn only_move(&self, fitting: Vec<Move>) -> Result<Move, MoveError> {
        match fitting[..] {
            [only] => Ok(only),
            [] => Err(MoveError::Illegal(self.written_moves(Counting::Merged))),
            _ => Err(MoveError::Ambiguous(fitting.into_iter().map(|legal| self.written(legal)).collect())),
        }
    }

    /// The legal move that leads to another position, if one does.
    pub fn move_to(&self, next: &Self) -> Option<Move> {
        self.legal_moves().into_iter().find(|&legal| self.after(legal) == *next)
    }

    /// The legal move that a person typed, such as `11-15`, `11 15`, `9x27`, `c3-d4`, `cd4` or `x`.
    pub fn read_move(&self, text: &str) -> Result<Move, MoveError> {
        let text = text.trim();
        if text.strip_prefix(is_capture_sign) == Some("") {
            return self.find_only_capture();
        }
        self.find_move_among(&typed_places(self.variant(), text).unwrap_or_default(), text.contains(is_capture_sign))
    }

    /// A legal move as PDN has it: by its start and end, unless another move has those too.
    pub fn written_briefly(&self, played: Move) -> String {
        let is_capture = played.is_capture();
        if is_capture && self.legal_moves().iter().any(|other| other.route() == played.route() && *other != played) {
            return self.written(played);
        }
        self.write_path(&[played.from(), played.to()], is_capture)
    }
}
