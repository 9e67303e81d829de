//! Plays a game's text through, and works out which variant the game is of.

use super::syntax::{GameText, Written, result};
use super::tokens::Mark;
use super::{Cause, PdnError, PdnGame};
use crate::fen::{FenReading, Turned};
use crate::{Color, FenError, Move, MoveError, Position, Square, SquareSet, Variant};

/// The kinds of draughts that the tag GameType has numbers for, but which are not played here.
const OTHERS: [(u32, &str); 4] = [(27, "Canadian"), (28, "Portuguese"), (30, "Turkish"), (41, "Spantsiretti")];

/// A game that names no variant is most often of one of these.
fn usual() -> [Variant; 2] {
    [Variant::english(), Variant::international()]
}

/// A game that names no variant is tried on these. The other variants are too like them to be told apart.
fn guesses() -> [Variant; 6] {
    let [english, international] = usual();
    [english, international, Variant::russian(), Variant::brazilian(), Variant::italian(), Variant::frisian()]
}

/// A shorter game that fits another variant is more likely a usual one with a mistake.
const PLIES_TO_TELL: usize = 12;

/// One way to read a game.
#[derive(Clone, Copy)]
struct Reading {
    variant: Variant,
    turned: Turned,
    /// The side to move, where the FEN has a `?` for it.
    turn: Color,
}

impl Mark {
    fn squares(self, variant: Variant, turned: Turned) -> Option<SquareSet> {
        let board = variant.board;
        match self {
            Self::Number(number) => Square::from_number(board, number)
                .map(|own| if turned.numbers { own.turned(board) } else { own }.into()),
            _ if !variant.reads_letters() => None,
            Self::Algebraic { file, rank } => Square::algebraic(board, file, rank, turned.letters).map(Into::into),
            Self::File(file) => Some(Square::on_file(board, file, turned.letters)),
        }
    }
}

/// The legal move that some legs stand for.
fn find_move(position: &Position, legs: &[Written], turned: Turned) -> Result<Move, MoveError> {
    let Some(first) = legs[0].marks.first() else { return position.find_only_capture() };
    let marks = [first].into_iter().chain(legs.iter().flat_map(|leg| &leg.marks[1..]));
    let places: Option<Vec<SquareSet>> = marks.map(|mark| mark.squares(position.variant(), turned)).collect();
    position.find_move_among(&places.unwrap_or_default(), legs[0].separator == 'x')
}

/// Splits off what stands for the next move. Each leg of a jump may be written as a move of its own.
pub(super) fn split_legs<'a>(moves: &'a [Written], position: &Position) -> (&'a [Written], &'a [Written]) {
    let goes_on = |legs: &&[Written]| {
        // The other side's move may start on the same file.
        let end = legs[0].marks.last().filter(|end| !matches!(end, Mark::File(_)));
        end.is_some() && end == legs[1].marks.first() && position.can_capture()
    };
    moves.split_at(1 + moves.windows(2).take_while(goes_on).count())
}

impl GameText {
    /// The variant that the tags name, if they do. A name alone may be that of the `given` one.
    fn named_variant(&self, given: Option<Variant>) -> Result<Option<Variant>, PdnError> {
        if let Some((line, rules)) = self.tag("Rules").filter(|(_, rules)| rules.starts_with('{')) {
            return rules.parse().map(Some).map_err(|error| PdnError { line, cause: Cause::Rules(error) });
        }
        let is_named =
            |own: &Variant| self.tag("Variant").is_some_and(|(_, name)| name.eq_ignore_ascii_case(&own.to_string()));
        let named = self.tag("Variant").and_then(|(_, name)| Variant::shipped_as(name)).or(given.filter(is_named));
        // Other programs give such a game the GameType of its board.
        if named.is_some_and(|own| own.conventions().game_type.is_none()) {
            return Ok(named);
        }
        let foreign = |line, name: String| Err(PdnError { line, cause: Cause::Variant(name) });
        let brief = |text: &str| format!("{:?}", text.chars().take(40).collect::<String>());
        // Lidraughts has this type for its usual game, where that starts from a set-up position.
        let is_set_up =
            |kind: &str| kind == "99" || kind.starts_with("99,") && kind.replace(' ', "").contains(",10,10");
        let kind = self.tag("GameType").filter(|(_, kind)| *kind != "?");
        let set_up = kind.filter(|(_, kind)| is_set_up(kind)).map(|_| Variant::international());
        let counts_king_moves = self.fen().is_some_and(|(_, fen)| fen.contains(":+"));
        let with_counts = || given.filter(|own| own.kings.most_steps > 0).unwrap_or_else(Variant::frisian);
        let implied = counts_king_moves.then(with_counts).or(set_up);
        if let Some((line, kind)) = kind.filter(|_| set_up.is_none()) {
            let number = kind.split(',').next().unwrap_or_default().trim().parse().ok();
            let own = number.and_then(Variant::with_game_type);
            return match OTHERS.iter().find(|(known, _)| Some(*known) == number) {
                _ if own.is_some() => Ok(own),
                Some((number, name)) => foreign(line, format!("{name} draughts (GameType {number})")),
                None => foreign(line, format!("GameType {}", brief(kind))),
            };
        }
        let Some((line, name)) = self.tag("Variant") else { return Ok(implied) };
        match &*name.to_lowercase() {
            _ if named.is_some() => Ok(named),
            "standard" | "from position" | "?" => Ok(implied),
            _ => foreign(line, brief(name)),
        }
    }

    fn fen(&self) -> Option<(u64, &str)> {
        self.setup.as_ref().map(|(line, fen)| (*line, fen.as_str())).or_else(|| self.tag("FEN"))
    }

    fn is_algebraic(&self) -> bool {
        let first = self.moves.iter().find_map(|written| written.marks.first());
        matches!(first, Some(Mark::Algebraic { .. } | Mark::File(_)))
    }

    /// Whether the game's moves are in short notation or have Cyrillic letters, as only those of Russian players are.
    fn is_spelt_in_russian(&self) -> bool {
        let is_short = |written: &Written| written.marks.iter().any(|mark| matches!(mark, Mark::File(_)));
        self.is_algebraic() && (self.has_cyrillic_squares || self.moves.iter().any(is_short))
    }

    /// Whether the set-up and the first move fit a variant.
    pub fn can_start_on(&self, variant: Variant) -> bool {
        let starts = |reading| self.play(reading, "").err().is_none_or(|(reach, _)| reach > 1);
        self.readings(Some(variant), variant).into_iter().any(starts)
    }

    /// An error comes with how far the reading got.
    fn play(&self, reading: Reading, hint: &'static str) -> Result<PdnGame, (usize, PdnError)> {
        let variant = reading.variant;
        let mut notes = Vec::new();
        let start = match self.fen() {
            None => Position::start(variant),
            Some((line, fen)) => {
                let fen = fen.replacen("?:", if reading.turn == Color::White { "W:" } else { "B:" }, 1);
                let read = |mend| Position::read_fen(variant, &fen, FenReading { mend, turned: reading.turned });
                // Collections of checkers problems leave out a K now and then.
                let mend = |error: FenError| {
                    let mended = read(variant == Variant::english())?;
                    notes.push((line, format!("took the FEN for {mended}, though {error}")));
                    Ok(mended)
                };
                read(false).or_else(mend).map_err(|error| (0, PdnError { line, cause: Cause::Fen(error) }))?
            }
        };
        let mut position = start;
        let mut moves = Vec::<Move>::with_capacity(self.moves.len());
        let mut rest = &self.moves[..];
        while let [first, ..] = rest {
            let (legs, later) = split_legs(rest, &position);
            let played = find_move(&position, legs, reading.turned).map_err(|error| {
                let written = legs.iter().take(20).map(Written::text).collect::<Vec<_>>().join(" ");
                let may_be_foreign =
                    matches!(error, MoveError::Illegal(_)) && (moves.is_empty() || self.is_algebraic());
                let hint = if may_be_foreign { hint } else { "" };
                let cause = Cause::Move { ply: moves.len() + 1, written, fen: format!("{position:#}"), error, hint };
                (moves.len() + 1, PdnError { line: first.line, cause })
            })?;
            moves.push(played);
            (position, rest) = (position.after(played), later);
        }
        Ok(PdnGame { notes, ..PdnGame::new(start, moves, None) })
    }

    /// The ends of the board that the names of squares may count from, likeliest first.
    fn turnings(&self, variant: Variant) -> Vec<Turned> {
        let unturned = Turned::default();
        let by_standard = Turned { numbers: true, ..unturned };
        let game_type = self.tag("GameType").map(|(_, kind)| kind.replace(' ', "").to_uppercase());
        match (variant.conventions().own_numbering, game_type) {
            // The side that opens may be drawn at the bottom.
            _ if self.is_algebraic() && !variant.is_algebraic => vec![unturned, Turned { letters: true, ..unturned }],
            (Some(own), Some(kind)) if !kind.ends_with(own) => vec![by_standard, unturned],
            (Some(_), None) => vec![unturned, by_standard],
            _ => vec![unturned],
        }
    }

    /// The readings that are possible, likeliest first.
    fn readings(&self, given: Option<Variant>, latest: Variant) -> Vec<Reading> {
        let is_large = self.fen().is_some_and(|(_, fen)| {
            fen.split(|c: char| !c.is_ascii_digit()).any(|number| number.parse().is_ok_and(|square: u32| square > 32))
        });
        let usual: &[Variant] = if self.is_spelt_in_russian() { &[Variant::russian()] } else { &usual() };
        let could_be = |variant: &Variant| {
            let has_notation = match self.is_algebraic() {
                true => variant.is_algebraic || *variant == Variant::english() && usual.contains(variant),
                false => (!variant.is_algebraic || self.moves.is_empty()) && (!is_large || variant.board.side > 8),
            };
            has_notation && (*variant == latest || usual.contains(variant) || self.moves.len() >= PLIES_TO_TELL)
        };
        let others = || guesses().into_iter().filter(|&variant| variant != latest);
        let mut variants =
            given.map_or_else(|| [latest].into_iter().chain(others()).filter(could_be).collect(), |given| vec![given]);
        if self.moves.is_empty() && variants[0] == Variant::english() {
            variants.truncate(1);
        }
        let turns =
            &[Color::White, Color::Black][..1 + usize::from(self.fen().is_some_and(|(_, fen)| fen.contains("?:")))];
        let of = |variant| {
            let with_turns = move |turned| turns.iter().map(move |&turn| Reading { variant, turned, turn });
            self.turnings(variant).into_iter().flat_map(with_turns)
        };
        variants.into_iter().flat_map(of).collect()
    }

    /// `given` is the variant of a game that names none. Without it, `latest` is preferred where several fit.
    pub fn replay(mut self, given: Option<Variant>, latest: Variant) -> Result<PdnGame, PdnError> {
        let given = self.named_variant(given)?.or(given);
        let hint = if given.is_none() { ". No tag names its rules, so it may be another kind of draughts" } else { "" };
        let mut games = Vec::new();
        let mut furthest = None::<(usize, PdnError)>;
        for reading in self.readings(given, latest) {
            let is_another = |first: &PdnGame| first.variant() != reading.variant;
            if games.first().is_some_and(is_another) && !usual().contains(&reading.variant) {
                break;
            }
            match self.play(reading, hint) {
                Ok(game) => games.push(game),
                Err(failure) if furthest.as_ref().is_none_or(|(reach, _)| failure.0 > *reach) => {
                    furthest = Some(failure)
                }
                Err(_) => {}
            }
        }
        let mut games = games.into_iter();
        let mut game = match (games.next(), furthest) {
            (Some(game), _) => game,
            (None, failure) => return Err(failure.expect("there is always a reading").1),
        };
        let is_unsure = given.is_none()
            && (self.is_algebraic()
                || !usual().contains(&game.variant())
                || self.moves.is_empty() && game.variant() == Variant::english());
        let note = match games.next() {
            Some(other) if other.variant() == game.variant() => {
                Some(format!("the game can be read in two ways; took it to end in {}", game.final_fen()))
            }
            other => (other.is_some() || is_unsure)
                .then(|| format!("no tag names the board; took it for {}", game.variant())),
        };
        self.notes.extend(note.map(|note| (self.line, note)));
        game.outcome = self.outcome.or_else(|| result(self.tag("Result")?.1)?);
        game.tags = self.tags.into_iter().map(|(_, name, value)| (name, value)).collect();
        game.notes.extend(self.notes);
        Ok(game)
    }
}
