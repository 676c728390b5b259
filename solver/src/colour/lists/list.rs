//! A quarter's placements, arranged for their part in a join.

use std::sync::atomic::AtomicBool;

use super::code::code;
use super::set_index::SetIndexer;
use super::tree::{self, Node};
use crate::cancel::{Cancelled, check_cancel};
use crate::colour::cells::column_sets::Reuse;
use crate::colour::cells::quarter::Quarter;
use crate::colour::cells::side::Side;
use crate::colour::checksum::{Checksum, checksum, sum_of_words, verify};
use crate::error::CountError;
use crate::simd::ops::Simd;

/// The dense join takes so many runs through the tree at a time.
pub(crate) const RUNS_PER_WALK: usize = 128;

/// A batch of placements.
#[derive(Clone, Default)]
pub(crate) struct List {
    pub(crate) words: Vec<u32>,
    /// If arranged as a tree: its nodes.
    pub(crate) nodes: Vec<Node>,
    /// If arranged as a tree: the index of each code's column set.
    pub(crate) indexes: Vec<u16>,
    /// If arranged in runs: the word where each run starts, and where the last ends.
    pub(crate) bounds: Vec<u32>,
    /// The rising and falling diagonals through the quarter's first square. The diagonals in `nodes` move with them.
    pub(super) origin: [u8; 2],
    /// Covers all the above. The part for `words` is taken as they are listed, since arranging them keeps their sum.
    pub(super) checksum: Checksum,
}

/// The order of the codes in a list.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Arrangement {
    /// In the blocks of a tree, to be sliced.
    Tree,
    /// In a run for each column set, for the dense join's stream.
    Runs,
    /// By code, for the sparse join's stream.
    Increasing,
}

/// What to list, and how.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub(crate) side: &'a Side,
    /// The quarter that the list is to be joined with.
    pub(crate) partner: &'a Quarter,
    pub(crate) arrangement: Arrangement,
    pub(crate) reuse: Reuse,
}

impl List {
    /// Arranges `words`. `checksum` must be theirs, and then covers the whole list.
    pub(crate) fn arrange(
        &mut self,
        simd: impl Simd,
        request: Request<'_>,
        scratch: &mut Vec<u32>,
        cancel: &AtomicBool,
    ) -> Result<(), Cancelled> {
        self.indexes.clear();
        self.nodes.clear();
        self.bounds.clear();
        self.origin = origin(&request.side.quarter);
        if request.arrangement != Arrangement::Increasing {
            self.reorder(simd, request, scratch, cancel)?;
        }
        self.checksum += self.layout_checksum();
        Ok(())
    }

    /// Fails if anything in it has changed by itself.
    pub(super) fn verify(&self, simd: impl Simd) -> Result<(), CountError> {
        let found = simd.enter(
            #[inline(always)]
            || sum_of_words(&self.words) + self.layout_checksum(),
        );
        verify("a list of placements", found, self.checksum)
    }

    #[inline(always)]
    fn layout_checksum(&self) -> Checksum {
        checksum(&self.nodes) + checksum(&self.indexes) + checksum(&self.bounds) + checksum(&self.origin)
    }

    fn reorder(
        &mut self,
        simd: impl Simd,
        request: Request<'_>,
        scratch: &mut Vec<u32>,
        cancel: &AtomicBool,
    ) -> Result<(), Cancelled> {
        let side = request.side;
        if request.arrangement == Arrangement::Tree {
            tree::grow(simd, [&side.quarter, request.partner], &mut self.words, &mut self.nodes, cancel)?;
        }
        match side.quarter.code_width() {
            1 => self.find_indexes::<1>(side),
            _ => self.find_indexes::<2>(side),
        }
        check_cancel(cancel)?;
        match (request.arrangement, side.quarter.code_width()) {
            (Arrangement::Runs, 1) => self.sort::<1>(side, scratch),
            (Arrangement::Runs, _) => self.sort::<2>(side, scratch),
            _ => {}
        }
        Ok(())
    }

    /// Renumbers the tree's diagonals for a `quarter` of the same shape, which may be on other rows.
    pub(super) fn move_to(&mut self, quarter: &Quarter) {
        let origin = origin(quarter);
        for node in &mut self.nodes {
            if let Node::Branch { diagonal, .. } = node {
                // The falling diagonals are numbered from 32.
                let direction = usize::from(*diagonal / 32);
                let moved = *diagonal + origin[direction] - self.origin[direction];
                self.checksum += checksum(&moved) - checksum(diagonal);
                *diagonal = moved;
            }
        }
        self.checksum += checksum(&origin) - checksum(&self.origin);
        self.origin = origin;
    }

    fn find_indexes<const WIDTH: usize>(&mut self, side: &Side) {
        let indexer = SetIndexer::new(side);
        self.indexes.extend(self.words.as_chunks::<WIDTH>().0.iter().map(|words| indexer.of::<WIDTH>(code(words))));
    }

    /// Arranges the codes in runs, by a counting sort on `indexes`, which it empties.
    ///
    /// The length of run `i` is counted in `bounds[i + 2]`, so that after the running sum `bounds[i + 1]` is its start.
    /// Filling the run moves that to its end. Lengths 2 and 3 go `[0, 0, 2, 3]`, `[0, 0, 2, 5]`, `[0, 2, 5, 5]`.
    fn sort<const WIDTH: usize>(&mut self, side: &Side, scratch: &mut Vec<u32>) {
        scratch.resize(scratch.len().max(self.words.len()), 0);
        self.bounds.resize(side.sets.len() + 2, 0);
        let (bounds, sorted) = (&mut self.bounds[..], &mut scratch[..self.words.len()]);
        for &index in &self.indexes {
            bounds[usize::from(index) + 2] += WIDTH as u32;
        }
        for run in 2..bounds.len() {
            bounds[run] += bounds[run - 1];
        }
        for (words, index) in self.words.as_chunks::<WIDTH>().0.iter().zip(self.indexes.drain(..)) {
            let end = &mut bounds[usize::from(index) + 1];
            sorted[*end as usize..][..WIDTH].copy_from_slice(words);
            *end += WIDTH as u32;
        }
        self.words.copy_from_slice(sorted);
        self.bounds.pop();
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.words) + size_of_val(&*self.nodes) + size_of_val(&*self.indexes) + size_of_val(&*self.bounds)
    }
}

/// The [`List::origin`] of `quarter`.
fn origin(quarter: &Quarter) -> [u8; 2] {
    quarter.rows().first().map_or([0; 2], |row| row.diagonals_at(0).map(|diagonal| diagonal as u8))
}
