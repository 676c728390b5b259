//! Workers that hold units and do not deliver, and how a stop gives units back.

use nqueens_common::Appetite;
use nqueens_common::status::WorkerState;

use super::mock::Mock;
use super::{ENDLESS, PLAN, TOTAL, wait_for_rows};
use crate::support::{Folder, coordinate, eventually, wait_for};

/// One unit that no test sees the end of.
const ONE_LONG_UNIT: &str = "28 --prefix-rows 0";

#[test]
fn the_count_ends_despite_a_hoarder_a_frozen_worker_and_namesakes() {
    let (folder, coordinator) = coordinate("16 --prefix-rows 6 --lease 1h --state run.db");
    let mut hoarder = Mock::join(&coordinator, "hoarder");
    hoarder.held = hoarder.take_leases().iter().map(|lease| lease.unit).collect();
    let frozen = coordinator.worker("--name frozen --threads 1 --kernel portable");
    coordinator.logged_after("frozen joined");
    frozen.signal("STOP");
    let twins = [(); 2].map(|()| coordinator.worker("--name twin --threads 1"));
    wait_for("the end", || hoarder.beat(Vec::new(), Appetite::Hungry).unwrap().done);
    assert_eq!(coordinator.finish().count(), 14_772_512);
    for twin in twins {
        twin.finish().success();
    }
    assert_eq!(folder.query("SELECT count(DISTINCT worker_id) FROM results WHERE worker = 'twin'"), 2);
}

#[test]
fn the_units_of_a_silent_worker_are_offered_again() {
    let coordinator = Folder::new().coordinator(&format!("{PLAN} --lease 500ms --no-state"));
    let held = Mock::join(&coordinator, "mute").take_leases();
    coordinator.logged_after("worker mute is silent");
    assert_eq!(Mock::join(&coordinator, "next").take_leases(), held);
    assert_eq!(coordinator.finish_with_worker("").count(), TOTAL);
}

#[test]
fn sigterm_in_mid_unit_gives_143_and_frees_the_leases() {
    let (folder, coordinator) = coordinate(&format!("{ONE_LONG_UNIT} --lease 1h --no-state"));
    let worker = coordinator.worker("--threads 1");
    let mut observer = Mock::join(&coordinator, "observer");
    observer.wait_until("the lease", |status| status.units.leased == 1);
    worker.signal("TERM").finish().assert_failed(143, "SIGTERM");
    let status = observer.status();
    assert_eq!((status.units.leased, status.workers[0].state), (0, WorkerState::Left));
    coordinator.signal("TERM").finish().assert_failed(143, "SIGTERM");

    let count = folder.spawn(&format!("count {ONE_LONG_UNIT} --threads 1 --state run.db"));
    count.logged_after("% done");
    count.signal("TERM").finish().assert_failed(143, "SIGTERM");
    assert!(!folder.path("run.db.lock").exists());
}

#[test]
fn one_ctrl_c_finishes_the_units_in_hand() {
    let folder = Folder::new();
    let count = folder.spawn(&format!("count {ENDLESS} --threads 1 --state run.db"));
    wait_for_rows(&folder, 1);
    let stopped = count.signal("STOP").signal("INT").signal("CONT").finish();
    stopped.assert_failed(130, "Ctrl-C").logged("finishing the units in hand");
    assert!(folder.rows() > 1);
}

#[test]
fn a_second_ctrl_c_stops_at_once() {
    let count = Folder::new().spawn(&format!("count {ONE_LONG_UNIT} --threads 1 --no-state"));
    count.logged_after("% done");
    count.signal("INT").logged_after("finishing the units in hand");
    assert!(count.is_running());
    count.signal("INT").finish().assert_failed(130, "Ctrl-C");
}

#[test]
fn a_time_limit_gives_a_worker_75() {
    let coordinator = Folder::new().coordinator(&format!("{ENDLESS} --no-state"));
    coordinator.worker("--threads 1 --time-limit 1s").finish().assert_failed(75, "--time-limit");
    assert_eq!(Mock::join(&coordinator, "observer").status().count, None);
}

#[test]
fn too_little_memory_is_refused_at_once_with_what_is_needed() {
    let folder = Folder::new();
    folder.count("28 --memory 4M").assert_refused(1, "one thread at N = 28 needs");
    assert!(folder.snapshot().is_empty());
    let coordinator = folder.coordinator("28 --no-state");
    coordinator.worker("--memory 4M").finish().assert_refused(1, "one thread at N = 28 needs");
}

/// The first of two coordinators to finish has to outlast the other. On a busy machine, that can take several tries.
#[test]
fn a_finished_coordinator_stays_only_for_a_worker_that_has_yet_to_hear() {
    let waiting = eventually("a coordinator to end before one that finished first", || {
        let [waiting, free] = [(); 2].map(|()| Folder::new().coordinator("8 --no-state"));
        Mock::join(&waiting, "absent").beat(Vec::new(), Appetite::Finishing).unwrap();
        waiting.worker("").finish().success();
        assert_eq!(free.finish_with_worker("").count(), 92);
        waiting.is_running().then_some(waiting)
    });
    assert_eq!(waiting.signal("TERM").finish().count(), 92);
}
