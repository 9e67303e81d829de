//! Rules and positions that a seed draws. The tests of the engine and of the tables use this file too.

use blondie_draughts::{Color, Position, Square, Variant};

/// Draws numbers by SplitMix64.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % bound as u64) as usize
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Any mix of the keys' values.
    pub fn variant(&mut self) -> Variant {
        let mut priorities = vec!["most", "by-king", "most-kings", "kings-first", "value"];
        let priority =
            Vec::from_iter((0..self.pick(&[0, 0, 1, 2, 5])).map(|_| priorities.remove(self.below(priorities.len()))));
        let mut file = format!("name = 'random'\ncaptures.priority = {priority:?}\n");
        let flag: &[&str] = &["true", "false"];
        let keys: [(&str, &[&str]); 14] = [
            ("board.size", &["6", "8", "10"]),
            ("board.mirrored", flag),
            ("board.first", &["black", "white"]),
            ("board.notation", &["numeric", "algebraic"]),
            ("men.capture_backwards", flag),
            ("men.take_kings", flag),
            ("men.crowning", &["ends-move", "at-end", "in-passing"]),
            ("kings.fly", flag),
            ("kings.landing", &["anywhere", "behind", "behind-last-king"]),
            ("captures.compulsory", flag),
            ("captures.straight", &["true", "false", "false"]),
            ("captures.remove", &["at-end", "at-once"]),
            ("game.goal", &["last-move", "last-move", "give-away", "first-king"]),
            ("draws.one_king_moves", &["0", "0", "0", "2"]),
        ];
        file.extend(keys.map(|(key, values)| format!("{key} = {}\n", self.pick(values))));
        Variant::from_toml(&file, "random.toml").unwrap()
    }

    /// Up to so many pieces of each side, strewn over the board.
    pub fn position(&mut self, variant: Variant, most: usize) -> Position {
        let squares = Vec::from_iter(Square::all(variant.board));
        let mut position = Position::without_pieces(variant).with_turn(self.pick(&[Color::Black, Color::White]));
        let kings_in_ten = self.pick(&[0, 3, 6]);
        for side in [Color::Black, Color::White] {
            for _ in 0..=self.below(most) {
                let is_king = self.below(10) < kings_in_ten;
                position = position.with_piece(self.pick(&squares), side, is_king).unwrap_or(position);
            }
        }
        position
    }
}
