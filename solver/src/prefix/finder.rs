//! Finds the solutions below a prefix, for listing.

use std::sync::atomic::AtomicBool;

use nqueens_common::Prefix;

use super::path::Path;
use super::search::{Search, Solutions};
use crate::cancel::Cancelled;

impl Solutions for Vec<Path> {
    const PATHS: bool = true;

    fn record(&mut self, paths: &[u32]) -> Result<(), Cancelled> {
        self.extend(paths.iter().copied().map(Path));
        Ok(())
    }
}

/// Ends the search at its first solution, by the error that otherwise means a cancelled count.
#[derive(Default)]
struct AnySolution;

impl Solutions for AnySolution {
    const PATHS: bool = false;

    fn record(&mut self, _paths: &[u32]) -> Result<(), Cancelled> {
        Err(Cancelled)
    }
}

impl Search {
    pub(crate) fn has_solution(&mut self, prefix: Prefix) -> bool {
        self.run::<AnySolution>(&[prefix], &AtomicBool::new(false)).is_err()
    }

    /// All the ways to complete `prefix`, in order. It has at most [`PATH_ROWS`](super::path::PATH_ROWS) empty rows.
    pub(crate) fn paths(&mut self, prefix: Prefix) -> Vec<Path> {
        let mut paths: Vec<_> = self.run(&[prefix], &AtomicBool::new(false)).expect("nothing sets the flag");
        paths.sort_unstable();
        paths
    }
}
