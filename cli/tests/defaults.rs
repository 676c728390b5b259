//! What a user gets without asking: the faster units, the run that was begun, and little but the number.

use crate::support::{Folder, coordinate, run};

/// The plan of a new coordinator.
fn plan_of(arguments: &str) -> String {
    let (folder, _coordinator) = coordinate(&format!("{arguments} --no-state"));
    folder.run("status @address --json").json()["plan"].as_str().unwrap().to_owned()
}

#[test]
fn a_new_board_or_shard_takes_rings_where_they_are_faster_and_a_slice_never_does() {
    for n in 16..=27 {
        let has_rings = [18, 20, 22, 24, 25, 26, 27].contains(&n);
        for part in ["", "--shard 1/4"] {
            assert_eq!(plan_of(&format!("{n} {part}")).contains(" --rings"), has_rings, "{n} {part}");
        }
    }
    for plain in ["--no-rings", "--row-sets 0..9000", "--chunk 100", "--method prefix"] {
        assert!(!plan_of(&format!("20 {plain}")).contains(" --rings"), "{plain}");
    }
}

#[test]
fn count_and_estimate_take_the_same_units_and_show_them() {
    for (typed, units) in [("", "--rings"), ("--no-rings", "--no-rings")] {
        for command in ["count", "estimate"] {
            let answer = run(&format!("{command} 18 --shard 0/16 --json {typed}")).json();
            assert_eq!(answer["plan"], format!("18 --method colour {units} --shard 0/16"));
        }
    }
    let answer = run("count 18 --no-state --json").json();
    assert_eq!([&answer["count"], &answer["plan"]], ["666090624", "18 --method colour --rings"]);
}

#[test]
fn a_begun_run_is_resumed_whichever_units_it_has() {
    for (plan, units) in [("18 --shard 0/16", "--no-rings"), ("14 --shard 0/2", "--rings")] {
        for state in ["", "--state run.db"] {
            let folder = Folder::new();
            let count = folder.run(&format!("count {plan} {units} {state}")).count();
            assert_eq!(folder.run(&format!("count {plan} {state}")).logged("resuming from").count(), count);
            assert_eq!(folder.snapshot().len(), 1, "a second run was begun");
            folder.coordinator(&format!("{plan} {state}")).logged_after("resuming from");
        }
    }
}

#[test]
fn of_two_begun_runs_the_user_has_to_pick_one() {
    let folder = Folder::with_run("12");
    folder.count("12-12").logged("resuming from").success();
    std::fs::copy(folder.path("run.db"), folder.path("run-12.db")).unwrap();
    for units in ["--rings", "--no-rings"] {
        folder.coordinator(&format!("14 {units}")).kill();
    }
    let cases = [
        ("14", 2, "both hold a begun run; to say which to resume, give --rings or --no-rings"),
        ("12 --state run.db", 2, "run.db and run-12.db both hold a begun run"),
        ("11-12 --state run.db", 2, "run-12.db and run.db both hold a begun run"),
    ];
    folder.assert_refuses("count", &cases);
    assert_eq!(
        [folder.run("count 14 --rings").count(), folder.run("count 12 --state run-12.db").count()],
        [365_596, 14_200]
    );
}

#[test]
fn no_run_begins_beside_a_ledger_that_cannot_be_read() {
    let folder = Folder::with_file("run.db", "What was a ledger has lost its first page. ".repeat(100));
    for name in ["other-12.db", "nqueens-12-rings.db"] {
        std::fs::copy(folder.path("run.db"), folder.path(name)).unwrap();
    }
    let cases = [
        ("11-12 --state run.db", 1, "cannot tell whether run.db has begun N = 11"),
        ("12 --state other.db", 1, "cannot tell whether other-12.db has begun N = 12"),
        ("12", 1, "nqueens-12-rings.db is not an nqueens ledger"),
    ];
    folder.assert_refuses("count", &cases);
}

#[test]
fn a_board_by_itself_resumes_what_a_series_has_begun() {
    let folder = Folder::with_run("11-12");
    assert_eq!(folder.count("12").logged("results in run-12.db").count(), 14_200);
}

#[test]
fn a_series_resumes_a_board_that_was_begun_by_itself() {
    let folder = Folder::with_run("12 --rings");
    assert_eq!(folder.count("11-12").logged_times(1, "resuming from").success(), "11 2680\n12 14200\n");
    assert!(folder.snapshot().keys().eq(["run-11.db", "run.db"]));
}

#[test]
fn where_plain_units_are_needed_the_error_names_the_flag() {
    let folder = Folder::with_run("18 --shard 0/16");
    folder.run("count 18 --shard 1/16 --no-rings --state plain.db").success();
    folder.write("sums", "chunk,count\n0,0\n");
    for command in ["merge --state all.db plain.db", "export --by chunk --state", "audit --against sums --state"] {
        folder.run(&format!("{command} run.db")).assert_failed(1, "--no-rings");
    }
}

#[test]
fn a_small_count_prints_only_its_number_unless_it_is_asked_for_more() {
    assert_eq!(run("count 8-12 --unique").stderr, "");
    for option in ["-v", "--verify 10", "--state run.db"] {
        run(&format!("count 12 {option}")).logged("checks passed");
    }
    #[cfg(target_os = "linux")]
    assert_eq!(Folder::new().on_terminal(r#""$NQUEENS" count 7-8"#), "7 40\n8 92\n");
}
