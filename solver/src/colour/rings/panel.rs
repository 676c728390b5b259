//! A rectangle of column sets that stays in place while the window slides, with a table for each colour.

use std::sync::atomic::AtomicBool;

use nqueens_common::{BoardSize, Count};

use super::classes::ClassWeights;
use super::window::Team;
use crate::cancel::{Cancelled, check_cancel};
use crate::colour::cells::column_sets::Halves;
use crate::colour::cells::quarter::{Columns, Parity};
use crate::colour::cells::table::{BAND, Cell, Table};
use crate::colour::cells::tile::Tile;
use crate::colour::simd::ops::Simd;

/// The column sets made of one sliced and one streamed half.
pub(super) struct Rectangle {
    pub(super) sliced_parity: Parity,
    pub(super) sliced: Vec<Columns>,
    pub(super) streamed: Vec<Columns>,
}

impl Rectangle {
    /// Gives these column sets to the queens of a team.
    pub(super) fn tile(&self, size: BoardSize, Team { colour, rows }: Team) -> Tile<'_> {
        let sliced = Halves { parity: self.sliced_parity, sets: &self.sliced, wanted: self.sliced.len() };
        let streamed = Halves { parity: self.sliced_parity.other(), sets: &self.streamed, wanted: self.streamed.len() };
        Tile { size, colour, rows, sliced, streamed }
    }

    /// The cells of its table, with those that fill up the last band.
    pub(super) fn cells(&self) -> usize {
        self.sliced.len() * self.streamed.len().next_multiple_of(BAND)
    }
}

/// A rectangle with its tables and their weights.
pub(super) struct Panel {
    pub(super) sets: Rectangle,
    /// The counts of the colour that has `sets`, and of the colour that has their complements.
    pub(super) tables: [Table; 2],
    grades: Vec<Grade>,
}

/// Sliced sets that weigh the same.
struct Grade {
    /// In increasing order.
    indexes: Vec<usize>,
    /// Their weight with each streamed set.
    weights: Vec<u32>,
}

impl Panel {
    pub(super) fn new(sets: Rectangle, weights: ClassWeights) -> Self {
        let (mut grades, mut keys) = (Vec::new(), Vec::new());
        for (index, &sliced) in sets.sliced.iter().enumerate() {
            let key = weights.grade(sets.sliced_parity, sliced);
            let grade = keys.iter().position(|&known| known == key).unwrap_or_else(|| {
                let weight = |&streamed: &Columns| {
                    let mut halves = [streamed; 2];
                    halves[sets.sliced_parity as usize] = sliced;
                    weights.of(halves)
                };
                keys.push(key);
                grades.push(Grade { indexes: Vec::new(), weights: sets.streamed.iter().map(weight).collect() });
                grades.len() - 1
            });
            grades[grade].indexes.push(index);
        }
        Self { tables: [(); 2].map(|()| Table::with_capacity(sets.cells())), sets, grades }
    }

    /// The weighted sum of the products of its tables, which hold the counts of `tile`.
    pub(super) fn value(&self, simd: impl Simd, tile: Tile, cancel: &AtomicBool) -> Result<Count, Cancelled> {
        let [ours, theirs] = &self.tables;
        let mut total = 0;
        for band in 0..self.sets.streamed.len().div_ceil(BAND) {
            check_cancel(cancel)?;
            for Grade { indexes, weights } in &self.grades {
                let products = ours.products(simd, theirs, band, indexes).into_iter().zip(&weights[band * BAND..]);
                total += Count::from(products.map(|(sum, &weight)| sum * u64::from(weight)).sum::<u64>());
            }
            let mut saturated = ours.saturated(simd, band);
            saturated.extend(theirs.saturated(simd, band));
            saturated.sort_unstable();
            saturated.dedup();
            for cell in saturated {
                // The next window may need the tables as they are, so the cell stays and the sum is corrected.
                let (counts, weight) = ([ours.get(cell), theirs.get(cell)], Count::from(self.weight(cell)));
                total += weight * tile.exact_product(cell, counts, cancel)?;
                total -= weight * Count::from(counts[0] * counts[1]);
            }
        }
        Ok(total)
    }

    fn weight(&self, cell: Cell) -> u32 {
        let grade = self.grades.iter().find(|grade| grade.indexes.binary_search(&cell.sliced).is_ok());
        grade.expect("every sliced set has a grade").weights[cell.streamed]
    }
}
