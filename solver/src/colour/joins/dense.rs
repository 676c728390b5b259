//! The dense join, for a colour where many pairs survive: it counts them without looking at any.
//!
//! ```text
//! for each block, and each band of 32 runs of the stream (a run is one column set):
//!     for each run: add its survivors up in 512 four-bit counters, kept as four bit planes
//!     transpose, so that each placement of the block has its 32 counts in a line
//!     add that line to the table, at the placement's column set
//! ```

use std::hint::select_unpredictable;
use std::ops::Range;

use super::input::JoinInput;
use super::survivors::{PADDING_WORD, Survivors};
use super::walk::{Visitor, walk};
use crate::cancel::Cancelled;
use crate::colour::bits::{Bits, Line, WORDS};
use crate::colour::cells::quarter::Diagonals;
use crate::colour::cells::table::{BAND, Cell, Table};
use crate::colour::lists::block::{BLOCK, placement_at};
use crate::colour::lists::sieve::{SLACK, Sieve};
use crate::colour::simd::ops::{Register, Simd};

/// The table lines that one walk of the tree adds to. They should stay in the second-level cache.
const LINES_PER_WALK: usize = 4096;

/// The steps of four codes between looks at what the counters carry out.
const CARRY_LINES: usize = 32;

/// The index of the column set of each placement of a block, by its bit and then its word.
type BlockIndexes = [[u16; WORDS]; BLOCK / WORDS];

/// Streamed codes in order of their column sets.
#[derive(Clone, Copy)]
struct Runs<'a> {
    words: &'a [u32],
    /// The word where each run starts, and where the last ends.
    bounds: &'a [u32],
}

/// Adds the pairs of `input` to `table`.
pub(super) fn join<S: Simd>(
    input: &mut JoinInput<'_, S>,
    buffer: &mut [u32],
    table: &mut Table,
) -> Result<(), Cancelled> {
    let (tree, stream, streamed_sets) = (input.tree, input.stream, input.streamed.wanted);
    let max_bands = (LINES_PER_WALK / input.sliced.sets.len()).max(4);
    let runs_per_walk = streamed_sets.div_ceil(streamed_sets.div_ceil(max_bands * BAND)).next_multiple_of(BAND);
    let sieve = Sieve::new(&input.streamed.quarter);
    let mut join = DenseJoin {
        input,
        sieve,
        table,
        first_band: 0,
        counts: Counts::default(),
        carries: [Line::default(); CARRY_LINES],
    };
    for first in (0..streamed_sets).step_by(runs_per_walk) {
        let bounds = &stream.bounds[first..=streamed_sets.min(first + runs_per_walk)];
        let words = &stream.words[bounds[0] as usize..bounds[bounds.len() - 1] as usize];
        let bounds: Vec<_> = bounds.iter().map(|bound| bound - bounds[0]).collect();
        join.first_band = first / BAND;
        walk(&mut join, &tree.nodes, Runs { words, bounds: &bounds }, 0, buffer)?;
    }
    Ok(())
}

struct DenseJoin<'a, 'b, S> {
    input: &'a mut JoinInput<'b, S>,
    sieve: Sieve,
    table: &'a mut Table,
    first_band: usize,
    counts: Counts,
    carries: [Line; CARRY_LINES],
}

impl<S: Simd> Visitor for DenseJoin<'_, '_, S> {
    type Stream<'a> = Runs<'a>;

    fn buffer_for(runs: Runs<'_>) -> Option<usize> {
        (!runs.words.is_empty()).then_some(runs.bounds.len() + runs.words.len() + SLACK)
    }

    fn filter<'a>(&mut self, runs: Runs<'_>, diagonal: usize, buffer: &'a mut [u32]) -> (Runs<'a>, &'a mut [u32]) {
        let (bounds, buffer) = buffer.split_at_mut(runs.bounds.len());
        let kept = self.sieve.filter(self.input.simd, diagonal, runs.words, buffer);
        self.sieve.translate(self.input.simd, runs.bounds, bounds);
        let (words, buffer) = buffer.split_at_mut(kept);
        (Runs { words, bounds }, buffer)
    }

    fn join(&mut self, runs: Runs<'_>, block: Range<usize>, avoided: Diagonals) -> Result<(), Cancelled> {
        self.input.load_block(block.clone(), avoided)?;
        let simd = self.input.simd;
        let (mut indexes, len) = (BlockIndexes::default(), block.len());
        indexes.as_flattened_mut()[..len].copy_from_slice(&self.input.tree.indexes[block]);
        for first in (0..runs.bounds.len() - 1).step_by(BAND) {
            let bounds = &runs.bounds[first..runs.bounds.len().min(first + BAND + 1)];
            let (runs, band) = (Runs { words: runs.words, bounds }, self.first_band + first / BAND);
            match self.input.streamed.quarter.rows().len() {
                0..=4 => self.count_band::<1, 2>(runs, band, &indexes),
                5..=6 => self.count_band::<1, 3>(runs, band, &indexes),
                7..=8 => self.count_band::<1, 4>(runs, band, &indexes),
                9..=10 => self.count_band::<2, 5>(runs, band, &indexes),
                _ => self.count_band::<2, 6>(runs, band, &indexes),
            }
            simd.enter(
                #[inline(always)]
                || self.counts.add_to(simd, self.table.band_mut(band), &indexes, len),
            );
        }
        Ok(())
    }
}

impl<S: Simd> DenseJoin<'_, '_, S> {
    /// Fills `counts` from up to 32 runs, whose codes take `WIDTH` words and fill `BYTES` bytes.
    fn count_band<const WIDTH: usize, const BYTES: usize>(
        &mut self,
        runs: Runs<'_>,
        band: usize,
        indexes: &BlockIndexes,
    ) {
        let (simd, survivors) = (self.input.simd, &*self.input.survivors);
        let (counts, carries, table) = (&mut self.counts, &mut self.carries, &mut *self.table);
        simd.enter(
            #[inline(always)]
            move || {
                for (run, bounds) in runs.bounds.windows(2).enumerate() {
                    let codes = runs.words[bounds[0] as usize..].as_chunks::<WIDTH>().0;
                    let len = (bounds[1] - bounds[0]) as usize / WIDTH;
                    // Up to three codes come first, so that the rest come in fours.
                    let mut planes = count_few::<S, WIDTH, BYTES>(simd, survivors, codes, len % 4);
                    for fours in codes[len % 4..len].as_chunks().0.chunks(CARRY_LINES) {
                        if count_fours::<S, WIDTH, BYTES>(simd, survivors, fours, &mut planes, carries) {
                            add_carries(simd, &carries[..fours.len()], indexes, band * BAND + run, table);
                        }
                    }
                    counts.set(simd, run, planes);
                }
                for run in runs.bounds.len() - 1..BAND {
                    counts.set(simd, run, [Bits::splat(simd, 0); 4]);
                }
            },
        );
    }
}

/// For each placement of the block, how many of the first `len` codes it survives, in bit planes. `len` is below 4.
#[inline(always)]
fn count_few<S: Simd, const WIDTH: usize, const BYTES: usize>(
    simd: S,
    survivors: &Survivors,
    codes: &[[u32; WIDTH]],
    len: usize,
) -> [Bits<S>; 4] {
    let none = Bits::splat(simd, 0);
    let mut few = [none; 3];
    for (at, few) in few.iter_mut().enumerate() {
        let mut words = codes.get(at).copied().unwrap_or([0; WIDTH]);
        words[0] = select_unpredictable(at < len, words[0], PADDING_WORD);
        *few = survivors.of::<S, 0, BYTES>(simd, &words);
    }
    let [ones, twos] = few[0].full_add(few[1], few[2]);
    [ones, twos, none, none]
}

/// Adds the survivors of each four codes to `planes`, and stores what they carry out. It says whether they carry any.
#[inline(always)]
fn count_fours<S: Simd, const WIDTH: usize, const BYTES: usize>(
    simd: S,
    survivors: &Survivors,
    codes: &[[[u32; WIDTH]; 4]],
    [ones, twos, fours, eights]: &mut [Bits<S>; 4],
    carries: &mut [Line; CARRY_LINES],
) -> bool {
    let mut any_carry = simd.splat(0);
    for ([a, b, c, d], carry) in codes.iter().zip(carries) {
        let (two_a, two_b, four, eight, sixteen);
        [*ones, two_a] = ones.full_add(survivors.of::<S, 0, BYTES>(simd, a), survivors.of::<S, 0, BYTES>(simd, b));
        [*ones, two_b] = ones.full_add(survivors.of::<S, 0, BYTES>(simd, c), survivors.of::<S, 0, BYTES>(simd, d));
        [*twos, four] = twos.full_add(two_a, two_b);
        [*fours, eight] = fours.half_add(four);
        [*eights, sixteen] = eights.half_add(eight);
        sixteen.store(carry);
        any_carry = any_carry.or(sixteen.or_parts());
    }
    !any_carry.is_zero()
}

/// Adds 16 to the cell of each bit of `carries`.
#[inline(always)]
fn add_carries<S: Simd>(simd: S, carries: &[Line], indexes: &BlockIndexes, streamed: usize, table: &mut Table) {
    // No counter carries twice within sixteen codes.
    for carries in carries.chunks(4) {
        let mut merged = Bits::splat(simd, 0);
        for carry in carries {
            merged = merged.or(Bits::load(simd, carry));
        }
        let (mut line, mut words) = (Line::default(), merged.occupied_words());
        merged.store(&mut line);
        while words != 0 {
            let word = words.trailing_zeros() as usize % WORDS;
            let bits = &mut line.0[word];
            table.add(Cell { sliced: indexes[bits.trailing_zeros() as usize % 32][word].into(), streamed }, 16);
            *bits &= bits.wrapping_sub(1);
            words ^= u32::from(*bits == 0) << word;
        }
    }
}

/// Four-bit counts for 512 placements and 32 runs, half-way through their transposition.
///
/// `self.0[i][piece][j]` holds, for runs `j`, `8 + j`, `16 + j` and `24 + j`, the counts of 32 placements: those in
/// the block's 128 bits numbered `piece` whose bit number is `i` modulo 4.
#[derive(Default)]
struct Counts([[[Line; 8]; 4]; 4]);

impl Counts {
    #[inline(always)]
    fn set<S: Simd>(&mut self, simd: S, run: usize, planes: [Bits<S>; 4]) {
        let (alternate_bits, alternate_pairs) = (simd.splat(0x5555_5555), simd.splat(0x3333_3333));
        for part in 0..Bits::<S>::PARTS {
            let [a, b] = planes[0].part(part).swap_bits(planes[1].part(part), 1, alternate_bits);
            let [c, d] = planes[2].part(part).swap_bits(planes[3].part(part), 1, alternate_bits);
            let ([a, c], [b, d]) = (a.swap_bits(c, 2, alternate_pairs), b.swap_bits(d, 2, alternate_pairs));
            for (pieces, nibbles) in self.0.iter_mut().zip([a, b, c, d]) {
                for piece in 0..S::LANES / 4 {
                    let line = &mut pieces[part * S::LANES / 4 + piece][run % 8];
                    nibbles.store_piece(piece, &mut line.0[run / 8 % 4 * 4..]);
                }
            }
        }
    }

    /// Adds the counts of the first `len` placements to the lines of `band` that `indexes` gives them.
    #[inline(always)]
    fn add_to<S: Simd>(&self, simd: S, band: &mut [Line], indexes: &BlockIndexes, len: usize) {
        let low_nibbles = Bits::splat(simd, 0x000f_000f);
        for (residue, pieces) in self.0.iter().enumerate() {
            for (piece, lines) in pieces.iter().enumerate() {
                for (word, halves) in (4 * piece..).zip(transpose_halves(simd, lines).as_chunks::<2>().0) {
                    for nibble in 0..8 {
                        // Absent placements would all add their zeros to one line, each waiting for the last.
                        if placement_at(0, 4 * nibble + residue) >= len {
                            break;
                        }
                        let counts = Bits::load(simd, &halves[nibble / 4]).shift_right(4 * (nibble as u32 % 4));
                        let cells = &mut band[usize::from(indexes[4 * nibble + residue][word % WORDS])];
                        Bits::load(simd, cells).saturating_add_halves(counts.and(low_nibbles)).store(cells);
                    }
                }
            }
        }
    }
}

/// Within each 128 bits, swaps the line's number with the 16-bit half's.
#[inline(always)]
fn transpose_halves<S: Simd>(simd: S, lines: &[Line; 8]) -> [Line; 8] {
    let mut transposed = [Line::default(); 8];
    for word in (0..WORDS).step_by(S::LANES) {
        let mut rows = [simd.splat(0); 8];
        for (row, line) in rows.iter_mut().zip(lines) {
            *row = simd.load(&line.0[word..]);
        }
        for _ in 0..3 {
            let before = rows;
            for pair in 0..4 {
                [rows[2 * pair], rows[2 * pair + 1]] = before[pair].zip_halves(before[pair + 4]);
            }
        }
        for (row, line) in rows.iter().zip(&mut transposed) {
            row.store(&mut line.0[word..]);
        }
    }
    transposed
}
