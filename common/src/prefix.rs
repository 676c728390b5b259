//! The placements of the first rows, which the prefix method sums over.

use std::ops::{ControlFlow, Range};

use crate::BoardSize;

/// Queens on the first rows, as the squares of the next row that they attack. Bit `i` is column `i`.
///
/// Different placements can have the same masks, so a prefix is never a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Prefix {
    /// The columns taken: one for each queen placed.
    pub columns: u32,
    /// Attacked along diagonals that move to higher columns: shifted left at each row.
    pub left: u32,
    /// Attacked along diagonals that move to lower columns: shifted right at each row.
    pub right: u32,
    /// 2 if the prefix also stands for its mirror image, else 1.
    pub weight: u32,
}

impl Prefix {
    /// The board with no queen.
    pub const EMPTY: Self = Self { columns: 0, left: 0, right: 0, weight: 1 };

    /// The squares of the next row that no queen attacks.
    #[inline]
    pub fn free(self, size: BoardSize) -> u32 {
        size.mask() & !(self.columns | self.left | self.right)
    }

    /// This prefix with a queen in `column` of the next row, if that square is free.
    #[inline]
    pub fn place(self, size: BoardSize, column: u32) -> Option<Self> {
        let queen = 1u32.unbounded_shl(column) & self.free(size);
        (queen != 0).then(|| Self {
            columns: self.columns | queen,
            left: ((self.left | queen) << 1) & size.mask(),
            right: (self.right | queen) >> 1,
            weight: self.weight,
        })
    }
}

/// The prefixes of a plan, numbered by the columns of their last `rows` queens, read in base N.
#[derive(Clone, Debug)]
pub(crate) struct PrefixTree {
    size: BoardSize,
    /// `None` if the fixed first rows attack each other.
    root: Option<Prefix>,
    rows: u32,
}

impl PrefixTree {
    pub(crate) fn new(size: BoardSize, first_rows: &[u32], rows: u32) -> Self {
        let root = first_rows.iter().try_fold(Prefix::EMPTY, |prefix, &column| prefix.place(size, column));
        Self { size, root, rows }
    }

    /// The numbers that a prefix can have.
    pub(crate) fn interval(&self) -> Range<u64> {
        0..self.root.map_or(0, |_| self.span(self.rows))
    }

    /// Shows `visitor` the prefixes whose numbers are in `range`, in order, until it breaks.
    pub(crate) fn visit(
        &self,
        range: &Range<u64>,
        visitor: &mut impl FnMut(Prefix) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        match self.root {
            Some(root) if !range.is_empty() => self.descend(root, self.rows, 0, range, visitor),
            _ => ControlFlow::Continue(()),
        }
    }

    fn descend(
        &self,
        prefix: Prefix,
        rows_left: u32,
        first: u64,
        range: &Range<u64>,
        visitor: &mut impl FnMut(Prefix) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if rows_left == 0 {
            return visitor(prefix);
        }
        let span = self.span(rows_left - 1);
        let low = range.start.saturating_sub(first) / span;
        let high = (range.end - first).div_ceil(span);
        for column in low..high.min(self.size.get().into()) {
            if let Some(child) = self.child(prefix, column as u32) {
                self.descend(child, rows_left - 1, first + column * span, range, visitor)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// The first queen off the centre column has to stand left of it, and counts for its mirror image too.
    fn child(&self, prefix: Prefix, column: u32) -> Option<Prefix> {
        let child = prefix.place(self.size, column)?;
        let symmetric_so_far = self.root == Some(Prefix::EMPTY) && prefix.weight == 1;
        let opposite = self.size.get() - 1 - column;
        if !symmetric_so_far || column == opposite {
            return Some(child);
        }
        (column < opposite).then_some(Prefix { weight: 2, ..child })
    }

    fn span(&self, rows: u32) -> u64 {
        u64::from(self.size.get()).pow(rows)
    }
}
