//! The weight of one column set, straight from the definitions in `docs/algorithm.md`, for spot checks.
//!
//! It works in board coordinates and shares no code with the weights that a count uses.

use std::cmp::Ordering;

use nqueens_common::{BoardSize, UnitsVersion};

const EVEN: u32 = 0x5555_5555;
const ODD: u32 = 0xaaaa_aaaa;

/// The weights of the column sets that go with one row set.
pub(crate) struct PlainWeights {
    size: BoardSize,
    units: UnitsVersion,
    order_of_rows: Option<(u32, u32)>,
}

impl PlainWeights {
    /// With no `rows`, t is always 2.
    pub(crate) fn new(size: BoardSize, units: UnitsVersion, rows: Option<u32>) -> Self {
        Self { size, units, order_of_rows: rows.map(|rows| order(size, units, rows)) }
    }

    /// t(R, C), times the number of mirror images that `columns` is counted for.
    pub(crate) fn of(&self, columns: u32) -> u32 {
        let twice_once_or_never = |ordering| match ordering {
            Ordering::Greater => 2,
            Ordering::Equal => 1,
            Ordering::Less => 0,
        };
        let transposed = twice_once_or_never(Some(order(self.size, self.units, columns)).cmp(&self.order_of_rows));
        if self.size.get().is_multiple_of(2) {
            return transposed;
        }
        transposed * twice_once_or_never(self.size.mirror(columns & EVEN).cmp(&(columns & EVEN)))
    }
}

/// order(S).
fn order(size: BoardSize, units: UnitsVersion, set: u32) -> (u32, u32) {
    let is_odd_board = size.get() % 2 == 1;
    let (u, v) = match units {
        UnitsVersion::Rings => {
            (class(size, (set & ODD) >> 1, size.get() / 2), class(size, set & EVEN, size.get().div_ceil(2)))
        }
        UnitsVersion::Plain if is_odd_board => {
            (set & ODD, set & EVEN).min((size.mirror(set) & ODD, size.mirror(set) & EVEN))
        }
        UnitsVersion::Plain => {
            let h = |half: u32| half.min(half ^ (ODD & size.mask()));
            (h(set & ODD), h(size.mirror(set & EVEN)))
        }
    };
    if is_odd_board { (u, v) } else { (u.min(v), u.max(v)) }
}

/// The class of a `half` that lies in the first `width` even bits. Leaving it unpacked changes no comparison.
fn class(size: BoardSize, half: u32, width: u32) -> u32 {
    let all = EVEN.unbounded_shr(32 - 2 * width);
    let complement = if size.get().is_multiple_of(2) { all } else { 0 };
    let reversed = half.reverse_bits().unbounded_shr(33 - 2 * width);
    let rotate = |half: u32, by: u32| (half >> (2 * by) | half.unbounded_shl(2 * (width - by))) & all;
    let rotations = (0..width).flat_map(|by| [rotate(half, by), rotate(reversed, by)]);
    rotations.map(|rotated| rotated.min(rotated ^ complement)).min().unwrap_or(0)
}
