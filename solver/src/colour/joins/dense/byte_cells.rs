//! Cells of one byte, in which the dense join sums a walk's counts. They are half as large as the table's.
//!
//! No add is checked. A placement adds at most 15 to a cell, or 3 where counters have two planes, so a row of cells is
//! safe for 17 or 85 placements. Which rows to empty into the table before each block is worked out beforehand.

use std::num::Wrapping;

use crate::colour::bits::{Line, WORDS};
use crate::colour::cells::table::{Stripes, Table};
use crate::colour::checksum::{Checksum, Sealed, sum_of_lanes, verify};
use crate::colour::lists::block::BLOCK;
use crate::colour::lists::list::RUNS_PER_WALK;
use crate::error::CountError;
use crate::simd::ops::{Register, Simd};

type Row = [Line; RUNS_PER_WALK / size_of::<Line>()];

pub(super) struct ByteCells {
    /// One for each sliced set.
    rows: Vec<Row>,
    /// The sum of the words that have been added, less those that have been taken out.
    checksum: Checksum,
    /// The rows to empty, in order, and how many of them are due by each block.
    schedule: Sealed<(Vec<u16>, Vec<u32>)>,
    /// How many of them this walk has emptied.
    emptied: usize,
}

impl ByteCells {
    /// For a tree whose placements have the column sets at `indexes`, and add up to `most` each. `None` if one block
    /// could overflow a cell.
    pub(super) fn new(indexes: &[u16], sliced_sets: usize, most: u16) -> Option<Self> {
        let (mut rows, mut due) = (Vec::new(), Vec::new());
        let (mut before, mut in_block) = (vec![0; sliced_sets], vec![0; sliced_sets]);
        for block in indexes.chunks(BLOCK) {
            block.iter().for_each(|&set| in_block[usize::from(set)] += most);
            for &set in block {
                let (before, added) = (&mut before[usize::from(set)], std::mem::take(&mut in_block[usize::from(set)]));
                *before += added;
                if *before > u8::MAX.into() {
                    *before = u8::try_from(added).ok()?.into();
                    rows.push(set);
                }
            }
            due.push(rows.len() as u32);
        }
        let schedule = Sealed::new((rows, due));
        Some(Self { rows: vec![Row::default(); sliced_sets], checksum: Wrapping(0), schedule, emptied: 0 })
    }

    /// Makes room for the counts of the `block`-th block. The walk's streamed sets start at `first`.
    pub(super) fn prepare(&mut self, simd: impl Simd, block: usize, first: usize, table: &mut Table) {
        let (sets, due) = (&self.schedule.0, self.schedule.1[block] as usize);
        let sets = sets[std::mem::replace(&mut self.emptied, due)..due].iter().map(|&set| set.into());
        self.checksum -= empty(simd, &mut self.rows, sets, first, table);
    }

    /// Empties every row at the end of a walk. It fails if a cell has changed by itself.
    pub(super) fn finish(&mut self, simd: impl Simd, first: usize, table: &mut Table) -> Result<(), CountError> {
        let sets = 0..self.rows.len();
        self.checksum -= empty(simd, &mut self.rows, sets, first, table);
        self.emptied = 0;
        self.schedule.verify("the schedule of a table's byte cells")?;
        verify("a table", self.checksum, Wrapping(0))
    }
}

impl Stripes for ByteCells {
    #[inline(always)]
    fn adder<S: Simd>(&mut self, simd: S, first: usize) -> impl FnMut(usize, S::Register) -> S::Register {
        let rows = &mut self.rows[..];
        #[inline(always)]
        move |sliced, bytes| {
            let cells = stripe::<S>(&mut rows[sliced], first);
            // No byte overflows, so whole words can be added.
            simd.load(cells).wrapping_add(bytes).store(cells);
            bytes
        }
    }

    fn note_added(&mut self, sum: Checksum) {
        self.checksum += sum;
    }
}

/// The words of a row from the stripe that starts at streamed set `first` on.
#[inline(always)]
fn stripe<S: Simd>(row: &mut Row, first: usize) -> &mut [u32] {
    let word = first % RUNS_PER_WALK / S::BYTES * S::LANES;
    &mut row[word / WORDS].0[word % WORDS..]
}

/// Moves the rows of `sets` to the table, and returns their checksum.
fn empty<S: Simd>(
    simd: S,
    rows: &mut [Row],
    sets: impl Iterator<Item = usize> + Clone,
    first: usize,
    table: &mut Table,
) -> Checksum {
    simd.enter(
        #[inline(always)]
        || {
            let [mut taken, mut added] = [simd.splat(0); 2];
            for offset in (0..RUNS_PER_WALK).step_by(S::BYTES) {
                let mut add = table.adder(simd, first + offset);
                for set in sets.clone() {
                    let cells = stripe::<S>(&mut rows[set], offset);
                    let bytes = simd.load(cells);
                    simd.splat(0).store(cells);
                    (taken, added) = (taken.wrapping_add(bytes), added.wrapping_add(add(set, bytes)));
                }
            }
            table.note_added(sum_of_lanes(added));
            sum_of_lanes(taken)
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::colour::cells::table::Cell;
    use crate::colour::tests::fixtures::assert_changed;
    use crate::kernel::Kernel;
    use crate::simd::dispatch::with_simd;

    /// Adds the most for each placement, though the walk skips every third block, and lets `bug` see the cells.
    fn fill(simd: impl Simd, indexes: &[u16], bug: fn(&mut ByteCells)) -> Result<Table, CountError> {
        let (mut cells, mut table) = (ByteCells::new(indexes, 64, 15).unwrap(), Table::with_capacity(0));
        table.reset(64, RUNS_PER_WALK);
        for (block, sets) in indexes.chunks(BLOCK).enumerate().filter(|(block, _)| block % 3 != 1) {
            cells.prepare(simd, block, 0, &mut table);
            for &set in sets {
                let added = cells.adder(simd, 0)(set.into(), simd.splat(0x0f0f_0f0f));
                cells.note_added(sum_of_lanes(added));
            }
        }
        bug(&mut cells);
        cells.finish(simd, 0, &mut table).map(|()| table)
    }

    #[test]
    fn no_cell_overflows_and_a_flip_is_caught() {
        let indexes: Vec<_> = (0..30 * BLOCK as u16).map(|at| at % 61).collect();
        let zeros = indexes.iter().enumerate().filter(|&(at, &set)| set == 0 && at / BLOCK % 3 != 1).count() as u32;
        for kernel in Kernel::variants() {
            let table = with_simd!(kernel, |simd| fill(simd, &indexes, |_| {})).unwrap();
            assert_eq!(table.get(Cell { sliced: 0, streamed: 15 }), 15 * zeros);
            let flipped = with_simd!(kernel, |simd| fill(simd, &indexes, |cells| cells.rows[7][1].0[3] ^= 4));
            assert_changed(flipped.map(drop), "a table");
        }
    }

    #[test]
    fn a_block_that_could_overflow_a_cell_gets_none() {
        assert!(ByteCells::new(&[0; 17], 1, 15).is_some() && ByteCells::new(&[0; 85], 1, 3).is_some());
        assert!(ByteCells::new(&[0; 18], 1, 15).is_none() && ByteCells::new(&[0; 86], 1, 3).is_none());
    }
}
