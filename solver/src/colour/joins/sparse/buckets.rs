//! A quarter's placements, in a *bucket* for each *key*, which is their use of the most contested diagonals.
//!
//! A bucket's size is not known beforehand, so it is made of *pages*, which it takes from a pool as it grows.

use std::num::Wrapping;
use std::sync::atomic::AtomicBool;

use super::numbering::Numbering;
use crate::cancel::Cancelled;
use crate::colour::cells::quarter::Diagonals;
use crate::colour::cells::side::Side;
use crate::colour::checksum::{Checksum, checksum, verify};
use crate::colour::lists::placements::{Chunk, Cursor, Form, Placements};
use crate::error::CountError;
use crate::simd::ops::{MAX_LANES, Simd};

/// With longer keys, listing would write to too many places at once. Only dropped diagonals can make them longer.
const MAX_KEY_BITS: u32 = 12;

/// A bucket should have about so many placements.
const BUCKET_LEN: usize = 1000;

/// A page for each side.
pub(super) const LEAST_POOL: usize = 2 * MAX_LANES;

/// Masks of the diagonals that make a key.
#[derive(Clone, Copy)]
pub(super) struct Keys {
    pub(super) all: u32,
    /// Those that are not in the placements.
    pub(super) dropped: u32,
}

/// Lists the placements of both sides into buckets.
pub(super) struct Filer<'a, S> {
    simd: S,
    sides: &'a [Side; 2],
    placements: &'a mut Placements,
    numbering: Numbering,
    pub(super) keys: Keys,
    page_len: usize,
    cancel: &'a AtomicBool,
}

impl<'a, S: Simd> Filer<'a, S> {
    /// For lists of up to about `longest` placements, and a pool with room for `pool_len` placements.
    pub(super) fn new(
        simd: S,
        sides: &'a [Side; 2],
        placements: &'a mut Placements,
        longest: usize,
        pool_len: usize,
        cancel: &'a AtomicBool,
    ) -> Self {
        let (numbering, buckets) = (Numbering::new(sides), longest.min(pool_len) / BUCKET_LEN);
        let bits = buckets.max(1).ilog2().min(MAX_KEY_BITS).max(numbering.dropped);
        let keys = Keys { all: (1 << bits) - 1, dropped: (1 << numbering.dropped) - 1 };
        // Pages that are partly empty waste about an eighth of the pool at most.
        let page_len = 1 << (pool_len >> (bits + 3)).clamp(MAX_LANES, 512).ilog2();
        Self { simd, sides, placements, numbering, keys, page_len, cancel }
    }

    /// Lists placements of one `side` until they fill the `most` first places of `pool`, and moves the `cursor` on to
    /// the others, if there are any. Also returns the rest of the pool.
    pub(super) fn batch<'p>(
        &mut self,
        side: usize,
        cursor: &mut Option<Cursor>,
        pool: &'p mut [u64],
        most: usize,
    ) -> Result<(Buckets<'p>, &'p mut [u64]), Cancelled> {
        let Self { simd, ref numbering, page_len, .. } = *self;
        let ends = vec![0; self.keys.all as usize + 1];
        let mut filing = Filing { pool: &mut pool[..most], page_len, ends, pages: Vec::new(), sum: Wrapping(0) };
        let (form, from) = (Form::Diagonals(&|row, column| numbering.square(row, column)), cursor.unwrap_or_default());
        let take = &mut |index, chunk: Chunk| filing.take(simd, chunk, numbering.packer(side, index));
        *cursor = self.placements.list(simd, &self.sides[side], form, from, self.cancel, take)?;

        let Filing { ends, mut pages, sum, .. } = filing;
        let (pool, rest) = pool.split_at_mut(pages.len() * page_len);
        pages.sort_unstable();
        let mut listed = 0;
        let bucket = |pages: &[Page]| {
            let (Page { key, start }, count) = (pages[pages.len() - 1], pages.len() as u32);
            listed += count;
            Bucket { key, len: (count - 1) * page_len as u32 + ends[key as usize] - start, first_page: listed - count }
        };
        let buckets = pages.chunk_by(|one, other| one.key == other.key).map(bucket).collect();
        let checksum = checksum(&(sum, &buckets, &pages));
        Ok((Buckets { pool, page_len, pages, buckets, checksum }, rest))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Page {
    key: u32,
    /// In the pool.
    start: u32,
}

/// A batch that is being listed.
struct Filing<'a> {
    pool: &'a mut [u64],
    /// A power of two.
    page_len: usize,
    /// Where each key's next placement goes. At a multiple of `page_len`, it needs a new page.
    ends: Vec<u32>,
    pages: Vec<Page>,
    /// Of the placements.
    sum: Wrapping<u64>,
}

impl Filing<'_> {
    /// Files the placements of a chunk until the pool is full, and returns how many that is.
    fn take(&mut self, simd: impl Simd, [low, high]: Chunk, pack: impl Fn(Diagonals) -> u64) -> usize {
        simd.enter(
            #[inline(always)]
            move || {
                let (pool, ends, page_len) = (&mut *self.pool, &mut self.ends[..], self.page_len);
                let (mut taken, mut sum) = (0, self.sum);
                for (&low, &high) in low.iter().zip(high) {
                    let key = low as usize & (ends.len() - 1);
                    let mut at = ends[key] as usize;
                    if at & (page_len - 1) == 0 {
                        std::hint::cold_path();
                        at = self.pages.len() * page_len;
                        if at + page_len > pool.len() {
                            break;
                        }
                        self.pages.push(Page { key: key as u32, start: at as u32 });
                    }
                    let placement = pack(u64::from(high) << 32 | u64::from(low));
                    (pool[at], ends[key]) = (placement, at as u32 + 1);
                    // The processor does not follow so many streams.
                    simd.prefetch(pool.as_ptr().wrapping_add(at + 8));
                    sum += placement;
                    taken += 1;
                }
                self.sum = sum;
                taken
            },
        )
    }
}

#[derive(Clone, Copy, Hash)]
pub(super) struct Bucket {
    pub(super) key: u32,
    pub(super) len: u32,
    /// Where its pages start in [`Buckets::pages`].
    first_page: u32,
}

/// A batch of one side's placements.
pub(super) struct Buckets<'a> {
    pool: &'a mut [u64],
    page_len: usize,
    /// By key, and then in the order of filling.
    pages: Vec<Page>,
    /// Those that are not empty.
    pub(super) buckets: Vec<Bucket>,
    checksum: Checksum,
}

impl Buckets<'_> {
    /// The pages of `bucket`, each whole and with the number of placements in it.
    #[inline(always)]
    pub(super) fn pages(&self, bucket: Bucket) -> impl Iterator<Item = (&[u64], usize)> {
        let (len, page_len) = (bucket.len as usize, self.page_len);
        let pages = self.pages[bucket.first_page as usize..].iter().zip((0..len).step_by(page_len));
        pages.map(move |(page, done)| (&self.pool[page.start as usize..][..page_len], page_len.min(len - done)))
    }

    /// Flips a bit of the first placement, as `faulty` memory would.
    #[cfg(test)]
    pub(super) fn flipped_if(self, faulty: bool) -> Self {
        self.pool.iter_mut().take(1).for_each(|placement| *placement ^= u64::from(faulty));
        self
    }

    /// Fails if anything in it has changed by itself.
    pub(super) fn verify(&self, simd: impl Simd) -> Result<(), CountError> {
        let sum = simd.enter(
            #[inline(always)]
            || {
                let mut sum = Wrapping(0);
                for &bucket in &self.buckets {
                    for (page, len) in self.pages(bucket) {
                        sum += page[..len].iter().copied().map(Wrapping).sum::<Wrapping<u64>>();
                    }
                }
                sum
            },
        );
        verify("a list of placements", checksum(&(sum, &self.buckets, &self.pages)), self.checksum)
    }
}
