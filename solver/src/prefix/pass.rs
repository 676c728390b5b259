//! The inner loop: one more queen on each board of a batch.
//!
//! ```text
//! for each board in the batch:
//!     child = the board with a queen on the next row's free square number `choice`
//!     push the child, unless it has an empty row or column in which every square is attacked
//!     keep the board in the batch if its next row has a further free square
//! ```

use super::stack::{Node, Stack};
use super::vector::ops::Vector;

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
    #[inline(always)]
    pub(super) fn run<V: Vector>(self) {
        match self.rows {
            1 => self.with_rows::<V, 1>(),
            2 => self.with_rows::<V, 2>(),
            3 => self.with_rows::<V, 3>(),
            4 => self.with_rows::<V, 4>(),
            _ => self.with_rows::<V, MANY_ROWS>(),
        }
    }

    #[inline(always)]
    fn with_rows<V: Vector, const ROWS: u32>(self) {
        // Nearly all passes take one of the first three squares. A constant `choice` unrolls the loop in `branch`.
        match self.choice {
            0 => self.with_choice::<V, ROWS>(0),
            1 => self.with_choice::<V, ROWS>(1),
            2 => self.with_choice::<V, ROWS>(2),
            choice => self.with_choice::<V, ROWS>(choice),
        }
    }

    #[inline(always)]
    fn with_choice<V: Vector, const ROWS: u32>(self, choice: u32) {
        let Self { parents, first, children, path_step, .. } = self;
        let (mut at, end) = (first, parents.len);
        let (mut kept, mut pushed) = (first, children.len);
        parents.pad();
        // Each vector is stored one iteration late, which hides the latency of its lane mask and its shuffle.
        let [mut child, mut parent] = branch::<V, ROWS>(parents.load(at), choice, path_step);
        loop {
            at += V::LANES;
            if at >= end {
                break;
            }
            let next = branch::<V, ROWS>(parents.load(at), choice, path_step);
            pushed = children.store::<V, PATHS>(pushed, child.0, child.1);
            kept = parents.store::<V, PATHS>(kept, parent.0, parent.1);
            [child, parent] = next;
        }
        children.len = children.store::<V, PATHS>(pushed, child.0, child.1);
        parents.len = parents.store::<V, PATHS>(kept, parent.0, parent.1);
    }
}

/// Puts a queen on free square number `choice` of each board. Returns the children that are worth searching, and the
/// parents that have a further free square.
///
/// For free squares 0b1_0110 and `choice` 1, `untried` is 0b1_0100, `later` is 0b1_0000 and `queen` is 0b100.
#[inline(always)]
fn branch<V: Vector, const ROWS: u32>(parent: Node<V>, choice: u32, path_step: u32) -> [Selection<V>; 2] {
    let mut untried = parent.open.and_not(parent.left.or(parent.right));
    for _ in 0..choice {
        untried = untried.without_lowest_bit();
    }
    let later = untried.without_lowest_bit();
    let queen = untried.and_not(later);
    let child = Node {
        open: parent.open.and_not(queen),
        left: parent.left.or(queen).shift_left(),
        right: parent.right.or(queen).shift_right(),
        path: parent.path.add(V::splat(path_step)),
    };
    [Selection(child, viable_lanes::<V, ROWS>(child)), Selection(parent, later.nonzero_lanes())]
}

/// The lanes whose boards, with `ROWS` empty rows, may yet be completed. For one row the answer is exact.
#[inline(always)]
fn viable_lanes<V: Vector, const ROWS: u32>(Node { open, mut left, mut right, .. }: Node<V>) -> u32 {
    // The minimum of the rows' masks of free squares is zero exactly if one of them is.
    let mut least_free = open.and_not(left.or(right));
    // The open columns that are attacked in every row so far.
    let mut unreachable = open.and(left.or(right));
    for _ in 1..if ROWS == MANY_ROWS { TESTED_ROWS } else { ROWS } {
        (left, right) = (left.shift_left(), right.shift_right());
        let attacked = left.or(right);
        least_free = least_free.min(open.and_not(attacked));
        unreachable = unreachable.and(attacked);
    }
    match ROWS {
        1 | MANY_ROWS => least_free.nonzero_lanes(),
        _ => least_free.nonzero_lanes() & !unreachable.nonzero_lanes(),
    }
}
