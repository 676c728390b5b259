//! A coarse picture of which units are done.

use std::ops::Range;

use nqueens_common::UnitId;

use crate::{Tally, Verdict};

const MAX_CELLS: u64 = 1024;

/// Cuts the order of the units into equal cells.
#[derive(Debug)]
pub(crate) struct WorkMap {
    positions: Range<u64>,
    /// For each cell, the positions from its first unit that was not settled when last drawn.
    unsettled: Vec<Range<u64>>,
}

impl WorkMap {
    pub(crate) fn new(positions: Range<u64>) -> Self {
        let length = positions.end - positions.start;
        let cells = length.min(MAX_CELLS);
        let edge = |cell: u64| positions.start + (cell * length).div_ceil(cells);
        let unsettled = (0..cells).map(|cell| edge(cell)..edge(cell + 1)).collect();
        Self { positions, unsettled }
    }

    /// Looks at every cell afresh next time, because settled units have been opened again.
    pub(crate) fn reset(&mut self) {
        *self = Self::new(self.positions.clone());
    }

    /// A letter for each cell, as [`nqueens_common::status::Status::map`] has them.
    pub(crate) fn draw(&mut self, tally: &Tally, leased: impl Iterator<Item = UnitId>) -> String {
        let is_open = |unit| !matches!(tally.verdict(unit), Verdict::Settled(_)) && tally.layout().is_unit(unit);
        let mut letters = Vec::with_capacity(self.unsettled.len());
        for cell in &mut self.unsettled {
            cell.start = cell.clone().find(|&position| is_open(UnitId(position))).unwrap_or(cell.end);
            letters.push(if cell.is_empty() { 'd' } else { 'w' });
        }
        let Range { start, end } = self.positions;
        for unit in leased {
            letters[((unit.0 - start) * self.unsettled.len() as u64 / (end - start)) as usize] = 'l';
        }
        letters.into_iter().collect()
    }
}
