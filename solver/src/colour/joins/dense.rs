//! The dense join, for a colour where many pairs survive: it counts them in bulk, without visiting each one.
//!
//! ```text
//! for each block, and each band of 32 runs of the stream (a run is the codes of one column set):
//!     for each run: count its survivors in 512 four-bit counters, one for each placement of the block
//!     transpose, so that each placement has its 32 counts in one line
//!     add that line to the table, at the placement's column set
//! ```
//!
//! The counters are four *bit planes* of 512 bits: ones, twos, fours and eights. A placement whose count is 5 has its
//! bit set in ones and in fours. Adders made of AND, OR and XOR then advance all 512 counters at once.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::input::JoinInput;
use super::survivors::{PADDING_WORD, Survivors};
use super::walk::{Visitor, walk};
use crate::colour::bits::{Bits, Line, WORDS};
use crate::colour::cells::quarter::Diagonals;
use crate::colour::cells::table::{BAND, Cell, Table};
use crate::colour::checksum::{Checksum, RunningSum};
use crate::colour::lists::block::{BLOCK, placement_at};
use crate::colour::lists::sieve::{SLACK, Sieve};
use crate::error::CountError;
use crate::simd::ops::{Register, Simd};

/// The table lines that one walk of the tree adds to. They take 256 KiB, to stay in the second-level cache.
const LINES_PER_WALK: usize = 4096;

/// Each walk slices every block again, so it covers this many bands even if their lines leave the cache.
const MIN_BANDS_PER_WALK: usize = 4;

/// How many steps of four codes store their carries before those are checked. A check in every step would put a branch
/// in the inner loop, and the compiler would then spill the counters to memory.
const CARRY_LINES: usize = 32;

/// The index of the column set of each placement of a block, as `[bit][word]`: see [`placement_at`].
type BlockIndexes = [[u16; WORDS]; BLOCK / WORDS];

/// Streamed codes in order of their column sets.
#[derive(Clone, Copy, Hash)]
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
) -> Result<(), CountError> {
    let (tree, stream, streamed_sets) = (input.tree, input.stream, input.streamed.wanted);
    let max_bands = (LINES_PER_WALK / input.sliced.sets.len()).max(MIN_BANDS_PER_WALK);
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

    fn join(&mut self, runs: Runs<'_>, block: Range<usize>, avoided: Diagonals) -> Result<(), CountError> {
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
            self.table.add_to_band(band, |lines| {
                simd.enter(
                    #[inline(always)]
                    || self.counts.add_to(simd, lines, &indexes, len),
                )
            });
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
        let lines_leave_cache = self.input.sliced.sets.len() * MIN_BANDS_PER_WALK > LINES_PER_WALK;
        simd.enter(
            #[inline(always)]
            move || {
                for (run, bounds) in runs.bounds.windows(2).enumerate() {
                    if lines_leave_cache {
                        // Each run fetches its share of the lines that the band's counts will be added to.
                        for &index in &indexes[run] {
                            table.prefetch(simd, Cell { sliced: index.into(), streamed: band * BAND });
                        }
                    }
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

/// Starts the counters with the survivors of the first `len` codes, where `len` is below 4.
///
/// It always adds three codes, padded with one that nothing survives, since a branch on `len` is unpredictable.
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

/// Adds the survivors of `codes` to the bit planes, four codes at a time. Each step's overflow from the eights goes to
/// a line of `carries`. Returns whether there was any.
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

/// Adds 16 to a placement's cell for each time that its counter overflowed.
#[inline(always)]
fn add_carries<S: Simd>(simd: S, carries: &[Line], indexes: &BlockIndexes, streamed: usize, table: &mut Table) {
    // Four steps are sixteen codes, in which no counter overflows twice. So their carries can be merged by OR.
    for carries in carries.chunks(4) {
        let mut merged = Bits::splat(simd, 0);
        for carry in carries {
            debug_assert!(!merged.intersects(Bits::load(simd, carry)));
            merged = merged.or(Bits::load(simd, carry));
        }
        let (mut line, mut words) = (Line::default(), merged.occupied_words());
        merged.store(&mut line);
        while words != 0 {
            // `% WORDS` and `% 32` never wrap: they remove bounds checks.
            debug_assert!(words >> WORDS == 0 && line.0[words.trailing_zeros() as usize] != 0);
            let word = words.trailing_zeros() as usize % WORDS;
            let bits = &mut line.0[word];
            table.add(Cell { sliced: indexes[bits.trailing_zeros() as usize % 32][word].into(), streamed }, 16);
            // Clear that bit, and the word's bit in `words` if it was the last. One flat loop has fewer branches.
            *bits &= bits.wrapping_sub(1);
            words ^= u32::from(*bits == 0) << word;
        }
    }
}

/// Four-bit counts for 512 placements and 32 runs, half-way through their transposition.
///
/// A *piece* is 128 bits of a line. Take the placement at bit `4n + i` of word `4p + w`, and run `8q + j`. Its count is
/// in line `self.0[i][p][j]`, at nibble `n` of word `4q + w`.
#[derive(Default)]
struct Counts([[[Line; 8]; 4]; 4]);

impl Counts {
    /// Stores the counts of one run. Two rounds of swaps transpose each 4 by 4 bits of the planes, so that a count's
    /// four bits become one nibble: register `a` gets the counts at bits 0, 4, 8, ..., `b` those at 1, 5, 9, ...
    #[inline(always)]
    fn set<S: Simd>(&mut self, simd: S, run: usize, planes: [Bits<S>; 4]) {
        // `% 4` below never wraps: it removes a bounds check.
        debug_assert!(run < BAND);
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

    /// Adds the counts of the first `len` placements to the lines of `band` that `indexes` gives them. Returns the
    /// checksum of what it added.
    ///
    /// After [`transpose_halves`], each 16-bit half of a line belongs to one run, and holds the counts of four
    /// placements. A shift and a mask pick out one placement's 32 counts, laid out as the table's cells are.
    #[inline(always)]
    fn add_to<S: Simd>(&self, simd: S, band: &mut [Line], indexes: &BlockIndexes, len: usize) -> Checksum {
        let mut added = RunningSum::new(simd);
        let low_nibbles = Bits::splat(simd, 0x000f_000f);
        for (residue, pieces) in self.0.iter().enumerate() {
            for (piece, lines) in pieces.iter().enumerate() {
                for (word, halves) in (4 * piece..).zip(transpose_halves(simd, lines).as_chunks::<2>().0) {
                    for nibble in 0..8 {
                        // Skip the empty end of a block. Its zeros would all go to one line, each add waiting for the
                        // last.
                        if placement_at(0, 4 * nibble + residue) >= len {
                            break;
                        }
                        let counts = Bits::load(simd, &halves[nibble / 4]).shift_right(4 * (nibble as u32 % 4));
                        // `% WORDS` never wraps: it removes a bounds check.
                        debug_assert!(word < WORDS);
                        let cells = &mut band[usize::from(indexes[4 * nibble + residue][word % WORDS])];
                        Bits::load(simd, cells).saturating_add_halves(counts.and(low_nibbles)).store(cells);
                        added.add(counts.and(low_nibbles));
                    }
                }
            }
        }
        added.total()
    }
}

/// Transposes the 8 by 8 matrix of 16-bit halves in each piece: half `j` of line `i` trades places with half `i` of
/// line `j`. Three rounds of interleaving line `k` with line `k + 4` do that.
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
