//! Time left and the projection, against what then happens.

mod cluster;

use std::path::Path;
use std::time::{Duration, Instant};

use fastrand::Rng;
use nqueens_common::status::Status;
use nqueens_common::{BoardSize, KernelName, Layout, Method, Plan, Report};
use nqueens_coordinator::ledger::Reader;

use self::cluster::{Cluster, Results};

fn layout(n: u32) -> Layout {
    Layout::new(Plan::whole(BoardSize::new(n).unwrap(), Method::Colour))
}

/// Costs and counts with a long tail: exponential, and drawn independently, which real units improve on.
fn invented(layout: &Layout, mean_seconds: f64, seed: u64) -> Results {
    let mut random = Rng::with_seed(seed);
    let result = |unit| {
        let size = -(1.0 - random.f64()).ln();
        let cpu = Duration::from_secs_f64(mean_seconds * size);
        (unit, Report { unit, count: (1e9 * size) as u128, kernel: KernelName::Portable, cpu })
    };
    layout.units().map(result).collect()
}

/// The worst error of time left, as a share of the truth, from progress `from` to 90%. The last look is the end.
fn worst_error(looks: &[(Instant, Status)], from: f64) -> f64 {
    assert!(looks.is_sorted_by_key(|(_, status)| status.progress), "progress fell");
    let end = looks.last().unwrap().0;
    let judged = looks.iter().filter(|(_, status)| (from..0.9).contains(&status.progress));
    let errors = judged.map(|(at, status)| (status.seconds_left.unwrap() / (end - *at).as_secs_f64() - 1.0).abs());
    errors.reduce(f64::max).unwrap()
}

#[track_caller]
fn assert_within_a_fifth(mut cluster: Cluster<'_>, from: f64) {
    let error = worst_error(&cluster.run_until(1.0), from);
    println!("time left is off by {:.1}% at worst", 100.0 * error);
    assert!(error < 0.2, "time left is off by {error}");
}

/// The share of the looks whose projection holds the true total in its range.
fn coverage(looks: &[(Instant, Status)], results: &Results) -> f64 {
    let total = results.values().map(|report| report.count).sum::<u128>() as f64;
    let projections: Vec<_> = looks.iter().filter_map(|(_, status)| status.projection).collect();
    projections.iter().filter(|it| (it.total - total).abs() <= it.error).count() as f64 / projections.len() as f64
}

#[test]
fn time_left_holds_on_a_laptop_with_verification() {
    let results = invented(&layout(22), 0.3, 1);
    let mut cluster = Cluster::new(layout(22), &results, 30.0);
    cluster.hire(2, 2, 1.0);
    assert_within_a_fifth(cluster, 0.1);
}

#[test]
fn time_left_holds_on_unequal_machines_with_long_units() {
    let results = invented(&layout(25), 20.0, 2);
    let mut cluster = Cluster::new(layout(25), &results, 0.0);
    cluster.hire(8, 8, 0.7);
    cluster.hire(8, 8, 2.0);
    assert_within_a_fifth(cluster, 0.1);
}

#[test]
fn time_left_follows_workers_that_join() {
    let results = invented(&layout(24), 2.0, 3);
    let mut cluster = Cluster::new(layout(24), &results, 0.0);
    cluster.hire(4, 4, 1.0);
    cluster.run_until(0.2);
    cluster.hire(8, 4, 1.0);
    assert_within_a_fifth(cluster, 0.25);
}

#[test]
fn time_left_follows_workers_that_are_killed() {
    let results = invented(&layout(24), 2.0, 4);
    let mut cluster = Cluster::new(layout(24), &results, 0.0);
    cluster.hire(8, 4, 1.0);
    cluster.run_until(0.2);
    cluster.kill(4);
    assert_within_a_fifth(cluster, 0.25);
}

#[test]
fn time_left_follows_a_move_to_faster_machines() {
    let results = invented(&layout(25), 1.0, 5);
    let mut cluster = Cluster::new(layout(25), &results, 0.0);
    cluster.hire(1, 16, 1.0);
    cluster.run_until(0.3);
    cluster.restart();
    cluster.hire(4, 4, 2.0);
    assert_within_a_fifth(cluster, 0.35);
}

#[test]
fn time_left_is_unknown_once_nobody_counts() {
    let results = invented(&layout(20), 1.0, 6);
    let mut cluster = Cluster::new(layout(20), &results, 0.0);
    cluster.hire(1, 4, 1.0);
    assert!(cluster.run_until(0.1)[10].1.seconds_left.is_some());
    cluster.kill(0);
    let (_, status) = (0..10).flat_map(|_| cluster.run_until(0.0)).last().unwrap();
    assert!(status.seconds_left.is_none() && status.cpu_seconds_left.is_some());
}

#[test]
fn the_projection_holds_the_total_more_than_nine_times_in_ten() {
    const RUNS: u64 = 100;
    let one_run = |seed| {
        let results = invented(&layout(20), 0.05, seed);
        let mut cluster = Cluster::new(layout(20), &results, 0.0);
        cluster.hire(1, 4, 1.0);
        coverage(&cluster.run_until(1.0), &results)
    };
    let held = (0..RUNS).map(one_run).sum::<f64>() / RUNS as f64;
    println!("the range holds the total in {:.1}% of the looks", 100.0 * held);
    assert!((0.9..0.99).contains(&held), "{held}");
}

/// Real costs and counts, on a machine whose load does not change.
#[test]
#[ignore = "a measurement: it needs the ledger of a finished run in NQUEENS_STATE"]
fn replay_a_ledger() {
    let mut reader = Reader::open(Path::new(&std::env::var("NQUEENS_STATE").unwrap())).unwrap();
    let batches = std::iter::from_fn(|| reader.next_batch().unwrap());
    let results: Results = batches.flatten().map(|record| (record.report.unit, record.report)).collect();
    let cpu: Duration = results.values().map(|report| report.cpu).sum();
    for threads in [1, 2, 16] {
        let mut cluster = Cluster::new(reader.layout().clone(), &results, 0.0);
        // Slowed down or sped up, so that the run takes five minutes.
        cluster.hire(1, threads, cpu.as_secs_f64() / f64::from(threads) / 300.0);
        let looks = cluster.run_until(1.0);
        let (error, held) = (100.0 * worst_error(&looks, 0.1), 100.0 * coverage(&looks, &results));
        println!(
            "{threads} threads: time left is off by {error:.1}% at worst; the range holds in {held:.1}% of the looks"
        );
    }
}
