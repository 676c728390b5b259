//! Makes a leaf's tables. Entry `i` of one says which of eight placements avoid all the diagonals in the bits of `i`.
//!
//! That is the AND of what the low and the high half of `i` allow. A half has few enough values to give each a lane,
//! whose four bytes serve four tables.

use crate::simd::ops::{MAX_LANES, Register, Simd};

pub(super) const MAX_LOOKUP_BITS: usize = 6;

/// For each bit of half an index: all ones in the lanes whose numbers lack that bit.
const LANES_WITHOUT: [[u32; MAX_LANES]; MAX_LOOKUP_BITS / 2] = {
    let (mut words, mut at) = ([[0; _]; _], 0);
    while at < MAX_LOOKUP_BITS / 2 * MAX_LANES {
        let (bit, lane) = (at / MAX_LANES, at % MAX_LANES);
        words[bit][lane] = if lane >> bit & 1 == 0 { !0 } else { 0 };
        at += 1;
    }
    words
};

/// For the low and the high half of each index: the first byte of the lane that it numbers.
const fn lanes_of_halves(bits: usize) -> [[u32; MAX_LANES]; 2] {
    let (mut words, mut byte) = ([[0; _]; _], 0);
    while byte < 4 * MAX_LANES {
        let index = (byte % (1 << bits)) as u32;
        words[0][byte / 4] |= (4 * (index % (1 << (bits / 2)))) << (byte % 4 * 8);
        words[1][byte / 4] |= (4 * (index >> (bits / 2))) << (byte % 4 * 8);
        byte += 1;
    }
    words
}

/// One plane's tables for 32 placements. `avoiders` has a bit for each that avoids the diagonal of an index's bit.
#[inline(always)]
pub(super) fn make_tables<S: Simd>(simd: S, avoiders: impl Fn(usize) -> u32) -> [S::Register; 4] {
    let mut tables = [simd.splat(!0); 4];
    if S::LOOKUP_BITS == 1 {
        for (table, avoiders) in tables.iter_mut().zip(avoiders(0).to_le_bytes()) {
            *table = simd.splat(u32::from_le_bytes([avoiders; 4]));
        }
        return tables;
    }
    for (half, lanes) in const { lanes_of_halves(S::LOOKUP_BITS) }.iter().enumerate() {
        // Lane `i` gets the placements that avoid the diagonals in `i`, where that is this half of an index.
        let mut entries = simd.splat(!0);
        for (bit, without) in LANES_WITHOUT[..S::LOOKUP_BITS / 2].iter().enumerate() {
            let avoiders = simd.splat(avoiders(half * S::LOOKUP_BITS / 2 + bit));
            entries = entries.and(avoiders.or(simd.load(without)));
        }
        for (eight, table) in (0..).zip(&mut tables) {
            *table = table.and(entries.look_up(simd.load(lanes).or(simd.splat(0x0101_0101 * eight))));
        }
    }
    tables
}
