//! Checks what has passed a leaf's test on all diagonals, and finds the survivors' cells.
//!
//! A *candidate* is a placement of the longer list that may fit one of a group of the shorter list. A *hit* is a word
//! with a bit for each of 32 placements, of which some are candidates. The *place* of either is the position of its
//! group in the high 16 bits, and that of its first placement in the low 16.

use bytemuck::Zeroable;

use super::numbering::{HIGH_DIAGONALS, INDEX_SHIFT};
use super::piece::{MAX_LEAF, Piece, group};
use super::queues::Queues;
use crate::colour::bits::{apart, first_lanes};
use crate::simd::ops::{MAX_LANES, Register, Simd};

/// So many hits are collected before they are checked.
const ENOUGH_HITS: usize = 512;
/// Leaves room for the rows that are added after the last look at [`ENOUGH_HITS`].
const MAX_HITS: usize = 1024;
/// So many survivors are collected before they are queued, as the queues and the leaf push each other out of the cache.
const ENOUGH_SURVIVORS: usize = 4096;
/// Leaves room for a whole group to survive each of the next candidates.
const MAX_SURVIVORS: usize = 2 * MAX_HITS * MAX_LANES;

/// Turns a bit's number in a word into its number in the word's bytes, which a row is written as.
const BYTE_ORDER: u32 = if cfg!(target_endian = "big") { 24 } else { 0 };

/// So many candidates are loaded before their survivors are stored, as a load may have to wait for earlier stores.
const BATCH: usize = 6;

#[derive(Zeroable)]
pub(super) struct Candidates {
    bits: [u32; MAX_HITS + MAX_LANES],
    places: [u32; MAX_HITS + MAX_LANES],
    hits: usize,
    candidates: [u32; MAX_HITS + MAX_LANES],
    /// The position of each survivor's cell.
    survivors: [u32; MAX_SURVIVORS + MAX_LANES],
    found: usize,
}

// No `%` below ever wraps: they remove bounds checks.
impl Candidates {
    /// A join that was cancelled may have left survivors behind.
    pub(super) fn clear(&mut self) {
        (self.hits, self.found) = (0, 0);
    }

    #[inline(always)]
    pub(super) fn has_enough_hits(&self) -> bool {
        self.hits >= ENOUGH_HITS
    }

    /// Adds the hits in the `row` of the group that starts at `first`. Its bits from `len` on may be left out.
    #[inline(always)]
    pub(super) fn add_hits<S: Simd>(&mut self, simd: S, first: usize, row: &[u32], len: usize) {
        let all = first_lanes::<S>(S::LANES);
        let (mut places, mut hits) = (simd.members(all).shift_left(5).or(simd.splat((first as u32) << 16)), self.hits);
        for bits in row.chunks_exact(S::LANES).take(len.div_ceil(32 * S::LANES)) {
            let bits = simd.load(bits);
            let lanes = bits.zero_lanes() ^ all;
            bits.compress(lanes).store(&mut self.bits[hits % MAX_HITS..]);
            places.compress(lanes).store(&mut self.places[hits % MAX_HITS..]);
            hits += lanes.count_ones() as usize;
            places = places.wrapping_add(simd.splat(32 * S::LANES as u32));
        }
        debug_assert!(hits < MAX_HITS);
        self.hits = hits;
    }

    /// Checks the candidates of all hits.
    pub(super) fn check(&mut self, simd: impl Simd, shorter: Piece, longer: Piece, queues: &mut Queues) {
        while self.hits > 0 {
            let count = self.peel(simd);
            self.find_survivors(simd, count, shorter, longer, queues);
            if self.found >= ENOUGH_SURVIVORS {
                self.flush(simd, queues);
            }
        }
    }

    /// Hands the survivors over.
    pub(super) fn flush(&mut self, simd: impl Simd, queues: &mut Queues) {
        queues.add(simd, &self.survivors[..std::mem::take(&mut self.found)]);
    }

    /// Turns hits into as many candidates as there is room for, and returns how many. Each round takes one from every
    /// hit, because a loop over one hit's bits would end at an unpredictable branch.
    fn peel<S: Simd>(&mut self, simd: S) -> usize {
        let Self { bits: all_bits, places: all_places, hits, candidates, .. } = self;
        simd.enter(
            #[inline(always)]
            move || {
                let (mut count, mut round) = (0, *hits);
                while round > 0 && count + round < MAX_HITS {
                    let mut left = 0;
                    for at in (0..round).step_by(S::LANES) {
                        let (bits, places) =
                            (simd.load(&all_bits[at % MAX_HITS..]), simd.load(&all_places[at % MAX_HITS..]));
                        let rest = bits.and(bits.wrapping_sub(simd.splat(1)));
                        // As a float, bit `i` alone has the exponent 127 + i.
                        let exponent = bits.xor(rest).to_float().shift_right(23);
                        let lowest =
                            exponent.wrapping_sub(simd.splat(127)).and(simd.splat(31)).xor(simd.splat(BYTE_ORDER));
                        places.or(lowest).store(&mut candidates[(count + at) % MAX_HITS..]);
                        let lanes = !rest.zero_lanes() & first_lanes::<S>(round - at);
                        rest.compress(lanes).store(&mut all_bits[left % MAX_HITS..]);
                        places.compress(lanes).store(&mut all_places[left % MAX_HITS..]);
                        left += lanes.count_ones() as usize;
                    }
                    (count, round) = (count + round, left);
                }
                *hits = round;
                count
            },
        )
    }

    /// Tests the first `count` candidates against their whole groups.
    fn find_survivors<S: Simd>(&mut self, simd: S, count: usize, shorter: Piece, longer: Piece, queues: &Queues) {
        let Self { candidates, survivors, .. } = self;
        let (start, positions) = (self.found, queues.table.positions(simd));
        self.found = simd.enter(
            #[inline(always)]
            move || {
                let (diagonals, shift, mut found) = (simd.splat(HIGH_DIAGONALS), INDEX_SHIFT - 32, start);
                let (batches, rest) = candidates[..count].as_chunks::<BATCH>();
                for places in batches {
                    found = pair_indexes(simd, places, shorter, longer, survivors, found);
                }
                for &place in rest {
                    found = pair_indexes(simd, &[place], shorter, longer, survivors, found);
                }
                debug_assert!(found < MAX_SURVIVORS);
                for at in (start..found).step_by(S::LANES) {
                    let words = &mut survivors[at % MAX_SURVIVORS..];
                    let (top, bottom) = (simd.load(words).shift_right(shift), simd.load(words).and(diagonals));
                    if shorter.side == 0 { positions(top, bottom) } else { positions(bottom, top) }.store(words);
                }
                found
            },
        );
    }
}

/// For each survivor among the candidates at `places`, writes a word to `survivors`, from `found` on. It has the index
/// of the shorter list's set where a high word has it, and that of the longer list's at the bottom. Returns their end.
#[inline(always)]
fn pair_indexes<S: Simd, const COUNT: usize>(
    simd: S,
    places: &[u32; COUNT],
    shorter: Piece,
    longer: Piece,
    survivors: &mut [u32; MAX_SURVIVORS + MAX_LANES],
    mut found: usize,
) -> usize {
    let diagonals = simd.splat(HIGH_DIAGONALS);
    for part in 0..group::<S>() / S::LANES {
        let mut results = [(diagonals, 0); COUNT];
        for (&place, result) in places.iter().zip(&mut results) {
            let (first, at) = ((place >> 16) as usize % MAX_LEAF + part * S::LANES, place as usize % MAX_LEAF);
            let (low, high) = (simd.splat(longer.words[0][at]), simd.splat(longer.words[1][at]));
            let group = [simd.load(&shorter.words[0][first..]), simd.load(&shorter.words[1][first..])];
            let lanes = apart(group, [low, high.and(diagonals)]);
            let indexes = group[1].and_not(diagonals).or(high.shift_right(INDEX_SHIFT - 32));
            *result = (indexes.compress(lanes), lanes.count_ones() as usize);
        }
        for (indexes, count) in results {
            indexes.store(&mut survivors[found % MAX_SURVIVORS..]);
            found += count;
        }
    }
    found
}
