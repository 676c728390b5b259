//! Chooses a join for each table, by what each would cost.

use super::sizes::Sizes;
use crate::colour::cells::column_sets::Reuse;
use crate::simd::ops::Simd;

/// How to count the pairs that survive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Join {
    /// The dense join, with counters of four bits.
    FourPlanes,
    /// The dense join, with counters of two bits.
    TwoPlanes,
    Sparse,
}

/// The fastest join for a table of these `sizes`, with so many streamed sets. All give the same counts.
///
/// The costs are nanoseconds on a Zen 5 with AVX-512, fitted to the times of both joins on the same tables.
pub(super) fn faster_join<S: Simd>(sizes: Sizes, runs: usize, reuse: Reuse) -> Join {
    let Sizes { placements: [sliced, streamed], survivors } = sizes;
    let (placements, pairs, counters) = (sliced + streamed, sliced * streamed, sliced * runs as f32);
    // Only the dense join can take its lists from the cache.
    let listing = match reuse {
        Reuse::Unlikely => 11.0,
        Reuse::Likely => 5.0,
        Reuse::Certain => 3.0,
    };
    let dense = listing * placements + 6.7e-4 * pairs.powf(0.894) + 0.07 * counters + 0.19 * survivors;
    let sparse = 30_000.0 + 8.3 * placements + 4.8e-3 * pairs.powf(0.75) + 4.3 * survivors;
    // Narrower look-ups slow the sparse join more than narrower registers slow the dense one.
    let handicap = match S::LOOKUP_BITS {
        1 => 1.7,
        4 => 1.1,
        _ => 1.0,
    };
    // Two planes pay where a counter seldom overflows. That costs more in a table that is too large for the cache.
    let few_survivors = if counters < 1e8 { 0.25 } else { 0.06 } * counters;
    if handicap * sparse < dense {
        Join::Sparse
    } else if survivors < few_survivors {
        Join::TwoPlanes
    } else {
        Join::FourPlanes
    }
}
