//! Made-up plans, results and rulings for the unit tests.

use std::time::Duration;

use nqueens_common::{BoardSize, Count, KernelName, Layout, Method, Plan, Report, UnitId, WorkerId, WorkerName};

use crate::record::Record;
use crate::ruling::{Conviction, Ruling};

/// A shard, so that no published total applies, and its units.
pub(crate) fn shard() -> (Layout, Vec<UnitId>) {
    let layout = Layout::new(Plan::whole(BoardSize::new(16).unwrap(), Method::Colour).with_shard("0/2".parse().ok()));
    let units = layout.units().collect();
    (layout, units)
}

pub(crate) fn name(text: &str) -> WorkerName {
    text.parse().unwrap()
}

/// A result of the worker `id`, which is named `lab-<id>`.
pub(crate) fn record(id: u64, unit: UnitId, count: Count, kernel: KernelName) -> Record {
    let report = Report::new(unit, count, kernel, Duration::ZERO);
    Record { report, worker: WorkerId(id), name: name(&format!("lab-{id}")), version: String::new(), attempt: 0 }
}

/// Convicts the machine of every [`record`].
pub(crate) fn distrust() -> Ruling {
    Ruling::Convict(Conviction::distrusted(name("lab")))
}
