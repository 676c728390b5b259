//! Survivors wait in a queue for each region of the table, so that a cache line of cells is fetched once for many.
//!
//! A core with a large cache to itself would be a little faster without, but the cores of a full server would starve.

use std::num::Wrapping;
use std::slice::Iter;

use crate::colour::arena::Room;
use crate::colour::cells::table::Table;
use crate::colour::checksum::{Checksum, sum_of_words, verify};
use crate::error::CountError;
use crate::simd::ops::Simd;

/// The cells of a region, which fit the second-level cache. A queue has their offsets in 16 bits.
const REGION: usize = 1 << 16;

/// The offsets in a cache line.
const LINE: usize = 32;

pub(super) struct Queues<'a> {
    pub(super) table: &'a mut Table,
    offsets: &'a mut [u16],
    /// The room for each queue: a power of two.
    len: usize,
    /// Where each queue's next offset goes.
    ends: Vec<u32>,
    /// The sum of the positions that have been added, less those that have been taken out.
    checksum: Checksum,
}

impl<'a> Queues<'a> {
    /// Takes up to so many `bytes` of `room`, or a line for each region if that is more.
    pub(super) fn new(room: &mut Room<'a>, bytes: usize, table: &'a mut Table) -> Self {
        let regions = table.cells().div_ceil(REGION).max(1);
        let len = 1 << (bytes / size_of::<u16>() / regions).clamp(LINE, 2 * REGION).ilog2();
        let ends = (0..regions).map(|region| start(region, len) as u32).collect();
        Self { table, offsets: room.take(regions * len), len, ends, checksum: Wrapping(0) }
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(self.offsets)
    }

    /// Queues the cells at these `positions`.
    pub(super) fn add(&mut self, simd: impl Simd, positions: &[u32]) {
        simd.enter(
            #[inline(always)]
            move || {
                self.checksum += sum_of_words(positions);
                let mut positions = positions.iter();
                while let Some(region) = self.fill(simd, &mut positions) {
                    self.empty(simd, region);
                }
            },
        );
    }

    /// Empties every queue. It fails if one has changed by itself.
    pub(super) fn finish(mut self, simd: impl Simd) -> Result<(), CountError> {
        (0..self.ends.len()).for_each(|region| self.empty(simd, region));
        verify("a queue of survivors", self.checksum, Wrapping(0))
    }

    /// Queues `positions` until a queue is full, and returns its region.
    #[inline(always)]
    fn fill(&mut self, simd: impl Simd, positions: &mut Iter<u32>) -> Option<usize> {
        let (offsets, ends, len) = (&mut *self.offsets, &mut self.ends[..], self.len);
        for &position in positions {
            let end = &mut ends[position as usize / REGION];
            let at = *end as usize;
            (offsets[at], *end) = (position as u16, at as u32 + 1);
            simd.prefetch(offsets.as_ptr().wrapping_add(at + LINE / 4));
            if (at + 1) & (len - 1) == 0 {
                return Some(position as usize / REGION);
            }
        }
        None
    }

    #[inline(never)]
    fn empty(&mut self, simd: impl Simd, region: usize) {
        let start = start(region, self.len);
        let offsets = &self.offsets[start..std::mem::replace(&mut self.ends[region], start as u32) as usize];
        self.table.increment(simd, region * REGION, offsets);
        self.checksum -= simd.enter(
            #[inline(always)]
            || offsets.iter().map(|&offset| Wrapping((region * REGION) as u32 + u32::from(offset))).sum::<Checksum>(),
        );
    }
}

/// Where a queue starts. They fill at much the same pace, so equal starts would crowd a few sets of the cache.
fn start(region: usize, len: usize) -> usize {
    region * len + region * 37 % 64 * LINE % (len / 4)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::colour::arena::Arena;
    use crate::colour::cells::table::{BAND, Cell};
    use crate::colour::tests::fixtures::assert_changed;
    use crate::kernel::Kernel;
    use crate::simd::dispatch::with_simd;

    const FAR: Cell = Cell { sliced: 2999, streamed: 33 };

    /// Adds 100 survivors to a cell of the third region, through the shortest queues, and flips these `bits` of each
    /// one that is still waiting.
    fn fill(simd: impl Simd, bits: u16) -> Result<Table, CountError> {
        let (mut arena, mut table) = (Arena::new(1 << 10), Table::with_capacity(0));
        table.reset(3000, 2 * BAND);
        let mut queues = Queues::new(&mut arena.room(), 0, &mut table);
        queues.add(simd, &[FAR.position(3000) as u32; 100]);
        queues.offsets.iter_mut().for_each(|offset| *offset ^= bits);
        queues.finish(simd).map(|()| table)
    }

    #[test]
    fn full_queues_lose_nothing_and_a_flip_is_caught() {
        for kernel in Kernel::variants() {
            assert_eq!(with_simd!(kernel, |simd| fill(simd, 0)).unwrap().get(FAR), 100);
            assert_changed(with_simd!(kernel, |simd| fill(simd, 4)).map(drop), "a queue of survivors");
        }
    }
}
