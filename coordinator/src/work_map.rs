//! A coarse picture of which units are done.

use std::ops::Range;

use nqueens_common::{Layout, UnitId};

use crate::{Tally, Verdict};

const MAX_CELLS: u64 = 1024;

/// Cuts the order of the units into equal cells. Those without a unit are left out, or they would look done.
#[derive(Debug)]
pub(crate) struct WorkMap {
    cells: Vec<Cell>,
}

#[derive(Debug)]
struct Cell {
    positions: Range<u64>,
    /// The units before this position were settled when last drawn.
    first_open: u64,
}

impl WorkMap {
    pub(crate) fn new(layout: &Layout) -> Self {
        let Range { start, end } = layout.positions();
        let cells = (end - start).min(MAX_CELLS);
        let edge = |cell: u64| start + (cell * (end - start)).div_ceil(cells);
        let cell = |cell: u64| {
            let first = (edge(cell)..edge(cell + 1)).find(|&position| layout.is_unit(UnitId(position)))?;
            Some(Cell { positions: first..edge(cell + 1), first_open: first })
        };
        Self { cells: (0..cells).filter_map(cell).collect() }
    }

    /// Looks at every cell afresh next time, because settled units have been opened again.
    pub(crate) fn reset(&mut self) {
        for cell in &mut self.cells {
            cell.first_open = cell.positions.start;
        }
    }

    /// A letter for each cell, as [`nqueens_common::status::Status::map`] has them.
    pub(crate) fn draw(&mut self, tally: &Tally, leased: impl Iterator<Item = UnitId>) -> String {
        let is_open = |unit| !matches!(tally.verdict(unit), Verdict::Settled(_)) && tally.layout().is_unit(unit);
        let mut letters = Vec::with_capacity(self.cells.len());
        for cell in &mut self.cells {
            let end = cell.positions.end;
            cell.first_open = (cell.first_open..end).find(|&position| is_open(UnitId(position))).unwrap_or(end);
            letters.push(if cell.first_open == end { 'd' } else { 'w' });
        }
        for unit in leased {
            letters[self.cells.partition_point(|cell| cell.positions.end <= unit.0)] = 'l';
        }
        letters.into_iter().collect()
    }
}
