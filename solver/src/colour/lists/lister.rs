//! Hands out a quarter's lists: from the shelf, or newly made.

use std::sync::atomic::AtomicBool;

use super::block::BLOCK;
use super::list::{List, Request};
use super::placements::Placements;
use super::shelf::Shelf;
use crate::cancel::Cancelled;
use crate::colour::cells::column_sets::Demand;
use crate::colour::simd::ops::Simd;

/// Makes the lists for one side of the joins.
pub(crate) struct Lister {
    batch: List,
    batch_words: usize,
    shelf: Shelf,
}

impl Lister {
    /// What each word of a batch costs, with the tree and the marks of a sieve rounded up to a byte.
    pub(crate) const BYTES_A_WORD: usize = size_of::<u32>() + size_of::<u16>() + 1;

    pub(crate) fn new(batch_words: usize, shelf_bytes: usize) -> Self {
        let (words, places) = (Vec::with_capacity(batch_words), Vec::with_capacity(batch_words));
        let batch = List { words, places, nodes: Vec::with_capacity(2 * batch_words / BLOCK), bounds: Vec::new() };
        Self { batch, batch_words, shelf: Shelf::new(shelf_bytes) }
    }

    pub(crate) fn clear_shelf(&mut self) {
        self.shelf.clear();
    }

    /// Hands `work` the placements, a batch at a time. `scratch` is passed on, and grows to the size of a batch.
    pub(crate) fn for_each_batch(
        &mut self,
        simd: impl Simd,
        request: Request<'_>,
        scratch: &mut Vec<u32>,
        cancel: &AtomicBool,
        mut work: impl FnMut(&List, &mut Vec<u32>) -> Result<(), Cancelled>,
    ) -> Result<(), Cancelled> {
        if let Some(list) = self.shelf.get(request) {
            return work(list, scratch);
        }
        let mut placements = Placements::new(request.side);
        let mut demand = request.demand;
        while !placements.is_done() {
            self.batch.words.clear();
            placements.fill(simd, &mut self.batch.words, self.batch_words, cancel)?;
            self.batch.arrange(simd, request, scratch, cancel)?;
            if demand == Demand::Again && placements.is_done() {
                self.shelf.put(request, &self.batch);
            }
            // Only a whole list is any use later.
            demand = Demand::Once;
            work(&self.batch, scratch)?;
        }
        Ok(())
    }
}
