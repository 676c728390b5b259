//! A rectangle of column sets that stays in place while the window slides, with a table for each colour.

use std::sync::atomic::AtomicBool;

use nqueens_common::{BoardSize, Count};

use super::classes::ClassWeights;
use super::window::Team;
use crate::colour::cells::column_sets::Halves;
use crate::colour::cells::quarter::{Columns, Parity};
use crate::colour::cells::table::{BAND, Cell, Table};
use crate::colour::cells::tile::Tile;
use crate::colour::checksum::Sealed;
use crate::error::CountError;
use crate::simd::ops::Simd;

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
    pub(super) grades: Sealed<Vec<Grade>>,
}

/// Sliced sets that weigh the same.
#[derive(Hash)]
pub(super) struct Grade {
    /// In increasing order.
    indexes: Vec<usize>,
    /// Their weight with each streamed set.
    pub(super) weights: Vec<u32>,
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
        Self { tables: [(); 2].map(|()| Table::with_capacity(sets.cells())), sets, grades: Sealed::new(grades) }
    }

    /// For each streamed set, the weighted sum of the products of its tables, which hold the counts of `tile`.
    pub(super) fn sums(&self, simd: impl Simd, tile: Tile, cancel: &AtomicBool) -> Result<Vec<Count>, CountError> {
        let sum_band = |band: usize, sums: &mut [u64; BAND]| {
            for Grade { indexes, weights } in self.grades.iter() {
                let products = self.tables[0].products(simd, &self.tables[1], band, indexes);
                for ((sum, product), &weight) in sums.iter_mut().zip(&products).zip(&weights[band * BAND..]) {
                    *sum += product * u64::from(weight);
                }
            }
        };
        tile.sums_by_band(simd, &self.tables, sum_band, |cell| self.weight(cell), cancel)
    }

    /// Fails if its weights have changed since it was made.
    pub(super) fn verify(&self) -> Result<(), CountError> {
        self.grades.verify("the weights")
    }

    fn weight(&self, cell: Cell) -> u32 {
        let grade = self.grades.iter().find(|grade| grade.indexes.binary_search(&cell.sliced).is_ok());
        grade.expect("every sliced set has a grade").weights[cell.streamed]
    }
}
