//! Between messages and checked types. Whatever comes off the wire is checked here.

use std::fmt::Display;
use std::num::NonZeroU16;
use std::time::Duration;

use nqueens_common::{
    Appetite, Beat, BoardSize, Count, Identity, KernelName, Lease, Orders, Prefix, Report, RunId, Task, UnitId,
    WorkerId,
};
use tonic::Status;

use crate::v1;

const MAX_VERSION_BYTES: usize = 32;

pub(crate) fn invalid(cause: impl Display) -> Status {
    Status::invalid_argument(cause.to_string())
}

fn kernel_to_wire(kernel: KernelName) -> i32 {
    i32::from(match kernel {
        KernelName::Avx512 => v1::Kernel::Avx512,
        KernelName::Avx2 => v1::Kernel::Avx2,
        KernelName::Neon => v1::Kernel::Neon,
        KernelName::Portable => v1::Kernel::Portable,
    })
}

fn kernel_from_wire(number: i32) -> Result<KernelName, Status> {
    KernelName::ALL
        .into_iter()
        .find(|&kernel| kernel_to_wire(kernel) == number)
        .ok_or_else(|| invalid(format_args!("there is no kernel {number}")))
}

impl From<&Identity> for v1::Worker {
    fn from(worker: &Identity) -> Self {
        Self {
            id: worker.id.0,
            name: worker.name.to_string(),
            version: worker.version.clone(),
            kernel: kernel_to_wire(worker.kernel),
            threads: worker.threads.get().into(),
        }
    }
}

pub(crate) fn identity(worker: Option<v1::Worker>) -> Result<Identity, Status> {
    let worker = worker.ok_or_else(|| invalid("the request names no worker"))?;
    if worker.version.len() > MAX_VERSION_BYTES || !worker.version.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(invalid(format_args!("a version takes up to {MAX_VERSION_BYTES} bytes of visible ASCII")));
    }
    let threads = u16::try_from(worker.threads).ok().and_then(NonZeroU16::new);
    Ok(Identity {
        id: WorkerId(worker.id),
        name: worker.name.parse().map_err(invalid)?,
        version: worker.version,
        kernel: kernel_from_wire(worker.kernel)?,
        threads: threads.ok_or_else(|| invalid(format_args!("a worker cannot have {} threads", worker.threads)))?,
    })
}

impl v1::BeatRequest {
    /// The message for a heartbeat of `run`.
    pub fn new(run: RunId, beat: &Beat) -> Self {
        Self {
            run: run.0,
            worker: Some((&beat.worker).into()),
            reports: beat.reports.iter().map(|&report| report.into()).collect(),
            held: beat.held.iter().map(|unit| unit.0).collect(),
            appetite: i32::from(match beat.appetite {
                Appetite::Hungry => v1::Appetite::Hungry,
                Appetite::Finishing => v1::Appetite::Finishing,
                Appetite::Leaving => v1::Appetite::Leaving,
            }),
        }
    }

    /// The heartbeat in this message, which has to belong to `run`.
    pub fn check(self, run: RunId) -> Result<Beat, Status> {
        if self.run != run.0 {
            return Err(Status::failed_precondition(format!(
                "the worker belongs to run {}, but the coordinator counts another run, {run}",
                RunId(self.run)
            )));
        }
        if self.reports.len().max(self.held.len()) > Beat::MAX_UNITS {
            return Err(invalid(format_args!("a heartbeat lists at most {} units", Beat::MAX_UNITS)));
        }
        Ok(Beat {
            appetite: match self.appetite() {
                v1::Appetite::Hungry => Appetite::Hungry,
                v1::Appetite::Finishing => Appetite::Finishing,
                v1::Appetite::Leaving => Appetite::Leaving,
            },
            worker: identity(self.worker)?,
            reports: self.reports.into_iter().map(Report::try_from).collect::<Result<_, _>>()?,
            held: self.held.into_iter().map(UnitId).collect(),
        })
    }
}

impl v1::ResignRequest {
    /// The worker in this message, and its cause.
    pub fn check(self) -> Result<(Identity, String), Status> {
        Ok((identity(self.worker)?, self.cause))
    }
}

impl From<Report> for v1::Report {
    fn from(report: Report) -> Self {
        Self {
            unit: report.unit.0,
            count_low: report.count as u64,
            count_high: (report.count >> 64) as u64,
            kernel: kernel_to_wire(report.kernel),
            cpu_micros: report.cpu.as_micros() as u64,
            checksum: report.checksum,
        }
    }
}

impl TryFrom<v1::Report> for Report {
    type Error = Status;

    fn try_from(report: v1::Report) -> Result<Self, Status> {
        let count = Count::from(report.count_high) << 64 | Count::from(report.count_low);
        let cpu = Duration::from_micros(report.cpu_micros);
        let (unit, kernel) = (UnitId(report.unit), kernel_from_wire(report.kernel)?);
        let report = Self { unit, count, kernel, cpu, checksum: report.checksum };
        // One that fails its checksum is never stored, and has to reach the scheduler to convict its worker.
        if report.is_intact() && (count > Self::MAX_COUNT || cpu > Self::MAX_CPU) {
            return Err(invalid(format_args!("unit {unit} cannot count {count} in {cpu:?}")));
        }
        Ok(report)
    }
}

impl From<Orders> for v1::BeatResponse {
    fn from(orders: Orders) -> Self {
        Self {
            leases: orders.leases.into_iter().map(Into::into).collect(),
            cancel: orders.cancel.iter().map(|unit| unit.0).collect(),
            done: orders.done,
        }
    }
}

impl TryFrom<v1::BeatResponse> for Orders {
    type Error = Status;

    fn try_from(response: v1::BeatResponse) -> Result<Self, Status> {
        Ok(Self {
            leases: response.leases.into_iter().map(Lease::try_from).collect::<Result<_, _>>()?,
            cancel: response.cancel.into_iter().map(UnitId).collect(),
            done: response.done,
        })
    }
}

impl From<Lease> for v1::Lease {
    fn from(lease: Lease) -> Self {
        let (size, task) = match lease.task {
            Task::RowSets(size, range) => {
                (size, v1::lease::Task::RowSets(v1::RowSets { start: range.start, end: range.end }))
            }
            Task::Prefixes(size, prefixes) => {
                let prefixes = prefixes
                    .into_iter()
                    .map(|Prefix { columns, left, right, weight }| v1::Prefix { columns, left, right, weight })
                    .collect();
                (size, v1::lease::Task::Prefixes(v1::Prefixes { prefixes }))
            }
        };
        Self { unit: lease.unit.0, n: size.get(), task: Some(task), avoid: lease.avoid.map_or(0, kernel_to_wire) }
    }
}

impl TryFrom<v1::Lease> for Lease {
    type Error = Status;

    fn try_from(lease: v1::Lease) -> Result<Self, Status> {
        let size = BoardSize::new(lease.n).map_err(invalid)?;
        let task = match lease.task {
            Some(v1::lease::Task::RowSets(v1::RowSets { start, end })) => {
                (start <= end && end <= 1 << size.get()).then_some(Task::RowSets(size, start..end))
            }
            Some(v1::lease::Task::Prefixes(v1::Prefixes { prefixes })) => prefixes
                .into_iter()
                .map(|v1::Prefix { columns, left, right, weight }| {
                    (columns & !size.mask() == 0 && (1..=2).contains(&weight)).then_some(Prefix {
                        columns,
                        left,
                        right,
                        weight,
                    })
                })
                .collect::<Option<_>>()
                .map(|prefixes| Task::Prefixes(size, prefixes)),
            None => None,
        };
        Ok(Self {
            unit: UnitId(lease.unit),
            task: task.ok_or_else(|| invalid(format_args!("unit {} does not fit the board", lease.unit)))?,
            // A kernel that this program does not know is one that it cannot help avoiding.
            avoid: kernel_from_wire(lease.avoid).ok(),
        })
    }
}
