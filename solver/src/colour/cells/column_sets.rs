//! Picks the column sets that can add to a row set's value.

use std::cmp::Reverse;

use nqueens_common::BoardSize;

use super::bound::{least_spread, spread};
use super::quarter::{Columns, PARITIES, Parity};
use super::table::BAND;
use super::weights::{Standing, Weights, rank};

/// Which columns to slice, given one colour's `rows` and the numbers of even and of odd halves.
///
/// The even columns usually give the deeper tree, which saves more tests. But if they have over eight times as many
/// halves as the odd ones, too little would be streamed through that tree to repay building it. And where the
/// colours of an odd board are balanced, the runs of odd halves are short, so it costs less to stream the even ones.
pub(crate) fn sliced_parity(size: BoardSize, rows: u32, [evens, odds]: [usize; 2]) -> Parity {
    let balanced_odd_board = (2 * rows.count_ones()).abs_diff(size.get()) == 1;
    if 8 * odds < evens || (balanced_odd_board && 3 * odds > evens) { Parity::Odd } else { Parity::Even }
}

/// The even queens' columns of one parity.
#[derive(Clone, Copy, Hash)]
struct Half {
    set: Columns,
    /// The [`spread`] of `set`, and of its complement, which the odd queens use.
    spreads: [u32; 2],
}

/// Whether other row sets will need the same list, so that it is worth caching.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reuse {
    Unlikely,
    Likely,
    /// The cache holds the lists of the whole board.
    Certain,
}

impl Reuse {
    /// Whether a list that others can share is worth more than the bound, which would leave so many of `all` cells.
    pub(crate) fn outweighs_bound(self, left: usize, all: usize) -> bool {
        match self {
            Self::Unlikely => false,
            Self::Likely => 2 * left > all,
            Self::Certain => 4 * left > all,
        }
    }
}

/// Some halves of column sets, all of one parity and size.
#[derive(Clone, Copy)]
pub(crate) struct Halves<'a> {
    pub(crate) parity: Parity,
    pub(crate) sets: &'a [Columns],
    /// How many of the first `sets` have weight. The others only make a list fit more row sets.
    pub(crate) wanted: usize,
}

impl<'a> Halves<'a> {
    /// Cuts the sets into pieces of `len`, leaving out the pieces that have no wanted set.
    pub(crate) fn per_tile(self, len: usize) -> impl Iterator<Item = Halves<'a>> {
        let firsts = (0..self.wanted).step_by(len);
        self.sets.chunks(len).zip(firsts).map(move |(sets, first)| Self {
            sets,
            wanted: len.min(self.wanted - first),
            ..self
        })
    }
}

/// The even and the odd halves that one row set is counted on, in order of rank.
pub(crate) struct Candidates {
    sets: [Vec<Columns>; 2],
    wanted: [usize; 2],
    pub(crate) reuse: Reuse,
}

impl Candidates {
    pub(crate) fn halves(&self) -> [Halves<'_>; 2] {
        PARITIES.map(|parity| Halves {
            parity,
            sets: &self.sets[parity as usize],
            wanted: self.wanted[parity as usize],
        })
    }
}

/// All the halves of a board's column sets, by parity and then by size. Those of higher rank come first.
#[derive(Hash)]
pub(crate) struct ColumnSets {
    size: BoardSize,
    halves: [Vec<Vec<Half>>; 2],
}

impl ColumnSets {
    pub(crate) fn new(size: BoardSize) -> Self {
        let halves = PARITIES.map(|parity| {
            let all = parity.all(size);
            let mut sets: Vec<_> = (0..=all).filter_map(|set| Some((Reverse(rank(size, parity, set)?), set))).collect();
            sets.sort_unstable();
            let mut by_size = vec![Vec::new(); parity.column_count(size) + 1];
            for (_, set) in sets {
                let spreads = [set, set ^ all].map(|set| spread(size, parity, set));
                by_size[set.count_ones() as usize].push(Half { set, spreads });
            }
            by_size
        });
        Self { size, halves }
    }

    /// The halves to count on, where the even queens stand on `rows`.
    ///
    /// Where `reuse` outweighs the bound, the bound is ignored and the number of halves is rounded up. That adds a few
    /// of weight 0, and lets many more row sets share a list.
    pub(crate) fn candidates(&self, rows: u32, weights: Weights, reuse: Reuse) -> Candidates {
        // An even queen's row and column have the same parity, so each half is as large as that half of `rows`.
        let all = PARITIES.map(|parity| &self.halves[parity as usize][parity.pack(rows).count_ones() as usize][..]);
        let weighted = PARITIES.map(|parity| {
            let all = all[parity as usize];
            &all[..all.partition_point(|half| weights.standing(parity, half.set) != Standing::Out)]
        });
        // Drop each half that fails the bound even together with the widest half of the other parity.
        let mut allowed = weighted.map(<[Half]>::to_vec);
        for (colour, rows) in [rows, rows ^ self.size.mask()].into_iter().enumerate() {
            let least = least_spread(rows);
            for parity in (0..2).filter(|_| least > 0) {
                let widest = allowed[1 - parity].iter().map(|half| half.spreads[colour]).max();
                allowed[parity].retain(|half| widest.is_some_and(|widest| half.spreads[colour] + widest >= least));
            }
        }
        let sets = |halves: &[Half]| halves.iter().map(|half| half.set).collect();
        if reuse.outweighs_bound(allowed[0].len() * allowed[1].len(), weighted[0].len() * weighted[1].len()) {
            // Rounds up to a multiple of about an eighth of the halves, or of a band if that is less. So a quarter has
            // few different lists, and none is much longer than needed.
            let rounded = |at: usize| {
                all[at]
                    .len()
                    .min(weighted[at].len().next_multiple_of(all[at].len().div_ceil(8).next_power_of_two().min(BAND)))
            };
            let sets = [0, 1].map(|at| sets(&all[at][..rounded(at)]));
            return Candidates { sets, wanted: weighted.map(<[Half]>::len), reuse };
        }
        let wanted = allowed.each_ref().map(Vec::len);
        Candidates { sets: allowed.map(|halves| sets(&halves)), wanted, reuse: Reuse::Unlikely }
    }
}
