//! Applies the bound to a ring's tiles, anew for each window.

use nqueens_common::BoardSize;

use crate::colour::cells::bound::{least_spread, spread};
use crate::colour::cells::quarter::{Columns, PARITIES};
use crate::colour::cells::side::Side;
use crate::colour::cells::tile::Tile;

/// The [`spread`] of every half of a board, by parity.
#[derive(Hash)]
pub(super) struct Spreads([Vec<u16>; 2]);

impl Spreads {
    pub(super) fn new(size: BoardSize) -> Self {
        Self(PARITIES.map(|parity| (0..=parity.all(size)).map(|set| spread(size, parity, set) as u16).collect()))
    }

    fn of(&self, side: &Side, set: Columns) -> u32 {
        self.0[side.quarter.parity() as usize][usize::from(set)].into()
    }

    fn widest(&self, side: &Side) -> u32 {
        side.sets.iter().map(|&set| self.of(side, set)).max().unwrap_or(0)
    }

    /// Whether each colour has a column set in `tile` that passes the bound.
    pub(super) fn allow_any(&self, tile: Tile) -> bool {
        PARITIES.into_iter().all(|colour| {
            let least = least_spread(tile.rows(colour));
            least == 0 || tile.sides(colour).iter().map(|side| self.widest(side)).sum::<u32>() >= least
        })
    }

    /// For each set of both `sides` of a colour on `rows`: whether it passes with the widest set of the other side.
    pub(super) fn allowed(&self, rows: u32, sides: &[Side; 2]) -> [Vec<bool>; 2] {
        [0, 1].map(|at| {
            let (side, least) = (&sides[at], least_spread(rows).saturating_sub(self.widest(&sides[1 - at])));
            side.sets.iter().map(|&set| self.of(side, set) >= least).collect()
        })
    }
}
