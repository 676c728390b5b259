//! Lists a quarter's placements, in batches of any size.
//!
//! It is a depth-first search that takes many parents a step, so the codes come out in increasing order.

use std::ops::Range;

use super::quarter::{Code, Decoder, MAX_COLUMNS};
use super::side::Side;
use super::simd::{Register, Simd, store_lanes};

const PARENTS_A_STEP: usize = 128;
const COLUMN_NUMBERS: [u32; MAX_COLUMNS] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// The placements of a side's coded rows that are, or can grow into, one of its column sets.
pub(super) struct Placements<'a> {
    side: &'a Side,
    /// For each row, what the rows before it leave: their columns in the high half, those they attack in the low.
    obstacles: Vec<Decoder<u32>>,
    /// Level `i` holds placements of the first `i` rows.
    levels: Vec<Level>,
}

struct Level {
    codes: Vec<Code>,
    pending: Range<usize>,
}

impl<'a> Placements<'a> {
    pub(super) fn new(simd: impl Simd, side: &'a Side) -> Self {
        let rows = side.quarter.coded_rows();
        let mut obstacles = Vec::with_capacity(rows.len());
        simd.enter(
            #[inline(always)]
            || {
                for (placed, next) in rows.iter().enumerate() {
                    obstacles.push(Decoder::new(&rows[..placed], |row, column| {
                        let on_board = u64::from(side.quarter.columns() >> column & 1);
                        1 << (16 + column) | u32::from(next.attacked(row.diagonals(column) * on_board))
                    }));
                }
            },
        );
        let mut levels: Vec<_> = (0..=rows.len()).map(|_| Level { codes: Vec::new(), pending: 0..0 }).collect();
        levels[0] = Level { codes: vec![0], pending: 0..1 };
        Self { side, obstacles, levels }
    }

    /// Replaces `batch` with the next placements, up to `limit`. It says whether there were any.
    pub(super) fn next_batch(&mut self, simd: impl Simd, batch: &mut Vec<Code>, limit: usize) -> bool {
        batch.clear();
        while batch.len() < limit
            && let Some(depth) = self.levels.iter().rposition(|level| !level.pending.is_empty())
        {
            match &mut self.levels[depth..] {
                [parents, children, ..] => {
                    let parents = parents.take(PARENTS_A_STEP);
                    simd.enter(
                        #[inline(always)]
                        || children.fill(simd, parents, &self.obstacles[depth], self.side),
                    );
                }
                last => batch.extend_from_slice(last[0].take(limit - batch.len())),
            }
        }
        !batch.is_empty()
    }
}

impl Level {
    fn take(&mut self, most: usize) -> &[Code] {
        let start = self.pending.start;
        self.pending.start = self.pending.end.min(start + most);
        &self.codes[start..self.pending.start]
    }

    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, parents: &[Code], obstacles: &Decoder<u32>, side: &Side) {
        self.codes.resize(self.codes.len().max(parents.len() * MAX_COLUMNS), 0);
        let children = &mut self.codes[..];
        let mut count = 0;
        for &parent in parents {
            let obstacles = obstacles.decode(parent);
            let free = u32::from(side.extensions((obstacles >> 16) as u16)) & !obstacles;
            let stem = simd.splat(parent << 4);
            for first in (0..MAX_COLUMNS).step_by(S::LANES) {
                let candidates = stem.or(simd.load(&COLUMN_NUMBERS[first..]));
                count += store_lanes(candidates, free >> first & ((1 << S::LANES) - 1), &mut children[count..]);
            }
        }
        self.pending = 0..count;
    }
}
