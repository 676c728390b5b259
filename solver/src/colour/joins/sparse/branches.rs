//! The tree between its trunk and its leaves, where it splits lists of placements.
//!
//! The lists are on a stack, with their low words in one array and their high words in another. So one test of a
//! register serves for both words of its placements.

use std::sync::atomic::AtomicBool;

use super::buckets::{Bucket, Buckets};
use super::leaf::{self, Leaf};
use super::numbering::PADDING;
use super::piece::{MAX_LEAF, Piece};
use super::queues::Queues;
use super::shares::Shares;
use crate::cancel::{Cancelled, check_cancel};
use crate::colour::arena::Room;
use crate::colour::bits::{WORDS, first_lanes};
use crate::error::CountError;
use crate::simd::ops::{MAX_LANES, Register, Simd};

/// The padding behind each list: as many placements as the widest register has bytes.
const PADDED: usize = 4 * MAX_LANES;

/// The registers that a split loads before it stores any, since a load may have to wait for earlier stores.
const STEP: usize = 4;

/// What it costs to choose a split, in placements moved.
const COST_OF_CHOICE: usize = 400;

/// Some placements on the stack.
#[derive(Clone, Copy)]
struct List {
    /// 0 for the sliced side, and 1 for the streamed one.
    side: usize,
    start: usize,
    len: usize,
    shares: Shares,
}

impl List {
    /// Where the next list can start.
    fn end(&self) -> usize {
        (self.start + self.len + PADDED).next_multiple_of(WORDS)
    }
}

pub(super) struct Branches<'a, S> {
    pub(super) simd: S,
    stack: [&'a mut [u32]; 2],
    /// How much of the stack lists may take. A leaf's view of the last one reaches beyond.
    depth: usize,
    leaf: &'a mut Leaf,
    queues: Queues<'a>,
    cancel: &'a AtomicBool,
}

impl<'a, S: Simd> Branches<'a, S> {
    /// Takes all of `room` for the stack.
    pub(super) fn new(
        simd: S,
        mut room: Room<'a>,
        leaf: &'a mut Leaf,
        queues: Queues<'a>,
        cancel: &'a AtomicBool,
    ) -> Self {
        // The two words of a placement are an odd number of half pages apart, and so in different sets of the cache.
        let len = ((room.bytes() / size_of::<[u32; 2]>() / 512 - 1) | 1) * 512;
        leaf.candidates.clear();
        Self { simd, stack: [room.take(len), room.take(len)], depth: len - MAX_LEAF - PADDED, leaf, queues, cancel }
    }

    /// Joins some buckets of the sliced side with some of the streamed side.
    pub(super) fn join_buckets(&mut self, sides: [(&Buckets, &[Bucket]); 2]) -> Result<(), Cancelled> {
        let pages = sides.map(|(list, buckets)| {
            let mut pages = Vec::with_capacity(2 * buckets.len());
            buckets.iter().for_each(|&bucket| list.pages(bucket).for_each(|page| pages.push(page)));
            pages
        });
        // Lists that would leave their branches too little of the stack take turns.
        let [sliced, streamed] = pages.each_ref().map(|pages| pages.chunks(self.depth / 4 / pages[0].0.len()));
        for sliced in sliced {
            for streamed in streamed.clone() {
                let first = self.gather(0, sliced, 0);
                let second = self.gather(1, streamed, first.end());
                self.join(first, second, second.end())?;
            }
        }
        Ok(())
    }

    /// Adds the last survivors to the table.
    pub(super) fn finish(mut self) -> Result<(), CountError> {
        self.leaf.candidates.flush(self.simd, &mut self.queues);
        self.queues.finish(self.simd)
    }

    /// Copies `pages` to the stack, from `start` on.
    fn gather(&mut self, side: usize, pages: &[(&[u64], usize)], start: usize) -> List {
        let (simd, [low, high]) = (self.simd, &mut self.stack);
        let (low, high) = (&mut low[start..], &mut high[start..]);
        let len = simd.enter(
            #[inline(always)]
            move || {
                let mut end = 0;
                for (at, &(page, len)) in pages.iter().enumerate() {
                    let soon = pages[(at + 2).min(pages.len() - 1)].0.as_ptr();
                    let to =
                        low[end..].as_chunks_mut::<WORDS>().0.iter_mut().zip(high[end..].as_chunks_mut::<WORDS>().0);
                    let from = page[..len.next_multiple_of(WORDS)].as_chunks::<WORDS>().0;
                    for (line, (&placements, (low, high))) in from.iter().zip(to).enumerate() {
                        simd.prefetch(soon.wrapping_add(line * WORDS));
                        simd.prefetch(soon.wrapping_add(line * WORDS + WORDS / 2));
                        *low = std::array::from_fn(|lane| placements[lane] as u32);
                        *high = std::array::from_fn(|lane| (placements[lane] >> 32) as u32);
                    }
                    end += len;
                }
                end
            },
        );
        self.complete(side, start, len)
    }

    /// Pads and samples the placements that have just been written.
    fn complete(&mut self, side: usize, start: usize, len: usize) -> List {
        for (words, padding) in self.stack.iter_mut().zip(PADDING) {
            words[start + len..][..PADDED].fill(padding);
        }
        List { side, start, len, shares: Shares::sample(self.simd, self.stack.each_ref().map(|it| &it[start..]), len) }
    }

    /// Joins two lists, and spoils both. The stack is free from `top` on.
    fn join(&mut self, mut a: List, mut b: List, top: usize) -> Result<(), Cancelled> {
        while a.len > 0 && b.len > 0 {
            if a.len < b.len {
                (a, b) = (b, a);
            }
            let diagonal = a.shares.best_split(self.simd, &b.shares);
            let saved = a.shares.0[diagonal] * a.len as f32 * b.shares.0[diagonal] * b.len as f32;
            let pays = saved >= (leaf::pairs_per_move::<S>() * (a.len + b.len + COST_OF_CHOICE)) as f32;
            if !pays || top + a.len + b.len + 4 * PADDED > self.depth {
                return self.test(&b, &a);
            }
            let users;
            (a, users) = self.partition(&a, diagonal, top);
            let avoiders = self.filter(&b, diagonal, users.end());
            self.join(users, avoiders, avoiders.end())?;
        }
        Ok(())
    }

    /// Tests all pairs, a leaf at a time.
    fn test(&mut self, shorter: &List, longer: &List) -> Result<(), Cancelled> {
        let picked = shorter.shares.most_contested(self.simd, &longer.shares, leaf::diagonals::<S>());
        let stack = self.stack.each_ref().map(|words| &words[..]);
        let pieces = |&List { side, start, len, .. }| {
            (0..len).step_by(MAX_LEAF).map(move |done| Piece::new(side, stack, start + done, MAX_LEAF.min(len - done)))
        };
        for longer in pieces(longer) {
            for shorter in pieces(shorter) {
                check_cancel(self.cancel)?;
                self.leaf.test(self.simd, shorter, longer, picked, &mut self.queues);
            }
        }
        Ok(())
    }

    /// Leaves the placements of `list` that avoid `diagonal` where it is, and moves its users to `to`.
    fn partition(&mut self, list: &List, diagonal: usize, to: usize) -> (List, List) {
        let simd = self.simd;
        let [[tested, tested_to], [other, other_to]] = self.source_and_target(list, diagonal, to);
        let kept = simd.enter(
            #[inline(always)]
            move || {
                let len = tested.len();
                let (other, tested_to, other_to) = (&mut other[..len], &mut tested_to[..len], &mut other_to[..len]);
                let (bit, mut kept, mut at) = (simd.splat(1 << (diagonal % 32)), 0, 0);
                while at + STEP * S::LANES <= len {
                    let step = load_step(simd, &tested[at..], &other[at..], bit);
                    let (tested, other) =
                        (&mut tested[kept..][..STEP * S::LANES], &mut other[kept..][..STEP * S::LANES]);
                    let (tested_to, other_to) =
                        (&mut tested_to[at - kept..][..STEP * S::LANES], &mut other_to[at - kept..][..STEP * S::LANES]);
                    let mut here = 0;
                    for (register, &(words, avoiders)) in step.iter().enumerate() {
                        let users = avoiders ^ first_lanes::<S>(S::LANES);
                        words[0].compress(avoiders).store(&mut tested[here..]);
                        words[1].compress(avoiders).store(&mut other[here..]);
                        words[0].compress(users).store(&mut tested_to[register * S::LANES - here..]);
                        words[1].compress(users).store(&mut other_to[register * S::LANES - here..]);
                        here += avoiders.count_ones() as usize;
                    }
                    kept += here;
                    at += STEP * S::LANES;
                }
                kept
            },
        );
        // The padding uses every diagonal, and has gone to the end of the users.
        (self.complete(list.side, list.start, kept), self.complete(list.side, to, list.len - kept))
    }

    /// Copies the placements of `list` that avoid `diagonal` to `to`.
    fn filter(&mut self, list: &List, diagonal: usize, to: usize) -> List {
        let simd = self.simd;
        let [[tested, tested_to], [other, other_to]] = self.source_and_target(list, diagonal, to);
        let kept = simd.enter(
            #[inline(always)]
            move || {
                let other_to = &mut other_to[..tested_to.len()];
                let (bit, mut kept) = (simd.splat(1 << (diagonal % 32)), 0);
                for (tested, other) in tested.chunks_exact(STEP * S::LANES).zip(other.chunks_exact(STEP * S::LANES)) {
                    let (tested_to, other_to) =
                        (&mut tested_to[kept..][..STEP * S::LANES], &mut other_to[kept..][..STEP * S::LANES]);
                    let mut here = 0;
                    for &(words, avoiders) in &load_step(simd, tested, other, bit) {
                        words[0].compress(avoiders).store(&mut tested_to[here..]);
                        words[1].compress(avoiders).store(&mut other_to[here..]);
                        here += avoiders.count_ones() as usize;
                    }
                    kept += here;
                }
                kept
            },
        );
        self.complete(list.side, to, kept)
    }

    /// The whole registers of `list`, and as many at `to`: in the array that has `diagonal`, and then in the other.
    fn source_and_target(&mut self, list: &List, diagonal: usize, to: usize) -> [[&mut [u32]; 2]; 2] {
        let ranges = [list.start, to].map(|start| start..start + list.len.next_multiple_of(STEP * S::LANES));
        let mut arrays = self.stack.each_mut();
        arrays.swap(0, diagonal / 32);
        arrays.map(|words| words.get_disjoint_mut(ranges.clone()).expect("the top of the stack is free"))
    }
}

/// A [`STEP`] of registers of both words, each pair with a mask of the lanes in which `tested` lacks `bit`.
#[inline(always)]
fn load_step<S: Simd>(simd: S, tested: &[u32], other: &[u32], bit: S::Register) -> [([S::Register; 2], u32); STEP] {
    let (tested, other, mut step) = (&tested[..STEP * S::LANES], &other[..STEP * S::LANES], [([bit; 2], 0); STEP]);
    for (at, (words, avoiders)) in (0..).step_by(S::LANES).zip(&mut step) {
        *words = [simd.load(&tested[at..]), simd.load(&other[at..])];
        *avoiders = words[0].and(bit).zero_lanes();
    }
    step
}
