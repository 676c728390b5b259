//! Time left and the projection, against what then happens.

mod cluster;

use std::time::{Duration, Instant};

use fastrand::Rng;
use nqueens_common::status::Status;
use nqueens_common::{BoardSize, KernelName, Layout, Method, Plan, Report, UnitId};

use self::cluster::{Cluster, Results};

/// A cluster whose costs and counts have a long tail: exponential and independent, which is worse than real units.
fn invented(n: u32, verify_percent: f64, mean_seconds: f64, seed: u64) -> Cluster {
    let plan = Plan::whole(BoardSize::new(n).unwrap(), Method::Colour);
    let mut random = Rng::with_seed(seed);
    let result = |unit| {
        let size = -(1.0 - random.f64()).ln();
        let cpu = Duration::from_secs_f64(mean_seconds * size);
        (unit, Report::new(unit, (1e9 * size) as u128, KernelName::Portable, cpu))
    };
    Cluster::new(&plan, Layout::new(plan.clone()).units().map(result).collect(), verify_percent)
}

/// The worst error of time left, as a share of the truth, from progress `from` to 90%. The last look is the end.
fn worst_error(looks: &[(Instant, Status)], from: f64) -> f64 {
    assert!(looks.is_sorted_by_key(|(_, it)| it.progress), "progress fell");
    let end = looks.last().unwrap().0;
    let judged = looks.iter().filter(|(_, it)| (from..0.9).contains(&it.progress));
    let errors = judged.map(|(at, it)| (it.seconds_left.unwrap() / (end - *at).as_secs_f64() - 1.0).abs());
    errors.reduce(f64::max).unwrap()
}

/// The worst error of time left in the rest of a run, and how often its range holds.
fn accuracy(mut cluster: Cluster, from: f64) -> (f64, f64) {
    let looks = cluster.run_until(1.0);
    let (error, held) = (worst_error(&looks, from), time_coverage(&looks));
    println!("time left is off by {:.1}% at worst; its range holds in {:.0}% of looks", 100.0 * error, 100.0 * held);
    (error, held)
}

#[track_caller]
fn assert_within_a_fifth((error, held): (f64, f64)) {
    assert!(error < 0.2 && held > 0.8, "time left is off by {error}, and its range holds in {held}");
}

/// The share of the looks whose projection holds the true total in its range.
fn coverage(looks: &[(Instant, Status)], results: &Results) -> f64 {
    let total = results.values().map(|report| report.count).sum::<u128>() as f64;
    let projections: Vec<_> = looks.iter().filter_map(|(_, it)| it.projection).collect();
    projections.iter().filter(|it| (it.total - total).abs() <= it.error).count() as f64 / projections.len() as f64
}

/// The share of the looks with a time left whose range holds the time that the run then took.
fn time_coverage(looks: &[(Instant, Status)]) -> f64 {
    let end = looks.last().unwrap().0;
    let ranges = looks.iter().filter_map(|(at, it)| Some(((end - *at).as_secs_f64(), it.seconds_left_range?)));
    let held: Vec<_> = ranges.map(|(truth, range)| (range.low..=range.high).contains(&truth)).collect();
    held.iter().filter(|&&holds| holds).count() as f64 / held.len() as f64
}

/// The first forecast of the CPU time of a run on `threads`, over its truth, and whether its range holds that.
fn first_forecast(mut cluster: Cluster, threads: u16, speed: f64) -> (f64, bool) {
    cluster.hire(1, threads, speed);
    let mut looks = std::iter::repeat_with(|| cluster.run_until(0.0).remove(0).1);
    let first = looks.find(|it| it.seconds_left.is_some()).unwrap();
    let truth =
        cluster.results.values().map(|report| report.cpu.as_secs_f64()).sum::<f64>() / speed - first.cpu_seconds;
    let range = first.cpu_seconds_left_range.unwrap();
    (first.cpu_seconds_left.unwrap() / truth, (range.low..=range.high).contains(&truth))
}

/// The costs of `results`, dealt out to the units anew.
fn shuffled(results: &Results, seed: u64) -> Results {
    let mut costs: Vec<_> = results.values().map(|report| report.cpu).collect();
    Rng::with_seed(seed).shuffle(&mut costs);
    results.iter().zip(costs).map(|((&unit, &report), cpu)| (unit, Report { cpu, ..report })).collect()
}

/// In how many of 100 runs the first forecast's range holds the truth.
fn first_forecasts(plan: &Plan, results: &Results, threads: u16, speed: f64) -> usize {
    let first = |seed| first_forecast(Cluster::new(plan, shuffled(results, seed), 0.0), threads, speed);
    let firsts: Vec<_> = (0..100).map(first).collect();
    let worst = firsts.iter().map(|(ratio, _)| ratio.max(ratio.recip())).fold(1.0, f64::max);
    let held = firsts.iter().filter(|(_, holds)| *holds).count();
    println!(
        "{threads} threads: the first forecast's range holds in {held} of 100 runs; the worst is off {worst:.1}-fold"
    );
    held
}

#[test]
fn the_first_forecast_can_be_believed_though_quick_units_end_first() {
    let (plan, results) = (Plan::whole(BoardSize::new(18).unwrap(), Method::Colour), invented(18, 0.0, 2.0, 7).results);
    for threads in [1, 16] {
        assert!(first_forecasts(&plan, &results, threads, 1.0) >= 90);
    }
}

#[test]
fn long_units_look_alive_and_keep_the_cores_steady() {
    let mut cluster = invented(21, 0.0, 60.0, 8);
    for (report, millis) in cluster.results.values_mut().zip([1, 100_000]) {
        report.cpu = Duration::from_millis(millis);
    }
    cluster.hire(1, 1, 1.0);
    cluster.throttle(0.5);
    let looks = cluster.run_until(0.01);
    let early = &looks[60].1;
    assert!((55.0..=61.0).contains(&early.cpu_seconds_in_hand.unwrap()) && early.cpu_seconds < 1.0, "{early:?}");
    assert_eq!((early.throughput[0].cores, early.cpu_seconds_in_hand_by_worker.len()), (1.0, 1));
    for (_, status) in &looks[210..] {
        assert!((status.throughput[0].cores - 0.5).abs() < 0.02, "{status:?}");
        assert!(status.units.done >= 16 || (status.seconds_left, status.cpu_seconds_left) == (None, None));
    }
    let last = &looks.last().unwrap().1;
    assert!((last.seconds_left.unwrap() / last.cpu_seconds_left.unwrap() - 2.0).abs() < 0.1, "{last:?}");
}

#[test]
fn time_left_holds_on_a_laptop_with_verification() {
    let mut cluster = invented(22, 30.0, 0.3, 1);
    cluster.hire(2, 2, 1.0);
    assert_within_a_fifth(accuracy(cluster, 0.1));
}

#[test]
fn time_left_holds_on_unequal_machines_with_long_units() {
    // The end depends on whether a slow machine gets a long last unit, which any change to leases decides anew.
    let mut runs = [0, 1, 2].map(|seed| {
        let mut cluster = invented(25, 0.0, 20.0, seed);
        cluster.hire(8, 8, 0.7);
        cluster.hire(8, 8, 2.0);
        accuracy(cluster, 0.1)
    });
    runs.sort_by(|one, other| one.0.total_cmp(&other.0));
    assert_within_a_fifth(runs[1]);
}

#[test]
fn time_left_follows_workers_that_join() {
    let mut cluster = invented(24, 0.0, 2.0, 3);
    cluster.hire(4, 4, 1.0);
    cluster.run_until(0.2);
    cluster.hire(8, 4, 1.0);
    assert_within_a_fifth(accuracy(cluster, 0.25));
}

#[test]
fn time_left_follows_workers_that_are_killed() {
    let mut cluster = invented(24, 0.0, 2.0, 4);
    cluster.hire(8, 4, 1.0);
    cluster.run_until(0.2);
    cluster.kill(4);
    assert_within_a_fifth(accuracy(cluster, 0.25));
}

#[test]
fn time_left_follows_a_move_to_faster_machines() {
    let mut cluster = invented(25, 0.0, 1.0, 5);
    cluster.hire(1, 16, 1.0);
    cluster.run_until(0.3);
    cluster.restart();
    cluster.hire(4, 4, 2.0);
    assert_within_a_fifth(accuracy(cluster, 0.35));
}

#[test]
fn time_left_is_unknown_once_nobody_counts() {
    let mut cluster = invented(20, 0.0, 1.0, 6);
    cluster.hire(1, 4, 1.0);
    assert!(cluster.run_until(0.1).last().unwrap().1.seconds_left.is_some());
    cluster.kill(0);
    let status = (0..10).flat_map(|_| cluster.run_until(0.0)).last().unwrap().1;
    assert!(status.seconds_left.is_none() && status.cpu_seconds_left.is_some());
}

#[test]
fn the_projection_holds_the_total_more_than_nine_times_in_ten() {
    const RUNS: u64 = 100;
    let one_run = |seed| {
        let mut cluster = invented(20, 0.0, 0.05, seed);
        cluster.hire(1, 4, 1.0);
        coverage(&cluster.run_until(1.0), &cluster.results)
    };
    let held = (0..RUNS).map(one_run).sum::<f64>() / RUNS as f64;
    println!("the range holds the total in {:.1}% of the looks", 100.0 * held);
    assert!((0.9..0.99).contains(&held), "{held}");
}

/// Real costs and counts, on a machine whose load does not change.
#[test]
#[ignore = "a measurement: it needs NQUEENS_UNITS, the export of a whole board's finished run in its default units"]
fn replay_a_run() {
    let table = std::fs::read_to_string(std::env::var("NQUEENS_UNITS").unwrap()).unwrap();
    let rows: Vec<Vec<_>> = table.lines().skip(1).map(|row| row.split(',').collect()).collect();
    let size = rows[0][0].split(' ').next().unwrap().parse().unwrap();
    let plan = Plan::whole(size, Method::Colour).in_faster_units();
    let result = |row: &Vec<&str>| {
        let (unit, cpu) = (UnitId(row[1].parse().unwrap()), Duration::from_secs_f64(row[10].parse().unwrap()));
        (unit, Report::new(unit, row[4].parse().unwrap(), KernelName::Portable, cpu))
    };
    let results: Results = rows.iter().map(result).collect();
    let cpu: Duration = results.values().map(|report| report.cpu).sum();
    for threads in [1, 2, 16] {
        let mut cluster = Cluster::new(&plan, results.clone(), 0.0);
        // Slowed down or sped up, so that the run takes five minutes.
        cluster.hire(1, threads, cpu.as_secs_f64() / f64::from(threads) / 300.0);
        let looks = cluster.run_until(1.0);
        let (error, held) = (100.0 * worst_error(&looks, 0.1), 100.0 * coverage(&looks, &results));
        println!(
            "{threads} threads: time left is off by {error:.1}% at worst, and its range holds in {:.1}% of the looks; \
             that of the projection in {held:.1}%",
            100.0 * time_coverage(&looks)
        );
    }
    for threads in [1, 128] {
        // Slowed down, so that a unit takes ten seconds.
        first_forecasts(&plan, &results, threads, cpu.as_secs_f64() / results.len() as f64 / 10.0);
    }
}
