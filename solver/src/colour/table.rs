//! One colour's counts, for each even column set with each odd one.

use super::bits::{Line, WORDS};
use super::simd::{Register, Simd};

/// The cells in a [`Line`].
pub(super) const BAND: usize = 2 * WORDS;

/// The value that a cell sticks at. Such a cell is counted again, in full width, when it is read.
pub(super) const SATURATED: u32 = u16::MAX as u32;

/// Cells of 16 bits, in bands of 32 odd column sets. A band has a line for each even column set, so the dense join
/// works in one stretch of memory at a time.
pub(super) struct Table {
    lines: Vec<Line>,
    evens: usize,
}

/// The places of an even and an odd column set in their sides.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub(super) even: usize,
    pub(super) odd: usize,
}

impl Table {
    pub(super) fn with_capacity(cells: usize) -> Self {
        Self { lines: Vec::with_capacity(cells / BAND), evens: 0 }
    }

    pub(super) fn reset(&mut self, evens: usize, odds: usize) {
        self.evens = evens;
        self.lines.clear();
        self.lines.resize(evens * odds.div_ceil(BAND), Line::default());
    }

    #[inline(always)]
    pub(super) fn band_mut(&mut self, band: usize) -> &mut [Line] {
        &mut self.lines[band * self.evens..][..self.evens]
    }

    #[inline(always)]
    fn word_mut(&mut self, cell: Cell) -> (&mut u32, usize) {
        (&mut self.lines[cell.odd / BAND * self.evens + cell.even].0[cell.odd % BAND / 2], cell.odd % 2 * 16)
    }

    #[inline(always)]
    pub(super) fn add(&mut self, cell: Cell, count: u32) {
        let (word, shift) = self.word_mut(cell);
        *word += count.min(!(*word >> shift) & SATURATED) << shift;
    }

    /// Reads a cell, and leaves it zero.
    pub(super) fn take(&mut self, cell: Cell) -> u32 {
        let (word, shift) = self.word_mut(cell);
        let count = *word >> shift & SATURATED;
        *word ^= count << shift;
        count
    }

    /// The saturated cells of a band.
    pub(super) fn saturated<S: Simd>(&self, simd: S, band: usize) -> Vec<Cell> {
        let lines = &self.lines[band * self.evens..][..self.evens];
        let all_below_half = simd.enter(
            #[inline(always)]
            || {
                let mut any = simd.splat(0);
                for line in lines {
                    for words in line.0.chunks_exact(S::LANES) {
                        any = any.or(simd.load(words));
                    }
                }
                any.and(simd.splat(0x8000_8000)).is_zero()
            },
        );
        if all_below_half {
            return Vec::new();
        }
        let cells = (0..self.evens).flat_map(|even| (0..BAND).map(move |odd| Cell { even, odd: band * BAND + odd }));
        cells
            .filter(|cell| lines[cell.even].0[cell.odd % BAND / 2] >> (cell.odd % 2 * 16) & SATURATED == SATURATED)
            .collect()
    }

    /// For each odd column set of a band, the sum of the two tables' products. Each is below 2^32 * 2^14.
    pub(super) fn products(&self, simd: impl Simd, other: &Self, band: usize) -> [u64; BAND] {
        let lines = band * self.evens..(band + 1) * self.evens;
        let [low, high] = simd.enter(
            #[inline(always)]
            || {
                let (mut low, mut high) = ([0; WORDS], [0; WORDS]);
                for (a, b) in self.lines[lines.clone()].iter().zip(&other.lines[lines]) {
                    for word in 0..WORDS {
                        low[word] += u64::from((a.0[word] & SATURATED) * (b.0[word] & SATURATED));
                        high[word] += u64::from((a.0[word] >> 16) * (b.0[word] >> 16));
                    }
                }
                [low, high]
            },
        );
        std::array::from_fn(|odd| if odd % 2 == 0 { low[odd / 2] } else { high[odd / 2] })
    }
}
