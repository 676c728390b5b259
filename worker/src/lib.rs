//! Counts the units that a coordinator hands out.
//!
//! A pool of compute threads does the counting, within the process's limits. A session feeds it from a link, which
//! leads to a coordinator across a network or in the same process.
//!
//! This crate is an internal part of the `nqueens` command, so its items are hidden from these docs. To count from a
//! program of your own, use `nqueens-solver`.

mod estimate;
mod identity;
mod limits;
mod link;
mod pool;
mod self_test;
mod session;

#[doc(hidden)]
pub use {
    estimate::outcome::{Basis, Estimate, EstimateError, Price, Recount},
    estimate::{estimate, estimate_board, price},
    identity::identify,
    limits::budget::{Budget, Resources, TooLittleMemory},
    link::address::{Address, AddressError, Target},
    link::client::{CallError, Client},
    link::connect::{Credentials, MAX_TOKEN_FILE},
    link::dialler::{Dialler, RemoteError},
    link::remote::Remote,
    link::text_file::read_text,
    pool::{Pool, PoolError},
    self_test::{SelfTestError, self_test},
    session::{End, Link, work},
};
