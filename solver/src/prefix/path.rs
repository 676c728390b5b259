//! Tells the solutions of a search apart, in one more lane of 32 bits.

use std::sync::atomic::AtomicBool;

use nqueens_common::{BoardSize, Prefix};

use super::search::{Search, Solutions};
use crate::Kernel;

/// The most rows whose paths fit 32 bits.
pub(crate) const PATH_ROWS: usize = 12;

const FACTORIALS: [u32; PATH_ROWS] = [1, 1, 2, 6, 24, 120, 720, 5040, 40_320, 362_880, 3_628_800, 39_916_800];

/// The choices that complete a prefix, as a number in the factorial base. Paths sort as their boards do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Path(u32);

impl Path {
    /// What it adds to a path to take free square number `choice`, and leave `rows` rows empty.
    pub(super) fn step(choice: u32, rows: usize) -> u32 {
        choice * FACTORIALS[rows]
    }

    /// Writes the columns of the queens that this adds to `prefix`, one for each empty row.
    pub(crate) fn follow(self, size: BoardSize, mut prefix: Prefix, columns: &mut [u8]) {
        let mut rest = self.0;
        for (step, slot) in FACTORIALS[..columns.len()].iter().rev().zip(columns) {
            let choice = rest / step;
            rest %= step;
            let column = (0..choice).fold(prefix.free(size), |free, _| free & (free - 1)).trailing_zeros();
            prefix = prefix.place(size, column).expect("a path takes free squares");
            *slot = column as u8;
        }
    }
}

impl Solutions for Vec<Path> {
    const PATHS: bool = true;

    fn record(&mut self, paths: &[u32]) {
        self.extend(paths.iter().copied().map(Path));
    }
}

/// Finds the solutions below one prefix after another.
pub(crate) struct PathFinder(Search);

impl PathFinder {
    pub(crate) fn new(kernel: Kernel, size: BoardSize) -> Self {
        Self(Search::new(kernel, size))
    }

    /// All the ways to complete `prefix`, in order. It has at most [`PATH_ROWS`] empty rows.
    pub(crate) fn paths(&mut self, prefix: Prefix) -> Vec<Path> {
        let mut paths: Vec<_> = self.0.run(&[prefix], &AtomicBool::new(false)).expect("nothing sets the flag");
        paths.sort_unstable();
        paths
    }
}
