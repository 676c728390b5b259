//! `nqueens-common` 0.1.0.

use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::num::NonZeroU16;
use std::ops::Range;
use std::str::FromStr;
use std::time::Duration;

use nqueens_common::status::{Claim, Dispute, Projection, Status, Throughput, Units, Worker, WorkerState};
use nqueens_common::{
    Appetite, Beat, BoardSize, CHUNKS, Count, Identity, KernelName, Layout, Lease, Method, NameError, Orders,
    PROGRAM_VERSION, Plan, PlanError, PlanOptions, Prefix, Report, RowSet, RunId, Sample, Shard, ShardError, SizeError,
    Task, UNITS_VERSION, UnitId, UnknownKernel, WorkerId, WorkerName, published,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::pins::Auto;

aliases! { Count = u128; }

items! {
    published::total: fn(BoardSize) -> Option<Count>;
    CHUNKS: u32;
    UNITS_VERSION: u32;
    PROGRAM_VERSION: &str;
}

fields! { Status {
    n: u32, plan: String, part: bool, count: Option<String>, progress: f64, seconds_left: Option<f64>, cpu_seconds: f64,
    cpu_seconds_left: Option<f64>, units: Units, projection: Option<Projection>, waiting_for: Option<String>,
    disputes: Vec<Dispute>, troubled_units: Vec<u64>, workers: Vec<Worker>, map: String, throughput: Vec<Throughput>,
} }
implements! { Status: Clone + Debug + PartialEq + Serialize + DeserializeOwned + Auto }

fields! { Units { total: u64, done: u64, leased: u64, unverified: u64, disputed: u64 } }
implements! { Units: Clone + Copy + Debug + Default + PartialEq + Eq + Serialize + DeserializeOwned + Auto }

fields! { Projection { total: f64, error: f64 } }
implements! { Projection: Clone + Copy + Debug + PartialEq + Serialize + DeserializeOwned + Auto }

fields! { Dispute { unit: u64, claims: Vec<Claim> } }
implements! { Dispute: Clone + Debug + PartialEq + Eq + Serialize + DeserializeOwned + Auto }

fields! { Claim { worker: String, count: String } }
implements! { Claim: Clone + Debug + PartialEq + Eq + Serialize + DeserializeOwned + Auto }

fields! { Worker {
    id: String, name: String, kernel: String, threads: Option<u16>, state: WorkerState, units: u64, cpu_seconds: f64,
    units_per_second: Option<f64>,
} }
implements! { Worker: Clone + Debug + PartialEq + Serialize + DeserializeOwned + Auto }

variants! { WorkerState { Working, Idle, Silent, Left, Faulty, Unknown } }
implements! { WorkerState: Clone + Copy + Debug + PartialEq + Eq + Hash + Serialize + DeserializeOwned + Auto }
members! { WorkerState {
    const KNOWN: [Self; 5];
    fn as_str(Self) -> &'static str;
    fn is_present(Self) -> bool;
} }

fields! { Throughput { seconds: f64, units_per_second: f64, cores: f64 } }
implements! { Throughput: Clone + Copy + Debug + PartialEq + Serialize + DeserializeOwned + Auto }

variants! { KernelName { Avx512, Avx2, Neon, Portable } }
implements! { KernelName: Clone + Copy + Debug + Display + PartialEq + Eq + Hash + FromStr<Err = UnknownKernel> + Auto }
members! { KernelName {
    const ALL: [Self; 4];
    fn as_str(Self) -> &'static str;
} }

items! { UnknownKernel: UnknownKernel; }
implements! { UnknownKernel: Clone + Debug + Display + Error + PartialEq + Eq + Auto }

implements! { Layout: Clone + Debug + Auto }
members! { Layout {
    fn new(Plan) -> Self;
    fn plan(&Self) -> &Plan;
    fn block_bits(&Self) -> u32;
    fn positions(&Self) -> Range<u64>;
    fn units_from(&Self, u64) -> impl Iterator<Item = UnitId>;
    fn units(&Self) -> impl Iterator<Item = UnitId>;
    fn is_unit(&Self, UnitId) -> bool;
    fn expected_units(&Self) -> u64;
    fn is_census_exact(&Self) -> bool;
    fn range(&Self, UnitId) -> Range<u64>;
    fn task(&Self, UnitId) -> Task;
} }

variants! { Method { Colour, Prefix } }
implements! { Method: Clone + Copy + Debug + Display + PartialEq + Eq + Serialize + DeserializeOwned + Auto }

implements! {
    Plan: Clone + Debug + Display + PartialEq + Eq + Serialize + DeserializeOwned
        + TryFrom<PlanOptions, Error = PlanError> + Auto
}
members! { Plan {
    fn whole(BoardSize, Method) -> Self;
    fn chunk_row_sets(BoardSize, u32) -> Result<Range<u64>, PlanError>;
    fn size(&Self) -> BoardSize;
    fn method(&Self) -> Method;
    fn shard(&Self) -> Option<Shard>;
    fn with_shard(&Self, Option<Shard>) -> Self;
    fn is_part(&Self) -> bool;
    fn run_id(&Self) -> RunId;
    fn name(&Self) -> String;
} }

variants! { non_exhaustive PlanError {
    Size(SizeError), MixedMethods, ColumnOffBoard(u32, BoardSize), TooManyRows(usize, BoardSize),
    RowSets(Range<u64>, BoardSize), Chunk(u32, BoardSize),
} }
implements! { PlanError: Clone + Debug + Display + Error + PartialEq + Eq + From<SizeError> + Auto }

fields! { PlanOptions {
    n: u32, method: Option<Method>, prefix_rows: Option<u32>, first_rows: Vec<u32>, row_sets: Option<Range<u64>>,
    shard: Option<Shard>,
} }
implements! { PlanOptions: Clone + Debug + Default + PartialEq + Eq + Serialize + DeserializeOwned + From<Plan> + Auto }

items! { RunId: fn(u64) -> RunId; }
implements! { RunId: Clone + Copy + Debug + Display + PartialEq + Eq + Auto }

fields! { Prefix { columns: u32, left: u32, right: u32, weight: u32 } }
implements! { Prefix: Clone + Copy + Debug + PartialEq + Eq + Auto }
members! { Prefix {
    const EMPTY: Self;
    fn free(Self, BoardSize) -> u32;
    fn place(Self, BoardSize, u32) -> Option<Self>;
} }

implements! { RowSet: Clone + Copy + Debug + PartialEq + Eq + Auto }
members! { RowSet {
    fn new(BoardSize, u32) -> Self;
    fn weight(Self) -> u32;
} }

fields! { Sample { seed: u64 } }
implements! { Sample: Clone + Copy + Debug + PartialEq + Eq + Auto }
members! { Sample {
    fn rank(Self, UnitId) -> u64;
    fn includes(Self, UnitId, f64) -> bool;
} }

variants! { Appetite { Hungry, Finishing, Leaving } }
implements! { Appetite: Clone + Copy + Debug + PartialEq + Eq + Auto }

fields! { Beat { worker: Identity, reports: Vec<Report>, held: Vec<UnitId>, appetite: Appetite } }
implements! { Beat: Clone + Debug + PartialEq + Eq + Auto }
members! { Beat { const MAX_UNITS: usize; } }

fields! { Identity { id: WorkerId, name: WorkerName, version: String, kernel: KernelName, threads: NonZeroU16 } }
implements! { Identity: Clone + Debug + PartialEq + Eq + Auto }

fields! { Orders { leases: Vec<Lease>, cancel: Vec<UnitId>, done: bool } }
implements! { Orders: Clone + Debug + Default + PartialEq + Eq + Auto }

items! { WorkerId: fn(u64) -> WorkerId; }
implements! { WorkerId: Clone + Copy + Debug + Display + PartialEq + Eq + PartialOrd + Ord + Hash + Auto }

implements! {
    Shard: Clone + Copy + Debug + Display + PartialEq + Eq + Hash + Serialize + DeserializeOwned
        + FromStr<Err = ShardError> + TryFrom<String, Error = ShardError> + Auto
}
implements! { String: From<Shard> }
members! { Shard {
    fn new(u32, u32) -> Result<Self, ShardError>;
    fn index(Self) -> u32;
    fn count(Self) -> u32;
} }

items! { ShardError: ShardError; }
implements! { ShardError: Clone + Debug + Display + Error + PartialEq + Eq + Auto }

implements! {
    BoardSize: Clone + Copy + Debug + Display + PartialEq + Eq + PartialOrd + Ord + Hash + FromStr<Err = SizeError>
        + Auto
}
members! { BoardSize {
    const MAX: u32;
    fn new(u32) -> Result<Self, SizeError>;
    fn get(Self) -> u32;
    fn mask(Self) -> u32;
    fn mirror(Self, u32) -> u32;
} }

implements! { SizeError: Clone + Debug + Display + Error + PartialEq + Eq + Auto }

fields! { Lease { unit: UnitId, task: Task, avoid: Option<KernelName> } }
implements! { Lease: Clone + Debug + PartialEq + Eq + Auto }

fields! { Report { unit: UnitId, count: Count, kernel: KernelName, cpu: Duration } }
implements! { Report: Clone + Copy + Debug + PartialEq + Eq + Auto }
members! { Report {
    const MAX_COUNT: Count;
    const MAX_CPU: Duration;
} }

variants! { Task { RowSets(BoardSize, Range<u64>), Prefixes(BoardSize, Vec<Prefix>) } }
implements! { Task: Clone + Debug + PartialEq + Eq + Auto }

items! { UnitId: fn(u64) -> UnitId; }
implements! { UnitId: Clone + Copy + Debug + Display + PartialEq + Eq + PartialOrd + Ord + Hash + Auto }

implements! { NameError: Clone + Debug + Display + Error + PartialEq + Eq + Auto }

implements! {
    WorkerName: Clone + Debug + Display + PartialEq + Eq + PartialOrd + Ord + Hash + FromStr<Err = NameError> + Auto
}
members! { WorkerName {
    const MAX_BYTES: usize;
    fn as_str(&Self) -> &str;
} }
