//! Counts the solutions that a rotation leaves unchanged, which give the number of unique solutions.

use std::num::NonZero;
use std::sync::Mutex;
use std::thread;

use nqueens_common::{BoardSize, Count};

/// How many solutions of a board look the same after a rotation.
///
/// ```
/// use nqueens_solver::{BoardSize, Symmetric};
///
/// let symmetric = Symmetric::count(BoardSize::new(12)?);
/// assert_eq!(symmetric, Symmetric { half_turn: 80, quarter_turn: 8 });
/// assert_eq!(symmetric.unique(nqueens_solver::count(12)?)?, 1787);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symmetric {
    /// The solutions that a half turn leaves unchanged. They include those of `quarter_turn`.
    pub half_turn: Count,
    /// The solutions that a quarter turn leaves unchanged.
    pub quarter_turn: Count,
}

/// A total that cannot be the number of solutions of the board: they would not fall into whole classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{all} cannot be the number of solutions: with {} fixed by a half turn and {} by a quarter turn, \
     they do not fall into whole classes of 8 images",
    symmetric.half_turn,
    symmetric.quarter_turn
)]
pub struct ImpossibleTotal {
    all: Count,
    symmetric: Symmetric,
}

impl Symmetric {
    /// Counts them, on all cores. The time grows about threefold with each step of N.
    pub fn count(size: BoardSize) -> Self {
        let start = Pairs::centre(size);
        Self { half_turn: start.half_turn_on_all_cores(), quarter_turn: start.quarter_turn().into() }
    }

    /// The number of classes under rotation and reflection, given the number of `all` solutions.
    ///
    /// By Burnside's lemma, it is the mean number of solutions that each of the 8 symmetries leaves unchanged.
    ///
    /// # Errors
    ///
    /// If that mean is not a whole number, which shows that `all` is wrong.
    pub fn unique(self, all: Count) -> Result<Count, ImpossibleTotal> {
        // A reflection fixes no solution, except the only one of N = 0 or 1. Those are the boards where `half_turn` is
        // 1: on all others, its solutions come in mirror pairs.
        let reflection = Count::from(self.half_turn == 1);
        [all, self.half_turn, self.quarter_turn, self.quarter_turn, 4 * reflection]
            .into_iter()
            .try_fold(0, Count::checked_add)
            .filter(|fixed| fixed % 8 == 0)
            .map(|fixed| fixed / 8)
            .ok_or(ImpossibleTotal { all, symmetric: self })
    }
}

/// A board whose queens are placed in pairs, opposite each other across the centre.
#[derive(Clone, Copy)]
struct Pairs {
    /// The number of the last row and column.
    last: u32,
    /// The columns with no queen.
    open: u32,
    /// Bit `row + column` for each queen.
    rising: u64,
    /// Bit `last - row + column` for each queen.
    falling: u64,
}

impl Pairs {
    /// The starting board: empty, except for the queen that an odd board must have in its centre.
    fn centre(size: BoardSize) -> Self {
        let last = size.get().saturating_sub(1);
        let centre = (size.get() % 2) << (last / 2);
        // On either long diagonal, a queen would attack its own opposite.
        Self { last, open: size.mask() & !centre, rising: 1 << last, falling: 1 << last }
    }

    /// The open columns that no queen attacks in `row`. Each shift brings the diagonal through column `c` to bit `c`.
    fn free_columns(self, row: u32) -> impl Iterator<Item = u32> {
        set_bits(self.open & !(self.rising >> row | self.falling >> (self.last - row)) as u32)
    }

    fn with_pair(self, row: u32, column: u32) -> Self {
        let (queen, opposite) = (1u64 << column, 1u64 << (self.last - column));
        let opposite_row = self.last - row;
        Self {
            last: self.last,
            open: self.open & !(queen | opposite) as u32,
            rising: self.rising | queen << row | opposite << opposite_row,
            falling: self.falling | queen << opposite_row | opposite << row,
        }
    }

    fn half_turn_on_all_cores(self) -> Count {
        let rows = self.open.count_ones() / 2;
        if rows < 2 {
            return self.half_turn(rows).into();
        }
        // The first queen stays left of the centre, and counts for its mirror image too.
        let firsts = self.free_columns(rows - 1).take_while(|&column| column < rows);
        let starts = Mutex::new(firsts.flat_map(|column| {
            let first = self.with_pair(rows - 1, column);
            first.free_columns(rows - 2).map(move |column| first.with_pair(rows - 2, column))
        }));
        let next = || starts.lock().expect("no thread panics").next();
        let work = || std::iter::from_fn(next).map(|start| Count::from(start.half_turn(rows - 2))).sum::<Count>();
        thread::scope(|scope| {
            // If the system refuses a thread, the others take its share.
            let helpers: Vec<_> = (1..thread::available_parallelism().map_or(1, NonZero::get))
                .filter_map(|_| thread::Builder::new().spawn_scoped(scope, work).ok())
                .collect();
            let own = work();
            2 * (own + helpers.into_iter().map(|helper| helper.join().expect("no thread panics")).sum::<Count>())
        })
    }

    /// The ways to fill the first `rows` rows and their opposites. The middle goes first, as it attacks the most.
    fn half_turn(self, rows: u32) -> u64 {
        match rows {
            0 => 1,
            1 => self.free_columns(0).count() as u64,
            _ => self.free_columns(rows - 1).map(|column| self.with_pair(rows - 1, column).half_turn(rows - 1)).sum(),
        }
    }

    /// The ways to fill the board four queens at a time, each a quarter turn from the last. That keeps the set of empty
    /// rows equal to the set of open columns.
    fn quarter_turn(self) -> u64 {
        if self.open == 0 {
            return 1;
        }
        let row = self.open.trailing_zeros();
        let with_four = |column| self.with_pair(row, column).with_pair(column, self.last - row);
        self.free_columns(row).map(|column| with_four(column).quarter_turn()).sum()
    }
}

/// The positions of the bits of `set`, from the lowest.
fn set_bits(mut set: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = NonZero::new(set)?.trailing_zeros();
        // Clears the lowest set bit: 0b1010 & 0b1001 = 0b1000.
        set &= set - 1;
        Some(lowest)
    })
}

#[cfg(test)]
mod tests {
    use nqueens_common::published;

    use super::*;

    /// From N = 0: OEIS A033148 and A002562.
    const QUARTER_TURN: [Count; 30] =
        [1, 1, 0, 0, 2, 2, 0, 0, 0, 0, 0, 0, 8, 8, 0, 0, 64, 128, 0, 0, 480, 704, 0, 0, 3328, 3264, 0, 0, 32896, 43776];
    const UNIQUE: [Count; 21] = [
        1, 1, 0, 0, 1, 2, 1, 6, 12, 46, 92, 341, 1787, 9233, 45752, 285053, 1846955, 11977939, 83263591, 621012754,
        4878666808,
    ];

    #[test]
    fn published_counts() {
        for n in 0..UNIQUE.len() {
            let size = BoardSize::new(n as u32).unwrap();
            let symmetric = Symmetric::count(size);
            assert_eq!(
                symmetric,
                Symmetric { half_turn: published::half_turn(size), quarter_turn: QUARTER_TURN[n] },
                "N = {n}"
            );
            assert_eq!(symmetric.unique(published::total(size).unwrap()), Ok(UNIQUE[n]), "N = {n}");
        }
    }

    #[test]
    fn published_quarter_turns_of_large_boards() {
        for (n, expected) in (0..).zip(QUARTER_TURN) {
            assert_eq!(Count::from(Pairs::centre(BoardSize::new(n).unwrap()).quarter_turn()), expected, "N = {n}");
        }
    }

    #[test]
    fn a_wrong_total_is_refused_with_the_numbers() {
        let symmetric = Symmetric { half_turn: 80, quarter_turn: 8 };
        let message = symmetric.unique(14_202).unwrap_err().to_string();
        assert!(message.contains("14202") && message.contains("80 fixed by a half turn and 8 by"), "{message}");
        assert!(symmetric.unique(Count::MAX).is_err());
    }
}
