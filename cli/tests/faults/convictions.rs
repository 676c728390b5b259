//! Workers that fail their own checks, and machines that their owner distrusts.

use nqueens_common::{Appetite, Report};
use serde_json::Value;

use super::mock::{Mock, report, true_count};
use super::{PLAN, TOTAL};
use crate::ledgers::edit;
use crate::support::{Folder, assert_has, coordinate};

/// No published total would show a wrong result in it.
const SLICE: &str = "16 --row-sets 0x1000..0x3000";

fn convictions(folder: &Folder, ledger: &str) -> Vec<Value> {
    folder.status(ledger)["convictions"].as_array().unwrap().clone()
}

/// Sends a few results that are 8 too high, and holds no unit afterwards.
fn spoil_some(mock: &mut Mock) -> usize {
    let reports: Vec<_> = mock.take_leases().iter().map(|lease| report(lease.unit, true_count(lease) + 8)).collect();
    mock.beat(reports.clone(), Appetite::Finishing).unwrap();
    reports.len()
}

#[test]
fn the_results_of_a_worker_that_resigns_are_counted_again_after_a_kill_too() {
    let (folder, coordinator) = coordinate(&format!("{SLICE} --state run.db"));
    let truth = folder.run(&format!("count {SLICE} --no-state")).count();
    let mut flaky = Mock::join(&coordinator, "flaky");
    let spoilt = spoil_some(&mut flaky);
    flaky.resign("a list <b>changed</b>\n# in memory");
    assert!(flaky.count_some().unwrap_err().to_string().contains("worker flaky is faulty"));
    coordinator.kill();

    assert_eq!(folder.count(SLICE).count(), truth);
    assert_eq!(folder.run("merge --state merged.db run.db").count(), truth);
    for ledger in ["run.db", "merged.db"] {
        let [case] = &convictions(&folder, ledger)[..] else { panic!("{ledger} has not one conviction") };
        assert!(case["name"] == "flaky" && case["fault"] == "caught" && case["results"] == spoilt, "{case}");
    }
    folder.run("status --state run.db").printed("flaky: a list <b>changed</b> # in memory; ").success();
    folder.run("report --state run.db --out report").success();
    assert_has(&folder.read("report/README.md"), &["- `flaky`: `a list <b>changed</b> # in memory`; "]);
    folder.run("audit --units report/units.csv --sample 100").success();
}

#[test]
fn a_result_that_changes_on_its_way_convicts_its_worker_and_is_not_stored() {
    let (folder, coordinator) = coordinate(&format!("{PLAN} --state run.db"));
    for bit in [3, 120] {
        let mut flaky = Mock::join(&coordinator, "flaky");
        let lease = flaky.take_leases().remove(0);
        let sound = report(lease.unit, true_count(&lease));
        let flipped = Report { count: sound.count ^ 1 << bit, ..sound };
        let refusal = flaky.beat(vec![flipped], Appetite::Hungry).unwrap_err();
        assert!(refusal.to_string().contains("is faulty: a result changed"), "{refusal}");
    }
    assert_eq!((folder.rows(), convictions(&folder, "run.db").len()), (0, 2));
    assert_eq!(coordinator.finish_with_worker("").count(), TOTAL);
}

#[test]
fn a_conviction_holds_for_the_later_boards_of_a_series() {
    let (folder, coordinator) = coordinate("9-11 --state run.db");
    let mut flaky = Mock::join(&coordinator, "flaky");
    flaky.resign("a check failed");
    for n in [10, 11] {
        Mock::join(&coordinator, "sound").drain(true_count);
        coordinator.logged_after(&format!("counting `{n} "));
        flaky.run = Mock::join(&coordinator, "probe").run;
        assert!(flaky.count_some().unwrap_err().to_string().contains("at N = 9, a check failed"));
    }
    assert_eq!(convictions(&folder, "run-11.db").len(), 1);
}

#[test]
fn distrust_has_a_finished_count_redone_once_and_bars_the_machine_until_it_is_pardoned() {
    let (folder, coordinator) = coordinate(&format!("{SLICE} --state run.db"));
    let truth = folder.run(&format!("count {SLICE} --no-state")).count();
    spoil_some(&mut Mock::join(&coordinator, "lab1-100"));
    Mock::join(&coordinator, "lab1-200").drain(true_count);
    assert_ne!(coordinator.finish().count(), truth);

    let before = folder.snapshot();
    let count = |flags: &str| folder.count(&format!("{SLICE} {flags}"));
    count("--distrust lab").assert_refused(2, "no host or worker called lab;");
    count("--distrust lab1 --pardon LAB1").assert_refused(2, "contradict");
    assert!(folder.snapshot() == before);

    let units = folder.rows();
    let coordinator = folder.coordinator(&format!("{SLICE} --state run.db --distrust lab1"));
    coordinator.worker("--name lab1-300").finish().assert_failed(1, "machine lab1 is faulty");
    coordinator.kill();
    assert!(folder.status("run.db")["count"].is_null());

    let coordinator = folder.coordinator(&format!("{SLICE} --state run.db --pardon lab1"));
    assert_eq!(coordinator.finish_with_worker("--name lab1-400").count(), truth);
    let [case] = &convictions(&folder, "run.db")[..] else { panic!("there is not one conviction") };
    assert!(case["fault"] == "distrusted" && case["results"] == units && case["pardoned"] == true, "{case}");
    assert_eq!((count("").count(), folder.rows()), (truth, 2 * units));
}

#[test]
fn count_can_distrust_its_own_machine_and_the_same_command_then_resumes() {
    let folder = Folder::with_run(PLAN);
    let status = folder.status("run.db");
    let (machine, _pid) = status["workers"][0]["name"].as_str().unwrap().rsplit_once('-').unwrap();
    let units = folder.rows();
    for _ in 0..2 {
        let redone = folder.count(&format!("{PLAN} --distrust {machine}"));
        assert_eq!((redone.logged("this machine is distrusted").count(), folder.rows()), (TOTAL, 2 * units));
    }
    assert_eq!(folder.run("merge --state merged.db run.db").count(), TOTAL);
    assert_eq!(convictions(&folder, "merged.db")[0]["later_results"], units);

    // With other machines to count on, those go too.
    let _coordinator = folder.coordinator(&format!("{PLAN} --state run.db --distrust {machine}"));
    assert_eq!(folder.status("run.db")["units"]["done"], 0);
}

#[test]
fn distrust_reaches_every_ledger_of_a_series_before_the_first_is_counted_again() {
    let (folder, coordinator) = coordinate("9-10 --state run.db");
    coordinator.worker("--name lab1").finish().success();
    coordinator.kill();
    folder.coordinator("9-10 --state run.db --distrust lab1").kill();
    assert!(folder.status("run-10.db")["count"].is_null());
    assert_eq!(folder.count("9-10").success(), "9 352\n10 724\n");
}

#[test]
fn a_ledger_that_has_lost_a_ruling_gives_no_count() {
    for sql in ["UPDATE rulings SET after_row = 0 WHERE id = 1", "DELETE FROM rulings WHERE id = 1"] {
        let (folder, coordinator) = coordinate(&format!("{SLICE} --state run.db"));
        for name in ["first", "second"] {
            let mut flaky = Mock::join(&coordinator, name);
            spoil_some(&mut flaky);
            flaky.resign("a check failed");
        }
        coordinator.kill();
        edit(&folder, "run.db", sql);
        for command in [&format!("count {SLICE}"), "status", "export"] {
            folder.run(&format!("{command} --state run.db")).assert_failed(1, "ruling 1 is missing, or fails");
        }
    }
}
