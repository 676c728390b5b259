//! How often a column set counts, given that transposing a solution swaps its row set with its column set.

use nqueens_common::BoardSize;

use super::quarter::{Columns, Parity};

/// The weights of the column sets that go with one row set.
#[derive(Clone, Copy)]
pub(super) struct Weights {
    size: BoardSize,
    /// The row set's place in the order. A column set before it has weight 0, level with it 1, and after it 2.
    order: (Columns, Columns),
}

/// What one half of a column set says of the whole set's weight.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    /// The weight is 0, whatever the other half.
    Out,
    /// It takes the other half to tell.
    Tied,
    /// If the other half is clear too, the weight is [`Weights::when_clear`].
    Clear,
}

impl Weights {
    pub(super) fn new(size: BoardSize, rows: u32) -> Self {
        Self { size, order: order(size, [Parity::Even.pack(rows), Parity::Odd.pack(rows)]) }
    }

    pub(super) fn standing(self, parity: Parity, set: Columns) -> Standing {
        let rank = match (self.size.get() % 2, parity) {
            (0, _) => rank(self.size, parity, set),
            (_, Parity::Even) => return Standing::Clear,
            _ if self.mirror_images(set) == 0 => return Standing::Out,
            _ => set,
        };
        match rank.cmp(&self.order.0) {
            std::cmp::Ordering::Less => Standing::Out,
            std::cmp::Ordering::Equal => Standing::Tied,
            std::cmp::Ordering::Greater => Standing::Clear,
        }
    }

    /// The weight of the column set with these even and odd halves.
    pub(super) fn of(self, [even, odd]: [Columns; 2]) -> u32 {
        (order(self.size, [even, odd]).cmp(&self.order) as i32 + 1) as u32 * self.mirror_images(odd)
    }

    /// The weight of a column set with two clear halves.
    pub(super) fn when_clear(self, odd: Columns) -> u32 {
        2 * self.mirror_images(odd)
    }

    /// Mirroring an odd board keeps the colours and the rows, so the lesser odd half stands for its image too.
    fn mirror_images(self, odd: Columns) -> u32 {
        if self.size.get().is_multiple_of(2) {
            return 1;
        }
        (mirror(self.size, Parity::Odd, odd).cmp(&odd) as i32 + 1) as u32
    }
}

/// A key that is the same for all the images of a set of rows or columns under reflection.
fn order(size: BoardSize, [even, odd]: [Columns; 2]) -> (Columns, Columns) {
    if size.get() % 2 == 1 {
        return (odd, even).min((mirror(size, Parity::Odd, odd), mirror(size, Parity::Even, even)));
    }
    let (u, v) = (rank(size, Parity::Odd, odd), rank(size, Parity::Even, even));
    (u.min(v), u.max(v))
}

/// On an even board, the key of one half.
fn rank(size: BoardSize, parity: Parity, set: Columns) -> Columns {
    let set = if parity == Parity::Even { mirror(size, parity, set) } else { set };
    set.min(set ^ parity.all(size))
}

fn mirror(size: BoardSize, parity: Parity, set: Columns) -> Columns {
    set.reverse_bits().unbounded_shr(Columns::BITS - parity.lines(size) as u32)
}
