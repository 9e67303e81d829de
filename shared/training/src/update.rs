//! Adds up one part's gradient, and takes Adam's step along it.
//!
//! A weight's gradient is added up example by example, so no kernel changes a bit.

use blondie_engine::Vectorised;

use crate::network::{BLOCK, FEATURES, PER_ROW, Part, Role, Row, SECOND, STATES_OF_PART, place_in_part};
use crate::passes::{BlockTrace, Trace};

/// How fast Adam's two running means forget.
pub(crate) const DECAYS: [f32; 2] = [0.9, 0.999];

/// Adds some examples to one part's gradient.
pub(crate) struct Sum<'a> {
    pub part: &'a mut Part,
    pub traces: &'a [Trace],
    /// The blocks of each example in turn.
    pub blocks: &'a [BlockTrace],
    /// The first of an example's blocks that is one of regions.
    pub first_of_regions: usize,
}

impl Vectorised for Sum<'_> {
    #[inline(always)]
    fn run(self) {
        let Self { part, traces, blocks, first_of_regions } = self;
        let gradient = &mut part.gradient[..];
        for (trace, blocks) in traces.iter().zip(blocks.chunks_exact(blocks.len() / traces.len())) {
            let set = usize::from(trace.set);
            match part.role {
                Role::First(block) => {
                    for view in 0..2 {
                        let slopes = blocks[block].gradient[view];
                        for input in trace.inputs(view) {
                            gradient[input].add_scaled(&slopes, 1.0);
                        }
                    }
                }
                Role::Second(block) => {
                    let activations = blocks[block].activations;
                    for node in trace.active_nodes() {
                        gradient[set * SECOND + node].add_scaled(&activations, trace.head.0[node]);
                    }
                }
                Role::Regions(stretch) => add_features(gradient, stretch, trace, &blocks[first_of_regions..]),
                Role::Head => gradient[set].add_scaled(&trace.head, 1.0),
                Role::Sum => unreachable!("a sum has no traces"),
            }
        }
    }
}

#[inline(always)]
fn add_features(gradient: &mut [Row], stretch: usize, trace: &Trace, blocks: &[BlockTrace]) {
    // A bit for each region whose state is in this stretch. A branch for each region would be hard to predict.
    let mut inside = 0u32;
    for (region, &state) in trace.states.iter().enumerate() {
        inside |= u32::from(usize::from(state) / STATES_OF_PART == stretch) << region;
    }
    inside &= (1 << (PER_ROW * blocks.len())) - 1;
    while inside != 0 {
        let region = inside.trailing_zeros() as usize;
        inside &= inside - 1;
        let slopes = blocks[region / PER_ROW].gradient[0].0.as_chunks::<FEATURES>().0[region % PER_ROW];
        let (row, lanes) = place_in_part(trace.states[region].into());
        gradient[row].0[lanes].iter_mut().zip(slopes).for_each(|(sum, slope)| *sum += slope);
    }
}

/// Adam's step for one part, which uses up its gradient.
pub(crate) struct Step<'a> {
    pub part: &'a mut Part,
    /// With the correction for the means' start at zero.
    pub rate: f32,
    /// The share of itself that a weight loses, for each unit of the rate.
    pub decay: f32,
}

impl Vectorised for Step<'_> {
    #[inline(always)]
    fn run(self) {
        // Adding this keeps numbers away from the subnormal ones, which some CPUs are slow with.
        const TINY: f32 = 1e-12;
        let Self { part, rate, decay } = self;
        let limit = part.limit();
        let kept =
            if matches!(part.role, Role::First(_) | Role::Regions(_) | Role::Sum) { 1.0 - rate * decay } else { 1.0 };
        let rows = part.weights.iter_mut().zip(&mut part.mean).zip(&mut part.mean_square).zip(&mut part.gradient);
        for (((weights, means), squares), slopes) in rows {
            let slopes = std::mem::replace(slopes, Row::ZERO);
            let [mut weight, mut mean, mut square] = [weights.0, means.0, squares.0];
            for lane in 0..BLOCK {
                let slope = slopes.0[lane];
                mean[lane] = (DECAYS[0] * mean[lane] + (1.0 - DECAYS[0]) * slope + TINY) - TINY;
                square[lane] = DECAYS[1] * square[lane] + (1.0 - DECAYS[1]) * (slope * slope + TINY);
                let moved = (kept * weight[lane] - rate * mean[lane] / (square[lane].sqrt() + 1e-5) + TINY) - TINY;
                let moved = if moved < limit { moved } else { limit };
                weight[lane] = if moved > -limit { moved } else { -limit };
            }
            [weights.0, means.0, squares.0] = [weight, mean, square];
        }
        part.round();
    }
}
