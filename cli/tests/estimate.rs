//! `nqueens estimate`, through the real binary. How near its times come is no matter for a test.

use serde_json::Value;

use crate::support::{Folder, Process};

fn number(estimate: &Value, key: &str) -> f64 {
    estimate[key].as_f64().unwrap_or_else(|| panic!("no number {key} in {estimate}"))
}

#[test]
fn the_time_is_the_core_hours_shared_out_and_both_have_a_range() {
    for method in ["colour", "prefix"] {
        let folder = Folder::new();
        let estimate = folder.run(&format!("estimate 12 --method {method} --cores 3 --json")).json();
        assert_eq!((&estimate["method"], &estimate["extrapolated"]), (&method.into(), &false.into()));
        for key in ["core_hours", "seconds"] {
            let [low, middle, high] = ["_low", "", "_high"].map(|end| number(&estimate, &format!("{key}{end}")));
            assert!(0.0 < low && low < middle && middle < high, "{estimate}");
        }
        let cores = number(&estimate, "core_hours") * 3600.0 / number(&estimate, "seconds");
        assert_eq!(cores.round(), number(&estimate, "units").min(3.0));
        assert!(folder.snapshot().is_empty());
    }
}

#[test]
fn the_text_has_every_figure_even_for_boards_with_no_work() {
    for arguments in ["0", "1 --method prefix", "2", "3 --method prefix", "10"] {
        let finished = Folder::new().run(&format!("estimate {arguments} --cores 64"));
        let text = finished.success();
        for part in ["core-hours (", "on 64 cores (", "a thread", "ledger", "the whole board"] {
            assert!(text.contains(part), "no {part:?} in {text}");
        }
        assert!(!text.contains("NaN") && !text.contains("inf") && !text.contains(" -"), "{text}");
    }
}

#[test]
fn a_board_whose_units_are_too_slow_to_sample_is_said_to_be_extrapolated() {
    let estimate = Folder::new().run("estimate 23 --method prefix --threads 1 --json").json();
    assert_eq!(estimate["extrapolated"], true);
    assert!(estimate["basis"].as_str().unwrap().starts_with("extrapolated from"), "{estimate}");
}

#[test]
fn the_ledger_is_about_as_large_as_foretold() {
    let folder = Folder::new();
    let foretold = number(&folder.run("estimate 17 --json").json(), "ledger_bytes");
    folder.run("count 17 --state run.db").success();
    let real = folder.path("run.db").metadata().unwrap().len() as f64;
    assert!((0.5..2.0).contains(&(foretold / real)), "{foretold} against {real}");
}

#[test]
fn within_gives_the_cores_or_says_that_no_number_is_enough() {
    let folder = Folder::new();
    let estimate = folder.run("estimate 26 --threads 1 --sample-for 3s --within 2h --json").json();
    for end in ["_low", "", "_high"] {
        let [hours, cores] = ["core_hours", "cores_needed"].map(|key| number(&estimate, &format!("{key}{end}")));
        assert_eq!(cores, (hours / 2.0).ceil(), "{estimate}");
    }
    let hopeless = folder.run("estimate 32 --rings --threads 1 --sample-for 6s --within 1s");
    assert!(hopeless.success().contains("cores     no number is enough to end within 1s"), "{hopeless:?}");
    assert!(hopeless.stderr.contains("s left"), "{hopeless:?}");
    assert!(folder.run("estimate 8 --within 7d").success().contains("cores     1 to end within 7d\n"));
}

#[test]
fn a_part_is_priced_by_its_own_units() {
    let folder = Folder::new();
    for part in
        ["16 --shard 1/4", "20 --chunk 100", "18 --rings --row-sets 0..9000", "24 --first-rows 0,2,4,6,8,10,12,14,16"]
    {
        let estimate = folder.run(&format!("estimate {part} --sample-for 10m --threads 1 --json")).json();
        folder.run(&format!("count {part} --state run.db")).success();
        let status = folder.run("status --state run.db --json").json();
        assert_eq!((&estimate["units"], &estimate["plan"]), (&status["units"]["total"], &status["plan"]));
        assert_eq!((&estimate["part"], &estimate["basis"]), (&true.into(), &"the whole part, counted here".into()));
        std::fs::remove_file(folder.path("run.db")).unwrap();
    }
}

#[test]
fn a_slice_of_one_slow_unit_is_sampled_by_many_pieces() {
    let estimate = Folder::new().run("estimate 22 --first-rows 3 --prefix-rows 0 --threads 1 --json").json();
    assert!(estimate["units"] == 1 && number(&estimate, "sampling_error") > 0.0, "{estimate}");
    assert!(estimate["basis"].as_str().unwrap().contains("pieces of its units"), "{estimate}");
}

#[test]
fn verify_is_priced_on_another_kernel_but_only_when_it_is_typed() {
    let folder = Folder::new();
    let variables = [("NQUEENS_VERIFY", "50"), ("NQUEENS_PREFIX_ROWS", "2"), ("NQUEENS_UNIQUE", "junk")];
    let plain = Process::spawn(folder.command("estimate 16 --json").envs(variables)).finish().json();
    assert_eq!((&plain["plan"], &plain["recount_cost"]), (&"16 --method colour".into(), &Value::Null));
    let verified = folder.run("estimate 16 --verify 50% --json").json();
    assert!(
        number(&verified, "recount_cost") > 0.0 && number(&verified, "ledger_bytes") > number(&plain, "ledger_bytes")
    );
    assert!(verified["recount_kernel"] != verified["kernel"] || verified["kernel"] == "portable", "{verified}");
}

#[test]
fn bad_usage_is_named() {
    let folder = Folder::new();
    folder.run("estimate 33").assert_refused(2, "from 0 to 32");
    folder.run("estimate 8 --cores 0").assert_refused(2, "number of cores");
    folder.run("estimate 8 --within 0s").assert_refused(2, "1s");
    folder.run("estimate 8 --sample-for 10").assert_refused(2, "90s");
    folder.run("estimate 8 --verify 101").assert_refused(2, "0 to 100");
    folder.run("estimate 12 --rings --chunk 1").assert_refused(2, "contradicts");
    folder.run("estimate 8 --method fast").assert_refused(2, "colour and prefix");
}

#[cfg(unix)]
#[test]
fn sigterm_stops_it() {
    let folder = Folder::new();
    let mut sampling = folder.spawn("estimate 32");
    sampling.logged_after("sampling");
    sampling.signal("TERM");
    sampling.finish().assert_failed(143, "SIGTERM");
}
