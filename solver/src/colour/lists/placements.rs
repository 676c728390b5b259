//! Lists a quarter's placements, in batches of any size.
//!
//! The search is depth first, so the codes come out in increasing order, but each step extends many partial placements
//! at once. It works on one word, the last eight rows. A placement of any earlier rows is a *stem*, and the search runs
//! once for each stem.

use std::ops::Range;
use std::sync::atomic::AtomicBool;

use super::code::Decoder;
use crate::cancel::{Cancelled, check_cancel};
use crate::colour::bits::ones;
use crate::colour::cells::quarter::{Columns, Diagonals, MAX_COLUMNS, Quarter, ROWS_PER_WORD, Row};
use crate::colour::checksum::{Checksum, sum_of_words};
use crate::simd::ops::{Register, Simd};

/// The partial placements that one step extends: enough to spread its overhead, while their children fit 8 KiB.
const PARENTS_PER_STEP: usize = 128;

/// What earlier queens mean for a row: their columns in the high 16 bits, and the columns they attack in the low 16.
type Obstacles = u32;

/// The placements of a quarter on some column sets.
pub(super) struct Placements<'a> {
    /// The rows after the stem.
    rows: &'a [Row],
    width: usize,
    extensions: Vec<Columns>,
    /// The stems that are still to be searched, last first.
    stems: Vec<Stem>,
    stem: Stem,
    /// For each of `rows`, decodes a placement of the earlier ones into its obstacles.
    obstacles: Vec<Decoder<Obstacles, 4>>,
    /// Level `i` holds placements of the first `i` rows.
    levels: Vec<Level>,
}

#[derive(Clone, Copy, Default)]
struct Stem {
    word: u32,
    columns: Columns,
    diagonals: Diagonals,
}

struct Level {
    words: Vec<u32>,
    /// The `words` that have not been extended or handed out yet.
    pending: Range<usize>,
}

impl<'a> Placements<'a> {
    pub(super) fn new(quarter: &'a Quarter, sets: &[Columns]) -> Self {
        let (stem_rows, rows) = quarter.rows().split_at(quarter.rows().len().saturating_sub(ROWS_PER_WORD));
        let obstacles_before = |(placed, next): (usize, &Row)| {
            Decoder::new(&rows[..placed], |row, column| {
                1 << (16 + column) | Obstacles::from(next.attacked(row.diagonals(column)))
            })
        };
        let obstacles = rows.iter().enumerate().map(obstacles_before).collect();
        let extensions = extensions(quarter, sets);
        let mut stems = Vec::new();
        Stem::default().grow(stem_rows, &extensions, &mut stems);
        stems.reverse();
        let levels = (0..=rows.len()).map(|_| Level { words: vec![0], pending: 0..0 }).collect();
        Self { rows, width: quarter.code_width(), extensions, stems, stem: Stem::default(), obstacles, levels }
    }

    /// Adds placements to `batch` until another would take it over `limit` words, or there are no more. Returns the
    /// checksum of the new words.
    pub(super) fn fill(
        &mut self,
        simd: impl Simd,
        batch: &mut Vec<u32>,
        limit: usize,
        cancel: &AtomicBool,
    ) -> Result<Checksum, Cancelled> {
        let mut checksum = Checksum::default();
        while batch.len() + self.width <= limit && !self.is_done() {
            check_cancel(cancel)?;
            let Some(depth) = self.levels.iter().rposition(|level| !level.pending.is_empty()) else {
                self.stem = self.stems.pop().expect("the search is not done");
                self.levels[0].pending = 0..1;
                continue;
            };
            let filled = batch.len();
            match &mut self.levels[depth..] {
                [parents, children, ..] => {
                    let (parents, obstacles) = (parents.take(PARENTS_PER_STEP), &self.obstacles[depth]);
                    let from_stem = self.stem.obstacles(self.rows[depth]);
                    let extensions = &self.extensions[..];
                    let free = move |parent: u32| {
                        let obstacles = obstacles.decode::<1>(parent.into()) | from_stem;
                        u32::from(extensions[(obstacles >> 16) as usize]) & !obstacles
                    };
                    simd.enter(
                        #[inline(always)]
                        move || children.fill(simd, parents, free),
                    );
                }
                last if self.width == 1 => batch.extend_from_slice(last[0].take(limit - batch.len())),
                last => {
                    let words = last[0].take((limit - batch.len()) / 2);
                    batch.extend(words.iter().flat_map(|&word| [word, self.stem.word]));
                }
            }
            checksum += sum_of_words(&batch[filled..]);
        }
        Ok(checksum)
    }

    pub(super) fn is_done(&self) -> bool {
        self.stems.is_empty() && self.levels.iter().all(|level| level.pending.is_empty())
    }
}

/// For every set of columns, the columns that can be added to it so that it stays a subset of one of `sets`.
/// If the only set is {0, 2}, then {} can gain 0 or 2, {0} can gain 2, and {1} nothing.
fn extensions(quarter: &Quarter, sets: &[Columns]) -> Vec<Columns> {
    let mut extensions = vec![0; usize::from(quarter.columns()) + 1];
    let mut queue = vec![0; extensions.len() + 1];
    queue[..sets.len()].copy_from_slice(sets);
    let (mut next, mut end) = (0, sets.len());
    while next < end {
        let set = queue[next];
        next += 1;
        for column in ones(set) {
            let subset = set ^ 1 << column;
            let known = &mut extensions[usize::from(subset)];
            // Always written, but kept only if the subset is new. That avoids a branch.
            queue[end] = subset;
            end += usize::from(*known == 0);
            *known |= 1 << column;
        }
    }
    extensions
}

impl Stem {
    fn obstacles(self, row: Row) -> Obstacles {
        Obstacles::from(self.columns) << 16 | Obstacles::from(row.attacked(self.diagonals))
    }

    fn grow(self, rows: &[Row], extensions: &[Columns], stems: &mut Vec<Self>) {
        let Some((row, rest)) = rows.split_first() else { return stems.push(self) };
        for column in ones(extensions[usize::from(self.columns)] & !row.attacked(self.diagonals)) {
            let (columns, diagonals) = (self.columns | 1 << column, self.diagonals | row.diagonals(column));
            Self { word: self.word << 4 | column as u32, columns, diagonals }.grow(rest, extensions, stems);
        }
    }
}

impl Level {
    fn take(&mut self, most: usize) -> &[u32] {
        let start = self.pending.start;
        self.pending.start = self.pending.end.min(start + most);
        &self.words[start..self.pending.start]
    }

    /// Replaces this level with the children of `parents`: one in each of a parent's `free` columns.
    ///
    /// Parent 0x20 with free columns 0b10_0010 gives 0x201 and 0x205. A whole register is stored, and the next store
    /// overwrites its unused lanes.
    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, parents: &[u32], free: impl Fn(u32) -> u32) {
        const MAX_CHILDREN: usize = PARENTS_PER_STEP * MAX_COLUMNS;
        self.words.resize(MAX_CHILDREN + MAX_COLUMNS, 0);
        let children = &mut self.words[..MAX_CHILDREN + MAX_COLUMNS];
        let mut count = 0;
        for &parent in parents {
            let (free, shifted) = (free(parent), simd.splat(parent).shift_left(4));
            for first in (0..MAX_COLUMNS).step_by(S::LANES) {
                let lanes = free >> first & ((1 << S::LANES) - 1);
                // `% MAX_CHILDREN` never wraps, and removes the bounds check. Only the root has 16 free columns.
                debug_assert!(count < MAX_CHILDREN);
                simd.members(lanes)
                    .or(shifted)
                    .or(simd.splat(first as u32))
                    .store(&mut children[count % MAX_CHILDREN..]);
                count += lanes.count_ones() as usize;
            }
        }
        self.pending = 0..count;
    }
}
