//! Decides who counts what.
//!
//! There is no clock, socket or disk in here. Heartbeats and the time go in; orders, entries and notices come out.
//! The caller has to store the entries before it sends the orders, because an answer acknowledges them.
//!
//! An internal part of the `nqueens` command. To count from a program of your own, use `nqueens-solver`.

mod backlog;
mod gauges;
mod hand_backs;
mod leasing;
mod pace;
mod policy;
mod refusal;
mod roster;
mod scheduler;
mod timesheet;

pub use policy::{Origin, Policy};
pub use refusal::Refusal;
pub use scheduler::Scheduler;
