//! `nqueens estimate`, through the real binary. How near its times come is no matter for a test.

mod support;

use serde_json::Value;
use support::Folder;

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
fn bad_usage_is_named() {
    let folder = Folder::new();
    folder.run("estimate 33").assert_refused(2, "from 0 to 32");
    folder.run("estimate 8 --cores 0").assert_refused(2, "number of cores");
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
