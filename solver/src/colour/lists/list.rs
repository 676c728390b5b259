//! A quarter's placements, arranged for their part in the dense join.

use std::borrow::Cow;

use super::tree::Node;
use crate::colour::cells::column_sets::Reuse;
use crate::colour::cells::quarter::Quarter;
use crate::colour::cells::side::Side;
use crate::colour::checksum::{Checksum, checksum, sum_of_words, verify};
use crate::error::CountError;
use crate::simd::ops::Simd;

/// The dense join takes so many runs through the tree at a time.
pub(crate) const RUNS_PER_WALK: usize = 128;

/// A batch of placements, in the arena or in the cache.
#[derive(Default)]
pub(crate) struct List<'a> {
    pub(crate) words: Cow<'a, [u32]>,
    /// If arranged as a tree: its nodes.
    pub(crate) nodes: Vec<Node>,
    /// If arranged as a tree: the index of each code's column set.
    pub(crate) indexes: Cow<'a, [u16]>,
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
    /// In a run for each column set, to be streamed.
    Runs,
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

impl List<'_> {
    /// Completes a list of `quarter`, whose words had this checksum when they were listed.
    pub(super) fn sealed(mut self, quarter: &Quarter, of_words: Checksum) -> Self {
        self.origin = origin(quarter);
        self.checksum = of_words + self.layout_checksum();
        self
    }

    pub(crate) fn to_owned(&self) -> List<'static> {
        let (words, indexes) = (self.words.to_vec().into(), self.indexes.to_vec().into());
        let Self { origin, checksum, .. } = *self;
        List { words, indexes, nodes: self.nodes.clone(), bounds: self.bounds.clone(), origin, checksum }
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

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.words) + size_of_val(&*self.nodes) + size_of_val(&*self.indexes) + size_of_val(&*self.bounds)
    }
}

/// The [`List::origin`] of `quarter`.
fn origin(quarter: &Quarter) -> [u8; 2] {
    quarter.rows().first().map_or([0; 2], |row| row.diagonals_at(0).map(|diagonal| diagonal as u8))
}
