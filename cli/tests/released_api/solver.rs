//! `nqueens-solver` 0.1.0.

use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::iter::FusedIterator;
use std::str::FromStr;
use std::sync::atomic::AtomicBool;

use nqueens_common::{BoardSize, Count, KernelName, Method, SizeError, Task};
use nqueens_solver::{
    Board, BoardError, Boards, Cancelled, Counter, ImpossibleTotal, Kernel, MissingKernel, Square, Symmetric, count,
    count_with,
};

use crate::pins::Auto;

aliases! {
    nqueens_solver::BoardSize = nqueens_common::BoardSize;
    nqueens_solver::Count = nqueens_common::Count;
    nqueens_solver::KernelName = nqueens_common::KernelName;
    nqueens_solver::Method = nqueens_common::Method;
    nqueens_solver::SizeError = nqueens_common::SizeError;
    nqueens_solver::Task = nqueens_common::Task;
}

items! {
    count: fn(u32) -> Result<Count, SizeError>;
    count_with: fn(BoardSize, Method, Kernel) -> Count;
}

implements! {
    Board: Clone + Copy + Debug + Display + PartialEq + Eq + PartialOrd + Ord + Hash + FromStr<Err = BoardError> + Auto
}
members! { Board {
    fn new(&[u8]) -> Result<Self, BoardError>;
    fn size(&Self) -> BoardSize;
    fn columns(&Self) -> &[u8];
} }

variants! { non_exhaustive BoardError {
    Attack(Square, Square), OffBoard(Square, BoardSize), TooManyRows(usize), EmptyRow(usize),
    Unreadable(usize, String, BoardSize),
} }
implements! { BoardError: Clone + Debug + Display + Error + PartialEq + Eq + Auto }

fields! { Square { row: usize, column: usize } }
implements! { Square: Clone + Copy + Debug + Display + PartialEq + Eq + Hash + Auto }

implements! { Boards: Debug + Iterator<Item = Board> + FusedIterator + Auto }
members! { Boards {
    fn all(BoardSize) -> Self;
    fn unique(BoardSize) -> Self;
} }

items! { Cancelled: Cancelled; }
implements! { Cancelled: Clone + Copy + Debug + Display + Error + PartialEq + Eq + Auto }

implements! { Counter: Auto }
members! { Counter {
    fn new(Kernel, usize) -> Self;
    fn least_memory(BoardSize, Method) -> usize;
    fn wanted_memory(BoardSize, Method) -> usize;
    fn kernel(&Self) -> Kernel;
    fn count(&mut Self, &Task, &AtomicBool) -> Result<Count, Cancelled>;
} }

implements! { Kernel: Clone + Copy + Debug + PartialEq + Eq + Auto }
members! { Kernel {
    const PORTABLE: Self;
    fn new(KernelName) -> Result<Self, MissingKernel>;
    fn available() -> impl Iterator<Item = Self>;
    fn best() -> Self;
    fn name(Self) -> KernelName;
} }

implements! { MissingKernel: Clone + Debug + Display + Error + PartialEq + Eq + Auto }

implements! { ImpossibleTotal: Clone + Copy + Debug + Display + Error + PartialEq + Eq + Auto }

fields! { Symmetric { half_turn: Count, quarter_turn: Count } }
implements! { Symmetric: Clone + Copy + Debug + PartialEq + Eq + Auto }
members! { Symmetric {
    fn count(BoardSize) -> Self;
    fn unique(Self, Count) -> Result<Count, ImpossibleTotal>;
} }
