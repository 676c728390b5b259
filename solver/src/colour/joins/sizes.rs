//! Predicts the size of a join from its rows and columns, with no listing.
//!
//! The formulas are fitted to 3,000 random tables of N = 18 to 30. They are typically off by 10% for placements, and by
//! 20% for survivors from 0.3 to 3,000 a cell, which is where the choice of a join is open.

use nqueens_common::BoardSize;

use crate::colour::cells::bound::{needed, spread};
use crate::colour::cells::column_sets::Reuse;
use crate::colour::cells::quarter::Row;
use crate::colour::cells::side::Side;

/// The column sets that are looked at for a side's mean spread.
const SAMPLE: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Sizes {
    /// Of each side.
    pub(super) placements: [f32; 2],
    pub(super) survivors: f32,
}

impl Sizes {
    pub(super) fn predict(size: BoardSize, sides: &[Side; 2], reuse: Reuse) -> Self {
        let (mut placements, mut orders, mut of_columns) = ([0.0; 2], 1.0, 0.0);
        for (side, placements) in sides.iter().zip(&mut placements) {
            let (rows, n) = (side.quarter.rows(), size.get() as f32);
            let (count, spread) = match reuse {
                // The bound has left the sets much as they are, and the table may be too small to repay a look at them.
                Reuse::Likely | Reuse::Certain => (side.sets.len(), rows.len() as f32 * n * n / 12.0),
                Reuse::Unlikely => count_and_spread(size, side),
            };
            // Each pair of queens rules out a share of the orders of a set's columns: more, the closer they stand.
            let (k, all) = (rows.len() as f32, (1..=rows.len()).product::<usize>() as f32 * count as f32);
            let distance = ((variation(rows.iter()) + spread) / k.max(1.0) + 1.0).sqrt();
            *placements = all * (-0.657 * k * (k - 1.0) / distance).exp();
            (orders, of_columns) = (orders * all, of_columns + spread);
        }
        // At a crowding of 1, the colour is on the bound.
        let rows = sides.iter().flat_map(|side| side.quarter.rows());
        let k = rows.clone().count();
        let crowding = needed(k) as f32 / (variation(rows) + of_columns).max(1.0);
        let survivors = orders * (1.031 - k as f32 * (0.391 + 0.878 * crowding + 0.387 * crowding * crowding)).exp();
        Self { placements, survivors }
    }
}

/// How many column sets of `side` are not blank, and their mean sum of squared distances from the middle of the board.
fn count_and_spread(size: BoardSize, side: &Side) -> (usize, f32) {
    let sets = side.sets.iter().filter(|&&set| !side.is_blank(set));
    let count = sets.clone().count();
    let step = count / SAMPLE + 1;
    let sum: u32 = sets.step_by(step).map(|&set| spread(size, side.quarter.parity(), set)).sum();
    (count, sum as f32 / 4.0 / count.div_ceil(step).max(1) as f32)
}

/// The sum of the squared distances of `rows` from their mean.
fn variation<'a>(rows: impl Iterator<Item = &'a Row>) -> f32 {
    let (count, sum, squares) = rows
        .map(|row| row.height())
        .fold((0, 0, 0), |(count, sum, squares), height| (count + 1, sum + height, squares + height * height));
    (count * squares - sum * sum) as f32 / count.max(1) as f32
}
