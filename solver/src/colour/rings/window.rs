//! The positions of the window that slides along a ring.

use nqueens_common::Ring;

use crate::colour::cells::quarter::{PARITIES, Parity, Shape};

/// One position of the sliding window.
#[derive(Clone, Copy)]
pub(super) struct Window {
    /// The queens on its row set, and the others.
    pub(super) teams: [Team; 2],
    /// How many row sets of the ring it stands for.
    pub(super) images: u32,
}

/// The queens of one colour, followed from window to window. A step of one row swaps the colours, but a team keeps its
/// columns.
#[derive(Clone, Copy)]
pub(super) struct Team {
    pub(super) colour: Parity,
    pub(super) rows: u32,
}

impl Window {
    /// The windows of `ring`, in the order of sliding.
    pub(super) fn all(ring: Ring) -> Vec<Self> {
        let size = ring.size();
        let window = |(step, (rows, images)): (usize, (u32, u32))| {
            // An odd board's window slides by two rows, which keeps the colours.
            let colour = if size.get().is_multiple_of(2) { PARITIES[step % 2] } else { Parity::Even };
            Self { teams: [Team { colour, rows }, Team { colour: colour.other(), rows: rows ^ size.mask() }], images }
        };
        ring.windows().into_iter().enumerate().map(window).collect()
    }

    /// The shapes of its four quarters.
    pub(super) fn quarters(self) -> [[Shape; 2]; 2] {
        self.teams.map(|team| PARITIES.map(|parity| Shape::new(team.rows, parity)))
    }
}

impl Team {
    /// Whether the two differ only by a shift, and so have the same counts.
    pub(super) fn is_shift_of(self, other: Self) -> bool {
        self.shifted_to_top() == other.shifted_to_top()
    }

    /// Its rows, as far up as they go with the queens on even squares. Odd queens on rows 0b10100 and even queens on
    /// 0b01010 both give 0b1010.
    fn shifted_to_top(self) -> u64 {
        let as_even = u64::from(self.rows) << self.colour as u32;
        as_even.unbounded_shr(as_even.trailing_zeros() / 2 * 2)
    }
}
