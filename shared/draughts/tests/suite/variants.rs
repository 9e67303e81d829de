//! Russian, Brazilian, Italian and Frisian draughts: published counts, labelled positions, and each rule of its own.

use blondie_draughts::pdn::{PdnGame, Reader};
use blondie_draughts::{Color, Counting, DrawRules, Ending, FenError, Game, Move, Opening, Outcome, Position, Variant};

use crate::{perft, played, position, rows};

#[test]
fn perft_matches_the_published_counts() {
    let mut checked = 0;
    for row in rows(include_str!("../data/variants-perft.tsv")) {
        if row[3].parse::<u64>().unwrap() < 30_000_000 {
            assert_eq!(perft(position(row[0].parse().unwrap(), row[1]), row[2], row[4]), row[3], "{row:?}");
            checked += 1;
        }
    }
    assert!(checked > 70, "{checked}");
}

fn listed(variant: Variant, fen: &str) -> String {
    let position = Position::from_fen(variant, fen).unwrap();
    let brief = |legal: Move| {
        assert_eq!(position.read_move(&position.written(legal)), Ok(legal), "{fen}");
        assert!(position.turned().legal_moves().contains(&legal.turned(variant.board)), "{fen}");
        format!("{}/{}/{}", legal.from().name(variant), legal.to().name(variant), legal.victims(variant.board).size())
    };
    let mut moves: Vec<String> = position.legal_moves().into_iter().map(brief).collect();
    moves.sort();
    moves.join(" ")
}

#[test]
fn every_labelled_position_has_its_moves() {
    let rows = rows(include_str!("../data/variants-positions.tsv"));
    assert_eq!(rows.len(), 600);
    for row in rows {
        let moves = listed(row[0].parse::<Variant>().unwrap(), row[1]);
        assert_eq!(moves, row.get(2).copied().unwrap_or_default(), "{row:?}");
    }
    assert_eq!(listed(Variant::italian(), "B:WK10,K11,K16,18,K19,K20,K27:BK6,K26"), "6/6/4");
    assert!(listed(Variant::frisian(), "B:WK1,K3,K5,K8,K9,11,12,15,26,32,K40,42:B13,44,K48").starts_with("13/13/"));
}

fn after(variant: Variant, fen: &str, moves: &str) -> Game {
    played(DrawRules::new(1000, false), position(variant, fen), moves)
}

#[test]
fn only_a_russian_man_is_crowned_in_passing() {
    assert_eq!(after(Variant::russian(), "W:Wb6:Bc7,f6,h8", "b6:d8:h4").position().to_string(), "B:WKh4:Bh8");
    assert_eq!(after(Variant::russian(), "B:Wf2,c3,a1:Bg3", "G3xA5").position().to_string(), "W:Wa1:BKa5");
    assert_eq!(after(Variant::brazilian(), "W:Wb6:Bc7,f6,h8", "b6xd8").position().to_string(), "B:WKd8:Bf6,h8");
    assert_eq!(after(Variant::brazilian(), "W:Wb6:Bc7,e7,h8", "b6xf6").position().to_string(), "B:Wf6:Bh8");
    assert_eq!(Position::from_fen(Variant::russian(), "W:Wb6:Bc7").unwrap().written_moves(Counting::Merged), ["b6:d8"]);
}

#[test]
fn a_frisian_fen_keeps_the_counts_of_king_moves() {
    let played = *after(Variant::frisian(), "W:WK47,50:BK1,5", "47-42 5-10 42-47 1-6 47-42 6-1").position();
    let plain = "W:WK42,50:BK1,10";
    assert_eq!([format!("{played}"), format!("{played:#}")], [plain, "W:WK42,50:BK1,10:+201+342"]);
    let frisian = |fen: &str| Position::from_fen(Variant::frisian(), fen);
    let read = |counts: &str| frisian(&format!("{plain}:H0:F4:{counts}"));
    assert_eq!([read("+201+342"), read("+2+3")], [Ok(played), Ok(played)]);
    assert_eq!([read("+0+0"), read("+0+146")], [frisian(plain), frisian(plain)]);
    for wrong in ["+0", "+0+4", "+0+199", "+0+0+0", "++"] {
        assert_eq!(read(wrong), Err(FenError::KingMoves), "{wrong}");
    }
    assert_eq!(
        [read("+0+350"), read("+302+0")],
        [Color::White, Color::Black].map(|side| Err(FenError::NoSuchKing(side)))
    );
    assert_eq!(frisian("W:WK42,50:B10:+1+0"), Err(FenError::NoSuchKing(Color::Black)));
    assert_eq!(frisian("W:WK42,K46,50:B10:+0+1"), Err(FenError::WhichKing(Color::White)));
    assert_eq!(Position::from_fen(Variant::international(), &format!("{plain}:+0+0")), Err(FenError::Frisian));

    let opening = Opening::from_position(played, &[]).unwrap();
    assert_eq!((opening.start(Variant::frisian()), frisian(opening.fen().unwrap())), (played, Ok(played)));
    let text = PdnGame::new(played, Vec::new(), Some(Outcome::Draw)).to_string();
    assert!(text.contains("[Result \"1/2-1/2\"]"), "{text}");
    let untagged = text.replace("[GameType \"40\"]", "");
    let game = Reader::new(untagged.as_bytes()).next().unwrap().unwrap();
    assert_eq!(game.start, played);
}

#[test]
fn a_frisian_king_rests_after_three_moves_while_its_side_has_a_man() {
    let kings_moves = |fen, moves| {
        let game = after(Variant::frisian(), fen, moves);
        game.legal().iter().filter(|legal| game.position().kings().contains(legal.from())).count()
    };
    let three = "47-42 5-10 42-47 10-14 47-42 14-19";
    assert_eq!(kings_moves("W:WK47,50:B5", three), 0);
    assert!(kings_moves("W:WK47:B5", three) > 0);
    assert!(kings_moves("W:WK47,50:B5", &format!("{three} 50-45 19-23")) > 0);
    let resting = after(Variant::frisian(), "W:WK47,50:B5,18", "47-42 5-10 42-47 10-14 47-42 18-22");
    assert_eq!(resting.position().victims(resting.legal()[0]).size(), 2);
}

/// The plies for which kings can move about without a capture or a repetition, and why the game then ends. A man moves
/// only when it has to, to keep the game going.
fn dawdle(variant: Variant, fen: &str, keeps: impl Fn(&Position) -> bool) -> (u32, Ending) {
    fn go(game: &Game, keeps: &dyn Fn(&Position) -> bool) -> Option<(u32, Ending)> {
        if let Some(ending) = game.ending() {
            return Some((game.plies(), ending));
        }
        let has_men = game.position().kings().size() < game.position().piece_count();
        game.legal().iter().find_map(|&played| {
            let next = game.position().after(played);
            let is_mans_turn = has_men && game.plies() % 26 == 24;
            let is_idle = game.position().kings().contains(played.from()) != is_mans_turn;
            (is_idle && !next.must_capture() && !game.line().contains(&next) && keeps(&next)).then_some(())?;
            let mut game = game.clone();
            game.play_move(played);
            go(&game, keeps)
        })
    }
    go(&after(variant, fen, ""), &keeps).unwrap()
}

#[test]
fn draws_follow_each_federation() {
    let on_diagonal = |position: &Position, side| {
        let places = position.pieces(side).map(|king| king.coordinates(position.board()));
        places.filter(|(row, column)| row + column == 7).count()
    };
    let is_on_diagonal = |position: &Position| on_diagonal(position, Color::Black) == 1;
    let holds_it_alone = |position: &Position| is_on_diagonal(position) && on_diagonal(position, Color::White) == 0;
    assert_eq!(dawdle(Variant::russian(), "W:WKc1,Ke1:BKb8", |_| true), (10, Ending::LoneKing));
    assert_eq!(dawdle(Variant::russian(), "W:WKc1,Ke1,Kg1:BKb8", |at| !is_on_diagonal(at)), (30, Ending::LoneKing));
    assert_eq!(dawdle(Variant::russian(), "W:WKc1,Ke1,Kg1:BKh8", holds_it_alone), (10, Ending::LoneKing));
    assert_eq!(dawdle(Variant::brazilian(), "W:WKc1,Ke1:BKb8,Kd8", |_| true), (30, Ending::KingMoves));
    assert_eq!(dawdle(Variant::brazilian(), "W:WKc1,e1:BKb8,Kd8", |_| true), (60, Ending::NoProgress));
    assert_eq!(dawdle(Variant::italian(), "W:WK29,K32:BK1,K4", |_| true), (80, Ending::KingMoves));
    let fourth_time = after(Variant::italian(), "W:WK32:BK1", &"32-28 1-5 28-32 5-1 ".repeat(3));
    assert_eq!(fourth_time.ending(), Some(Ending::Repetition));
    assert_eq!(dawdle(Variant::frisian(), "W:WK47,K50:BK3", |_| true).0, 14);
    assert_eq!(after(Variant::frisian(), "W:WK47:BK3", "").ending(), Some(Ending::LoneKing));
    assert_eq!(after(Variant::frisian(), "W:WK47:BK42", "47x38").ending(), Some(Ending::NoPieces));
    assert_eq!(DrawRules::tournament(9).on(Variant::frisian()), DrawRules::with_limits(9, 0, 0));
}

#[test]
fn a_frisian_side_has_no_more_pieces_than_it_starts_with() {
    assert!(Position::from_fen(Variant::frisian(), "W:WK50:B1-20").is_ok());
    let refusal = Position::from_fen(Variant::frisian(), "W:WK50:B1-21").unwrap_err();
    assert!(refusal.to_string().contains("at most 20 pieces"));
}
