//! The inner loop: one more queen on each board of a batch.
//!
//! ```text
//! for each board in the batch:
//!     child = the board with a queen on the next row's free square number `choice`
//!     push the child, unless it has an empty row or column in which every square is attacked
//!     keep the board in the batch if its next row has a further free square
//! ```

use super::stack::{Node, Stack};
use crate::simd::ops::{Register, Simd};

/// Stands for five or more empty rows, where testing them all costs more than it prunes.
const MANY_ROWS: u32 = u32::MAX;

/// How many of [`MANY_ROWS`] are tested for a free square. A fourth would drop only 4% of the steps.
const TESTED_ROWS: u32 = 3;

/// One pass over the top of a stack. `PATHS` says whether the children get paths.
pub(super) struct Pass<'a, const PATHS: bool> {
    /// From `first` up, boards whose next row has more than `choice` free squares.
    pub(super) parents: &'a mut Stack,
    pub(super) first: usize,
    pub(super) children: &'a mut Stack,
    /// The empty rows of a child: at least one.
    pub(super) rows: usize,
    /// Which free square to take, from 0 for the lowest column.
    pub(super) choice: u32,
    /// What that choice adds to a path.
    pub(super) path_step: u32,
}

/// A vector of boards, and the lanes that are worth storing.
struct Selection<V>(Node<V>, u32);

impl<const PATHS: bool> Pass<'_, PATHS> {
    pub(super) fn run<S: Simd>(self, simd: S) {
        simd.enter(
            #[inline(always)]
            || match self.rows {
                1 => self.with_rows::<S, 1>(simd),
                2 => self.with_rows::<S, 2>(simd),
                3 => self.with_rows::<S, 3>(simd),
                4 => self.with_rows::<S, 4>(simd),
                _ => self.with_rows::<S, MANY_ROWS>(simd),
            },
        )
    }

    #[inline(always)]
    fn with_rows<S: Simd, const ROWS: u32>(self, simd: S) {
        // Nearly all passes take one of the first three squares. A constant `choice` unrolls the loop in `branch`.
        match self.choice {
            0 => self.with_choice::<S, ROWS>(simd, 0),
            1 => self.with_choice::<S, ROWS>(simd, 1),
            2 => self.with_choice::<S, ROWS>(simd, 2),
            choice => self.with_choice::<S, ROWS>(simd, choice),
        }
    }

    #[inline(always)]
    fn with_choice<S: Simd, const ROWS: u32>(self, simd: S, choice: u32) {
        let Self { parents, first, children, path_step, .. } = self;
        let (mut at, end) = (first, parents.len);
        let (mut kept, mut pushed) = (first, children.len);
        parents.pad();
        // Each vector is stored one iteration late, which hides the latency of its lane mask and its shuffle.
        let [mut child, mut parent] = branch::<S, ROWS>(simd, parents.load(simd, at), choice, path_step);
        loop {
            at += S::LANES;
            if at >= end {
                break;
            }
            let next = branch::<S, ROWS>(simd, parents.load(simd, at), choice, path_step);
            pushed = children.store::<_, PATHS>(pushed, child.0, child.1);
            kept = parents.store::<_, PATHS>(kept, parent.0, parent.1);
            [child, parent] = next;
        }
        children.len = children.store::<_, PATHS>(pushed, child.0, child.1);
        parents.len = parents.store::<_, PATHS>(kept, parent.0, parent.1);
    }
}

/// Puts a queen on free square number `choice` of each board. Returns the children that are worth searching, and the
/// parents that have a further free square. Working out the untried squares again saves storing a fourth array.
///
/// For free squares 0b1_0110 and `choice` 1, `untried` is 0b1_0100, `later` is 0b1_0000 and `queen` is 0b100.
#[inline(always)]
fn branch<S: Simd, const ROWS: u32>(
    simd: S,
    parent: Node<S::Register>,
    choice: u32,
    path_step: u32,
) -> [Selection<S::Register>; 2] {
    let mut untried = parent.open.and_not(parent.left.or(parent.right));
    for _ in 0..choice {
        untried = without_lowest_bit(simd, untried);
    }
    let later = without_lowest_bit(simd, untried);
    let queen = untried.and_not(later);
    let child = Node {
        open: parent.open.and_not(queen),
        left: parent.left.or(queen).shift_left(1),
        right: parent.right.or(queen).shift_right(1),
        path: parent.path.wrapping_add(simd.splat(path_step)),
    };
    [Selection(child, viable_lanes::<S, ROWS>(child)), Selection(parent, nonzero_lanes::<S>(later))]
}

/// The lanes whose boards, with `ROWS` empty rows, may yet be completed. For one row the answer is exact.
#[inline(always)]
fn viable_lanes<S: Simd, const ROWS: u32>(Node { open, mut left, mut right, .. }: Node<S::Register>) -> u32 {
    // The minimum of the rows' masks of free squares is zero exactly if one of them is.
    let mut least_free = open.and_not(left.or(right));
    // The open columns that are attacked in every row so far.
    let mut unreachable = open.and(left.or(right));
    for _ in 1..if ROWS == MANY_ROWS { TESTED_ROWS } else { ROWS } {
        (left, right) = (left.shift_left(1), right.shift_right(1));
        let attacked = left.or(right);
        least_free = least_free.min(open.and_not(attacked));
        unreachable = unreachable.and(attacked);
    }
    match ROWS {
        1 | MANY_ROWS => nonzero_lanes::<S>(least_free),
        _ => nonzero_lanes::<S>(least_free) & unreachable.zero_lanes(),
    }
}

/// `x & (x - 1)` in each lane: 0b1010 & 0b1001 = 0b1000.
#[inline(always)]
fn without_lowest_bit<S: Simd>(simd: S, bits: S::Register) -> S::Register {
    bits.and(bits.wrapping_sub(simd.splat(1)))
}

#[inline(always)]
fn nonzero_lanes<S: Simd>(register: S::Register) -> u32 {
    register.zero_lanes() ^ ((1 << S::LANES) - 1)
}
