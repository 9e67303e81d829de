//! Openings that the user gives a match: a file of them, or one position.

mod list;

use std::collections::HashSet;
use std::io::Read;
use std::path::Path;

use blondie_draughts::pdn::{self, PdnGame, Reader};
use blondie_draughts::{Countdown, DrawRules, Game, Opening, Position, Variant};
use blondie_input::text::{self, Unreadable};
use blondie_methods::MatchSettings;
use blondie_runs::{Advice, Refusal, read_position};

use crate::MatchError;
use list::Entry;

/// A cluster match keeps its openings in each checkpoint.
const MAX_OPENINGS: usize = 200_000;
const MAX_BYTES: u64 = 64 << 20;

/// Openings that all lead to different positions.
#[derive(Default)]
pub(super) struct Listed {
    /// In the order of the file.
    pub openings: Vec<Opening>,
    /// How many were left out, since they lead to the position of an earlier one.
    repeats: usize,
    /// Why each other opening was left out.
    unplayable: Vec<String>,
    /// The lines of a PDN file that have moves, but were taken for titles.
    titles: Vec<u64>,
}

impl Listed {
    /// What the user should know of the openings that were left out.
    pub fn notes(&self) -> Vec<String> {
        let repeats = (self.repeats > 0).then(|| {
            format!("Left out {} of the openings, which lead to the position of an earlier one.", self.repeats)
        });
        let unplayable = self.unplayable.first().map(|first| {
            let count = self.unplayable.len();
            format!("Left out {count} of the openings, which cannot be played on. The first is {first}.")
        });
        let titles = self.titles.first().map(|first| {
            let count = self.titles.len();
            format!("Took {count} of the lines for titles, though they have moves. The first is line {first}.")
        });
        repeats.into_iter().chain(unplayable).chain(titles).collect()
    }
}

/// What is wrong with one opening of a file.
enum Problem {
    /// The whole file is refused.
    Wrong(Refusal),
    /// Only this opening is left out.
    Unplayable(String),
}

/// The one opening that is a position.
pub(super) fn from_fen(fen: &str, variant: Variant) -> Result<Listed, Refusal> {
    let opening = of_fen(variant, fen).map_err(|refusal| refusal.with(Advice::CheckFen))?;
    Ok(Listed { openings: vec![opening], ..Listed::default() })
}

/// The openings in a file: games in PDN, or the moves or the FEN of one opening a line.
pub(super) fn read_openings(path: &Path, settings: &MatchSettings) -> Result<Listed, MatchError> {
    let unusable = |Refusal { reason, advice }| MatchError::Openings(Unreadable::new(path, reason), advice);
    let file = text::open(path).map_err(|error| MatchError::Openings(error, Vec::new()))?;
    let mut bytes = Vec::new();
    file.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(Refusal::new).map_err(unusable)?;
    read(settings.variant, &bytes, settings.draw_rules).map_err(unusable)
}

fn read(variant: Variant, bytes: &[u8], rules: DrawRules) -> Result<Listed, Refusal> {
    let lines = || (1..).zip(pdn::text_lines(bytes).map_while(Result::ok));
    let whole = || Reader::new(bytes).with_variant(Some(variant));
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Refusal::new(format!("it is over the limit of {MAX_BYTES} bytes")));
    } else if let Some(error) = pdn::text_lines(bytes).find_map(Result::err) {
        return Err(Refusal::new(error));
    }
    let has_fens = lines().any(|(_, line)| list::fen_in(&line).is_some());
    let one_a_line = || list::entries(variant, lines(), has_fens);
    let titles = || whole().titles().filter(|(_, title)| list::has_an_opening(variant, title)).map(|(line, _)| line);
    let fits_a_list = || one_a_line().all(|entry| !matches!(entry, Entry::Moves(Err(_))));
    let fits_games = || whole().next().is_some() && whole().all(|game| game.is_ok()) && titles().next().is_none();
    // Lines of moves may also be the parts of one game. Where both readings fit, or neither, the numbers decide.
    let is_list = has_fens
        || list::has_whole_lines(lines())
            && match list::is_numbered_like_a_game(lines()) {
                true => fits_a_list() && !fits_games(),
                false => fits_a_list() || !fits_games(),
            };
    let mut listed = Listed::default();
    let entries: Box<dyn Iterator<Item = Entry>> = if is_list {
        Box::new(one_a_line())
    } else {
        listed.titles = titles().collect();
        Box::new(whole().map(Entry::Moves))
    };
    let mut seen = HashSet::new();
    for (number, entry) in (1..).zip(entries) {
        let (place, opening) = match entry {
            Entry::Fen(line, fen) => (format!("line {line}"), of_fen(variant, &fen).map_err(Problem::Wrong)),
            Entry::Moves(game) => {
                let game = game.map_err(|error| Problem::Wrong(Refusal::new(error)));
                (format!("game {number}"), game.and_then(|game| of_game(variant, &game, rules)))
            }
        };
        match opening {
            _ if seen.len() == MAX_OPENINGS => {
                return Err(Refusal::new(format!("it is over the limit of {MAX_OPENINGS} openings")));
            }
            Ok(opening) if seen.insert(opening.position(variant)) => listed.openings.push(opening),
            Ok(_) => listed.repeats += 1,
            Err(Problem::Unplayable(cause)) => listed.unplayable.push(format!("{place}: {cause}")),
            Err(Problem::Wrong(cause)) => return Err(Refusal { reason: format!("{place}: {cause}"), ..cause }),
        }
    }
    match listed.unplayable.first() {
        _ if !seen.is_empty() => Ok(listed),
        Some(first) => Err(Refusal::new(format!("none of its openings can be played on; {first}"))),
        None => Err(Refusal::new("it has no openings: neither games in PDN, nor moves or a FEN on each line")),
    }
}

fn of_fen(variant: Variant, fen: &str) -> Result<Opening, Refusal> {
    let position = read_position(variant, Some(fen))?;
    Opening::from_position(position, &[]).map_err(|_| Refusal::new(format!("the game is over in {position:#}")))
}

/// A short game keeps its moves. A long one keeps only the latest, which the draw rules still count.
fn of_game(variant: Variant, game: &PdnGame, rules: DrawRules) -> Result<Opening, Problem> {
    if game.variant() != variant {
        let reason = format!(
            "it is {} draughts, and the match is {}",
            game.variant().told_from(variant),
            variant.told_from(game.variant())
        );
        return Err(Problem::Wrong(Refusal::new(reason).with(Advice::CheckVariant)));
    }
    let line = game.positions();
    let last = line[line.len() - 1];
    if !last.can_move() {
        return Err(Problem::Wrong(Refusal::new(format!(
            "the game is over in {last:#}, and an opening is the last position of a game"
        ))));
    }
    let endless = DrawRules::with_limits(u32::MAX, rules.repetitions, rules.king_moves);
    check_undrawn(&line, endless)?;
    let counts = |line: &[Position]| {
        let counts = Countdown::along(endless, line);
        (counts.reversible(), counts.most_plies_left().min(Opening::MAX_PLIES as u32))
    };
    let tails = (0..=Opening::MAX_PLIES.min(game.moves.len())).map(|plies| &line[game.moves.len() - plies..]);
    let whole = counts(&line);
    let kept = match tails.into_iter().find(|tail| counts(tail) == whole) {
        // Under the classic rules a position that has come back would end the game before it is played.
        _ if endless.on(variant).repetitions == 0 && HashSet::<&_>::from_iter(&line).len() < line.len() => &[last][..],
        _ if game.moves.len() <= Opening::MAX_PLIES => &line,
        _ if endless.on(variant).repetitions == 0 => &[last],
        Some(tail) => tail,
        None => {
            return Err(Problem::Unplayable(format!("only kings have moved for over {} plies", Opening::MAX_PLIES)));
        }
    };
    check_undrawn(kept, rules)?;
    let index = |step: &[Position]| {
        let index = step[0].legal_moves().into_iter().take_while(|&legal| step[0].after(legal) != step[1]).count();
        u8::try_from(index).unwrap_or(u8::MAX)
    };
    let indices: Vec<u8> = kept.windows(2).map(index).collect();
    Opening::from_position(kept[0], &indices).or_else(|_| of_fen(variant, &format!("{last:#}"))).map_err(Problem::Wrong)
}

fn check_undrawn(line: &[Position], rules: DrawRules) -> Result<(), Problem> {
    let mut game = Game::from_position(rules, line[0]);
    for played in line.windows(2).filter_map(|step| step[0].move_to(&step[1])) {
        game.play_move(played);
        if let Some(ending) = game.ending() {
            return Err(Problem::Unplayable(format!("it is drawn at ply {}, since {}", game.plies(), ending.words())));
        }
    }
    Ok(())
}
