//! The engine's side of the protocol for a player that is only a function: it takes no limits, and plays on any board.

use blondie_draughts::{DrawRules, Game, Move, Variant};

use super::message::{self, Message};

const OTHER_VARIANT: &str = "it does not play that variant";

/// Answers orders one by one, and passes the positions on to a function.
pub struct HubRelay {
    name: String,
    /// The variants that the function plays, the present one first.
    variants: Vec<Variant>,
    /// Whether the GUI has asked for a variant that the function does not play.
    has_other_variant: bool,
    game: Option<Game>,
}

impl HubRelay {
    /// An engine of this name, for one variant or for all.
    pub fn new(name: &str, variant: Option<Variant>) -> Self {
        let mut variants = variant.map_or(Variant::shipped().into(), |variant| vec![variant]);
        // A GUI expects an engine to begin on 10x10.
        variants.sort_by_key(|&variant| variant != Variant::international());
        Self { name: name.replace(|c: char| !c.is_alphanumeric(), "_"), variants, has_other_variant: false, game: None }
    }

    /// The lines that answer an order, which may be none. After `quit` there is no answer.
    pub fn answer<E>(
        &mut self,
        order: &str,
        choose: impl FnOnce(Game) -> Result<Move, E>,
    ) -> Result<Option<String>, E> {
        let order = Message::parse(order.trim_start_matches('\u{feff}'));
        let answer = match &*order.command {
            "hub" => message::introduction(&self.name, &self.variants, &[]),
            "init" => "ready".into(),
            "ping" => "pong".into(),
            "set-param" if order.get("name") == Some("variant") => {
                self.has_other_variant =
                    !self.prefer(|variant| message::means(order.get("value").unwrap_or_default(), variant));
                if self.has_other_variant { message::complaint(OTHER_VARIANT) } else { String::new() }
            }
            "go" if self.has_other_variant => format!("{}\ndone", message::complaint(OTHER_VARIANT)),
            "pos" => {
                let squares = order.get("pos").map(|position| position.len().saturating_sub(1) as u32);
                self.prefer(|variant| squares == Some(variant.board.squares));
                let read = read_playable(self.variants[0], &order);
                self.game = read.clone().ok().flatten();
                read.err().map(|problem| message::complaint(&problem)).unwrap_or_default()
            }
            "go" => match self.game.clone() {
                Some(game) => format!("done move={}", message::write_move(game.variant(), choose(game)?)),
                None => format!("{}\ndone", message::complaint("there is no position with a legal move")),
            },
            "quit" => return Ok(None),
            _ => String::new(),
        };
        Ok(Some(answer))
    }

    /// Turns to the board that is wanted, and says whether it has one.
    fn prefer(&mut self, is_wanted: impl Fn(Variant) -> bool) -> bool {
        let place = self.variants.iter().position(|&variant| is_wanted(variant));
        place.inspect(|&place| self.variants.swap(0, place)).is_some()
    }
}

/// The game of a `pos`, if it has a legal move.
fn read_playable(variant: Variant, order: &Message) -> Result<Option<Game>, String> {
    let (line, moves) = message::read_game(variant, order)?;
    let mut game = Game::from_position(DrawRules::tournament(u32::MAX), line[0]);
    moves.iter().for_each(|&played| game.play_move(played));
    Ok(line[moves.len()].can_move().then_some(game))
}
