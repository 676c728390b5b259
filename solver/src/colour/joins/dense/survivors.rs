//! Look-up tables that test one streamed placement against a whole block.

use crate::colour::bits::{Bits, Line, ones};
use crate::colour::cells::quarter::{Diagonals, MAX_COLUMNS, Quarter};
use crate::colour::lists::block::Block;
use crate::colour::lists::code::MAX_BYTES;
use crate::simd::ops::Simd;

/// A first word for padding, which no placement survives. No real code has it: it puts two queens in column 15.
pub(super) const PADDING_WORD: u32 = 0xff;

/// For each byte of a streamed code, which is two of its queens: the block's placements that *survive* them, by sharing
/// no diagonal with them. A whole code's survivors are the AND of its bytes' entries.
pub(super) struct Survivors {
    tables: [[Line; 256]; MAX_BYTES],
    /// For the two rows of a byte, the placements that survive a queen in each column.
    spared: [[Line; MAX_COLUMNS]; 2],
    pub(super) block: Block,
}

impl Survivors {
    pub(super) fn new() -> Box<Self> {
        Box::new(Self {
            tables: [[Line::default(); 256]; MAX_BYTES],
            spared: Default::default(),
            block: Block::empty(),
        })
    }

    /// Fills the entries for the codes of `streamed` that avoid the diagonals in `avoided`.
    #[inline(always)]
    pub(super) fn prepare<S: Simd>(&mut self, simd: S, streamed: &Quarter, avoided: Diagonals) {
        let block = &self.block;
        let mut rows = streamed.rows().iter().rev();
        let spared = &mut self.spared;
        for entries in &mut self.tables {
            // The possible values of the byte's two nibbles. One without a row is always 0, and attacks nothing.
            let mut open = [1; 2];
            for (spared, open) in spared.iter_mut().zip(&mut open) {
                spared[0] = block.present;
                let Some(row) = rows.next() else { continue };
                *open = u32::from(streamed.columns() & !row.attacked(avoided));
                // The `%` here and in the next loop never wrap: they remove bounds checks.
                debug_assert!(*open >> MAX_COLUMNS == 0);
                for column in ones(*open) {
                    let [rising, falling] = row.diagonals_at(column);
                    let hit = Bits::load(simd, &block.users[rising]).or(Bits::load(simd, &block.users[falling]));
                    Bits::load(simd, &block.present).and_not(hit).store(&mut spared[column % MAX_COLUMNS]);
                }
            }
            for high in ones(open[1]) {
                let by_high = Bits::load(simd, &spared[1][high % MAX_COLUMNS]);
                for low in ones(open[0]) {
                    let by_low = Bits::load(simd, &spared[0][low % MAX_COLUMNS]);
                    by_high.and(by_low).store(&mut entries[(high * MAX_COLUMNS + low) % 256]);
                }
            }
        }
        self.tables[0][PADDING_WORD as usize] = Line::default();
    }

    /// The placements that survive the queens in bytes `FROM..TO` of the code in `words`.
    #[inline(always)]
    pub(super) fn of<S: Simd, const FROM: usize, const TO: usize>(&self, simd: S, words: &[u32]) -> Bits<S> {
        let mut survivors = Bits::splat(simd, !0);
        for pair in FROM..TO {
            // `% 256` picks out one byte.
            let byte = (words[pair / 4] >> (8 * (pair % 4))) as usize % 256;
            survivors = survivors.and(Bits::load(simd, &self.tables[pair][byte]));
        }
        survivors
    }
}
