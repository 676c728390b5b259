//! Processes that are killed, stopped and started again.

use std::collections::BTreeSet;
use std::fs;
use std::thread::sleep;
use std::time::{Duration, Instant};

use super::mock::Mock;
use super::{ENDLESS, PLAN, TOTAL, ledger, query, rows, wait_for_rows};
use crate::support::Folder;

#[test]
fn a_run_killed_in_its_last_moments_fifty_times_always_resumes() {
    let (folder, count) = (Folder::new(), format!("count {PLAN} --state run.db"));
    folder.run(&count).success();
    let units = rows(&folder);
    ledger(&folder).unwrap().execute("DELETE FROM results WHERE id > ?", [units - 40]).unwrap();
    let nearly_finished = fs::read(folder.path("run.db")).unwrap();
    let start = Instant::now();
    folder.run(&count).success();
    let last_moments = start.elapsed();

    for round in 0..50 {
        folder.write("run.db", &nearly_finished);
        let victim = folder.spawn(&count);
        sleep(last_moments * round / 50);
        assert!(["", "73712\n"].contains(&victim.kill().stdout.as_str()));
        assert_eq!((folder.run(&count).count(), rows(&folder)), (TOTAL, units), "round {round}");
    }
}

#[test]
fn a_run_killed_while_it_makes_its_ledger_resumes() {
    for round in 0..30 {
        let (folder, count) = (Folder::new(), "count 10 --state run.db");
        let victim = folder.spawn(count);
        sleep(Duration::from_millis(round));
        victim.kill();
        assert_eq!(folder.run(count).count(), 724, "round {round}");
    }
}

#[test]
fn a_ledger_passes_from_coordinator_to_count_and_back() {
    let folder = Folder::new();
    let (coordinator, address) = folder.coordinator(&format!("{ENDLESS} --state run.db"));
    Mock::join(&address, "first").count_some().unwrap();
    coordinator.kill();
    let count = folder.spawn(&format!("count {ENDLESS} --state run.db --threads 1"));
    wait_for_rows(&folder, rows(&folder) + 1);
    count.kill();
    let (_coordinator, address) = folder.coordinator(&format!("{ENDLESS} --state run.db"));
    let mut last = Mock::join(&address, "last");
    last.count_some().unwrap();
    assert_eq!(last.status().units.done as i64, rows(&folder));
    assert_eq!(query(&folder, "SELECT count(DISTINCT worker) FROM results"), 3);
}

#[test]
fn no_acknowledged_result_is_handed_out_again_after_a_kill() {
    let folder = Folder::new();
    let mut acknowledged = BTreeSet::new();
    for _ in 0..5 {
        let (coordinator, address) = folder.coordinator(&format!("{PLAN} --state run.db"));
        let reports = Mock::join(&address, "mock").count_some().unwrap();
        coordinator.kill();
        assert!(!reports.is_empty() && reports.iter().all(|report| acknowledged.insert(report.unit)));
    }
    assert_eq!(folder.run(&format!("count {PLAN} --state run.db")).count(), TOTAL);
}

#[test]
fn workers_outlast_five_kills_and_find_the_coordinator_at_each_new_address() {
    let folder = Folder::new();
    let arguments = "17 --prefix-rows 6 --state run.db --address-file address";
    let worker = || folder.spawn("worker @address --threads 1 --kernel portable");
    let (workers, victim) = ([worker(), worker()], worker());
    for _ in 0..5 {
        let (coordinator, _) = folder.coordinator(arguments);
        wait_for_rows(&folder, rows(&folder) + 1);
        coordinator.kill();
    }
    let (coordinator, _) = folder.coordinator(arguments);
    wait_for_rows(&folder, rows(&folder) + 1);
    victim.kill();
    assert_eq!(coordinator.finish().count(), 95_815_104);
    for worker in workers {
        worker.finish().success();
    }
}

#[test]
fn a_worker_whose_coordinator_is_gone_for_good_says_why_and_exits() {
    let folder = Folder::new();
    let (mut coordinator, address) = folder.coordinator(&format!("{ENDLESS} --no-state"));
    let worker = folder.spawn(&format!("worker {address} --threads 1 --patience 1s"));
    coordinator.logged_after("joined");
    // Frozen, so that its port cannot pass to another test's coordinator.
    coordinator.signal("STOP");
    worker.finish().assert_failed(1, "has been unreachable for 1s");
}

#[test]
fn a_worker_refuses_to_mix_two_runs() {
    let folder = Folder::new();
    let (mut first, _) = folder.coordinator(&format!("{ENDLESS} --no-state --address-file address"));
    let worker = folder.spawn("worker @address --threads 1");
    first.logged_after("joined");
    let _second = folder.coordinator("19 --no-state --address-file address");
    first.kill();
    worker.finish().assert_failed(1, "another run");
}

#[test]
fn the_time_that_a_count_is_frozen_is_not_recorded_as_cpu_time() {
    const FREEZE: Duration = Duration::from_secs(4);
    let folder = Folder::new();
    let count = folder.spawn(&format!("count {ENDLESS} --state run.db --threads 1"));
    wait_for_rows(&folder, 1);
    count.signal("STOP");
    sleep(FREEZE);
    count.signal("CONT");
    wait_for_rows(&folder, rows(&folder) + 30);
    count.kill();
    assert!((1..FREEZE.as_micros() as i64).contains(&query(&folder, "SELECT max(cpu_micros) FROM results")));
}
