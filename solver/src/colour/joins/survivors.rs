//! Look-up tables that test one streamed placement against a whole block.

use crate::colour::bits::{Bits, Line, ones};
use crate::colour::cells::quarter::{Diagonals, MAX_COLUMNS, Quarter};
use crate::colour::lists::block::Block;
use crate::colour::lists::code::MAX_BYTES;
use crate::colour::simd::ops::Simd;

/// No placement survives a code that starts with this word, to pad with: it has two queens in one column.
pub(super) const PADDING_WORD: u32 = 0xff;

/// For each byte of a streamed code, and so for each two of its queens: the placements of a block that they spare.
pub(super) struct Survivors {
    tables: [[Line; 256]; MAX_BYTES],
    pub(super) block: Block,
}

impl Survivors {
    pub(super) fn new() -> Box<Self> {
        Box::new(Self { tables: [[Line::default(); 256]; MAX_BYTES], block: Block::empty() })
    }

    /// Fills the entries for the codes of `streamed` that avoid the diagonals in `avoided`.
    #[inline(always)]
    pub(super) fn prepare<S: Simd>(&mut self, simd: S, streamed: &Quarter, avoided: Diagonals) {
        let block = &self.block;
        let mut rows = streamed.rows().iter().rev();
        let mut spared = [[Line::default(); MAX_COLUMNS]; 2];
        for entries in &mut self.tables {
            // A nibble without a row is 0, and spares everything.
            let mut open = [1; 2];
            for (spared, open) in spared.iter_mut().zip(&mut open) {
                spared[0] = block.present;
                let Some(row) = rows.next() else { continue };
                *open = u32::from(streamed.columns() & !row.attacked(avoided));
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
            let byte = (words[pair / 4] >> (8 * (pair % 4))) as usize % 256;
            survivors = survivors.and(Bits::load(simd, &self.tables[pair][byte]));
        }
        survivors
    }
}
