//! Boards with the same number of empty rows, as one array for each field.

use crate::simd::ops::{MAX_LANES, Register, Simd};

/// The most boards in one pass. A batch and its children should fit the first-level cache.
pub(super) const BATCH: usize = 512;

/// A stack is worked on as soon as it holds a batch. So it has less than one when a pass adds at most one more.
const CAPACITY: usize = 2 * BATCH;

/// The length of each array. One spare vector takes the stores that reach past the top. The other 20 keep the arrays
/// from lying nearly a multiple of 4 KiB apart, where the CPU makes a load from one wait for stores to another.
const SLOTS: usize = CAPACITY + 21 * MAX_LANES;

/// One board, or one in each lane of a vector.
#[derive(Clone, Copy)]
pub(super) struct Node<V> {
    /// The columns with no queen: one for each empty row.
    pub(super) open: V,
    /// The squares of the next row that are attacked along one kind of diagonal, as in [`nqueens_common::Prefix`].
    pub(super) left: V,
    /// The same for the other kind.
    pub(super) right: V,
    /// The choices that led here, in searches that keep them: see [`super::path`].
    pub(super) path: V,
}

#[repr(align(64))]
pub(super) struct Stack {
    open: [u32; SLOTS],
    left: [u32; SLOTS],
    right: [u32; SLOTS],
    path: [u32; SLOTS],
    pub(super) len: usize,
}

impl Stack {
    pub(super) fn new() -> Self {
        Self { open: [0; SLOTS], left: [0; SLOTS], right: [0; SLOTS], path: [0; SLOTS], len: 0 }
    }

    pub(super) fn push(&mut self, node: Node<u32>) {
        self.open[self.len] = node.open;
        self.left[self.len] = node.left;
        self.right[self.len] = node.right;
        self.path[self.len] = node.path;
        self.len += 1;
    }

    pub(super) fn paths(&self) -> &[u32] {
        &self.path[..self.len]
    }

    /// Fills the vector above the top with boards that have no open column, and so no children.
    #[inline(always)]
    pub(super) fn pad(&mut self) {
        self.open[self.len..][..MAX_LANES].fill(0);
    }

    /// Reads a vector of boards. One assertion, here and in `store`, replaces a bounds check for each array.
    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S, at: usize) -> Node<S::Register> {
        assert!(at <= CAPACITY);
        Node {
            open: simd.load(&self.open[at..]),
            left: simd.load(&self.left[at..]),
            right: simd.load(&self.right[at..]),
            path: simd.load(&self.path[at..]),
        }
    }

    /// Writes the boards in the mask `lanes` from `at` on, and returns where they end. The rest of a whole vector is
    /// overwritten with unspecified values.
    #[inline(always)]
    pub(super) fn store<V: Register, const PATHS: bool>(&mut self, at: usize, nodes: Node<V>, lanes: u32) -> usize {
        assert!(at <= CAPACITY);
        nodes.open.compress(lanes).store(&mut self.open[at..]);
        nodes.left.compress(lanes).store(&mut self.left[at..]);
        nodes.right.compress(lanes).store(&mut self.right[at..]);
        if PATHS {
            nodes.path.compress(lanes).store(&mut self.path[at..]);
        }
        at + lanes.count_ones() as usize
    }
}
