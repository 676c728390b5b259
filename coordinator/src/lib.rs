//! Hands out a run's units, and serves its workers over gRPC and its status over HTTP.
//!
//! The scheduler decides, with no clock or socket inside. The hub is the one thread that owns it and the ledger; the
//! servers and `nqueens count` talk to the hub.
//!
//! This crate is an internal part of the `nqueens` command, so its items are hidden from these docs. To count from a
//! program of your own, use `nqueens-solver`.

mod grpc;
mod http;
mod hub;
mod listener;
mod scheduler;
mod series;
mod status_cache;
mod tls;

#[doc(hidden)]
pub use {
    grpc::GrpcServer,
    http::{Audience, HttpServer},
    hub::{Bookkeeping, Hub, HubError},
    listener::Listener,
    scheduler::Scheduler,
    scheduler::policy::{Origin, Policy},
    scheduler::refusal::Refusal,
    series::Series,
    tls::TlsError,
};
// Release 0.1.0 had these here.
#[doc(hidden)]
pub use nqueens_ledger::{
    CheckError, NoChunks, Notice, Outcome, Record, Storage, Tally, Verdict, audit, check_total, status::LedgerWatch,
};

/// The paths that release 0.1.0 gave to what is now in `nqueens-ledger`.
#[doc(hidden)]
pub mod ledger {
    pub use nqueens_ledger::{
        ExportError, ExportFormat, Ledger, LedgerError, MergeError, Merged, Problem, Reader, export_chunks,
        export_units, merge,
    };
}
