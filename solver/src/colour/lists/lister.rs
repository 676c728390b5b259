//! Hands out a quarter's lists: from the cache, or newly made.

use std::sync::atomic::AtomicBool;

use super::block::BLOCK;
use super::cache::ListCache;
use super::list::{Arrangement, List, RUNS_PER_WALK, Request};
use super::placements::Placements;
use crate::colour::cells::column_sets::Reuse;
use crate::colour::cells::quarter::Shape;
use crate::error::CountError;
use crate::simd::ops::Simd;

/// Makes the lists for one side of the joins.
pub(crate) struct Lister {
    batch: List,
    batch_words: usize,
    cache: ListCache,
    /// Lets a test corrupt each list, new or cached, before it is used.
    #[cfg(test)]
    pub(crate) planted_bug: fn(&mut List),
}

impl Lister {
    /// The memory for each word of a batch: the word, its set's index, and a byte for nodes, marks and schedules.
    pub(crate) const BYTES_PER_WORD: usize = size_of::<u32>() + size_of::<u16>() + 1;

    pub(crate) fn new(batch_words: usize, cache_bytes: usize) -> Self {
        let (words, indexes) = (Vec::with_capacity(batch_words), Vec::with_capacity(batch_words));
        let batch = List { words, indexes, nodes: Vec::with_capacity(4 * batch_words / BLOCK), ..List::default() };
        Self {
            batch,
            batch_words,
            cache: ListCache::new(cache_bytes),
            #[cfg(test)]
            planted_bug: |_| {},
        }
    }

    /// Drops the cached lists of all quarters but those of these `shapes`.
    pub(crate) fn keep_only(&mut self, shapes: &[Shape]) {
        self.cache.keep_only(shapes);
    }

    /// Hands `work` the placements, a batch at a time. `scratch` is passed on, and is used to sort runs.
    /// It fails if a batch has changed in memory by the time that `work` is done with it.
    pub(crate) fn for_each_batch(
        &mut self,
        simd: impl Simd,
        request: Request<'_>,
        scratch: &mut Vec<u32>,
        cancel: &AtomicBool,
        mut work: impl FnMut(&List, &mut Vec<u32>) -> Result<(), CountError>,
    ) -> Result<(), CountError> {
        if let Some(list) = self.cache.get(request) {
            #[cfg(test)]
            (self.planted_bug)(list);
            work(list, scratch)?;
            return list.verify(simd);
        }
        let (side, mut reuse) = (request.side, request.reuse);
        let mut parts = vec![&side.sets[..]];
        while let Some(sets) = parts.pop() {
            let mut placements = Placements::new(&side.quarter, sets);
            while !placements.is_done() {
                self.batch.words.clear();
                self.batch.checksum = placements.fill(simd, &mut self.batch.words, self.batch_words, cancel)?;
                if !placements.is_done() {
                    // Only a list that fits one batch is cached.
                    reuse = Reuse::Unlikely;
                    // The dense join pays for each run, so a batch should have whole ones: list half the sets instead.
                    if request.arrangement == Arrangement::Runs && sets.len() > RUNS_PER_WALK {
                        let (first, second) = sets.split_at((sets.len() / 2).next_multiple_of(RUNS_PER_WALK));
                        parts.extend([second, first]);
                        break;
                    }
                }
                self.batch.arrange(simd, request, scratch, cancel)?;
                if reuse == Reuse::Likely {
                    self.cache.put(request, &self.batch);
                }
                #[cfg(test)]
                (self.planted_bug)(&mut self.batch);
                work(&self.batch, scratch)?;
                self.batch.verify(simd)?;
            }
        }
        Ok(())
    }
}
