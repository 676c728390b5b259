//! Rules out column sets that are too narrow for a colour's queens to find diagonals of their own.
//!
//! With V(S) the sum of the squared distances of S's members from their mean, k queens of one colour on rows R and
//! columns C need V(R) + V(C) >= k(k^2 - 1)/3. Distances from the middle of the board are never less in sum, and add
//! up over the two halves of C, so they stand in for V(C).

use nqueens_common::BoardSize;

use super::quarter::{Columns, Parity};
use crate::colour::bits::ones;

/// Four times the sum of the squared distances of the columns in `set` from the middle of the board.
pub(crate) fn spread(size: BoardSize, parity: Parity, set: Columns) -> u32 {
    ones(set.into()).map(|j| (2 * (2 * j as u32 + parity as u32) + 1).abs_diff(size.get()).pow(2)).sum()
}

/// The least [`spread`] that the columns of one colour's queens on `rows` can have.
pub(crate) fn least_spread(rows: u32) -> u32 {
    let k = rows.count_ones() as usize;
    // Both sides are times k, to stay whole: equality does occur.
    (4 * (k * needed(k)).saturating_sub(k_times_v(rows))).div_ceil(k.max(1)) as u32
}

/// How near a colour on `rows` comes to the bound with columns of average spread: 1 is on it.
pub(crate) fn crowding(size: BoardSize, rows: u32) -> f64 {
    let (n, k) = (f64::from(size.get()), rows.count_ones().max(1) as usize);
    needed(k) as f64 / (k_times_v(rows) as f64 / k as f64 + k as f64 * n * n / 12.0)
}

fn needed(queens: usize) -> usize {
    (queens.pow(3) - queens) / 3
}

fn k_times_v(rows: u32) -> usize {
    let (sum, squares) = ones(rows).fold((0, 0), |(sum, squares), row| (sum + row, squares + row * row));
    rows.count_ones() as usize * squares - sum * sum
}
