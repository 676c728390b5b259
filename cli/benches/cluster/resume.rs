//! How the time and memory of a resume grow with the ledger.

use std::time::{Duration, Instant};

use nqueens_common::{BoardSize, KernelName, Layout, Method, PROGRAM_VERSION, Plan, Report, WorkerId};
use nqueens_coordinator::Record;
use nqueens_coordinator::ledger::Ledger;

use crate::meter::{cpu_seconds_so_far, peak_mebibytes};
use crate::support::Folder;

const BATCH: usize = 100_000;

pub fn resume() {
    let folder = Folder::new();
    let path = folder.path("run.db");
    let layout = Layout::new(Plan::whole(BoardSize::new(32).unwrap(), Method::Colour));
    let mut records = layout.units().map(|unit| {
        let (worker, cpu) = (fastrand::u64(..10_000), Duration::from_micros(fastrand::u64(..60_000_000)));
        Record {
            report: Report { unit, count: fastrand::u128(..1 << 50), kernel: KernelName::Avx2, cpu },
            worker: WorkerId(worker.wrapping_mul(0x9e37_79b9_7f4a_7c15)),
            name: format!("node{worker:05}-12345").parse().unwrap(),
            version: PROGRAM_VERSION.to_owned(),
            attempt: 0,
        }
    });
    let mut stored = 0;
    for results in [1_000_000, 10_000_000] {
        let mut ledger = Ledger::open(&path, &layout).unwrap();
        while stored < results {
            ledger.append(&records.by_ref().take(BATCH).collect::<Vec<_>>()).unwrap();
            stored += BATCH;
        }
        drop(ledger);

        for verify in [0, 100] {
            let start = Instant::now();
            let (mut coordinator, _) = folder.coordinator(&format!("32 --state run.db --verify {verify}"));
            let seconds = start.elapsed().as_secs_f64();
            assert!(coordinator.logged_after("resuming from ").starts_with(&format!("{results} ")));
            let (ledger, memory) = (path.metadata().unwrap().len() >> 20, peak_mebibytes(&coordinator));
            let cpu = cpu_seconds_so_far(&coordinator);
            println!(
                "  {results} results, {ledger} MiB, --verify {verify}: {seconds:.1} s ({cpu:.1} CPU s), {memory:.0} MiB"
            );
        }
    }
}
