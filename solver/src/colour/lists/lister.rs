//! Hands out a quarter's lists for the dense join: from the cache, or newly made.

use std::sync::atomic::AtomicBool;

use super::cache::ListCache;
use super::list::{Arrangement, List, RUNS_PER_WALK, Request};
use super::placements::{Cursor, Form, Placements};
use super::set_index::find_indexes;
use super::tree;
use crate::cancel::Cancelled;
use crate::colour::cells::column_sets::Reuse;
use crate::colour::cells::quarter::Shape;
use crate::colour::checksum::{Checksum, sum_of_words};
use crate::error::CountError;
use crate::simd::ops::Simd;

/// The memory for a batch. A tree needs an index for each word.
pub(crate) struct Batch<'a> {
    pub(crate) words: &'a mut [u32],
    pub(crate) indexes: &'a mut [u16],
}

/// Makes the lists for one side of the join.
pub(crate) struct Lister {
    cache: ListCache,
    /// Lets a test corrupt each list, new or cached, before it is used.
    #[cfg(test)]
    pub(crate) planted_bug: fn(&mut List),
}

impl Lister {
    pub(crate) fn new(cache_bytes: usize) -> Self {
        Self {
            cache: ListCache::new(cache_bytes),
            #[cfg(test)]
            planted_bug: |_| {},
        }
    }

    /// Drops the cached lists of all quarters but those of these `shapes`.
    pub(crate) fn keep_only(&mut self, shapes: &[Shape]) {
        self.cache.keep_only(shapes);
    }

    /// Hands `work` the placements, a batch at a time, and lends it `placements` meanwhile. It fails if a batch has
    /// changed in memory by the time that `work` is done with it.
    pub(crate) fn for_each_batch(
        &mut self,
        simd: impl Simd,
        request: Request<'_>,
        placements: &mut Placements,
        batch: &mut Batch<'_>,
        cancel: &AtomicBool,
        mut work: impl FnMut(&List, &mut Placements) -> Result<(), CountError>,
    ) -> Result<(), CountError> {
        let mut use_list = |list: &mut List, placements: &mut Placements| {
            #[cfg(test)]
            (self.planted_bug)(list);
            work(list, placements)?;
            list.verify(simd)
        };
        if let Some(list) = self.cache.get(request) {
            return use_list(list, placements);
        }
        let mut next = Some(Cursor::default());
        while let Some(from) = next {
            let mut list;
            (list, next) = batch.fill(simd, request, placements, from, cancel)?;
            // Only a list that fits one batch is cached.
            if request.reuse != Reuse::Unlikely && from == Cursor::default() && next.is_none() {
                self.cache.put(request, &list);
            }
            use_list(&mut list, placements)?;
        }
        Ok(())
    }
}

impl Batch<'_> {
    /// Lists and arranges as many placements as fit, `from` a cursor on. Also returns where the others start.
    fn fill(
        &mut self,
        simd: impl Simd,
        Request { side, partner, arrangement, .. }: Request<'_>,
        placements: &mut Placements,
        from: Cursor,
        cancel: &AtomicBool,
    ) -> Result<(List<'_>, Option<Cursor>), Cancelled> {
        let (width, mut len, mut checksum) = (side.quarter.code_width(), 0, Checksum::default());
        // The words of run `i` are counted in `bounds[i + 1]`.
        let mut bounds = vec![0; side.sets.len() + 1];
        let mut next = placements.list(simd, side, Form::Codes, from, cancel, &mut |set, [low, high]| {
            let count = low.len().min((self.words.len() - len) / width);
            let words = &mut self.words[len..][..count * width];
            if width == 1 {
                words.copy_from_slice(&low[..count]);
            } else {
                let codes = words.as_chunks_mut().0.iter_mut();
                codes.zip(low.iter().zip(high)).for_each(|(code, (&low, &high))| *code = [low, high]);
            }
            checksum += sum_of_words(words);
            bounds[set + 1] += words.len() as u32;
            len += words.len();
            count
        })?;
        let list = match arrangement {
            Arrangement::Tree => {
                let (words, indexes) = (&mut self.words[..len], &mut self.indexes[..len / width]);
                let nodes = tree::grow(simd, [&side.quarter, partner], words, cancel)?;
                find_indexes(side, words, indexes);
                List { words: (&*words).into(), indexes: (&*indexes).into(), nodes, ..List::default() }
            }
            Arrangement::Runs => {
                // The dense join pays for each walk, so a batch should end with a whole one.
                let whole_walks = next.map(|next| next.set / RUNS_PER_WALK * RUNS_PER_WALK);
                if let Some(set) = whole_walks.filter(|&set| set > from.set) {
                    bounds[set + 1..].fill(0);
                    next = Some(Cursor { set, taken: 0 });
                }
                (1..bounds.len()).for_each(|run| bounds[run] += bounds[run - 1]);
                let (words, left_over) = self.words[..len].split_at(bounds[side.sets.len()] as usize);
                checksum -= sum_of_words(left_over);
                List { words: words.into(), bounds, ..List::default() }
            }
        };
        Ok((list.sealed(&side.quarter, checksum), next))
    }
}
