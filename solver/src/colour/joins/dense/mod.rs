//! The dense join, for a colour where many pairs survive: it counts them in bulk, without visiting each one.
//!
//! One quarter is *sliced* into blocks, and the other is *streamed* past them.
//!
//! ```text
//! for each block, and each 64 runs of the stream (a run is the codes of one column set):
//!     for each run: count its survivors in 512 small counters, one for each placement of the block
//!     transpose, so that each placement has its counts in one line, a byte for each run
//!     add that line to the cells of the placement's column set
//! ```
//!
//! The counters are four *bit planes* of 512 bits: ones, twos, fours and eights. A placement whose count is 5 has its
//! bit set in ones and in fours. Adders made of AND, OR and XOR then advance all 512 counters at once. Where counts are
//! small, two planes do, and halve the transposition. What overflows the planes is added to the table bit by bit.

mod byte_cells;
mod counts;
mod hits;
mod input;
mod survivors;
mod walk;
pub(super) mod workspace;

use std::hint::select_unpredictable;
use std::ops::Range;

use self::byte_cells::ByteCells;
use self::counts::RUNS;
use self::hits::Hits;
use self::input::JoinInput;
use self::survivors::{PADDING_WORD, Survivors};
use self::walk::{Visitor, walk, words_per_walk};
use crate::colour::bits::{Bits, ones};
use crate::colour::cells::quarter::Diagonals;
use crate::colour::cells::table::Table;
use crate::colour::lists::block::BLOCK;
use crate::colour::lists::list::RUNS_PER_WALK;
use crate::colour::lists::sieve::{SLACK, Sieve};
use crate::error::CountError;
use crate::simd::ops::{Register, Simd};

/// Streamed codes in order of their column sets.
#[derive(Clone, Copy, Hash)]
struct Runs<'a> {
    words: &'a [u32],
    /// The word where each run starts, and where the last ends.
    bounds: &'a [u32],
}

/// Adds the pairs of `input` to `table`, with counters of two or four planes.
fn join<S: Simd, const PLANES: usize>(
    input: &mut JoinInput<'_, S>,
    buffer: &mut [u32],
    table: &mut Table,
) -> Result<(), CountError> {
    let (tree, stream, streamed_sets) = (input.tree, input.stream, input.streamed.wanted);
    // Byte cells need a schedule, which one walk would not repay.
    let byte_cells = (streamed_sets > RUNS_PER_WALK)
        .then(|| ByteCells::new(&tree.indexes, input.sliced.sets.len(), (1 << PLANES) - 1))
        .flatten();
    input.hits.begin(1 << PLANES);
    let sieve = Sieve::new(&input.streamed.quarter);
    let mut join = DenseJoin::<S, PLANES> { input, sieve, table, byte_cells, first: 0 };
    let most = words_per_walk(buffer);
    for first in (0..streamed_sets).step_by(RUNS_PER_WALK) {
        let bounds = &stream.bounds[first..=streamed_sets.min(first + RUNS_PER_WALK)];
        let (start, end) = (bounds[0] as usize, bounds[bounds.len() - 1] as usize);
        join.first = first;
        // Unless memory is short, the buffer has room to filter all of these runs at once.
        for (start, words) in (start..).step_by(most).zip(stream.words[start..end].chunks(most)) {
            let within = |&bound: &u32| bound.saturating_sub(start as u32).min(words.len() as u32);
            let bounds: Vec<_> = bounds.iter().map(within).collect();
            walk(&mut join, &tree.nodes, Runs { words, bounds: &bounds }, 0, buffer)?;
            if let Some(cells) = &mut join.byte_cells {
                cells.finish(join.input.simd, first, join.table)?;
            }
        }
    }
    join.input.hits.add_fetched(join.table);
    Ok(())
}

struct DenseJoin<'a, 'b, S, const PLANES: usize> {
    input: &'a mut JoinInput<'b, S>,
    sieve: Sieve,
    table: &'a mut Table,
    /// Without them, counts go straight to the table.
    byte_cells: Option<ByteCells>,
    /// The first streamed set of this walk.
    first: usize,
}

impl<S: Simd, const PLANES: usize> Visitor for DenseJoin<'_, '_, S, PLANES> {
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
        if let Some(cells) = &mut self.byte_cells {
            cells.prepare(self.input.simd, block.start / BLOCK, self.first, self.table);
        }
        let (mut sets, len) = ([0; BLOCK], block.len());
        sets[..len].copy_from_slice(&self.input.tree.indexes[block]);
        for first in (0..runs.bounds.len() - 1).step_by(RUNS) {
            let runs = Runs { bounds: &runs.bounds[first..runs.bounds.len().min(first + RUNS + 1)], ..runs };
            let first = self.first + first;
            match self.input.streamed.quarter.rows().len() {
                0..=4 => self.count::<1, 2>(runs, first, &sets),
                5..=6 => self.count::<1, 3>(runs, first, &sets),
                7..=8 => self.count::<1, 4>(runs, first, &sets),
                9..=10 => self.count::<2, 5>(runs, first, &sets),
                _ => self.count::<2, 6>(runs, first, &sets),
            }
            let (simd, counts, runs) = (self.input.simd, &*self.input.counts, runs.bounds.len() - 1);
            match &mut self.byte_cells {
                Some(cells) => counts.add_to::<S, PLANES>(simd, cells, first, runs, &sets, len),
                None => counts.add_to::<S, PLANES>(simd, self.table, first, runs, &sets, len),
            }
        }
        Ok(())
    }
}

impl<S: Simd, const PLANES: usize> DenseJoin<'_, '_, S, PLANES> {
    /// Fills `counts` from the runs of the streamed sets from `first` on. Codes take `WIDTH` words and fill `BYTES` bytes.
    fn count<const WIDTH: usize, const BYTES: usize>(&mut self, runs: Runs<'_>, first: usize, sets: &[u16; BLOCK]) {
        let (simd, survivors) = (self.input.simd, &*self.input.survivors);
        let (counts, carries, table) = (&mut *self.input.counts, &mut *self.input.hits, &mut *self.table);
        simd.enter(
            #[inline(always)]
            move || {
                // `carried` has a bit for each queued line that is not empty.
                let (mut queued, mut carried) = (0, 0);
                for (run, bounds) in runs.bounds.windows(2).enumerate() {
                    let codes = runs.words[bounds[0] as usize..].as_chunks::<WIDTH>().0;
                    let len = (bounds[1] - bounds[0]) as usize / WIDTH;
                    // Up to three codes come first, so that the rest come in fours.
                    let mut planes = count_few::<S, WIDTH, BYTES, PLANES>(simd, survivors, codes, len % 4);
                    for four in codes[len % 4..len].as_chunks().0 {
                        let carry = count_four::<S, WIDTH, BYTES, PLANES>(simd, survivors, four, &mut planes);
                        // Even an empty line is queued, so that neither a branch nor an address waits for the test.
                        // `% 64` never wraps: it removes the bounds checks.
                        carry.store(&mut carries.lines[queued % 64]);
                        carries.indexes[queued % 64] = (first + run) as u16;
                        carried |= u64::from(!carry.or_parts().is_zero()) << queued;
                        queued += 1;
                        if queued == 64 {
                            if carried != 0 {
                                record(simd, carries, carried, sets, table);
                            }
                            (queued, carried) = (0, 0);
                        }
                    }
                    counts.set(simd, run, planes);
                }
                for run in runs.bounds.len() - 1..(runs.bounds.len() - 1).next_multiple_of(S::BYTES) {
                    counts.set(simd, run, [Bits::splat(simd, 0); PLANES]);
                }
                if carried != 0 {
                    record(simd, carries, carried, sets, table);
                }
            },
        );
    }
}

/// Adds the lines of `carries` that have a bit in `carried`. Inlined, it would take registers from the inner loop.
#[cold]
#[inline(never)]
fn record(simd: impl Simd, carries: &mut Hits, carried: u64, sets: &[u16; BLOCK], table: &mut Table) {
    simd.enter(
        #[inline(always)]
        || carries.record(simd, ones(carried), sets, table),
    );
}

/// Starts the counters with the survivors of the first `len` codes, where `len` is below 4.
///
/// It always adds three codes, padded with one that nothing survives, since a branch on `len` is unpredictable.
#[inline(always)]
fn count_few<S: Simd, const WIDTH: usize, const BYTES: usize, const PLANES: usize>(
    simd: S,
    survivors: &Survivors,
    codes: &[[u32; WIDTH]],
    len: usize,
) -> [Bits<S>; PLANES] {
    let first_three = || std::array::from_fn(|at| codes.get(at).copied().unwrap_or([0; WIDTH]));
    let codes = codes.first_chunk().copied().unwrap_or_else(first_three);
    let (mut few, mut planes) = ([Bits::splat(simd, 0); 3], [Bits::splat(simd, 0); PLANES]);
    for (at, (few, mut words)) in few.iter_mut().zip::<[_; 3]>(codes).enumerate() {
        words[0] = select_unpredictable(at < len, words[0], PADDING_WORD);
        *few = survivors.of::<S, 0, BYTES>(simd, &words);
    }
    [planes[0], planes[1]] = few[0].full_add(few[1], few[2]);
    planes
}

/// Adds the survivors of four codes to the counters, and returns the placements whose counters overflow.
#[inline(always)]
fn count_four<S: Simd, const WIDTH: usize, const BYTES: usize, const PLANES: usize>(
    simd: S,
    survivors: &Survivors,
    [a, b, c, d]: &[[u32; WIDTH]; 4],
    planes: &mut [Bits<S>; PLANES],
) -> Bits<S> {
    let (two_a, two_b, mut carry);
    [planes[0], two_a] = planes[0].full_add(survivors.of::<S, 0, BYTES>(simd, a), survivors.of::<S, 0, BYTES>(simd, b));
    [planes[0], two_b] = planes[0].full_add(survivors.of::<S, 0, BYTES>(simd, c), survivors.of::<S, 0, BYTES>(simd, d));
    [planes[1], carry] = planes[1].full_add(two_a, two_b);
    for plane in &mut planes[2..] {
        [*plane, carry] = plane.half_add(carry);
    }
    carry
}
