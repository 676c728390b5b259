//! Hands out units, and keeps and judges their results.
//!
//! The [`Scheduler`] decides, with no clock or socket inside. The [`Hub`] is the one thread that owns it and the
//! [`ledger`]; the servers and `nqueens count` talk to the hub.

pub mod audit;
mod checks;
mod chunks;
mod http;
mod hub;
pub mod ledger;
mod ledger_watch;
mod listener;
mod lookout;
mod probation;
mod record;
mod scheduler;
mod server;
mod store;
mod summary;
mod tally;
mod work_map;

pub use checks::{CheckError, check_total};
pub use chunks::NoChunks;
pub use http::HttpServer;
pub use hub::{Bookkeeping, Hub, HubError, Outcome};
pub use ledger_watch::LedgerWatch;
pub use listener::Listener;
pub use record::Record;
pub use scheduler::{Notice, Origin, Policy, Refusal, Scheduler};
pub use server::{GrpcServer, TlsError};
pub use store::Storage;
pub use tally::{Tally, Verdict};
