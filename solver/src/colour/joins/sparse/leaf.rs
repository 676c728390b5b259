//! Tests all pairs of two short lists, on the few *picked* diagonals that most of them clash on.
//!
//! The tree has used up the central diagonals and the outer ones are rare, so few false candidates get through.
//!
//! The longer list is turned into *planes*, with a byte for a few picked diagonals of each placement. Eight placements
//! of the shorter list have a *table* for each plane, which says for each such byte which of the eight avoid it. So one
//! shuffle for each plane tests eight placements against as many as a register has bytes.
//!
//! With no fast shuffle, a plane is for one diagonal: 0xff for the placements that avoid it, and 0 for the others.
//! A table then has the same byte everywhere, and an OR takes the place of the shuffle.

use std::ops::Range;

use bytemuck::{Zeroable, cast_slice_mut};

use super::candidates::Candidates;
use super::piece::{Bytes, MAX_LEAF, Piece, group};
use super::queues::Queues;
use super::tables::{MAX_LOOKUP_BITS, make_tables};
use crate::colour::bits::{Line, ones, words_of, words_of_mut};
use crate::simd::ops::{Register, Simd};

const MAX_PLANES: usize = 16;
const MAX_PICKED: usize = 24;

/// So many groups have their tables in registers at once.
const GROUPS: usize = 2;

/// The planes that make the fastest leaf. With fewer, more candidates are false.
const fn planes<S: Simd>() -> usize {
    match S::LOOKUP_BITS {
        1 => MAX_PLANES,
        4 => 5,
        _ => 4,
    }
}

/// How many diagonals to pick.
pub(super) const fn diagonals<S: Simd>() -> usize {
    planes::<S>() * S::LOOKUP_BITS
}

/// The pairs that a split has to spare the leaves for each placement that it moves. It is fitted.
pub(super) const fn pairs_per_move<S: Simd>() -> usize {
    if S::BYTES == 64 { 190 } else { 90 }
}

#[derive(Zeroable)]
pub(super) struct Leaf {
    bytes: Bytes,
    /// For each register of the longer list's bytes, one of each plane.
    planes: [Line; MAX_PLANES * MAX_LEAF / size_of::<Line>()],
    /// For each picked diagonal, a bit for each placement of the shorter list that avoids it.
    avoiders: [[u8; MAX_LEAF / 8 + 64]; MAX_PICKED],
    /// For each plane, those of the groups in hand.
    tables: [[Line; 4]; MAX_PLANES],
    /// For each group in hand, a bit for each placement of the longer list that may fit one of it.
    rows: [[Line; MAX_LEAF / 8 / size_of::<Line>()]; GROUPS],
    pub(super) candidates: Candidates,
}

impl Leaf {
    pub(super) fn new() -> Box<Self> {
        bytemuck::zeroed_box()
    }

    /// Finds the pairs that share no diagonal. Tables cost more than planes, so the `shorter` list has those.
    pub(super) fn test<S: Simd>(&mut self, simd: S, shorter: Piece, longer: Piece, picked: u64, queues: &mut Queues) {
        self.find_avoiders(simd, shorter, picked);
        self.make_planes(simd, longer, picked);
        self.rows = Default::default();
        let mut first = 0;
        while first < shorter.len {
            first = self.find_hits(simd, first..shorter.len, longer);
            self.candidates.check(simd, shorter, longer, queues);
        }
    }

    fn find_avoiders<S: Simd>(&mut self, simd: S, shorter: Piece, picked: u64) {
        let Self { bytes, avoiders, .. } = self;
        shorter.transpose(simd, bytes);
        simd.enter(
            #[inline(always)]
            move || {
                for (diagonal, avoiders) in ones(picked).zip(avoiders) {
                    let (bytes, bit) = (words_of(&bytes[diagonal / 8]), simd.splat(0x0101_0101 << (diagonal % 8)));
                    for register in 0..shorter.registers::<S>() {
                        let users = simd.load(&bytes[register * S::LANES..]).meeting_bytes(bit);
                        store_bits::<S>(avoiders, register, !users);
                    }
                }
            },
        );
    }

    fn make_planes<S: Simd>(&mut self, simd: S, longer: Piece, picked: u64) {
        let Self { bytes, planes: all, .. } = self;
        longer.transpose(simd, bytes);
        simd.enter(
            #[inline(always)]
            move || {
                let mut picked = ones(picked);
                for plane in 0..planes::<S>() {
                    let mut sources = [(&bytes[0], 0); MAX_LOOKUP_BITS];
                    for source in &mut sources[..S::LOOKUP_BITS] {
                        let diagonal = picked.next().expect("enough are picked");
                        *source = (&bytes[diagonal / 8], diagonal as u32 % 8);
                    }
                    for register in 0..longer.registers::<S>() {
                        let mut indexes = simd.splat(0);
                        for &(bytes, shift) in sources[..S::LOOKUP_BITS].iter().rev() {
                            let bits = simd.load(&words_of(bytes)[register * S::LANES..]).shift_right(shift);
                            indexes = indexes.wrapping_add(indexes).or(bits.and(simd.splat(0x0101_0101)));
                        }
                        if S::LOOKUP_BITS == 1 {
                            // Times 255, and then inverted: bytes of 1 and 0 become 0 and 0xff.
                            indexes = indexes.wrapping_sub(indexes.shift_left(8)).wrapping_sub(simd.splat(1));
                        }
                        indexes.store(&mut words_of_mut(all)[(register * planes::<S>() + plane) * S::LANES..]);
                    }
                }
            },
        );
    }

    /// Tests these placements of the `shorter` list against the planes of the `longer`, until there are enough hits to
    /// check. Returns where it has stopped.
    #[expect(clippy::needless_range_loop, reason = "loops over constant ranges are unrolled reliably")]
    fn find_hits<S: Simd>(&mut self, simd: S, shorter: Range<usize>, longer: Piece) -> usize {
        let Self { planes: all, avoiders, tables, rows, candidates, .. } = self;
        simd.enter(
            #[inline(always)]
            move || {
                let (mut first, eights) = (shorter.start, group::<S>() / 8);
                while first < shorter.end && !candidates.has_enough_hits() {
                    for plane in 0..planes::<S>() {
                        let word = |bit: usize| {
                            let bytes = &avoiders[plane * S::LOOKUP_BITS + bit][first % MAX_LEAF / 8..];
                            u32::from_le_bytes(*bytes.first_chunk().expect("there is room behind"))
                        };
                        for (table, to) in make_tables(simd, word).iter().zip(&mut tables[plane][..GROUPS * eights]) {
                            table.store(&mut to.0);
                        }
                    }
                    // Apart from making them, so that the compiler keeps them in registers.
                    let mut loaded = [[simd.splat(0); 4]; MAX_PLANES];
                    for plane in 0..planes::<S>() {
                        for eight in 0..GROUPS * eights {
                            loaded[plane][eight] = simd.load(&tables[plane][eight].0);
                        }
                    }
                    for register in 0..longer.registers::<S>() {
                        let mut open = [simd.splat(!0); 2 * GROUPS];
                        for plane in 0..planes::<S>() {
                            let indexes = simd.load(&words_of(all)[(register * planes::<S>() + plane) * S::LANES..]);
                            for eight in 0..GROUPS * eights {
                                let table = loaded[plane][eight];
                                open[eight] = open[eight].and(if S::LOOKUP_BITS == 1 {
                                    table.or(indexes)
                                } else {
                                    table.look_up(indexes)
                                });
                            }
                        }
                        for (group, row) in rows.iter_mut().enumerate() {
                            // A group has one table, or two.
                            let open = open[group * eights].or(open[group * eights + eights - 1]);
                            store_bits::<S>(cast_slice_mut(row), register, open.meeting_bytes(open));
                        }
                    }
                    for row in rows.iter() {
                        candidates.add_hits(simd, first, words_of(row), longer.len);
                        first += group::<S>();
                    }
                }
                first
            },
        )
    }
}

/// Stores the `bits` for the bytes of one `register`, eight to a byte.
#[inline(always)]
fn store_bits<S: Simd>(to: &mut [u8], register: usize, bits: u64) {
    to[register * (S::BYTES / 8)..][..S::BYTES / 8].copy_from_slice(&bits.to_le_bytes()[..S::BYTES / 8]);
}
