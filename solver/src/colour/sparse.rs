//! The sparse join, for a colour where few pairs survive: it finds each one, and adds 1 to its cell.
//!
//! The stream stays in order of its codes, so neighbours share the look-ups of their first queens.

use std::ops::Range;

use super::backtrack::Partial;
use super::bits::{Line, WORDS};
use super::block::{Survivors, placement_at};
use super::join::Batch;
use super::quarter::{Code, Decoder, Diagonals};
use super::sieve::{SLACK, Sieve};
use super::simd::Simd;
use super::table::{Cell, Table};
use super::tree::{self, Visitor};
use crate::Cancelled;

/// The codes that are tested before their survivors are picked out.
const STRETCH: usize = 256;

/// Adds the pairs of `batch` to `table`.
pub(super) fn join<S: Simd>(batch: &mut Batch<'_, S>, room: &mut [u32], table: &mut Table) -> Result<(), Cancelled> {
    let (nodes, stream) = (batch.nodes, batch.stream);
    let quarters = [&batch.sliced.quarter, &batch.streamed.quarter];
    let has_spare_rows = quarters.iter().any(|quarter| !quarter.spare_rows().is_empty());
    let diagonals = has_spare_rows.then(|| quarters.map(|quarter| quarter.diagonal_decoder()));
    let sieves = Sieve::all(quarters[1]);
    let hits = Hits { codes: [0; STRETCH], lines: [Line::default(); STRETCH], pending: [0; STRETCH] };
    tree::walk(&mut SparseJoin { batch, sieves, diagonals, table, hits }, nodes, stream, 0, room)
}

struct SparseJoin<'a, 'b, S> {
    batch: &'a mut Batch<'b, S>,
    sieves: [Sieve; 64],
    /// Needed only to place spare rows.
    diagonals: Option<[Decoder<Diagonals>; 2]>,
    table: &'a mut Table,
    hits: Hits,
}

/// The codes of a stretch that have survivors.
struct Hits {
    codes: [Code; STRETCH],
    /// The survivors that are still to be picked out.
    lines: [Line; STRETCH],
    /// The hits that have any: the hit's number in the high half, and a bit for each such word in the low.
    pending: [u32; STRETCH],
}

impl<S: Simd> Visitor for SparseJoin<'_, '_, S> {
    type Stream<'a> = &'a [Code];

    fn room_for(stream: &[Code]) -> Option<usize> {
        (!stream.is_empty()).then_some(stream.len() + SLACK)
    }

    fn filter<'a>(&mut self, stream: &[Code], diagonal: usize, room: &'a mut [u32]) -> (&'a [Code], &'a mut [u32]) {
        let (simd, sieve) = (self.batch.simd, self.sieves[diagonal]);
        let kept = simd.enter(
            #[inline(always)]
            || sieve.filter(simd, stream, room),
        );
        let (kept, room) = room.split_at_mut(kept);
        (kept, room)
    }

    fn join(&mut self, stream: &[Code], block: Range<usize>, avoided: Diagonals) -> Result<(), Cancelled> {
        self.batch.open(block.clone(), avoided)?;
        let (simd, block) = (self.batch.simd, &self.batch.codes[block]);
        for stretch in stream.chunks(STRETCH) {
            let (hits, survivors) = (&mut self.hits, &*self.batch.survivors);
            let count = match self.batch.streamed.quarter.coded_rows().len() {
                0..=6 => hits.find::<S, 2>(simd, survivors, stretch),
                _ => hits.find::<S, 3>(simd, survivors, stretch),
            };
            if count > 0 {
                simd.enter(
                    #[inline(always)]
                    || self.pick_out(count, block),
                );
            }
        }
        Ok(())
    }
}

impl Hits {
    /// Keeps the codes of `stretch` that have survivors. Only the last `FRESH` bytes are looked up for every code.
    fn find<S: Simd, const FRESH: usize>(&mut self, simd: S, survivors: &Survivors, stretch: &[Code]) -> usize {
        simd.enter(
            #[inline(always)]
            move || {
                let mut count = 0;
                let mut rest = stretch;
                while let Some(&first) = rest.first() {
                    let shared = survivors.of::<S, FRESH, 4>(simd, first);
                    let last = first | ((1 << (8 * FRESH)) - 1);
                    while let Some((&code, later)) = rest.split_first()
                        && code <= last
                    {
                        self.codes[count % STRETCH] = code;
                        count += usize::from(!shared.and(survivors.of::<S, 0, FRESH>(simd, code)).is_zero());
                        rest = later;
                    }
                }
                count
            },
        )
    }
}

impl<S: Simd> SparseJoin<'_, '_, S> {
    /// Records the survivors of the first `count` hits. Each round takes one from every hit, to spare branches.
    #[inline(always)]
    fn pick_out(&mut self, mut count: usize, block: &[Code]) {
        for hit in 0..count.min(STRETCH) {
            let survivors = self.batch.survivors.of::<S, 0, 4>(self.batch.simd, self.hits.codes[hit]);
            survivors.store(&mut self.hits.lines[hit]);
            self.hits.pending[hit] = (hit as u32) << 16 | survivors.occupied_words();
        }
        while count > 0 {
            let round = count.min(STRETCH);
            count = 0;
            for at in 0..round {
                let pending = self.hits.pending[at];
                let (hit, word) = ((pending >> 16) as usize % STRETCH, pending.trailing_zeros() as usize % WORDS);
                let bits = &mut self.hits.lines[hit].0[word];
                let placement = placement_at(word, bits.trailing_zeros() as usize);
                *bits &= bits.wrapping_sub(1);
                let pending = pending ^ u32::from(*bits == 0) << word;
                self.hits.pending[count % STRETCH] = pending;
                count += usize::from(pending as u16 != 0);
                self.record([block[placement], self.hits.codes[hit]]);
            }
        }
    }

    #[inline(always)]
    fn record(&mut self, codes: [Code; 2]) {
        let sides = [self.batch.sliced, self.batch.streamed];
        let columns = [sides[0].columns(codes[0]), sides[1].columns(codes[1])];
        let cell = |[even, odd]: [_; 2]| Cell { even: sides[0].place(even), odd: sides[1].place(odd) };
        match &self.diagonals {
            None => self.table.add(cell(columns), 1),
            Some([sliced, streamed]) => {
                let partial = Partial { columns, diagonals: sliced.decode(codes[0]) | streamed.decode(codes[1]) };
                let rows = sides.map(|side| side.quarter.spare_rows());
                partial.complete(sides, rows, &mut |columns| self.table.add(cell(columns), 1));
            }
        }
    }
}
