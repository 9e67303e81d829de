//! The ways in which a game ends.

/// Why a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ending {
    /// The side to move had no piece left.
    NoPieces,
    /// The side to move had pieces, but no move.
    Blocked,
    /// Both sides used up their moves.
    MoveLimit,
    /// The game was broken off unfinished, by draw rules that [adjourn](crate::DrawRules::adjourns).
    Adjourned,
    /// A position came back between players who would repeat it for ever, or it came up a third time.
    Repetition,
    /// Each side made as many moves with kings and no capture as the draw rules allow.
    KingMoves,
    /// A lone king held out for as long as the variant asks.
    LoneKing,
    /// In an ending with kings on both sides, nothing was taken or crowned for as long as the variant allows.
    NoProgress,
    /// The side to move gave up, or did not move by the rules.
    Forfeit,
    /// A man was crowned, in a variant that the first king wins.
    FirstKing,
}

impl Ending {
    /// Every ending.
    pub const ALL: [Self; 10] = [
        Self::NoPieces,
        Self::Blocked,
        Self::MoveLimit,
        Self::Adjourned,
        Self::Repetition,
        Self::KingMoves,
        Self::LoneKing,
        Self::NoProgress,
        Self::Forfeit,
        Self::FirstKing,
    ];

    /// The name under which the ending is stored.
    pub fn name(self) -> &'static str {
        match self {
            Self::NoPieces => "no_pieces",
            Self::Blocked => "blocked",
            Self::MoveLimit => "move_limit",
            Self::Adjourned => "adjourned",
            Self::Repetition => "repetition",
            Self::KingMoves => "king_moves",
            Self::LoneKing => "lone_king",
            Self::NoProgress => "no_progress",
            Self::Forfeit => "forfeit",
            Self::FirstKing => "first_king",
        }
    }

    /// The reason in words, as the end of a sentence.
    pub fn words(self) -> &'static str {
        match self {
            Self::NoPieces => "all the pieces are taken",
            Self::Blocked => "no move is left",
            Self::MoveLimit => "the limit of moves is reached",
            Self::Adjourned => "the game is adjourned",
            Self::Repetition => "a position has been repeated",
            Self::KingMoves => "only kings have moved for as long as the rules allow",
            Self::LoneKing => "the lone king has held out",
            Self::NoProgress => "nothing has been taken or crowned for as long as the rules allow",
            Self::Forfeit => "the game is forfeited",
            Self::FirstKing => "a man has been crowned",
        }
    }

    /// Whether one side has won.
    pub fn is_decisive(self) -> bool {
        matches!(self, Self::NoPieces | Self::Blocked | Self::Forfeit | Self::FirstKing)
    }

    /// Whether the game is drawn.
    pub fn is_draw(self) -> bool {
        !self.is_decisive() && self != Self::Adjourned
    }
}
