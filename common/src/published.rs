//! Totals that others have published: to compare a count with, never to answer with.

use crate::{BoardSize, Count};

/// OEIS A000170 up to N = 27. Q(28) is self-published by ColorSplit and by pnqueens; Q(29) by pnqueens alone.
const TOTALS: [Count; 30] = [
    1,
    1,
    0,
    0,
    2,
    10,
    4,
    40,
    92,
    352,
    724,
    2680,
    14200,
    73712,
    365596,
    2279184,
    14772512,
    95815104,
    666090624,
    4968057848,
    39029188884,
    314666222712,
    2691008701644,
    24233937684440,
    227514171973736,
    2207893435808352,
    22317699616364044,
    234907967154122528,
    2564269152506723832,
    28898919943828158328,
];

/// The published number of solutions of a board, if there is one.
pub fn total(size: BoardSize) -> Option<Count> {
    TOTALS.get(size.get() as usize).copied()
}
