//! A coarse picture of which units are done.

use std::ops::Range;

use nqueens_common::{Layout, UnitId};

use crate::agreement::Verdict;
use crate::tally::Tally;

/// Enough to spot a straggler, and few enough to send every second.
const MAX_SQUARES: u64 = 1024;

/// Cuts the order of the units into equal squares. Those without a unit are left out, or they would look done.
#[derive(Debug)]
pub struct WorkMap {
    squares: Vec<Square>,
}

#[derive(Debug)]
struct Square {
    positions: Range<u64>,
    /// The units before this position were settled when last drawn.
    first_open: u64,
}

impl WorkMap {
    /// A map on which nothing is done.
    pub fn new(layout: &Layout) -> Self {
        let Range { start, end } = layout.positions();
        let squares = (end - start).min(MAX_SQUARES);
        let edge = |square: u64| start + (square * (end - start)).div_ceil(squares);
        let square = |square: u64| {
            let first = (edge(square)..edge(square + 1)).find(|&position| layout.is_unit(UnitId(position)))?;
            Some(Square { positions: first..edge(square + 1), first_open: first })
        };
        Self { squares: (0..squares).filter_map(square).collect() }
    }

    /// Looks at every square afresh next time, because settled units have been opened again.
    pub fn reset(&mut self) {
        for square in &mut self.squares {
            square.first_open = square.positions.start;
        }
    }

    /// A letter for each square, as [`nqueens_common::status::Status::map`] has them.
    pub fn draw(&mut self, tally: &Tally, leased: impl Iterator<Item = UnitId>) -> String {
        let is_open = |unit| !matches!(tally.verdict(unit), Verdict::Settled(_)) && tally.layout().is_unit(unit);
        let mut letters = Vec::with_capacity(self.squares.len());
        for square in &mut self.squares {
            let end = square.positions.end;
            square.first_open = (square.first_open..end).find(|&position| is_open(UnitId(position))).unwrap_or(end);
            letters.push(if square.first_open == end { 'd' } else { 'w' });
        }
        for unit in leased {
            letters[self.squares.partition_point(|square| square.positions.end <= unit.0)] = 'l';
        }
        letters.into_iter().collect()
    }
}
