//! Picks the column sets that can add to a row set's value.

use nqueens_common::BoardSize;

use super::bound::{least_spread, spread};
use super::quarter::{Columns, Parity};
use super::weights::{Standing, Weights};

const PARITIES: [Parity; 2] = [Parity::Even, Parity::Odd];

/// The even queens' columns of one parity, with the spread of those and of the odd queens' columns.
#[derive(Clone, Copy)]
struct Half {
    set: Columns,
    spreads: [u32; 2],
}

/// All the halves of a board's column sets, by parity and then by size.
pub(super) struct ColumnSets([Vec<Vec<Half>>; 2]);

impl ColumnSets {
    pub(super) fn new(size: BoardSize) -> Self {
        Self(PARITIES.map(|parity| {
            let all = parity.all(size);
            let mut by_size = vec![Vec::new(); parity.lines(size) + 1];
            for set in 0..=all {
                let spreads = [set, set ^ all].map(|set| spread(size, parity, set));
                by_size[set.count_ones() as usize].push(Half { set, spreads });
            }
            by_size
        }))
    }

    /// The even and the odd halves that may have weight, and that the bound allows, where `rows` holds the even queens.
    pub(super) fn candidates(&self, size: BoardSize, rows: u32, weights: Weights) -> [Vec<Columns>; 2] {
        let mut halves = PARITIES.map(|parity| {
            let halves = &self.0[parity as usize][parity.pack(rows).count_ones() as usize];
            halves.iter().filter(|half| weights.standing(parity, half.set) != Standing::Out).collect::<Vec<_>>()
        });
        for (colour, rows) in [rows, rows ^ size.mask()].into_iter().enumerate() {
            let least = least_spread(rows);
            for parity in 0..2 {
                let widest = halves[1 - parity].iter().map(|half| half.spreads[colour]).max();
                halves[parity].retain(|half| widest.is_some_and(|widest| half.spreads[colour] + widest >= least));
            }
        }
        halves.map(|halves| halves.iter().map(|half| half.set).collect())
    }
}
