//! Separates the placements that use one diagonal from those that do not.

use super::code::Code;
use crate::colour::cells::quarter::Quarter;
use crate::simd::ops::{MAX_LANES, Register, Simd};

/// The words that are filtered in one step: one for each bit of [`Mark::kept`].
const GROUP: usize = u64::BITS as usize;

/// The words that an output needs beyond its input's length, because whole registers are stored.
pub(crate) const SLACK: usize = GROUP;

/// Filters and partitions lists of one quarter's codes.
pub(crate) struct Sieve {
    diagonals: [Crossings; 64],
    code_width: usize,
    /// A mark for each group of the last list that was filtered, and one for its remainder, even if that is empty.
    marks: Vec<Mark>,
}

/// Where one diagonal crosses a quarter's rows.
#[derive(Clone, Copy, Default)]
struct Crossings {
    /// The column where it crosses each row, in that row's nibble.
    columns: Code,
    /// 1 in the nibble of each row that it crosses.
    rows: Code,
}

/// What a filter kept of one group.
#[derive(Clone, Copy, Default)]
struct Mark {
    /// The words kept from earlier groups.
    kept_before: u32,
    /// A bit for each word of this group that was kept.
    kept: u64,
}

impl Sieve {
    pub(crate) fn new(quarter: &Quarter) -> Self {
        let mut diagonals = [Crossings::default(); 64];
        for (nibble, row) in quarter.rows().iter().rev().enumerate() {
            for column in 0..quarter.column_count() {
                for diagonal in row.diagonals_at(column) {
                    diagonals[diagonal].columns |= (column as Code) << (4 * nibble);
                    diagonals[diagonal].rows |= 1 << (4 * nibble);
                }
            }
        }
        Self { diagonals, code_width: quarter.code_width(), marks: Vec::new() }
    }

    /// How many of the quarter's rows cross `diagonal`.
    pub(crate) fn crossings(&self, diagonal: usize) -> u32 {
        self.diagonals[diagonal].rows.count_ones()
    }

    /// Copies the codes that avoid `diagonal` to `kept`, and returns their length in words.
    pub(crate) fn filter(&mut self, simd: impl Simd, diagonal: usize, words: &[u32], kept: &mut [u32]) -> usize {
        let crossings = self.diagonals[diagonal];
        self.marks.resize(self.marks.len().max(words.len() / GROUP + 1), Mark::default());
        match self.code_width {
            1 => crossings.filter::<_, 1>(simd, words, kept, &mut self.marks),
            _ => crossings.filter::<_, 2>(simd, words, kept, &mut self.marks),
        }
    }

    /// Translates `positions` in the last list that was filtered to positions in what was kept.
    ///
    /// The new position is the number of words kept before the old one. If a first group kept 0b1101, position 3
    /// becomes the number of ones in 0b101, which is 2.
    pub(crate) fn translate(&self, simd: impl Simd, positions: &[u32], translated: &mut [u32]) {
        let marks = &self.marks[..];
        simd.enter(
            #[inline(always)]
            move || {
                for (&position, translated) in positions.iter().zip(translated) {
                    let (mark, within) = (marks[position as usize / GROUP], position as usize % GROUP);
                    *translated = mark.kept_before + (mark.kept & ((1 << within) - 1)).count_ones();
                }
            },
        );
    }

    /// Moves the codes that use `diagonal` to the front, and returns their length in words. It takes as many at a time
    /// as `scratch` holds.
    pub(crate) fn partition(&self, simd: impl Simd, diagonal: usize, words: &mut [u32], scratch: &mut [u32]) -> usize {
        let (mut users, step) = (0, (scratch.len() - SLACK) / 2 * 2);
        for start in (0..words.len()).step_by(step) {
            let (done, rest) = words.split_at_mut(start);
            let len = rest.len().min(step);
            let new = match self.code_width {
                1 => self.diagonals[diagonal].partition::<_, 1>(simd, &mut rest[..len], scratch),
                _ => self.diagonals[diagonal].partition::<_, 2>(simd, &mut rest[..len], scratch),
            };
            // The last of the new users trade places with the first of the earlier others.
            let moved = new.min(start - users);
            done[users..][..moved].swap_with_slice(&mut rest[new - moved..new]);
            users += new;
        }
        users
    }
}

impl Crossings {
    fn filter<S: Simd, const WIDTH: usize>(
        self,
        simd: S,
        words: &[u32],
        kept: &mut [u32],
        marks: &mut [Mark],
    ) -> usize {
        simd.enter(
            #[inline(always)]
            move || {
                let test = DiagonalTest::<S, WIDTH>::new(simd, self);
                let (groups, rest) = words.as_chunks();
                let mut count = 0;
                for (group, mark) in groups.iter().zip(&mut *marks) {
                    *mark = Mark { kept_before: count as u32, kept: test.sift(simd, group, &mut kept[count..]) };
                    count += mark.kept.count_ones() as usize;
                }
                let mut last = [0; GROUP];
                last[..rest.len()].copy_from_slice(rest);
                let kept = test.sift(simd, &last, &mut kept[count..]) & ((1 << rest.len()) - 1);
                marks[groups.len()] = Mark { kept_before: count as u32, kept };
                count + kept.count_ones() as usize
            },
        )
    }

    fn partition<S: Simd, const WIDTH: usize>(self, simd: S, words: &mut [u32], scratch: &mut [u32]) -> usize {
        simd.enter(
            #[inline(always)]
            move || {
                let test = DiagonalTest::<S, WIDTH>::new(simd, self);
                let (mut users, mut others) = (0, 0);
                let whole = words.len() / S::LANES * S::LANES;
                for at in (0..whole).step_by(S::LANES) {
                    let register = simd.load(&words[at..]);
                    let avoiders = test.avoiders(register);
                    register.compress(avoiders ^ ((1 << S::LANES) - 1)).store(&mut words[users..]);
                    register.compress(avoiders).store(&mut scratch[others..]);
                    others += avoiders.count_ones() as usize;
                    users = at + S::LANES - others;
                }
                let mut last = [0; MAX_LANES];
                last[..words.len() - whole].copy_from_slice(&words[whole..]);
                let avoiders = test.avoiders(simd.load(&last));
                for (lane, &word) in last[..words.len() - whole].iter().enumerate() {
                    // Written to both outputs, of which only one advances. That avoids a branch.
                    (words[users], scratch[others]) = (word, word);
                    others += (avoiders >> lane & 1) as usize;
                    users = whole + lane + 1 - others;
                }
                words[users..].copy_from_slice(&scratch[..others]);
                users
            },
        )
    }
}

/// [`Crossings`] in registers, for codes of `WIDTH` words.
#[derive(Clone, Copy)]
struct DiagonalTest<S: Simd, const WIDTH: usize> {
    columns: S::Register,
    rows: S::Register,
}

impl<S: Simd, const WIDTH: usize> DiagonalTest<S, WIDTH> {
    #[inline(always)]
    fn new(simd: S, Crossings { columns, rows }: Crossings) -> Self {
        let repeat = |code: Code| [[code as u32, (code >> (32 * (WIDTH - 1))) as u32]; MAX_LANES / 2];
        Self { columns: simd.load(repeat(columns).as_flattened()), rows: simd.load(repeat(rows).as_flattened()) }
    }

    /// A mask of the lanes whose codes avoid the diagonal.
    ///
    /// XOR with `columns` turns the nibble of a queen on the diagonal into 0. Subtracting 1 from each crossed row's
    /// nibble then sets a top bit that was clear only if some such nibble is 0. With `columns` 0x25 and `rows` 0x11:
    ///
    /// ```text
    /// code   XOR    minus 0x11   new top bits
    /// 0x27   0x02   0x..f1       0x80           uses the diagonal
    /// 0x37   0x12   0x01         0x00           avoids it
    /// ```
    #[inline(always)]
    fn avoiders(self, words: S::Register) -> u32 {
        let distances = words.xor(self.columns);
        let borrows = distances.wrapping_sub(self.rows).and_not(distances);
        let lanes = borrows.and(self.rows.shift_left(3)).zero_lanes();
        debug_assert!(lanes >> S::LANES == 0, "`compress` would drop the extra bits");
        // A code of two words needs both: AND each pair of bits, then copy the answer to both. 0b11_01 gives 0b11_00.
        if WIDTH == 1 { lanes } else { (lanes & lanes >> 1 & 0x5555) * 0b11 }
    }

    /// Copies the codes of `group` that avoid the diagonal to `kept`, and returns a mask of their words.
    #[inline(always)]
    fn sift(self, simd: S, group: &[u32; GROUP], kept: &mut [u32]) -> u64 {
        let kept = &mut kept[..GROUP];
        let (mut marks, mut count) = (0, 0);
        for at in (0..GROUP).step_by(S::LANES) {
            let words = simd.load(&group[at..]);
            let avoiders = self.avoiders(words);
            words.compress(avoiders).store(&mut kept[count..]);
            count += avoiders.count_ones() as usize;
            marks |= u64::from(avoiders) << at;
        }
        marks
    }
}
