//! `--rings`, through every command.

use crate::count::published;
use crate::ledgers::exported_sum;
use crate::support::{Folder, coordinate, run};

#[test]
fn rings_give_the_published_totals_in_a_ledger_of_their_own() {
    let folder = Folder::new();
    for n in 0..=16 {
        assert_eq!(folder.run(&format!("count {n} --rings --verify 100")).count(), published(n), "N = {n}");
    }
    assert_eq!(folder.run("count 12 --rings --unique").count(), 1787);
    folder.run("count 12 --rings --shard 0/2").success();
    assert!(folder.path("nqueens-12-rings-shard-0-of-2.db").exists());
}

/// The values are from an independent program.
#[test]
fn a_slice_sums_the_rings_that_it_leads() {
    for (slice, count) in [
        ("13 --row-sets 0x11cc..0x14a5", 3168),
        ("14 --row-sets 0x268..0x39f", 81_530),
        ("16 --row-sets 0x93c..0xce7", 3_788_234),
        ("32 --row-sets 0x40000000..0x100000000", 0),
    ] {
        assert_eq!(run(&format!("count {slice} --rings")).count(), count, "{slice}");
    }
}

#[test]
fn shards_merge_but_never_with_row_sets() {
    let folder = Folder::new();
    for shard in 0..2 {
        folder.run(&format!("count 14 --rings --shard {shard}/2 --state {shard}.db")).success();
    }
    folder.run("count 14 --shard 1/2 --state plain.db").success();
    folder.run("merge --state mixed.db 0.db plain.db").assert_failed(1, "--rings");
    assert_eq!(folder.run("merge --state all.db 0.db 1.db").count(), published(14));
}

#[test]
fn a_ledger_remembers_its_choice() {
    let folder = Folder::new();
    folder.run("count 14 --rings --shard 0/2 --state half.db").success();
    folder.run("merge --state run.db half.db").assert_failed(1, "--rings");
    let resumed = folder.count("14 --json").json();
    assert_eq!((&resumed["count"], &resumed["plan"]), (&"365596".into(), &"14 --method colour --rings".into()));

    folder.run("count 14 --state plain.db").success();
    let before = folder.snapshot();
    folder.run("count 14 --rings --state plain.db").assert_refused(1, "another plan");
    folder.run("count 14 --no-rings --shard 0/2 --state half.db").assert_refused(1, "--rings");
    assert_eq!(folder.snapshot(), before);
}

#[test]
fn a_ledger_of_rings_is_shown_exported_and_audited_by_unit() {
    let folder = Folder::with_run("14 --rings");
    assert_eq!(folder.status("run.db")["plan"], "14 --method colour --rings");
    assert_eq!(exported_sum(&folder.run("export --state run.db --format jsonl")), published(14));
    folder.run("audit --state run.db").success();
    folder.run("export --state run.db --by chunk").assert_refused(1, "rings do not add up to chunks");
}

#[test]
fn a_time_limit_that_is_shorter_than_a_unit_gets_a_warning() {
    let (folder, _coordinator) = coordinate("30 --rings --no-state");
    for command in ["count 30 --rings --no-state", "worker @address"] {
        folder.spawn(&format!("{command} --threads 1 --time-limit 1m")).logged_after("shorter than a unit");
    }
    assert!(!folder.run("count 14 --rings --time-limit 1m").stderr.contains("shorter than a unit"));
}

#[test]
fn an_estimate_is_of_rings() {
    let units = |options| run(&format!("estimate 14 --json {options}")).json()["units"].as_u64().unwrap();
    assert!(units("--rings") < units(""));
    run("estimate 12 --rings").printed("colour method with rings").success();
}
