//! The fast generators against a plain one, which walks rows and columns and reads the keys of a file as they are written.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use blondie_draughts::pdn::PdnGame;
use blondie_draughts::{Color, Counting, Move, Position, Square, Variant};

use crate::random_rules::Dice;
use crate::read;

type Cell = (i32, i32);

/// The start, the end, the victims, and whether the piece is a king afterwards.
type Effect = (Cell, Cell, BTreeSet<Cell>, bool);

struct Plain {
    variant: Variant,
    turn: Color,
    /// The owner of each piece, and whether it is a king.
    pieces: BTreeMap<Cell, (Color, bool)>,
}

/// A capture so far.
#[derive(Clone)]
struct Path {
    from: Cell,
    at: Cell,
    victims: Vec<Cell>,
    is_king: bool,
}

fn cell(variant: Variant, square: Square) -> Cell {
    let (row, column) = square.coordinates(variant.board);
    (row as i32, column as i32)
}

impl Plain {
    fn new(position: &Position) -> Self {
        let variant = position.variant();
        let of_side =
            |side| position.pieces(side).map(move |own| (cell(variant, own), (side, position.kings().contains(own))));
        Self { variant, turn: position.turn(), pieces: of_side(Color::Black).chain(of_side(Color::White)).collect() }
    }

    fn has(&self, key: &str) -> bool {
        self.variant.values()[key] == true
    }

    fn word(&self, key: &str) -> &str {
        self.variant.values()[key].as_str().unwrap()
    }

    fn forwards(&self) -> i32 {
        if self.turn == Color::Black { 1 } else { -1 }
    }

    fn is_far_row(&self, (row, _): Cell) -> bool {
        row == if self.turn == Color::Black { self.variant.board.side as i32 - 1 } else { 0 }
    }

    /// The cells from one to the edge.
    fn ray(&self, (row, column): Cell, (down, right): Cell) -> Vec<Cell> {
        let inside = 0..self.variant.board.side as i32;
        let cells = (1..).map(|steps| (row + steps * down, column + steps * right));
        cells.take_while(|(row, column)| inside.contains(row) && inside.contains(column)).collect()
    }

    fn is_free(&self, path: &Path, cell: &Cell) -> bool {
        let is_gone = self.word("captures.remove") == "at-once" && path.victims.contains(cell);
        !self.pieces.contains_key(cell) || *cell == path.from || is_gone
    }

    /// Each victim that the piece can take next, with the cells that it may land on.
    fn jumps(&self, path: &Path) -> Vec<(Cell, Vec<Cell>)> {
        let mut directions = vec![(1, 1), (1, -1), (-1, 1), (-1, -1)];
        if self.has("captures.straight") {
            directions.extend([(2, 0), (-2, 0), (0, 2), (0, -2)]);
        }
        directions
            .retain(|&(down, _)| path.is_king || self.has("men.capture_backwards") || down * self.forwards() >= 0);
        let flies = path.is_king && self.has("kings.fly");
        let jump = |direction| {
            let mut ray = self.ray(path.at, direction).into_iter().skip_while(|cell| flies && self.is_free(path, cell));
            let victim = ray.next().filter(|cell| !path.victims.contains(cell))?;
            let &(owner, is_king) = self.pieces.get(&victim)?;
            let most = if flies && self.word("kings.landing") != "behind" { 9 } else { 1 };
            let landings = Vec::from_iter(ray.take_while(|cell| self.is_free(path, cell)).take(most));
            let may_take = owner != self.turn && (path.is_king || !is_king || self.has("men.take_kings"));
            (may_take && !landings.is_empty()).then_some((victim, landings))
        };
        directions.into_iter().filter_map(jump).collect()
    }

    /// The whole captures that go on from a path.
    fn captures(&self, path: &Path) -> Vec<Path> {
        let mut whole = Vec::new();
        for (victim, landings) in self.jumps(path) {
            let land = |&at: &Cell| {
                let is_king = path.is_king || self.is_far_row(at) && self.word("men.crowning") == "in-passing";
                Path { at, victims: [&path.victims[..], &[victim]].concat(), is_king, ..*path }
            };
            let mut landed = Vec::from_iter(landings.iter().map(land));
            let stops =
                |path: &&Path| !path.is_king && self.is_far_row(path.at) && self.word("men.crowning") == "ends-move";
            let longer = Vec::from_iter(landed.iter().filter(|path| !stops(path)).flat_map(|path| self.captures(path)));
            if self.word("kings.landing") == "behind-last-king" && self.pieces[&victim].1 {
                landed.truncate(1);
            }
            whole.extend(if longer.is_empty() { landed } else { longer });
        }
        whole
    }

    fn compare(&self, priority: &str, one: &Path, other: &Path) -> Ordering {
        let measure = |path: &Path| {
            let are_kings = Vec::from_iter(path.victims.iter().map(|victim| usize::from(self.pieces[victim].1)));
            match priority {
                "most" => vec![are_kings.len()],
                "by-king" => vec![self.pieces[&path.from].1.into()],
                "most-kings" => vec![are_kings.iter().sum()],
                "kings-first" => are_kings.into_iter().chain([0; 50]).take(50).collect(),
                _ => vec![are_kings.iter().map(|is_king| 100 + 99 * is_king).sum()],
            }
        };
        measure(one).cmp(&measure(other))
    }

    fn moves(&self) -> BTreeSet<Effect> {
        if self.word("game.goal") == "first-king" && self.pieces.values().any(|&(_, is_king)| is_king) {
            return BTreeSet::new();
        }
        let own = self.pieces.iter().filter(|(_, (owner, _))| *owner == self.turn);
        let starts =
            Vec::from_iter(own.map(|(&from, &(_, is_king))| Path { from, at: from, victims: Vec::new(), is_king }));
        let mut paths = Vec::from_iter(starts.iter().flat_map(|start| self.captures(start)));
        for priority in self.variant.values()["captures.priority"].as_array().unwrap() {
            let compare = |one: &Path, other: &Path| self.compare(priority.as_str().unwrap(), one, other);
            let best = paths.iter().cloned().max_by(compare);
            paths.retain(|path| best.as_ref().is_some_and(|best| compare(path, best).is_eq()));
        }
        if paths.is_empty() || !self.has("captures.compulsory") {
            for (start, direction) in
                starts.iter().flat_map(|start| [(1, 1), (1, -1), (-1, 1), (-1, -1)].map(|own| (start, own)))
            {
                let most = if start.is_king && self.has("kings.fly") {
                    9
                } else {
                    usize::from(start.is_king || direction.0 == self.forwards())
                };
                let ends = self.ray(start.from, direction).into_iter().take_while(|cell| self.is_free(start, cell));
                paths.extend(ends.take(most).map(|at| Path { at, ..start.clone() }));
            }
        }
        let effect = |path: Path| {
            (path.from, path.at, path.victims.into_iter().collect(), path.is_king || self.is_far_row(path.at))
        };
        paths.into_iter().map(effect).collect()
    }
}

fn effect(position: &Position, played: Move) -> Effect {
    let cell = |square| cell(position.variant(), square);
    let after = position.after(played);
    let [own, other] = [position.turn(), !position.turn()];
    assert_eq!(after.pieces(own), (position.pieces(own) - played.from().into()) | played.to().into());
    assert_eq!(after.pieces(other), position.pieces(other) - position.victims(played));
    (
        cell(played.from()),
        cell(played.to()),
        position.victims(played).map(cell).collect(),
        after.kings().contains(played.to()),
    )
}

fn check(position: &Position) {
    let case = format!("{position:#} in {:?}", position.variant());
    let legal = position.legal_moves();
    let found = BTreeSet::from_iter(legal.iter().map(|&played| effect(position, played)));
    assert_eq!((found.len(), found), (legal.len(), Plain::new(position).moves()), "{case}");
    assert_eq!(position.can_move(), !legal.is_empty(), "{case}");
    assert_eq!(position.can_capture(), legal.iter().any(|own| own.is_capture()), "{case}");
    let turned = BTreeSet::from_iter(legal.iter().map(|own| own.turned(position.board())));
    assert_eq!(BTreeSet::from_iter(position.turned().legal_moves()), turned, "{case}");
    assert_eq!(Position::from_fen(position.variant(), &position.to_string()).as_ref(), Ok(position), "{case}");
    let mut actions = Vec::new();
    position.actions(&legal, &mut actions);
    assert_eq!(BTreeSet::from_iter(actions).len(), legal.len(), "{case}");
    for candidate in legal.iter().copied().chain(position.with_turn(!position.turn()).legal_moves()).take(40) {
        assert_eq!(position.allows_quiet(candidate), !candidate.is_capture() && legal.contains(&candidate), "{case}");
    }
    for &played in legal.iter().take(20) {
        assert_eq!(position.read_move(&position.written_briefly(played)), Ok(played), "{case}");
    }
    let replies = legal.iter().map(|&played| position.after(played).legal_moves().len() as u64);
    assert_eq!(position.perft(2, Counting::Merged), replies.sum::<u64>(), "{case}");
}

#[test]
fn the_generators_find_the_plain_moves_under_random_rules() {
    let dice = &mut Dice(1);
    for variant in Variant::shipped().repeat(20).into_iter().chain((0..1500).map(|seed| Dice(seed).variant())) {
        (0..25).for_each(|_| check(&dice.position(variant, variant.board.squares as usize / 4)));
    }
}

#[test]
fn a_random_game_under_random_rules_comes_back_from_its_pdn() {
    for dice in &mut Vec::from_iter((0..300).map(Dice)) {
        let variant = dice.variant();
        let mut game = PdnGame::new(Position::start(variant), Vec::new(), None);
        let mut position = game.start;
        while let legal @ [_, ..] = &position.legal_moves()[..]
            && game.moves.len() < 150
        {
            game.moves.push(legal[dice.below(legal.len())]);
            position = position.after(game.moves[game.moves.len() - 1]);
        }
        let again = read(game.to_string()).remove(0).unwrap_or_else(|error| panic!("{error} in {game}"));
        assert_eq!((again.variant(), again.moves), (variant, game.moves));
    }
}
