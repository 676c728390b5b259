//! The dense join, for a colour where many pairs survive: it counts them without looking at any.
//!
//! ```text
//! sort the stream into runs, one for each odd column set
//! for each block, and each band of 32 runs:
//!     for each run: add its survivors up in 512 four-bit counters, kept as four bit planes
//!     transpose, so that each placement of the block has its 32 counts in a line
//!     add that line to the table, at the placement's even column set
//! ```

use std::ops::Range;

use super::bits::{Bits, Line, WORDS, ones};
use super::block::{BLOCK, DEAD_CODE, Survivors, placement_at};
use super::join::Batch;
use super::quarter::{Code, Diagonals};
use super::side::Side;
use super::sieve::{Mark, SLACK, Sieve};
use super::simd::{Register, Simd};
use super::table::{BAND, Cell, Table};
use super::tree::{self, Visitor};
use crate::Cancelled;

/// The table lines that one walk of the tree adds to. They should stay in the second-level cache.
const LINES_A_WALK: usize = 4096;

/// Streamed placements in order of their column sets.
#[derive(Clone, Copy)]
pub(super) struct Runs<'a> {
    codes: &'a [Code],
    /// Where each run starts, and where the last ends.
    bounds: &'a [u32],
}

/// The memory that only this join needs.
pub(super) struct DenseBuffers {
    sorted: Vec<Code>,
    places: Vec<u16>,
    marks: Vec<Mark>,
}

impl DenseBuffers {
    pub(super) const BYTES_A_PLACEMENT: usize = size_of::<Code>() + size_of::<u16>() + size_of::<Mark>() / 4;

    pub(super) fn with_capacity(placements: usize) -> Self {
        Self {
            sorted: Vec::with_capacity(placements),
            places: Vec::with_capacity(placements),
            marks: Vec::with_capacity(placements / 4 + 1),
        }
    }

    fn find_places(&mut self, side: &Side, codes: &[Code]) {
        self.places.clear();
        self.places.extend(codes.iter().map(|&code| side.place(side.columns(code)) as u16));
    }

    /// Sorts `codes` by column set, and returns the bounds of the runs.
    fn sort(&mut self, side: &Side, codes: &[Code]) -> Vec<u32> {
        self.find_places(side, codes);
        let mut bounds = vec![0; side.sets.len() + 2];
        for &place in &self.places {
            bounds[usize::from(place) + 2] += 1;
        }
        for run in 2..bounds.len() {
            bounds[run] += bounds[run - 1];
        }
        self.sorted.resize(codes.len(), 0);
        for (&code, &place) in codes.iter().zip(&self.places) {
            let end = &mut bounds[usize::from(place) + 1];
            self.sorted[*end as usize] = code;
            *end += 1;
        }
        bounds.pop();
        bounds
    }
}

/// Adds the pairs of `batch` to `table`. Neither quarter may have spare rows.
pub(super) fn join<S: Simd>(
    batch: &mut Batch<'_, S>,
    buffers: &mut DenseBuffers,
    room: &mut [u32],
    table: &mut Table,
) -> Result<(), Cancelled> {
    let bounds = buffers.sort(batch.streamed, batch.stream);
    buffers.find_places(batch.sliced, batch.codes);
    buffers.marks.resize(batch.stream.len() / S::LANES + 1, Mark::default());
    let DenseBuffers { sorted, places, marks } = buffers;
    let (nodes, odds) = (batch.nodes, batch.streamed.sets.len());
    let runs_a_walk = (LINES_A_WALK / batch.sliced.sets.len()).max(4) * BAND;
    let sieves = Sieve::all(&batch.streamed.quarter);
    let mut join = DenseJoin { batch, sieves, places, marks, table, first_band: 0, counts: Counts::default() };
    for first in (0..odds).step_by(runs_a_walk) {
        let bounds = &bounds[first..=odds.min(first + runs_a_walk)];
        let codes = &sorted[bounds[0] as usize..bounds[bounds.len() - 1] as usize];
        let bounds: Vec<_> = bounds.iter().map(|bound| bound - bounds[0]).collect();
        join.first_band = first / BAND;
        tree::walk(&mut join, nodes, Runs { codes, bounds: &bounds }, 0, room)?;
    }
    Ok(())
}

struct DenseJoin<'a, 'b, S> {
    batch: &'a mut Batch<'b, S>,
    sieves: [Sieve; 64],
    /// The even column set of each sliced placement.
    places: &'a [u16],
    marks: &'a mut [Mark],
    table: &'a mut Table,
    first_band: usize,
    counts: Counts,
}

impl<S: Simd> Visitor for DenseJoin<'_, '_, S> {
    type Stream<'a> = Runs<'a>;

    fn room_for(runs: Runs<'_>) -> Option<usize> {
        (!runs.codes.is_empty()).then_some(runs.bounds.len() + runs.codes.len() + SLACK)
    }

    fn filter<'a>(&mut self, runs: Runs<'_>, diagonal: usize, room: &'a mut [u32]) -> (Runs<'a>, &'a mut [u32]) {
        let (simd, sieve) = (self.batch.simd, self.sieves[diagonal]);
        let (bounds, room) = room.split_at_mut(runs.bounds.len());
        let kept = simd.enter(
            #[inline(always)]
            || sieve.filter_runs(simd, (runs.codes, runs.bounds), (room, bounds), self.marks),
        );
        let (codes, room) = room.split_at_mut(kept);
        (Runs { codes, bounds }, room)
    }

    fn join(&mut self, runs: Runs<'_>, block: Range<usize>, avoided: Diagonals) -> Result<(), Cancelled> {
        self.batch.open(block.clone(), avoided)?;
        let simd = self.batch.simd;
        let mut places = [0; BLOCK];
        places[..block.len()].copy_from_slice(&self.places[block]);
        for first in (0..runs.bounds.len() - 1).step_by(BAND) {
            let bounds = &runs.bounds[first..runs.bounds.len().min(first + BAND + 1)];
            let (runs, band) = (Runs { codes: runs.codes, bounds }, self.first_band + first / BAND);
            match self.batch.streamed.quarter.coded_rows().len() {
                0..=4 => self.count_band::<2>(runs, band, &places),
                5..=6 => self.count_band::<3>(runs, band, &places),
                _ => self.count_band::<4>(runs, band, &places),
            }
            simd.enter(
                #[inline(always)]
                || self.counts.add_to(simd, self.table.band_mut(band), &places),
            );
        }
        Ok(())
    }
}

impl<S: Simd> DenseJoin<'_, '_, S> {
    /// Fills `counts` from up to 32 runs, whose codes are `BYTES` long.
    fn count_band<const BYTES: usize>(&mut self, runs: Runs<'_>, band: usize, places: &[u16; BLOCK]) {
        let (simd, survivors) = (self.batch.simd, &*self.batch.survivors);
        let (counts, table) = (&mut self.counts, &mut *self.table);
        simd.enter(
            #[inline(always)]
            move || {
                for (run, bounds) in runs.bounds.windows(2).enumerate() {
                    let codes = &runs.codes[bounds[0] as usize..];
                    let mut carry = |sixteens: &Line| add_sixteens(table, sixteens, places, band * BAND + run);
                    let len = (bounds[1] - bounds[0]) as usize;
                    counts.set(simd, run, count_run::<S, BYTES>(simd, survivors, codes, len, &mut carry));
                }
                for run in runs.bounds.len() - 1..BAND {
                    counts.set(simd, run, [Bits::splat(simd, 0); 4]);
                }
            },
        );
    }
}

/// For each placement of the block, how many of the first `len` codes it survives, modulo 16, in bit planes.
#[inline(always)]
fn count_run<S: Simd, const BYTES: usize>(
    simd: S,
    survivors: &Survivors,
    codes: &[Code],
    len: usize,
    carry: &mut impl FnMut(&Line),
) -> [Bits<S>; 4] {
    // Up to three codes come first, padded without a branch, so that the rest come in fours.
    let odd_codes = len % 4;
    let mut head = [Bits::splat(simd, 0); 3];
    for (at, head) in head.iter_mut().enumerate() {
        let code = std::hint::select_unpredictable(at < odd_codes, *codes.get(at).unwrap_or(&DEAD_CODE), DEAD_CODE);
        *head = survivors.of::<S, 0, BYTES>(simd, code);
    }
    let [mut ones, mut twos] = head[0].full_add(head[1], head[2]);
    let [mut fours, mut eights] = [Bits::splat(simd, 0); 2];
    for &[a, b, c, d] in codes[odd_codes..len].as_chunks().0 {
        let (two_a, two_b, four, eight, sixteen);
        [ones, two_a] = ones.full_add(survivors.of::<S, 0, BYTES>(simd, a), survivors.of::<S, 0, BYTES>(simd, b));
        [ones, two_b] = ones.full_add(survivors.of::<S, 0, BYTES>(simd, c), survivors.of::<S, 0, BYTES>(simd, d));
        [twos, four] = twos.full_add(two_a, two_b);
        [fours, eight] = fours.half_add(four);
        [eights, sixteen] = eights.half_add(eight);
        if !sixteen.is_zero() {
            let mut line = Line::default();
            sixteen.store(&mut line);
            carry(&line);
        }
    }
    [ones, twos, fours, eights]
}

#[inline(always)]
fn add_sixteens(table: &mut Table, overflowed: &Line, places: &[u16; BLOCK], odd: usize) {
    for (word, &bits) in overflowed.0.iter().enumerate() {
        for bit in ones(bits) {
            table.add(Cell { even: places[placement_at(word, bit)].into(), odd }, 16);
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

    /// Adds each placement's counts to the line of `band` that `places` gives it.
    #[inline(always)]
    fn add_to<S: Simd>(&self, simd: S, band: &mut [Line], places: &[u16; BLOCK]) {
        let low_nibbles = Bits::splat(simd, 0x000f_000f);
        for (residue, pieces) in self.0.iter().enumerate() {
            for (piece, lines) in pieces.iter().enumerate() {
                for (half, line) in transpose_halves(simd, lines).iter().enumerate() {
                    let counts = Bits::load(simd, line);
                    for nibble in 0..4 {
                        let placement = placement_at(4 * piece + half / 2, 16 * (half % 2) + 4 * nibble + residue);
                        let cells = &mut band[usize::from(places[placement])];
                        let counts = counts.shift_right(4 * nibble as u32).and(low_nibbles);
                        Bits::load(simd, cells).saturating_add_halves(counts).store(cells);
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
