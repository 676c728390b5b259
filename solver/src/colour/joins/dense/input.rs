//! What the dense join works on.

use std::ops::Range;
use std::sync::atomic::AtomicBool;

use super::counts::Counts;
use super::hits::Hits;
use super::survivors::Survivors;
use crate::cancel::{Cancelled, check_cancel};
use crate::colour::bits::Line;
use crate::colour::cells::quarter::Diagonals;
use crate::colour::cells::side::Side;
use crate::colour::lists::list::List;
use crate::simd::ops::Simd;

/// A batch of each quarter's placements, ready to be joined.
pub(super) struct JoinInput<'a, S> {
    pub(super) simd: S,
    pub(super) sliced: &'a Side,
    pub(super) streamed: &'a Side,
    pub(super) tree: &'a List<'a>,
    pub(super) stream: &'a List<'a>,
    pub(super) survivors: &'a mut Survivors,
    pub(super) counts: &'a mut Counts,
    pub(super) hits: &'a mut Hits,
    pub(super) cancel: &'a AtomicBool,
}

impl<S: Simd> JoinInput<'_, S> {
    /// Slices the placements in `block`, and prepares `survivors` for a stream that avoids the diagonals in `avoided`.
    pub(super) fn load_block(&mut self, block: Range<usize>, avoided: Diagonals) -> Result<(), Cancelled> {
        let (simd, sliced) = (self.simd, &self.sliced.quarter);
        let words = &self.tree.words[block.start * sliced.code_width()..block.end * sliced.code_width()];
        simd.enter(
            #[inline(always)]
            || {
                self.survivors.block.fill(simd, sliced, words);
                self.survivors.prepare(simd, &self.streamed.quarter, avoided);
                // A long list is not in the cache, and the next block is usually the next to be needed.
                prefetch(simd, &self.tree.words[block.end * sliced.code_width()..], words.len());
                prefetch(simd, &self.tree.indexes[block.end..], block.len());
            },
        );
        check_cancel(self.cancel)
    }
}

/// Starts to fetch the first `len` of `items`.
#[inline(always)]
fn prefetch<T>(simd: impl Simd, items: &[T], len: usize) {
    for line in items[..len.min(items.len())].chunks(size_of::<Line>() / size_of::<T>()) {
        simd.prefetch(&line[0]);
    }
}
