//! `nqueens-coordinator` 0.1.0.

use std::error::Error;
use std::fmt::{Debug, Display};
use std::io;
use std::net::SocketAddr;
use std::panic::RefUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use nqueens_common::status::{Dispute, Status};
use nqueens_common::{
    Beat, BoardSize, Count, Identity, KernelName, Layout, Lease, Orders, Plan, Report, Sample, UnitId, WorkerId,
    WorkerName,
};
use nqueens_coordinator::audit::{Audit, AuditError, Comparison, Finding, Recount, SumsError};
use nqueens_coordinator::ledger::{
    ExportError, ExportFormat, Ledger, LedgerError, MergeError, Merged, Problem, Reader, export_chunks, export_units,
    merge,
};
use nqueens_coordinator::{
    CheckError, GrpcServer, HttpServer, Hub, HubError, LedgerWatch, Listener, NoChunks, Notice, Origin, Outcome,
    Policy, Record, Refusal, Scheduler, Storage, Tally, TlsError, Verdict, check_total,
};
use nqueens_proto::Token;

use crate::pins::{Auto, Threadsafe};

items! {
    merge: fn(&Path, &[PathBuf]) -> Result<Merged, MergeError>;
    check_total: fn(&Plan, Count) -> Result<Count, CheckError>;
}

implements! { Comparison: Clone + Copy + Debug + Default + Display + Auto }

implements! { Recount<'_>: Debug + Display + Threadsafe + RefUnwindSafe }
members! { Recount<'_> {
    fn size(&Self) -> usize;
    fn checked(&Self) -> usize;
    fn next_lease(&mut Self) -> Option<Lease>;
    fn check(&mut Self, Report) -> &[Finding];
} }

implements! { SumsError: Debug + Display + Error + Threadsafe }

variants! { non_exhaustive Finding {
    DamagedRows(u64), Dispute(Notice), Total(CheckError),
    Unit { unit: UnitId, stored: Count, workers: String, recounted: Count, kernel: KernelName },
    Chunk { chunk: u32, ours: Count, theirs: Count },
} }
implements! { Finding: Clone + Debug + Display + PartialEq + Eq + Auto }

variants! { non_exhaustive AuditError {
    Ledger(LedgerError), NoChunks(NoChunks), Sums(SumsError), NothingCompared(&'static str), Failed(String),
} }
implements! { AuditError: Debug + Display + Error + From<LedgerError> + From<NoChunks> + From<SumsError> + Threadsafe }

implements! { Audit: Debug + Auto }
members! { Audit {
    fn open(&Path) -> Result<Self, AuditError>;
    fn compare(&mut Self, &Path) -> Result<Comparison, AuditError>;
    fn recount(&mut Self, Sample, usize) -> Recount<'_>;
    fn plan(&Self) -> &Plan;
    fn new_findings(&mut Self) -> &[Finding];
    fn conclude(Self) -> Result<(), AuditError>;
} }

fields! { LedgerError { path: PathBuf, problem: Box<Problem> } }
implements! { LedgerError: Debug + Display + Error + Threadsafe }

variants! { non_exhaustive Problem {
    Missing, Folder, Empty, NotALedger, Format(i64), Units(i64),
    OtherPlan { stored: Plan, wanted: Plan },
    Damaged(String), InUse(String), NoLocks(io::Error), Usurped, Io(io::Error), Sqlite(rusqlite::Error),
} }
implements! { Problem: Debug + Display + Error + From<io::Error> + From<rusqlite::Error> + Threadsafe }

variants! { non_exhaustive ExportError { Ledger(LedgerError), NoChunks(NoChunks), Write(io::Error) } }
implements! { ExportError: Debug + Display + Error + From<LedgerError> + From<NoChunks> + From<io::Error> + Threadsafe }

variants! { ExportFormat { Csv, Jsonl } }
implements! { ExportFormat: Clone + Copy + Debug + PartialEq + Eq + Auto }

variants! { non_exhaustive MergeError {
    NoInputs, OutputIsInput(PathBuf), DifferentPlans(Box<[(PathBuf, Plan); 2]>), Ledger(LedgerError),
    Incomplete { path: PathBuf, plan: Box<Plan>, lack: String },
    Check(CheckError),
} }
implements! { MergeError: Debug + Display + Error + From<LedgerError> + From<CheckError> + Threadsafe }

fields! { non_exhaustive Merged { plan: Plan, count: Count, cpu: Duration } }
implements! { Merged: Clone + Debug + Auto }

implements! { Reader: Debug + Send + Unpin }
members! { Reader {
    fn open(&Path) -> Result<Self, LedgerError>;
    fn layout(&Self) -> &Layout;
    fn next_batch(&mut Self) -> Result<Option<Vec<Record>>, LedgerError>;
    fn read_into(&mut Self, &mut Tally) -> Result<(), LedgerError>;
    fn damaged_rows(&Self) -> u64;
} }

implements! { Ledger: Debug + Send + Unpin }
members! { Ledger {
    fn open(&Path, &Layout) -> Result<Self, LedgerError>;
    fn append(&mut Self, &[Record]) -> Result<(), LedgerError>;
} }

variants! { non_exhaustive CheckError {
    Unpublished { size: BoardSize, total: Count, published: Count },
    NotAMultipleOfFour(Count),
} }
implements! { CheckError: Clone + Debug + Display + Error + PartialEq + Eq + Auto }

variants! { non_exhaustive NoChunks { PrefixMethod(Plan), SmallBoard(Plan), WideUnits(Plan) } }
implements! { NoChunks: Clone + Debug + Display + Error + PartialEq + Eq + Auto }

implements! { HttpServer: Debug + Threadsafe }
members! { HttpServer {
    const DEFAULT_PORT: u16;
    fn new(Option<Token>) -> Self;
    fn with_tls(Self, &[u8], &[u8]) -> Result<Self, TlsError>;
    fn scheme(&Self) -> &'static str;
    async fn serve(Self, Listener, Hub) -> io::Result<()>;
} }

implements! { Hub: Clone + Debug + Auto }
members! { Hub {
    async fn start(Plan, Policy, Storage) -> Result<Self, HubError>;
    fn plan(&Self) -> &Plan;
    fn policy(&Self) -> Policy;
    async fn beat(&Self, Beat, Origin) -> Result<Orders, HubError>;
    async fn status(&Self) -> Result<Status, HubError>;
    async fn outcome(&Self) -> Result<Outcome, HubError>;
    async fn close(&Self) -> Result<Option<Outcome>, HubError>;
} }

variants! { non_exhaustive HubError { Ledger(Arc<LedgerError>), Check(CheckError), Refused(Refusal), Stopped } }
implements! {
    HubError: Clone + Debug + Display + Error + From<Arc<LedgerError>> + From<CheckError> + From<Refusal> + Threadsafe
}
implements! { tonic::Status: From<HubError> }

fields! { non_exhaustive Outcome { count: Count, cpu_seconds: f64 } }
implements! { Outcome: Clone + Copy + Debug + PartialEq + Auto }

implements! { LedgerWatch: Debug + Send + Unpin }
members! { LedgerWatch {
    fn open(&Path) -> Result<Self, LedgerError>;
    fn look(&mut Self) -> Result<Status, LedgerError>;
} }

implements! { Listener: Debug + Auto }
members! { Listener {
    fn bind(SocketAddr) -> io::Result<Self>;
    fn address(&Self) -> SocketAddr;
} }

fields! { Record { report: Report, worker: WorkerId, name: WorkerName, version: String, attempt: u8 } }
implements! { Record: Clone + Debug + PartialEq + Eq + Auto }

variants! { non_exhaustive Notice {
    Joined(Identity), Left(WorkerName), Silent(WorkerName), Troubled(UnitId), Disputed(Dispute),
    Faulty { worker: WorkerName, unit: UnitId, claimed: Count, agreed: Count },
} }
implements! { Notice: Clone + Debug + Display + PartialEq + Eq + Auto }
members! { Notice { fn is_warning(&Self) -> bool; } }

variants! { Origin { Local, Remote } }
implements! { Origin: Clone + Copy + Debug + PartialEq + Eq + Auto }

fields! { Policy { lease: Duration, verify_percent: f64 } }
implements! { Policy: Clone + Copy + Debug + Default + Auto }
members! { Policy { fn heartbeat(&Self) -> Duration; } }

variants! { non_exhaustive Refusal {
    UnknownUnit(UnitId),
    Faulty { unit: UnitId, claimed: Count, agreed: Count },
    Crowded,
} }
implements! { Refusal: Clone + Debug + Display + Error + PartialEq + Eq + Auto }

implements! { Scheduler: Debug + Auto }
members! { Scheduler {
    const TICK: Duration;
    fn new(Tally, Policy, Instant) -> Self;
    fn status(&mut Self) -> Status;
    fn beat(&mut Self, &Beat, Origin, Instant) -> Result<Orders, Refusal>;
    fn amend(&Self, Orders) -> Orders;
    fn tick(&mut Self, Instant);
    fn total(&Self) -> Option<Count>;
    fn tally(&Self) -> &Tally;
    fn take_records(&mut Self) -> Vec<Record>;
    fn take_notices(&mut Self) -> Vec<Notice>;
} }

implements! { GrpcServer: Debug + Threadsafe }
members! { GrpcServer {
    fn new(Option<Token>) -> Self;
    fn with_tls(Self, &[u8], &[u8]) -> Result<Self, TlsError>;
    async fn serve(Self, Listener, Hub) -> Result<(), tonic::transport::Error>;
} }

implements! { TlsError: Debug + Display + Error + Auto }

variants! { Storage { None, File(PathBuf), FileIfSlow(PathBuf) } }
implements! { Storage: Clone + Debug + PartialEq + Eq + Auto }
members! { Storage { fn announce(&Path); } }

implements! { Tally: Debug + Auto }
members! { Tally {
    fn new(Layout, f64) -> Self;
    fn layout(&Self) -> &Layout;
    fn add(&mut Self, &Record) -> bool;
    fn verdict(&Self, UnitId) -> Verdict;
    fn total(&Self) -> Option<Count>;
    fn verdicts(&Self) -> impl Iterator<Item = (UnitId, Verdict)>;
    fn is_faulty(&Self, WorkerId) -> bool;
    fn suspect_kernel(&Self, UnitId) -> Option<KernelName>;
    fn cpu(&Self) -> Duration;
} }

variants! { Verdict { Uncounted, Unverified(Count), Disputed, Settled(Count) } }
implements! { Verdict: Clone + Copy + Debug + PartialEq + Eq + Auto }

/// Generic, so that a new bound on the writer is an error.
fn exports<W: io::Write>() -> [fn(&Path, ExportFormat, W) -> Result<(), ExportError>; 2] {
    [export_chunks, export_units]
}
