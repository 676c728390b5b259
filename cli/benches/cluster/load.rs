//! One coordinator under ten thousand mock workers, each on a connection of its own.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use nqueens_common::{Appetite, Beat, KernelName, Lease, Report};
use nqueens_solver::Kernel;
use nqueens_worker::{Client, Target, identify};
use tokio::task::{JoinSet, LocalSet};
use tokio::time::{Instant, MissedTickBehavior, interval_at, sleep};

use crate::meter::{cpu_seconds_so_far, peak_mebibytes};
use crate::support::{coordinate, credentials};

const WORKERS: u32 = 10_000;
/// Each worker offers 2.5 results a second, in the two-second heartbeats of a real one.
const PAUSE: Duration = Duration::from_secs(2);
const RESULTS_PER_BEAT: usize = 5;
const WARM_UP: Duration = Duration::from_secs(8);
const WINDOW: Duration = Duration::from_secs(20);

pub fn load() {
    rlimit::increase_nofile_limit(u64::MAX).unwrap();
    let (folder, coordinator) = coordinate("32 --no-rings --state run.db");
    let target: Target = coordinator.address().parse().unwrap();
    let credentials = credentials();
    let acknowledged = Rc::new(Cell::new(0));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    LocalSet::new().block_on(&runtime, async {
        let mut workers = JoinSet::new();
        for _ in 0..WORKERS {
            let client = Client::connect(&target, &credentials, Duration::from_secs(10)).await.unwrap();
            workers.spawn_local(mock(client, Rc::clone(&acknowledged)));
        }
        sleep(WARM_UP).await;
        let (start, before, cpu_before) = (Instant::now(), acknowledged.get(), cpu_seconds_so_far(&coordinator));
        sleep(WINDOW).await;
        let seconds = start.elapsed().as_secs_f64();
        assert!(workers.try_join_next().is_none(), "a mock worker lost its connection");
        println!(
            "  {WORKERS} workers: {:.0} synced results a second, of {:.0} offered; {:.0} MiB at most; {:.2} cores",
            (acknowledged.get() - before) as f64 / seconds,
            f64::from(WORKERS) * RESULTS_PER_BEAT as f64 / PAUSE.as_secs_f64(),
            peak_mebibytes(&coordinator),
            (cpu_seconds_so_far(&coordinator) - cpu_before) / seconds,
        );
    });
    coordinator.kill();
    let stored = folder.rows();
    println!("  after kill -9: {stored} results stored, {} acknowledged", acknowledged.get());
    assert!(stored as usize >= acknowledged.get());
}

async fn mock(mut client: Client, acknowledged: Rc<Cell<usize>>) {
    let mut worker = identify(None, Kernel::PORTABLE, 4.try_into().unwrap());
    let mut beats = interval_at(Instant::now() + PAUSE.mul_f64(fastrand::f64()), PAUSE);
    beats.set_missed_tick_behavior(MissedTickBehavior::Delay);
    beats.tick().await;
    let welcome = client.join(&worker).await.unwrap();
    let run = welcome.plan.run_id();
    worker.id = welcome.worker;
    let mut beat = Beat { worker, reports: Vec::new(), held: Vec::new(), appetite: Appetite::Hungry };
    loop {
        let orders = client.beat(run, &beat).await.unwrap();
        acknowledged.set(acknowledged.get() + beat.reports.len());
        beat.held.extend(orders.leases.iter().map(|&Lease { unit, .. }| unit));
        beats.tick().await;
        let finished = beat.held.drain(..RESULTS_PER_BEAT.min(beat.held.len()));
        let report = |unit| Report::new(unit, fastrand::u128(..1 << 50), KernelName::Portable, PAUSE);
        beat.reports = finished.map(report).collect();
    }
}
