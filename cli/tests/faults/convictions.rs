//! Workers that fail their own checks, and machines that their owner distrusts.

use nqueens_common::{Appetite, Report};
use serde_json::Value;

use super::mock::{Mock, report, true_count};
use super::{PLAN, TOTAL, ledger, rows};
use crate::support::Folder;

/// No published total would show a wrong result in it.
const SLICE: &str = "16 --row-sets 0x1000..0x3000";

fn convictions(folder: &Folder, ledger: &str) -> Vec<Value> {
    folder.run(&format!("status --state {ledger} --json")).json()["convictions"].as_array().unwrap().clone()
}

/// Sends a few results that are 8 too high, and holds no unit afterwards.
fn spoil_some(mock: &mut Mock) -> usize {
    let reports: Vec<_> = mock.take_leases().iter().map(|lease| report(lease.unit, true_count(lease) + 8)).collect();
    mock.beat(reports.clone(), Vec::new(), Appetite::Finishing).unwrap();
    reports.len()
}

#[test]
fn the_results_of_a_worker_that_resigns_are_counted_again_after_a_kill_too() {
    let folder = Folder::new();
    let truth = folder.run(&format!("count {SLICE} --no-state")).count();
    let (coordinator, address) = folder.coordinator(&format!("{SLICE} --state run.db"));
    let mut flaky = Mock::join(&address, "flaky");
    let spoilt = spoil_some(&mut flaky);
    flaky.resign("a list <b>changed</b>\n# in memory");
    assert!(flaky.count_some().unwrap_err().to_string().contains("worker flaky is faulty"));
    coordinator.kill();

    assert_eq!(folder.run(&format!("count {SLICE} --state run.db")).count(), truth);
    assert_eq!(folder.run("merge --state merged.db run.db").count(), truth);
    for ledger in ["run.db", "merged.db"] {
        let [case] = &convictions(&folder, ledger)[..] else { panic!("{ledger} has not one conviction") };
        assert!(case["name"] == "flaky" && case["fault"] == "caught" && case["results"] == spoilt, "{case}");
    }
    assert!(folder.run("status --state run.db").success().contains("flaky: a list <b>changed</b> # in memory; "));
    folder.run("report --state run.db --out report").success();
    let page = std::fs::read_to_string(folder.path("report/README.md")).unwrap();
    assert!(page.contains("- `flaky`: `a list <b>changed</b> # in memory`; "), "{page}");
    folder.run("audit --units report/units.csv --sample 100").success();
}

#[test]
fn a_result_that_changes_on_its_way_convicts_its_worker_and_is_not_stored() {
    let folder = Folder::new();
    let (coordinator, address) = folder.coordinator(&format!("{PLAN} --state run.db"));
    for bit in [3, 120] {
        let mut flaky = Mock::join(&address, "flaky");
        let lease = flaky.take_leases().remove(0);
        let sound = report(lease.unit, true_count(&lease));
        let flipped = Report { count: sound.count ^ 1 << bit, ..sound };
        let refusal = flaky.beat(vec![flipped], Vec::new(), Appetite::Hungry).unwrap_err();
        assert!(refusal.to_string().contains("is faulty: a result changed"), "{refusal}");
    }
    assert_eq!((rows(&folder), convictions(&folder, "run.db").len()), (0, 2));
    folder.run(&format!("worker {address}")).success();
    assert_eq!(coordinator.finish().count(), TOTAL);
}

#[test]
fn a_conviction_holds_for_the_later_boards_of_a_series() {
    let folder = Folder::new();
    let (mut coordinator, address) = folder.coordinator("9-11 --state run.db");
    let mut flaky = Mock::join(&address, "flaky");
    flaky.resign("a check failed");
    for n in [10, 11] {
        Mock::join(&address, "sound").drain(true_count);
        coordinator.logged_after(&format!("counting `{n} "));
        flaky.run = Mock::join(&address, "probe").run;
        assert!(flaky.count_some().unwrap_err().to_string().contains("at N = 9, a check failed"));
    }
    assert_eq!(convictions(&folder, "run-11.db").len(), 1);
}

#[test]
fn distrust_has_a_finished_count_redone_once_and_bars_the_machine_until_it_is_pardoned() {
    let folder = Folder::new();
    let truth = folder.run(&format!("count {SLICE} --no-state")).count();
    let (coordinator, address) = folder.coordinator(&format!("{SLICE} --state run.db"));
    spoil_some(&mut Mock::join(&address, "lab1-100"));
    Mock::join(&address, "lab1-200").drain(true_count);
    assert_ne!(coordinator.finish().count(), truth);

    let before = folder.snapshot();
    let count = |flags: &str| folder.run(&format!("count {SLICE} --state run.db {flags}"));
    count("--distrust lab").assert_refused(2, "no host or worker called lab;");
    count("--distrust lab1 --pardon LAB1").assert_refused(2, "contradict");
    assert!(folder.snapshot() == before);

    let units = rows(&folder);
    let (coordinator, address) = folder.coordinator(&format!("{SLICE} --state run.db --distrust lab1"));
    folder.run(&format!("worker {address} --name lab1-300")).assert_failed(1, "machine lab1 is faulty");
    coordinator.kill();
    assert!(folder.run("status --state run.db --json").json()["count"].is_null());

    let (coordinator, address) = folder.coordinator(&format!("{SLICE} --state run.db --pardon lab1"));
    folder.run(&format!("worker {address} --name lab1-400")).success();
    assert_eq!(coordinator.kill().stdout, format!("{truth}\n"));
    let [case] = &convictions(&folder, "run.db")[..] else { panic!("there is not one conviction") };
    assert!(case["fault"] == "distrusted" && case["results"] == units && case["pardoned"] == true, "{case}");
    assert_eq!((count("").count(), rows(&folder)), (truth, 2 * units));
}

#[test]
fn count_can_distrust_its_own_machine_and_the_same_command_then_resumes() {
    let (folder, count) = (Folder::new(), format!("count {PLAN} --state run.db"));
    folder.run(&count).success();
    let status = folder.run("status --state run.db --json").json();
    let (units, (machine, _pid)) =
        (rows(&folder), status["workers"][0]["name"].as_str().unwrap().rsplit_once('-').unwrap());
    for _ in 0..2 {
        let redone = folder.run(&format!("{count} --distrust {machine}"));
        assert!(redone.count() == TOTAL && redone.stderr.contains("this machine is distrusted"), "{redone:?}");
        assert_eq!(rows(&folder), 2 * units);
    }
    assert_eq!(folder.run("merge --state merged.db run.db").count(), TOTAL);
    assert_eq!(convictions(&folder, "merged.db")[0]["later_results"], units);

    // With other machines to count on, those go too.
    let _coordinator = folder.coordinator(&format!("{PLAN} --state run.db --distrust {machine}"));
    assert_eq!(folder.run("status --state run.db --json").json()["units"]["done"], 0);
}

#[test]
fn distrust_reaches_every_ledger_of_a_series_before_the_first_is_counted_again() {
    let folder = Folder::new();
    let (coordinator, address) = folder.coordinator("9-10 --state run.db");
    folder.run(&format!("worker {address} --name lab1")).success();
    coordinator.kill();
    folder.coordinator("9-10 --state run.db --distrust lab1").0.kill();
    assert!(folder.run("status --state run-10.db --json").json()["count"].is_null());
    assert_eq!(folder.run("count 9-10 --state run.db").success(), "9 352\n10 724\n");
}

#[test]
fn a_ledger_that_has_lost_a_ruling_gives_no_count() {
    for damage in ["UPDATE rulings SET after_row = 0 WHERE id = 1", "DELETE FROM rulings WHERE id = 1"] {
        let folder = Folder::new();
        let (coordinator, address) = folder.coordinator(&format!("{SLICE} --state run.db"));
        for name in ["first", "second"] {
            let mut flaky = Mock::join(&address, name);
            spoil_some(&mut flaky);
            flaky.resign("a check failed");
        }
        coordinator.kill();
        assert_eq!(ledger(&folder).unwrap().execute(damage, ()), Ok(1));
        for command in [&format!("count {SLICE}"), "status", "export"] {
            folder.run(&format!("{command} --state run.db")).assert_failed(1, "ruling 1 is missing, or fails");
        }
    }
}
