//! The weight of a column set. Transposing a solution swaps its row set with its column set, so only one of the two
//! needs counting, at double weight.

use std::cmp::Ordering;

use nqueens_common::BoardSize;

use super::quarter::{Columns, Parity};

/// The weights of the column sets that go with one row set.
#[derive(Clone, Copy)]
pub(crate) struct Weights {
    size: BoardSize,
    /// That of the row set. A column set has weight 0, 1 or 2 as its own order is below, equal to or above this.
    order: Order,
}

/// order(S) of `docs/algorithm.md`: a pair of halves. The first is in the high bits, so that comparing the numbers
/// compares the pairs, without a branch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Order(i64);

impl Order {
    /// Below that of any set, in its first half too. An `Option` would put a branch in the sums.
    const LOWEST: Self = Self(-1);

    fn new(first: Columns, second: Columns) -> Self {
        Self(i64::from(first) << Columns::BITS | i64::from(second))
    }

    fn first(self) -> i64 {
        self.0 >> Columns::BITS
    }
}

/// What one half of a column set tells about the whole set's weight.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Standing {
    /// The weight is 0, whatever the other half.
    Out,
    /// The weight depends on the other half.
    Tied,
    /// If the other half is `Above` too, the weight is twice the product of their `images`, each 1 or 2.
    Above { images: u32 },
}

impl Weights {
    /// With no `rows`, every column set is above, and has weight 2.
    pub(crate) fn new(size: BoardSize, rows: Option<u32>) -> Self {
        Self {
            size,
            order: rows.map_or(Order::LOWEST, |rows| order(size, [Parity::Even.pack(rows), Parity::Odd.pack(rows)])),
        }
    }

    pub(crate) fn standing(self, parity: Parity, set: Columns) -> Standing {
        let Some(rank) = rank(self.size, parity, set) else { return Standing::Out };
        match i64::from(rank).cmp(&self.order.first()) {
            Ordering::Less => Standing::Out,
            Ordering::Equal => Standing::Tied,
            Ordering::Greater => Standing::Above { images: images(self.size, parity, set) },
        }
    }

    /// The weight of the column set with these even and odd halves.
    #[inline]
    pub(crate) fn of(self, [even, odd]: [Columns; 2]) -> u32 {
        // An `Ordering` is -1, 0 or 1 as an integer, so adding 1 gives the weight.
        (order(self.size, [even, odd]).cmp(&self.order) as i32 + 1) as u32 * images(self.size, Parity::Even, even)
    }
}

/// How many column sets each one with this half is counted for: 0, 1 or 2.
///
/// Mirroring an odd board keeps the colours and the rows, so the lesser of two mirror images counts for both. The even
/// half decides, because halving the sliced side saves the most.
pub(crate) fn images(size: BoardSize, parity: Parity, set: Columns) -> u32 {
    if size.get().is_multiple_of(2) || parity == Parity::Odd {
        return 1;
    }
    (mirror(size, parity, set).cmp(&set) as i32 + 1) as u32
}

/// A key that is the same for all the images of a set of rows or columns under reflection.
#[inline]
fn order(size: BoardSize, [even, odd]: [Columns; 2]) -> Order {
    if size.get() % 2 == 1 {
        return Order::new(odd, even).min(Order::new(mirror(size, Parity::Odd, odd), mirror(size, Parity::Even, even)));
    }
    let (u, v) = (min_with_complement(size, odd), min_with_complement(size, mirror(size, Parity::Even, even)));
    Order::new(u.min(v), u.max(v))
}

/// A key for one half: the higher it is, the more row sets give it weight. It is `None` if none does.
pub(crate) fn rank(size: BoardSize, parity: Parity, set: Columns) -> Option<Columns> {
    let rank = match (size.get() % 2, parity) {
        (0, Parity::Even) => min_with_complement(size, mirror(size, parity, set)),
        (0, Parity::Odd) => min_with_complement(size, set),
        (_, Parity::Even) => Columns::MAX,
        (_, Parity::Odd) => set.min(mirror(size, parity, set)),
    };
    (images(size, parity, set) > 0).then_some(rank)
}

/// On an even board, the lesser of a half and its complement.
fn min_with_complement(size: BoardSize, set: Columns) -> Columns {
    set.min(set ^ Parity::Odd.all(size))
}

/// The mirror image of a half: of five columns, 0b00011 becomes 0b11000. On an even board it has the other parity.
pub(crate) fn mirror(size: BoardSize, parity: Parity, set: Columns) -> Columns {
    /// x86-64 has no instruction that reverses bits.
    static REVERSED: [u8; 256] = {
        let (mut bytes, mut byte) = ([0; 256], 0);
        while byte < 256 {
            bytes[byte] = (byte as u8).reverse_bits();
            byte += 1;
        }
        bytes
    };
    let reversed = Columns::from_be_bytes(set.to_le_bytes().map(|byte| REVERSED[usize::from(byte)]));
    // Reversing all 16 bits leaves the columns at the top, so shift them back down.
    (u32::from(reversed) << parity.column_count(size) >> Columns::BITS) as Columns
}
