//! Workers that hold units and do not deliver, and how a stop gives units back.

use std::time::Duration;

use nqueens_common::Appetite;
use nqueens_common::status::WorkerState;

use super::mock::Mock;
use super::{ENDLESS, PLAN, TOTAL, query, rows, wait_for_rows};
use crate::support::{Folder, eventually};

/// One unit that no test sees the end of.
const ONE_LONG_UNIT: &str = "28 --prefix-rows 0";

#[test]
fn the_count_ends_despite_a_hoarder_a_frozen_worker_and_namesakes() {
    let folder = Folder::new();
    let (mut coordinator, address) = folder.coordinator("17 --prefix-rows 6 --lease 1h --state run.db");
    let mut hoarder = Mock::join(&address, "hoarder");
    let hoard: Vec<_> = hoarder.take_leases().iter().map(|lease| lease.unit).collect();
    let frozen = folder.spawn(&format!("worker {address} --name frozen --threads 1 --kernel portable"));
    coordinator.logged_after("frozen joined");
    frozen.signal("STOP");
    let twins = [(); 2].map(|()| folder.spawn(&format!("worker {address} --name twin --threads 1")));
    eventually("the end", || {
        std::thread::sleep(Duration::from_millis(100));
        hoarder.beat(Vec::new(), hoard.clone(), Appetite::Hungry).unwrap().done.then_some(())
    });
    assert_eq!(coordinator.finish().count(), 95_815_104);
    for twin in twins {
        twin.finish().success();
    }
    assert_eq!(query(&folder, "SELECT count(DISTINCT worker_id) FROM results WHERE worker = 'twin'"), 2);
}

#[test]
fn the_units_of_a_silent_worker_are_offered_again() {
    let folder = Folder::new();
    let (mut coordinator, address) = folder.coordinator(&format!("{PLAN} --lease 500ms --no-state"));
    let held = Mock::join(&address, "mute").take_leases();
    coordinator.logged_after("worker mute is silent");
    assert_eq!(Mock::join(&address, "next").take_leases(), held);
    folder.run(&format!("worker {address}")).success();
    assert_eq!(coordinator.finish().count(), TOTAL);
}

#[test]
fn sigterm_in_mid_unit_gives_143_and_frees_the_leases() {
    let folder = Folder::new();
    let (coordinator, address) = folder.coordinator(&format!("{ONE_LONG_UNIT} --lease 1h --no-state"));
    let worker = folder.spawn(&format!("worker {address} --threads 1"));
    let mut observer = Mock::join(&address, "observer");
    observer.wait_until("the lease", |status| status.units.leased == 1);
    worker.signal("TERM");
    worker.finish().assert_failed(143, "SIGTERM");
    let status = observer.status();
    assert_eq!((status.units.leased, status.workers[0].state), (0, WorkerState::Left));
    coordinator.signal("TERM");
    coordinator.finish().assert_failed(143, "SIGTERM");

    let mut count = folder.spawn(&format!("count {ONE_LONG_UNIT} --threads 1 --state run.db"));
    count.logged_after("% done");
    count.signal("TERM");
    count.finish().assert_failed(143, "SIGTERM");
    assert!(!folder.path("run.db.lock").exists());
}

#[test]
fn a_worker_stops_even_if_its_coordinator_is_frozen() {
    let folder = Folder::new();
    let (mut coordinator, address) = folder.coordinator(&format!("{ONE_LONG_UNIT} --no-state"));
    let worker = folder.spawn(&format!("worker {address} --threads 1"));
    coordinator.logged_after("joined");
    coordinator.signal("STOP");
    worker.signal("TERM");
    worker.finish().assert_failed(143, "SIGTERM");
}

#[test]
fn one_ctrl_c_finishes_the_units_in_hand() {
    let folder = Folder::new();
    let count = folder.spawn(&format!("count {ENDLESS} --threads 1 --state run.db"));
    wait_for_rows(&folder, 1);
    count.signal("STOP");
    count.signal("INT");
    count.signal("CONT");
    let stopped = count.finish();
    stopped.assert_failed(130, "Ctrl-C");
    assert!(stopped.stderr.contains("finishing the units in hand") && rows(&folder) > 1, "{stopped:?}");
}

#[test]
fn a_second_ctrl_c_stops_at_once() {
    let folder = Folder::new();
    let mut count = folder.spawn(&format!("count {ONE_LONG_UNIT} --threads 1 --no-state"));
    count.logged_after("% done");
    count.signal("INT");
    count.logged_after("finishing the units in hand");
    assert!(count.is_running());
    count.signal("INT");
    count.finish().assert_failed(130, "Ctrl-C");
}

#[test]
fn a_time_limit_gives_75() {
    let folder = Folder::new();
    let (_coordinator, address) = folder.coordinator(&format!("{ENDLESS} --no-state"));
    folder.run(&format!("worker {address} --threads 1 --time-limit 1s")).assert_failed(75, "--time-limit");
    assert_eq!(Mock::join(&address, "observer").status().count, None);
    folder.run(&format!("coordinator {ENDLESS} --listen :0 --time-limit 1s")).assert_failed(75, "--time-limit");
}

#[test]
fn too_little_memory_is_refused_at_once_with_what_is_needed() {
    let folder = Folder::new();
    folder.run("count 28 --memory 4M --state run.db").assert_refused(1, "one thread at N = 28 needs");
    assert!(folder.snapshot().is_empty());
    let (_coordinator, address) = folder.coordinator("28 --no-state");
    folder.run(&format!("worker {address} --memory 4M")).assert_refused(1, "one thread at N = 28 needs");
}
