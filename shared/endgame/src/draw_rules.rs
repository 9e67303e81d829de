//! Whether a win in the tables is one in a game. The tables know no draw rule, and a game has several.

use blondie_draughts::{Countdown, Position};

use crate::{Tables, Value};

impl Tables {
    /// The value of a position in a game with these counts: a draw where they would run out before the win.
    ///
    /// A win that no count can reach stands as it is. Any other is played out along its longest defence, and then along other
    /// defences and other quickest ways, for so many `spare` positions. `visit` is called for each position.
    #[inline]
    pub fn value_in_game(
        &self,
        position: &Position,
        counts: Countdown,
        mut spare: u32,
        visit: &mut impl FnMut(),
    ) -> Option<Value> {
        let value = self.probe(position)?;
        Some(if self.holds(position, value, counts, &mut spare, visit) { value } else { Value::Draw })
    }

    fn holds(
        &self,
        position: &Position,
        value: Value,
        counts: Countdown,
        spare: &mut u32,
        visit: &mut dyn FnMut(),
    ) -> bool {
        // A win on the last allowed move is a win.
        let Some(plies) = value.plies().filter(|&plies| plies > counts.safe_plies(self.variant())) else { return true };
        if plies > counts.most_plies_left() || counts.plies_left() == 0 {
            return false;
        }
        visit();
        let is_winning = value.sign() > 0;
        for (place, (played, its)) in self.moves(position).unwrap_or_default().into_iter().enumerate() {
            if place > 0 && (*spare == 0 || is_winning && its != value) {
                break;
            }
            let next = position.after(played);
            let left = its.plies().map_or(0, |plies| plies - 1);
            *spare = spare.saturating_sub(1);
            let next_value = if is_winning { Value::Loss(left) } else { Value::Win(left) };
            // One way is enough for the winner, and one defence for the loser.
            if self.holds(&next, next_value, counts.after(self.variant(), position, &next), spare, visit) == is_winning
            {
                return is_winning;
            }
        }
        !is_winning
    }
}
