//! Counts the units that a coordinator hands out.
//!
//! A [`Pool`] of compute threads does the counting. [`work`] joins it to a [`Link`]: a [`Remote`] coordinator, or one
//! in the same process.

mod address;
mod budget;
mod ceiling;
mod cgroup;
mod client;
mod estimate;
mod identity;
mod pool;
mod remote;
mod self_test;
mod session;
mod text_file;

pub use address::{Address, AddressError, Target};
pub use budget::{Budget, Resources, TooLittleMemory};
pub use client::{CallError, Client, Credentials};
pub use estimate::{Basis, Estimate, EstimateError, estimate};
pub use identity::identify;
pub use pool::{Pool, PoolError};
pub use remote::{Remote, RemoteError};
pub use self_test::{SelfTestError, self_test, self_test_all};
pub use session::{End, Link, work};
#[doc(hidden)]
pub use text_file::read_text;
