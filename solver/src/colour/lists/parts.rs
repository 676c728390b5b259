//! The placements of a few rows, by column set. Each set's are grown when they are first asked for.

use std::ops::Range;

use crate::colour::bits::{WORDS, apart, first_lanes, ones};
use crate::colour::cells::quarter::{Columns, Diagonals, MAX_COLUMNS};
use crate::simd::ops::{MAX_LANES, Register, Simd};

/// The diagonals through each square of a row.
pub(super) type Squares = [Diagonals; MAX_COLUMNS];

/// Past so many placements, all are forgotten and grown again. Five rows of a board up to N = 30 seldom have more.
const MAX_KEPT: usize = 160_000;

const NOT_GROWN: Range<u32> = u32::MAX..u32::MAX;

#[derive(Default)]
pub(super) struct Parts {
    rows: Vec<Squares>,
    /// Where each column set's placements are. A set of `k` columns is placed on the first `k` rows.
    spans: Vec<Range<u32>>,
    /// Each placement's low word of diagonals, its high word, and its code. A register can be read at any placement.
    words: [Vec<u32>; 3],
    len: usize,
}

impl Parts {
    /// Forgets all placements, and turns to these `rows` and `columns`.
    pub(super) fn reset(&mut self, rows: &[Squares], columns: Columns) {
        rows.clone_into(&mut self.rows);
        self.spans.resize(usize::from(columns) + 1, NOT_GROWN);
        self.forget();
    }

    fn forget(&mut self) {
        self.spans.fill(NOT_GROWN);
        // No columns have one placement, which is all zeros and is never overwritten.
        (self.spans[0], self.len) = (0..1, 1);
        self.make_room(0);
    }

    fn make_room(&mut self, more: usize) {
        if self.words[0].len() < self.len + more + MAX_LANES {
            let len = (self.len + more + MAX_LANES).next_multiple_of(1024);
            for words in &mut self.words {
                // Doubling would overshoot, and leave the old copies to the allocator.
                words.reserve_exact(len.max(MAX_KEPT + MAX_KEPT / 2) - words.len());
                words.resize(len, 0);
            }
        }
    }

    /// Makes sure that the placements on `sets` are there. Others may be forgotten.
    #[inline(always)]
    pub(super) fn prepare(&mut self, simd: impl Simd, sets: impl Iterator<Item = Columns>) {
        if self.len > MAX_KEPT {
            self.forget();
        }
        for set in sets {
            if self.spans[usize::from(set)].start == NOT_GROWN.start {
                self.grow(simd, set);
            }
        }
    }

    /// Where the placements on a prepared `set` are.
    #[inline(always)]
    pub(super) fn span(&self, set: Columns) -> Range<usize> {
        let span = &self.spans[usize::from(set)];
        span.start as usize..span.end as usize
    }

    /// The three arrays, cut to one length, which saves bounds checks.
    #[inline(always)]
    pub(super) fn words(&self) -> [&[u32]; 3] {
        let [low, high, codes] = &self.words;
        [low, &high[..low.len()], &codes[..low.len()]]
    }

    /// Starts to fetch the diagonals of the first placements on a prepared `set`.
    #[inline(always)]
    pub(super) fn prefetch(&self, simd: impl Simd, set: Columns) {
        for words in &self.words[..2] {
            (0..3).for_each(|line| simd.prefetch(words.as_ptr().wrapping_add(self.span(set).start + line * WORDS)));
        }
    }

    /// Puts the last row's queen in each column of `set`, beside each placement on the other columns that spares it.
    #[inline(never)]
    fn grow<S: Simd>(&mut self, simd: S, set: Columns) {
        let mut most = 0;
        for column in ones(set) {
            let others = set ^ 1 << column;
            if self.spans[usize::from(others)] == NOT_GROWN {
                self.grow(simd, others);
            }
            most += self.spans[usize::from(others)].len();
        }
        self.make_room(most);
        let (row, spans, mut len) = (&self.rows[set.count_ones() as usize - 1], &self.spans, self.len);
        let [low, high, codes] = &mut self.words;
        let end = simd.enter(
            #[inline(always)]
            move || {
                let room = len + most + MAX_LANES;
                let (low, high, codes) = (&mut low[..room], &mut high[..room], &mut codes[..room]);
                for column in ones(set) {
                    let (queen, parents) = (row[column], &spans[usize::from(set ^ 1 << column)]);
                    let queen = [simd.splat(queen as u32), simd.splat((queen >> 32) as u32)];
                    for at in (parents.start as usize..parents.end as usize).step_by(S::LANES) {
                        let parent = [simd.load(&low[at..]), simd.load(&high[at..])];
                        let lanes = apart(parent, queen) & first_lanes::<S>(parents.end as usize - at);
                        let code = simd.load(&codes[at..]).shift_left(4).or(simd.splat(column as u32));
                        parent[0].or(queen[0]).compress(lanes).store(&mut low[len..]);
                        parent[1].or(queen[1]).compress(lanes).store(&mut high[len..]);
                        code.compress(lanes).store(&mut codes[len..]);
                        len += lanes.count_ones() as usize;
                    }
                }
                len
            },
        );
        self.spans[usize::from(set)] = self.len as u32..end as u32;
        self.len = end;
    }
}
