//! A match's game as PDN, with what is known of its clocks and searches.

use blondie_draughts::pdn::PdnGame;
use blondie_engine::Clock;
use blondie_engines::Answer;
use blondie_methods::Round;
use blondie_players::Lineup;

use crate::referee::Played;

/// The time of the player at a place as PDN's tag TimeControl has it. A fixed time for each move is a clock of one move.
fn time_control(lineup: &Lineup, place: usize) -> String {
    let own_move_time = || lineup.entrants()[place].contestant.player().search()?.move_time();
    let move_time = lineup.program(place).map_or_else(own_move_time, |program| program.move_time);
    let clock =
        lineup.clock(place).or(move_time.map(|time| Clock { moves: Some(1), time, increment: Default::default() }));
    clock.map_or("-".into(), |clock| clock.to_string().trim_end_matches("+0").into())
}

/// Such as `+0.25/12 0.010s`: the score in men for the side that has moved, the depth, and the time.
fn comment(Answer { time, score, depth, .. }: &Answer) -> String {
    // Adding zero takes the sign off a score that rounds to nothing.
    let search = match (score.map(|score| (100.0 * score).round() / 100.0 + 0.0), depth) {
        (Some(score), Some(depth)) => format!("{score:+.2}/{depth} "),
        (Some(score), None) => format!("{score:+.2} "),
        (None, _) => String::new(),
    };
    format!("{search}{:.3}s", time.as_secs_f64())
}

/// The game that has this `index` in a round, between the entrants at these `places`.
pub(crate) fn as_pdn(round: &Round, index: usize, lineup: &Lineup, places: [usize; 2], played: &Played) -> PdnGame {
    let Played { record, answers, forfeit, .. } = played;
    let start = round.games[index].pairing.start();
    let [first, second] = round.games[index].labels.clone().unwrap_or_default();
    let termination = forfeit.as_ref().map_or(record.ending.name().into(), |(_, reason)| format!("forfeit: {reason}"));
    let mut game = PdnGame::new(start, start.decode(&record.moves).unwrap_or_default(), Some(record.outcome))
        .with_tag("Event", "match")
        .with_tag("Date", chrono::Local::now().format("%Y.%m.%d"))
        .with_tag("Round", format!("{}.{}", round.generation, index + 1))
        .with_players(&first, &second);
    let opener = lineup.variant.first;
    game = match places.map(|place| time_control(lineup, place)) {
        [first, second] if first == second => game.with_tag("TimeControl", first),
        [first, second] => {
            game.with_tag(&format!("TimeControl{opener}"), first).with_tag(&format!("TimeControl{}", !opener), second)
        }
    };
    game.comments = vec![String::new(); game.moves.len() - answers.len()];
    game.comments.extend(answers.iter().map(comment));
    game.with_tag("Termination", termination)
}
