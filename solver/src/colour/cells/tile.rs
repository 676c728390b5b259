//! A rectangle of one row set's column sets, and its share of the row set's value.

use std::sync::atomic::AtomicBool;

use nqueens_common::{BoardSize, Count};

use super::backtrack::Subboard;
use super::column_sets::Halves;
use super::quarter::{Parity, Quarter};
use super::side::Side;
use super::table::{BAND, Cell, SATURATED, Table};
use super::weights::{Standing, Weights};
use crate::cancel::{Cancelled, check_cancel};
use crate::colour::simd::ops::Simd;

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

    /// The weighted sum of the products of the two colours' `tables`. It clears their saturated cells.
    pub(crate) fn value(
        self,
        simd: impl Simd,
        weights: Weights,
        tables: &mut [Table; 2],
        cancel: &AtomicBool,
    ) -> Result<Count, Cancelled> {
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
        let mut total = 0;
        for (band, sets) in self.streamed.sets.chunks(BAND).enumerate() {
            check_cancel(cancel)?;
            for colour in 0..2 {
                for cell in tables[colour].saturated(simd, band) {
                    let counts = tables.each_mut().map(|table| table.take(cell));
                    total += Count::from(self.weight(cell, weights)) * self.exact_product(cell, counts, cancel)?;
                }
            }
            let [once, twice] = above.each_ref().map(|indexes| tables[0].products(simd, &tables[1], band, indexes));
            for (at, &set) in sets.iter().enumerate() {
                let weighted = |&sliced: &usize| {
                    let cell = Cell { sliced, streamed: band * BAND + at };
                    u64::from(tables[0].get(cell) * tables[1].get(cell)) * u64::from(self.weight(cell, weights))
                };
                total += Count::from(match weights.standing(self.streamed.parity, set) {
                    Standing::Out => 0,
                    Standing::Tied => above.iter().flatten().chain(&tied).map(weighted).sum(),
                    Standing::Above { images } => {
                        2 * u64::from(images) * (once[at] + 2 * twice[at]) + tied.iter().map(weighted).sum::<u64>()
                    }
                });
            }
        }
        Ok(total)
    }

    #[inline]
    fn weight(self, cell: Cell, weights: Weights) -> u32 {
        let mut halves = [self.streamed.sets[cell.streamed]; 2];
        halves[self.sliced.parity as usize] = self.sliced.sets[cell.sliced];
        weights.of(halves)
    }

    /// The product of the two tables' `counts` of `cell`. A saturated count is redone by backtracking.
    pub(crate) fn exact_product(self, cell: Cell, counts: [u32; 2], cancel: &AtomicBool) -> Result<Count, Cancelled> {
        let exact = |(colour, count)| match count {
            SATURATED => {
                let go_on = || check_cancel(cancel).is_ok();
                self.subboard(colour, cell).count(self.size.get(), go_on).map(Count::from).ok_or(Cancelled)
            }
            count => Ok(count.into()),
        };
        [self.colour, self.colour.other()].into_iter().zip(counts).map(exact).product()
    }
}
