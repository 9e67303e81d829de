//! From a lead in men to an expected score, which depends on the variant and on the pieces that are left.

use blondie_draughts::{Position, Variant, VariantName};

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
}

impl ScoreCurve {
    /// The curve that `cargo bench --bench scale` has fitted to a variant's games.
    pub fn of(variant: VariantName) -> Self {
        let (margin, width, worth) = match variant {
            VariantName::English => ([0.34, 0.41], [0.05, 0.20], [1.15, 1.01, 0.98, 1.00, 1.00]),
            VariantName::International => ([3.39, 0.38], [0.36, 0.46], [0.88, 0.97, 1.00, 1.00, 1.05]),
            VariantName::Russian => ([2.01, 0.44], [0.39, 0.18], [0.84, 0.80, 1.00, 0.46, 0.63]),
            VariantName::Brazilian => ([1.95, 0.43], [0.63, 0.12], [0.68, 0.69, 1.00, 0.46, 0.53]),
            VariantName::Italian => ([1.43, 0.35], [0.26, 0.22], [1.00, 0.66, 0.67, 0.26, 1.00]),
            VariantName::Frisian => ([0.96, 0.17], [0.30, 0.30], [0.74, 0.85, 0.40, 1.03, 1.03]),
        };
        Self { margin, width, worth }
    }

    /// The expected score of the side to move, which has this `lead` in men. A lead below 0 is the other side's.
    pub fn expected_score<V: Variant>(&self, lead: f64, position: &Position<V>) -> f64 {
        let fullness = (f64::from(position.piece_count()) / f64::from(Position::<V>::start().piece_count())).min(1.0);
        let [margin, width] = [self.margin, self.width].map(|[empty, full]| empty * libm::pow(full / empty, fullness));
        let lead = lead * self.worth_against_a_king(lead, position).unwrap_or(1.0);
        let chance_of_a_win = |lead: f64| 1.0 / (1.0 + libm::exp((margin - lead) / width));
        let balance = chance_of_a_win(lead) - chance_of_a_win(-lead);
        0.5 + ((1.0 - SLOW_SHARE) * balance + SLOW_SHARE * lead / (1.0 + lead.abs())) / 2.0
    }

    /// The part of a `lead` that counts. Against a king, it shrinks as the expected score nears that of a draw.
    pub fn real_lead<V: Variant>(&self, lead: f64, position: &Position<V>) -> f64 {
        match self.worth_against_a_king(lead, position) {
            Some(_) => lead * (2.0 * self.expected_score(lead, position) - 1.0).abs(),
            None => lead,
        }
    }

    /// What a lead is worth, if the side that is behind has a king.
    fn worth_against_a_king<V: Variant>(&self, lead: f64, position: &Position<V>) -> Option<f64> {
        let behind = if lead < 0.0 { position.turn() } else { !position.turn() };
        let defenders = position.pieces(behind);
        let attackers = position.pieces(!behind).size();
        let [large, small, against_two, against_three, against_more] = self.worth;
        (!(defenders & position.kings()).is_empty()).then(|| match attackers {
            _ if defenders.size() > 1 && position.piece_count() > SMALL_ENDING => large,
            _ if defenders.size() > 1 => small,
            _ if attackers <= held_by_a_lone_king(V::NAME) => WORTH_IN_A_DRAWN_ENDING,
            ..3 => against_two,
            3 => against_three,
            _ => against_more,
        })
    }
}

/// The most pieces against which a lone king draws, unless it is caught within a few moves. A search sees those cases.
fn held_by_a_lone_king(variant: VariantName) -> u32 {
    match variant {
        VariantName::International => 3,
        VariantName::Russian | VariantName::Brazilian => 2,
        VariantName::English | VariantName::Italian | VariantName::Frisian => 1,
    }
}
