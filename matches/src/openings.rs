//! Openings that the user gives a match: a file of them, or one position.

use std::collections::HashSet;
use std::io::Read;
use std::path::Path;

use blondie_draughts::pdn::{self, PdnError, PdnGame, Reader};
use blondie_draughts::{Countdown, DrawRules, Game, Opening, Position, Variant, VariantName, with_variant};
use blondie_input::text::{self, Unreadable};
use blondie_methods::Config;

use blondie_runs::{RunError, read_position};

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
    /// Why each other one was left out.
    unplayable: Vec<String>,
}

impl Listed {
    /// What the user should know of those that were left out.
    pub fn notes(&self) -> Vec<String> {
        let repeats = (self.repeats > 0).then(|| {
            format!("Left out {} of the openings, which lead to the position of an earlier one.", self.repeats)
        });
        let unplayable = self.unplayable.first().map(|first| {
            format!(
                "Left out {} of the openings, which cannot be played on. The first is {first}.",
                self.unplayable.len()
            )
        });
        repeats.into_iter().chain(unplayable).collect()
    }
}

/// What is wrong with one opening of a file.
enum Problem {
    /// It refuses the whole file.
    Wrong(String),
    /// It leaves only this one out.
    Unplayable(String),
}

/// The one opening that is a position.
pub(super) fn from_fen(fen: &str, variant: VariantName) -> Result<Listed, RunError> {
    let opening =
        with_variant!(variant, V => of_fen::<V>(fen)).map_err(|cause| RunError::Refused(format!("--fen: {cause}")))?;
    Ok(Listed { openings: vec![opening], ..Listed::default() })
}

/// The openings in a file: games in PDN, or the moves or the FEN of one opening a line.
pub(super) fn read_openings(path: &Path, config: &Config) -> Result<Listed, Unreadable> {
    let mut bytes = Vec::new();
    text::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(|error| Unreadable::new(path, error))?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Unreadable::new(path, format!("it is over the limit of {MAX_BYTES} bytes")));
    }
    let rules = config.match_rules().expect("the configuration is that of a match");
    with_variant!(config.variant(), V => read::<V>(&bytes, rules)).map_err(|cause| Unreadable::new(path, cause))
}

fn read<V: Variant>(bytes: &[u8], rules: DrawRules) -> Result<Listed, String> {
    let lines = || (1..).zip(pdn::text_lines(bytes).map_while(Result::ok));
    let whole = || Reader::new(bytes).with_variant(Some(V::NAME));
    let is_whole = || whole().next().is_some() && whole().all(|game| game.is_ok());
    let one_a_line = || lines().flat_map(|(number, line)| games_in::<V>(number, &line));
    if let Some(error) = pdn::text_lines(bytes).find_map(Result::err) {
        return Err(error.to_string());
    }
    let openings: Box<dyn Iterator<Item = (String, Result<Opening, Problem>)>> =
        if lines().any(|(_, line)| fen_in(&line).is_some()) {
            Box::new(of_lines::<V>(lines()))
        // Lines without move numbers may also be the parts of one game.
        } else if is_list(lines()) && (one_a_line().all(|game| game.is_ok()) || !is_whole()) {
            Box::new(of_games::<V>(one_a_line(), rules))
        } else {
            Box::new(of_games::<V>(whole(), rules))
        };
    let mut listed = Listed::default();
    let mut seen = HashSet::new();
    for (place, opening) in openings {
        match opening {
            _ if seen.len() == MAX_OPENINGS => return Err(format!("it is over the limit of {MAX_OPENINGS} openings")),
            Ok(opening) if seen.insert(opening.position::<V>()) => listed.openings.push(opening),
            Ok(_) => listed.repeats += 1,
            Err(Problem::Unplayable(cause)) => listed.unplayable.push(format!("{place}: {cause}")),
            Err(Problem::Wrong(cause)) => return Err(format!("{place}: {cause}")),
        }
    }
    match listed.unplayable.first() {
        _ if !seen.is_empty() => Ok(listed),
        Some(first) => Err(format!("none of its openings can be played on; {first}")),
        None => Err("it has no openings: neither games in PDN, nor moves or a FEN on each line".into()),
    }
}

/// Whether each line can be read by itself: none has a tag or leaves a bracket open, and either each line with moves
/// numbers them from 1 or none has numbers.
fn is_list(lines: impl Iterator<Item = (u64, String)>) -> bool {
    let mut has_numbers = None;
    lines.map(|(_, line)| without_comment(&line)).all(|line| {
        let is_closed = line.matches(['{', '(']).count() == line.matches(['}', ')']).count();
        let moves = line.trim_start();
        let number = moves.split_once('.').and_then(|(number, _)| number.parse::<u32>().ok());
        let is_alike = !moves.starts_with(|c: char| c.is_ascii_digit())
            || *has_numbers.get_or_insert(number.is_some()) == number.is_some();
        is_closed && !moves.starts_with('[') && number.is_none_or(|number| number == 1) && is_alike
    })
}

/// A line of a list, without the quotes of a spreadsheet or a comment after `#`.
fn without_comment(line: &str) -> String {
    line.split('#').next().unwrap_or_default().replace('"', " ")
}

/// The games of one line of a list. The opening's name may stand before its moves, with a colon, a comma or a tab.
fn games_in<V: Variant>(number: u64, line: &str) -> Vec<Result<PdnGame, PdnError>> {
    let line = without_comment(line);
    let read = |text: &str| {
        let games = Reader::new(text.as_bytes()).with_variant(Some(V::NAME));
        Vec::from_iter(games.map(|game| game.map_err(|error| PdnError { line: number, ..error })))
    };
    match (read(&line), line.split_once([':', ',', ';', '\t'])) {
        // A title may have such a sign too, and then a number.
        (games, Some((_, moves))) if games.is_empty() && moves.trim().parse::<u32>().is_err() => read(moves),
        (games, _) => games,
    }
}

fn of_games<V: Variant>(
    games: impl Iterator<Item = Result<PdnGame, PdnError>>,
    rules: DrawRules,
) -> impl Iterator<Item = (String, Result<Opening, Problem>)> {
    (1..).zip(games).map(move |(number, game)| {
        let game = game.map_err(|error| Problem::Wrong(error.to_string()));
        (format!("game {number}"), game.and_then(|game| of_game::<V>(&game, rules)))
    })
}

/// The FEN that a line starts with, without the quotes of a spreadsheet or a comment after it.
fn fen_in(line: &str) -> Option<&str> {
    let fen =
        line.split(['#', ';', '\t', '{']).find(|part| !part.trim().is_empty() || line.trim_start().starts_with('#'))?;
    let fen = fen.trim().trim_end_matches(',').trim_matches('"');
    let mut start = fen.chars().filter(|c| !c.is_whitespace()).map(|c| c.to_ascii_uppercase());
    let [turn, colon, side] = [(); 3].map(|()| start.next());
    let is_colour = |letter| matches!(letter, Some('W' | 'B' | '\u{412}'));
    // A move in short notation, such as `b:b4`, starts alike.
    (is_colour(turn) && colon == Some(':') && is_colour(side) && fen.contains(['W', 'w'])).then_some(fen)
}

/// Blank lines and comments are passed over, and so is a title before the first position.
fn of_lines<V: Variant>(
    lines: impl Iterator<Item = (u64, String)>,
) -> impl Iterator<Item = (String, Result<Opening, Problem>)> {
    let is_blank = |line: &str| line.trim_start().starts_with(['#', '%']) || !line.contains(char::is_alphanumeric);
    let is_title = |line: &str| fen_in(line).is_none() && line.matches(':').count() < 2;
    let lines = lines.filter(move |(_, line)| !is_blank(line)).skip_while(move |(_, line)| is_title(line));
    lines.map(|(number, line)| {
        (format!("line {number}"), of_fen::<V>(fen_in(&line).unwrap_or(&line)).map_err(Problem::Wrong))
    })
}

fn of_fen<V: Variant>(fen: &str) -> Result<Opening, String> {
    let position = read_position::<V>(fen).map_err(|error| error.to_string())?;
    Opening::from_position(position, &[]).map_err(|_| format!("the game is over in {position}"))
}

/// A short game keeps its moves. A long one keeps only the latest, which the draw rules still count.
fn of_game<V: Variant>(game: &PdnGame, rules: DrawRules) -> Result<Opening, Problem> {
    if game.variant != V::NAME {
        return Err(Problem::Wrong(format!(
            "it is {} draughts, and the match is {}; see --variant",
            game.variant,
            V::NAME
        )));
    }
    let line = game.positions::<V>();
    let last = line[line.len() - 1];
    if !last.can_move() {
        return Err(Problem::Wrong(format!("the game is over in {last}")));
    }
    let endless = DrawRules::with_limits(u32::MAX, rules.repetitions(), rules.king_moves());
    check_undrawn(&line, endless)?;
    let counts = |line: &[Position<V>]| {
        let counts = Countdown::along(endless, line);
        (counts.reversible(), counts.most_plies_left().min(Opening::MAX_PLIES as u32))
    };
    let tails = (0..=Opening::MAX_PLIES.min(game.moves.len())).map(|plies| &line[game.moves.len() - plies..]);
    let whole = counts(&line);
    let kept = match tails.into_iter().find(|tail| counts(tail) == whole) {
        // Under the classic rules a position that has come back would end the game before it is played.
        _ if endless.on::<V>().repetitions() == 0 && HashSet::<&_>::from_iter(&line).len() < line.len() => &[last][..],
        _ if game.moves.len() <= Opening::MAX_PLIES => &line,
        _ if endless.on::<V>().repetitions() == 0 => &[last],
        Some(tail) => tail,
        None => {
            return Err(Problem::Unplayable(format!("only kings have moved for over {} plies", Opening::MAX_PLIES)));
        }
    };
    check_undrawn(kept, rules)?;
    let index = |step: &[Position<V>]| {
        let index = step[0].legal_moves().into_iter().take_while(|&legal| step[0].after(legal) != step[1]).count();
        u8::try_from(index).unwrap_or(u8::MAX)
    };
    let indices: Vec<u8> = kept.windows(2).map(index).collect();
    Opening::from_position(kept[0], &indices).or_else(|_| of_fen::<V>(&format!("{last:#}"))).map_err(Problem::Wrong)
}

fn check_undrawn<V: Variant>(line: &[Position<V>], rules: DrawRules) -> Result<(), Problem> {
    let mut game = Game::from_position(rules, line[0]);
    for played in line.windows(2).filter_map(|step| step[0].move_to(&step[1])) {
        game.play_move(played);
        if let Some(ending) = game.ending() {
            return Err(Problem::Unplayable(format!("it is drawn at ply {}, since {}", game.plies(), ending.words())));
        }
    }
    Ok(())
}
