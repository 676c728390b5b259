//! How a search tells its solutions apart.
//!
//! A *path* is a number in the factorial base: taking free square `k` with `m` rows empty adds `k * (m - 1)!`. So paths
//! sort as their boards do.

use nqueens_common::Count;

/// The most rows whose paths fit 32 bits.
pub(crate) const PATH_ROWS: usize = 12;

pub(super) const FACTORIALS: [u32; PATH_ROWS] =
    [1, 1, 2, 6, 24, 120, 720, 5040, 40_320, 362_880, 3_628_800, 39_916_800];

/// What a search keeps of the solutions that it finds: their number, or their paths.
pub(super) trait Solutions: Default {
    const PATHS: bool;

    fn record(&mut self, paths: &[u32]);
}

impl Solutions for Count {
    const PATHS: bool = false;

    fn record(&mut self, paths: &[u32]) {
        *self += paths.len() as Count;
    }
}

impl Solutions for Vec<u32> {
    const PATHS: bool = true;

    fn record(&mut self, paths: &[u32]) {
        self.extend_from_slice(paths);
    }
}
