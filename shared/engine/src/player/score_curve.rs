//! From a lead in men to an expected score, which depends on the variant and on the pieces that are left.
//!
//! A man is what the player's network loses, on average, when one is lifted from the start position.
//!
//! `cargo bench --bench scale -- russian` fits a variant's curve by least squares, to 3,000 games of `master` against itself, and
//! prints its line for this file. The games start from openings with up to two men removed, from all stages of careless games, and
//! from random endings. The benchmark then checks the curve on 1,500 other games.

use blondie_draughts::rules::Goal;
use blondie_draughts::{Position, Variant};

/// The share of the expected score that grows slowly with any lead, so that the greater of two winning leads scores more.
const SLOW_SHARE: f64 = 0.01;

/// What a lead is worth against a lone king that holds the draw.
const WORTH_IN_A_DRAWN_ENDING: f64 = 0.125;

/// An ending with up to so many pieces is a small one.
const SMALL_ENDING: u32 = 6;

/// The numbers of one variant. The chance of a win is a logistic function of the lead, and so is the chance of a loss.
#[derive(Clone, Copy, Debug)]
pub struct ScoreCurve {
    /// The lead in men that wins half of the games: on an empty board, and on a full one.
    pub margin: [f64; 2],
    /// The further lead that multiplies the odds of a win by *e*: on an empty board, and on a full one.
    pub width: [f64; 2],
    /// What a lead is worth if the side that is behind has a king: among other pieces in a large ending, the same in a
    /// small ending, alone against up to two pieces, alone against three, and alone against more.
    pub worth: [f64; 5],
    /// The most pieces against which a lone king draws, unless it is caught within a few moves. A search sees those cases.
    pub held_by_a_lone_king: u32,
}

/// The fields of a [`ScoreCurve`].
type Fields = ([f64; 2], [f64; 2], [f64; 5], u32);

/// By [`Variant::code`].
const CURVES: [Fields; 6] = [
    ([0.31, 0.35], [0.04, 0.22], [1.06, 0.89, 1.00, 1.00, 1.00], 1), // English
    ([3.56, 0.36], [0.38, 0.47], [0.89, 1.02, 1.00, 1.00, 1.05], 3), // international
    ([1.92, 0.41], [0.45, 0.14], [0.92, 0.82, 1.00, 0.45, 0.62], 2), // Russian
    ([2.16, 0.35], [0.81, 0.09], [0.88, 0.66, 1.00, 0.39, 0.55], 2), // Brazilian
    ([1.46, 0.33], [0.27, 0.27], [0.98, 0.69, 0.78, 0.27, 1.00], 1), // Italian
    ([0.87, 0.32], [0.32, 0.18], [0.74, 0.86, 0.36, 1.07, 0.64], 1), // Frisian
];

impl ScoreCurve {
    /// The curve that `cargo bench --bench scale` has fitted to a variant's games, if there is one.
    pub fn fitted(variant: Variant) -> Option<Self> {
        CURVES.get(usize::from(variant.code()?)).copied().map(Self::with_fields)
    }

    /// The variant's fitted curve, or else a rough one that knows no ending. In give-away a count of pieces says little.
    pub fn of(variant: Variant) -> Self {
        let (margin, width) =
            if variant.goal == Goal::GiveAway { ([0.01; 2], [6.0; 2]) } else { ([1.0, 0.4], [0.5; 2]) };
        Self::fitted(variant).unwrap_or(Self::with_fields((margin, width, [1.0; 5], 0)))
    }

    fn with_fields((margin, width, worth, held_by_a_lone_king): Fields) -> Self {
        Self { margin, width, worth, held_by_a_lone_king }
    }

    /// The expected score of the side to move, which has this `lead` in men. A lead below 0 is the other side's.
    pub fn expected_score(&self, lead: f64, position: &Position) -> f64 {
        let fullness =
            (f64::from(position.piece_count()) / f64::from(Position::start(position.variant()).piece_count())).min(1.0);
        let [margin, width] = [self.margin, self.width].map(|[empty, full]| empty * libm::pow(full / empty, fullness));
        let lead = lead * self.worth_against_a_king(lead, position).unwrap_or(1.0);
        let chance_of_a_win = |lead: f64| 1.0 / (1.0 + libm::exp((margin - lead) / width));
        let balance = chance_of_a_win(lead) - chance_of_a_win(-lead);
        0.5 + ((1.0 - SLOW_SHARE) * balance + SLOW_SHARE * lead / (1.0 + lead.abs())) / 2.0
    }

    /// The part of a `lead` that counts. Against a king, it shrinks as the expected score nears that of a draw.
    pub(super) fn real_lead(&self, lead: f64, position: &Position) -> f64 {
        match self.worth_against_a_king(lead, position) {
            Some(_) => lead * (2.0 * self.expected_score(lead, position) - 1.0).abs(),
            None => lead,
        }
    }

    /// What a lead is worth, if the side that is behind has a king.
    fn worth_against_a_king(&self, lead: f64, position: &Position) -> Option<f64> {
        let behind = if lead < 0.0 { position.turn() } else { !position.turn() };
        let defenders = position.pieces(behind);
        let attackers = position.pieces(!behind).size();
        let [large, small, against_two, against_three, against_more] = self.worth;
        (!(defenders & position.kings()).is_empty()).then(|| match attackers {
            _ if defenders.size() > 1 && position.piece_count() > SMALL_ENDING => large,
            _ if defenders.size() > 1 => small,
            _ if attackers <= self.held_by_a_lone_king => WORTH_IN_A_DRAWN_ENDING,
            ..3 => against_two,
            3 => against_three,
            _ => against_more,
        })
    }
}
