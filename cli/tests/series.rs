//! Several boards in one command, and workers that follow from one to the next.

use crate::support::{Folder, run, wait_for};

const LINES: &str = "10 724\n11 2680\n12 14200\n";
const WORKER: &str = "worker @address --threads 1";

#[test]
fn count_prints_a_line_for_each_board() {
    for boards in ["10-12", "10..12", "10,11,12"] {
        assert_eq!(run(&format!("count {boards}")).success(), LINES);
    }
    assert_eq!(run("count 8-8 --unique").success(), "8 12\n");
    let answers = run("count 8,0 --json").json_lines();
    let counts: Vec<_> = answers.iter().map(|answer| format!("{} {}", answer["n"], answer["count"])).collect();
    assert_eq!(counts, [r#"8 "92""#, r#"0 "1""#]);
}

#[test]
fn each_line_comes_at_once_and_each_board_resumes_from_its_own_ledger() {
    let folder = Folder::new();
    let count = folder.spawn("count 10,11,26 --state run.db --threads 1");
    wait_for("the third ledger", || folder.path("run-26.db").exists());
    assert_eq!(count.kill().stdout, "10 724\n11 2680\n");
    assert_eq!(folder.count("10-12").logged_times(2, "resuming from").success(), LINES);
    assert_eq!(folder.run("coordinator 10-12 --state run.db --listen :0").success(), LINES);
}

#[test]
fn a_worker_follows_its_coordinator_and_ends_with_it() {
    let folder = Folder::new();
    let worker = folder.spawn(WORKER);
    assert_eq!(folder.coordinator("10-12 --verify 100").finish().success(), LINES);
    worker.finish().logged_times(3, "counts N = ").success();
    assert!(folder.path("nqueens-11-colour.db").exists());
}

#[test]
fn a_watch_outlasts_a_finished_board_that_is_not_the_last() {
    let folder = Folder::new();
    let coordinator = folder.coordinator("10,26");
    let watch = folder.spawn("status @address --watch --json");
    watch.await_printed(r#""boards_left":1"#);
    let _worker = coordinator.worker("--threads 1");
    watch.await_printed(r#""boards_left":0"#).await_printed(nqueens_worker::BUILD);
    assert!(watch.is_running());
}

#[test]
fn a_worker_follows_a_series_that_comes_back_at_another_board() {
    let folder = Folder::new();
    let (first, worker) = (folder.coordinator("25-26"), folder.spawn(WORKER));
    worker.logged_after("counts N = 25");
    first.kill();
    assert_eq!(folder.coordinator("10-12").finish().success(), LINES);
    worker.finish().success();
}

#[test]
fn a_worker_that_stays_joins_each_coordinator_once() {
    let folder = Folder::new();
    let worker = folder.spawn(&format!("{WORKER} --stay"));
    // Shards share the identity of their run.
    let half = |shard| folder.coordinator(&format!("12 --shard {shard}/2")).finish().count();
    assert_eq!(half(0) + half(1), 14200);
    let abandoned = folder.coordinator("25");
    worker.logged_after("counts N = 25");
    abandoned.kill();
    assert_eq!(folder.coordinator("8").finish().count(), 92);
    #[cfg(unix)]
    worker.signal("TERM").finish().exited(143);
    worker.kill().logged_times(4, "counts N = ");
}

#[test]
fn a_coordinator_counts_on_its_own_threads_only_when_that_is_typed() {
    let folder = Folder::new();
    assert_eq!(folder.coordinator("10-12 --threads 1").finish().success(), LINES);
    folder.spawn("NQUEENS_THREADS=1 coordinator 8 --listen :0").logged_after("waiting for a worker");
}

#[test]
fn estimate_takes_a_series() {
    let folder = Folder::new();
    assert_eq!(folder.run("estimate 8-10 --json").success().lines().count(), 3);
    folder.run("estimate 8,10").printed("\n\nplan      N = 10").success();
    assert!(folder.snapshot().is_empty());
}
