//! Several boards in one command, and workers that follow from one to the next.

use std::fs;

use crate::support::{Folder, Process, eventually};

const LINES: &str = "10 724\n11 2680\n12 14200\n";
const WORKER: &str = "worker @address --threads 1";

fn coordinator(folder: &Folder, arguments: &str) -> Process {
    folder.coordinator(&format!("{arguments} --address-file address")).0
}

#[test]
fn count_prints_a_line_for_each_board() {
    let folder = Folder::new();
    for boards in ["10-12", "10..12", "10,11,12"] {
        assert_eq!(folder.run(&format!("count {boards}")).success(), LINES);
    }
    assert_eq!(folder.run("count 8-8 --unique").success(), "8 12\n");
    let json = folder.run("count 8,0 --json");
    let counts = json.success().lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let counts: Vec<_> = counts.map(|answer| format!("{} {}", answer["n"], answer["count"])).collect();
    assert_eq!(counts, [r#"8 "92""#, r#"0 "1""#]);
}

#[test]
fn a_mistake_in_any_board_is_found_before_the_first_is_counted() {
    let folder = Folder::new();
    for (arguments, cause) in [("count 12-8", "8-12"), ("count 8-33", "0 to 32"), ("count 12,11 --chunk 0", "N = 11")] {
        folder.run(arguments).assert_refused(2, cause);
    }
}

#[test]
fn each_line_comes_at_once_and_each_board_resumes_from_its_own_ledger() {
    let folder = Folder::new();
    let count = folder.spawn("count 10,11,26 --state run.db --threads 1");
    eventually("the third ledger", || folder.path("run-26.db").exists().then_some(()));
    assert_eq!(count.kill().stdout, "10 724\n11 2680\n");
    let resumed = folder.run("count 10-12 --state run.db");
    assert_eq!(resumed.success(), LINES);
    assert_eq!(resumed.stderr.matches("resuming from").count(), 2);
    assert_eq!(folder.run("coordinator 10-12 --state run.db --listen :0").success(), LINES);
}

#[test]
fn workers_follow_their_coordinator_and_end_with_it() {
    let folder = Folder::new();
    let workers = [folder.spawn(WORKER), folder.spawn(WORKER)];
    assert_eq!(coordinator(&folder, "10-12 --verify 100").finish().success(), LINES);
    for worker in workers {
        let worker = worker.finish();
        worker.success();
        assert_eq!(worker.stderr.matches("counts N = ").count(), 3, "{worker:#?}");
    }
    assert!(folder.path("nqueens-11-colour.db").exists());
}

#[test]
fn a_worker_follows_a_series_that_comes_back_at_another_board() {
    let folder = Folder::new();
    let (first, mut worker) = (coordinator(&folder, "25-26"), folder.spawn(WORKER));
    worker.logged_after("counts N = 25");
    first.kill();
    assert_eq!(coordinator(&folder, "10-12").finish().success(), LINES);
    worker.finish().success();
}

#[test]
fn a_worker_that_stays_joins_each_coordinator_once() {
    let folder = Folder::new();
    let mut worker = folder.spawn(&format!("{WORKER} --stay"));
    // Shards share the identity of their run.
    let half = |shard| coordinator(&folder, &format!("12 --shard {shard}/2")).finish().count();
    assert_eq!(half(0) + half(1), 14200);
    let abandoned = coordinator(&folder, "25");
    worker.logged_after("counts N = 25");
    abandoned.kill();
    assert_eq!(coordinator(&folder, "8").finish().count(), 92);
    worker.signal("TERM");
    let worker = worker.finish();
    assert_eq!((worker.status, worker.stderr.matches("counts N = ").count()), (Some(143), 4), "{worker:#?}");
}

#[test]
fn a_coordinator_counts_on_its_own_threads_only_when_that_is_typed() {
    let folder = Folder::new();
    assert_eq!(coordinator(&folder, "10-12 --threads 1").finish().success(), LINES);
    let mut idle = Process::spawn(folder.command("coordinator 8 --listen :0").env("NQUEENS_THREADS", "1"));
    idle.logged_after("waiting for a worker");
}

#[test]
fn estimate_takes_a_series() {
    let folder = Folder::new();
    assert_eq!(folder.run("estimate 8-10 --json").success().lines().count(), 3);
    assert!(folder.run("estimate 8,10").success().contains("\n\nplan      N = 10"));
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 0);
}
