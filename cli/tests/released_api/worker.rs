//! `nqueens-worker` 0.1.0. `main.rs` implements its `Link`.

use std::error::Error;
use std::fmt::{Debug, Display};
use std::io;
use std::num::NonZeroU16;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use nqueens_common::status::Status;
use nqueens_common::{Appetite, Beat, BoardSize, Identity, Lease, Method, Orders, Report, RunId, UnitId, WorkerName};
use nqueens_proto::{Token, Welcome};
use nqueens_solver::Kernel;
use nqueens_worker::{
    Address, AddressError, Basis, Budget, CallError, Client, Credentials, End, Estimate, EstimateError, Link, Pool,
    PoolError, Remote, RemoteError, Resources, SelfTestError, Target, TooLittleMemory, estimate, identify, self_test,
    work,
};
use tokio::sync::watch;

use crate::pins::{Auto, Threadsafe};

items! {
    estimate: fn(BoardSize, Method, Budget) -> Result<Estimate, EstimateError>;
    identify: fn(Option<WorkerName>, Kernel, NonZeroU16) -> io::Result<Identity>;
    self_test: fn(Kernel, BoardSize, Method) -> Result<(), SelfTestError>;
}

implements! { Address: Clone + Debug + Display + PartialEq + Eq + FromStr<Err = AddressError> + Auto }
members! { Address { fn is_plain_text(&Self) -> bool; } }

items! { AddressError: AddressError; }
implements! { AddressError: Clone + Debug + Display + Error + PartialEq + Eq + Auto }

variants! { Target { Address(Address), File(PathBuf) } }
implements! { Target: Clone + Debug + Display + PartialEq + Eq + FromStr<Err = AddressError> + Auto }

fields! { Budget { kernel: Kernel, threads: NonZeroU16, thread_memory: usize } }
implements! { Budget: Clone + Copy + Debug + Auto }

fields! { Resources { kernel: Kernel, threads: NonZeroU16, memory: u64 } }
implements! { Resources: Clone + Copy + Debug + Auto }
members! { Resources {
    fn new(Kernel, Option<NonZeroU16>, Option<u64>) -> Self;
    fn fit(Self, BoardSize, Method) -> Result<Budget, TooLittleMemory>;
} }

implements! { TooLittleMemory: Clone + Debug + Display + Error + PartialEq + Eq + Auto }

variants! { CallError { Unreachable(String), Refused(String) } }
implements! { CallError: Clone + Debug + Display + Error + PartialEq + Eq + From<tonic::Status> + Auto }

implements! { Client: Debug + Threadsafe }
members! { Client {
    async fn connect(&Target, &Credentials, Duration) -> Result<Self, CallError>;
    async fn join(&mut Self, &Identity) -> Result<Welcome, CallError>;
    async fn beat(&mut Self, RunId, &Beat) -> Result<Orders, CallError>;
    async fn status(&mut Self) -> Result<Status, CallError>;
} }

fields! { Credentials { token: Option<Token>, authority: Option<Vec<u8>> } }
implements! { Credentials: Clone + Debug + Default + Auto }

variants! { Basis { Counted, Units(usize), Pieces(usize), Extrapolated(BoardSize, BoardSize) } }
implements! { Basis: Clone + Copy + Debug + PartialEq + Eq + Auto }

fields! { Estimate { cpu_seconds: f64, error_factor: f64, basis: Basis } }
implements! { Estimate: Clone + Copy + Debug + PartialEq + Auto }

variants! { non_exhaustive EstimateError { TooSlow, Spawn(io::Error) } }
implements! { EstimateError: Debug + Display + Error + From<io::Error> + Threadsafe }

implements! { Pool: Debug + Auto }
members! { Pool {
    fn start(Budget) -> Result<Self, PoolError>;
    fn threads(&Self) -> usize;
    fn held(&Self) -> impl ExactSizeIterator<Item = UnitId>;
    fn submit(&mut Self, Lease);
    fn cancel(&mut Self, UnitId);
    fn cancel_queued(&mut Self);
    async fn next(&mut Self) -> Result<Report, PoolError>;
    fn collect(&mut Self, &mut Vec<Report>) -> Result<(), PoolError>;
} }

variants! { non_exhaustive PoolError { Spawn(io::Error), Panicked(UnitId) } }
implements! { PoolError: Debug + Display + Error + Threadsafe }

implements! { Remote: Debug + Link<Error = RemoteError> + Threadsafe }
members! { Remote {
    local async fn join(Target, Credentials, Duration, &Identity) -> Result<Self, RemoteError>;
    fn welcome(&Self) -> Welcome;
} }

variants! { non_exhaustive RemoteError {
    Refused(Target, String),
    Gone { target: Target, patience: Duration, cause: String },
    Pool(PoolError),
} }
implements! { RemoteError: Debug + Display + Error + From<PoolError> + Threadsafe }

implements! { SelfTestError: Clone + Debug + Display + Error + PartialEq + Eq + Auto }

variants! { End { Done, Stopped } }
implements! { End: Clone + Copy + Debug + PartialEq + Eq + Auto }

/// Generic, so that a new bound on the link is an error.
async fn works<L: Link>(
    link: &mut L,
    pool: Pool,
    worker: Identity,
    appetite: watch::Receiver<Appetite>,
) -> Result<End, L::Error> {
    let _: fn(PoolError) -> L::Error = From::from;
    let _: fn(&L) -> Duration = L::heartbeat;
    let _: fn(&mut L, &mut Beat) = |link, beat| {
        let _: &dyn Future<Output = Result<Orders, L::Error>> = &link.beat(beat);
    };
    work::<L>(link, pool, worker, appetite).await
}

/// Work can be spawned if the link's futures are `Send`.
fn spawns(link: &mut crate::Local, pool: Pool, worker: Identity, appetite: watch::Receiver<Appetite>) -> impl Send {
    work(link, pool, worker, appetite)
}
