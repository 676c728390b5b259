//! A rectangle of one row set's column sets, and its share of the row set's value.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicBool;

use nqueens_common::{BoardSize, Count};

use super::backtrack::Subboard;
use super::column_sets::Halves;
use super::quarter::{Parity, Quarter};
use super::side::Side;
use super::table::{BAND, Cell, SATURATED, Table};
use super::weights::{Standing, Weights};
use crate::cancel::{Cancelled, check_cancel};
use crate::colour::checksum::{Checksum, verify};
use crate::error::CountError;
use crate::simd::ops::Simd;

/// The column sets made of one `sliced` half and one `streamed` half. `rows` and the halves are those of the queens
/// of `colour`, whose table is the first. The other queens have their complements.
#[derive(Clone, Copy)]
pub(crate) struct Tile<'a> {
    pub(crate) size: BoardSize,
    pub(crate) colour: Parity,
    pub(crate) rows: u32,
    pub(crate) sliced: Halves<'a>,
    pub(crate) streamed: Halves<'a>,
}

impl Tile<'_> {
    /// The rows of the queens of `colour`.
    pub(crate) fn rows(self, colour: Parity) -> u32 {
        if colour == self.colour { self.rows } else { self.rows ^ self.size.mask() }
    }

    /// What `cell` of the table of `colour` counts, in board coordinates.
    pub(crate) fn subboard(self, colour: Parity, cell: Cell) -> Subboard {
        let unpack = |halves: Halves, index: usize| halves.parity.unpack(halves.sets[index]);
        let columns = unpack(self.sliced, cell.sliced) | unpack(self.streamed, cell.streamed);
        let complement = if colour == self.colour { 0 } else { self.size.mask() };
        Subboard { colour: colour as u32, rows: self.rows(colour), columns: columns ^ complement }
    }

    /// The two quarters of `colour`, with the column sets that this tile gives them.
    pub(crate) fn sides(self, colour: Parity) -> [Side; 2] {
        [self.sliced, self.streamed].map(|Halves { parity, sets, wanted }| {
            let complement = if colour == self.colour { 0 } else { parity.all(self.size) };
            let quarter = Quarter::new(self.size, self.rows(colour), colour, parity);
            Side { quarter, sets: sets.iter().map(|set| set ^ complement).collect(), wanted }
        })
    }

    /// For each streamed set, the weighted sum of the products of the two colours' `tables`.
    pub(crate) fn sums(
        self,
        simd: impl Simd,
        weights: Weights,
        tables: &[Table; 2],
        cancel: &AtomicBool,
    ) -> Result<Vec<Count>, CountError> {
        // Where both halves are `Above`, a cell's weight is a product of one factor from each. So the sliced sets are
        // grouped by their factor, 1 or 2, and each group takes one vectorised sum. Only ties are weighed singly.
        let (mut above, mut tied) = ([Vec::new(), Vec::new()], Vec::new());
        for (index, &set) in self.sliced.sets.iter().enumerate() {
            match weights.standing(self.sliced.parity, set) {
                Standing::Out => {}
                Standing::Tied => tied.push(index),
                Standing::Above { images } => above[images as usize - 1].push(index),
            }
        }
        let sum_band = |band: usize, sums: &mut [u64; BAND]| {
            let [once, twice] = above.each_ref().map(|indexes| tables[0].products(simd, &tables[1], band, indexes));
            for (at, (sum, &set)) in sums.iter_mut().zip(&self.streamed.sets[band * BAND..]).enumerate() {
                let weighted = |&sliced: &usize| {
                    let cell = Cell { sliced, streamed: band * BAND + at };
                    u64::from(tables[0].get(cell) * tables[1].get(cell)) * u64::from(self.weight(cell, weights))
                };
                *sum = match weights.standing(self.streamed.parity, set) {
                    Standing::Out => 0,
                    Standing::Tied => above.iter().flatten().chain(&tied).map(weighted).sum(),
                    Standing::Above { images } => {
                        2 * u64::from(images) * (once[at] + 2 * twice[at]) + tied.iter().map(weighted).sum::<u64>()
                    }
                };
            }
        };
        self.sums_by_band(simd, tables, sum_band, |cell| self.weight(cell, weights), cancel)
    }

    /// As [`Tile::sums`], for any weights. `sum_band` works out one band's sums from the cells as they stand. This
    /// corrects them for saturated cells, and fails if a table no longer adds up to its checksum.
    pub(crate) fn sums_by_band(
        self,
        simd: impl Simd,
        tables: &[Table; 2],
        sum_band: impl Fn(usize, &mut [u64; BAND]),
        weight: impl Fn(Cell) -> u32,
        cancel: &AtomicBool,
    ) -> Result<Vec<Count>, CountError> {
        let mut sums = vec![0; self.streamed.sets.len()];
        // `None` once a saturated cell is seen: that table cannot add up.
        let mut found = [Some(Checksum::default()); 2];
        for (band, sums) in sums.chunks_mut(BAND).enumerate() {
            check_cancel(cancel)?;
            let mut band_sums = [0; BAND];
            sum_band(band, &mut band_sums);
            sums.iter_mut().zip(&band_sums).for_each(|(sum, &band_sum)| *sum = band_sum.into());
            // The scan follows the products, so that it vouches for what they read.
            let mut saturated = BTreeSet::new();
            for (table, found) in tables.iter().zip(&mut found) {
                let (sum, cells) = table.scan(simd, band);
                *found = found.filter(|_| cells.is_empty()).map(|found| found + sum);
                saturated.extend(cells);
            }
            for cell in saturated {
                let as_stored = Count::from(tables[0].get(cell) * tables[1].get(cell));
                let exact = self.exact_product(cell, tables, cancel)?;
                sums[cell.streamed % BAND] += Count::from(weight(cell)) * exact;
                sums[cell.streamed % BAND] -= Count::from(weight(cell)) * as_stored;
            }
        }
        for (table, found) in tables.iter().zip(found) {
            found.map_or(Ok(()), |found| verify("a table", found, table.checksum()))?;
        }
        Ok(sums)
    }

    #[inline]
    fn weight(self, cell: Cell, weights: Weights) -> u32 {
        let mut halves = [self.streamed.sets[cell.streamed]; 2];
        halves[self.sliced.parity as usize] = self.sliced.sets[cell.sliced];
        weights.of(halves)
    }

    /// The product of the two `tables`' counts of `cell`. A saturated count is redone by backtracking.
    pub(crate) fn exact_product(
        self,
        cell: Cell,
        tables: &[Table; 2],
        cancel: &AtomicBool,
    ) -> Result<Count, Cancelled> {
        let exact = |(colour, table): (Parity, &Table)| match table.get(cell) {
            SATURATED => {
                let go_on = || check_cancel(cancel).is_ok();
                self.subboard(colour, cell).count(self.size.get(), go_on).map(Count::from).ok_or(Cancelled)
            }
            count => Ok(count.into()),
        };
        [self.colour, self.colour.other()].into_iter().zip(tables).map(exact).product()
    }
}
