//! Workers that fail their own checks, and machines that their owner distrusts.

use nqueens_common::{Appetite, Report, WorkerId};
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
        let mut flaky = Mock::join(&coordinator, &format!("flaky{bit}"));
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
fn distrust_has_a_finished_count_redone_once_and_the_machine_comes_back_only_under_a_new_name() {
    let (folder, coordinator) = coordinate(&format!("{SLICE} --state run.db"));
    let truth = folder.run(&format!("count {SLICE} --no-state")).count();
    spoil_some(&mut Mock::join(&coordinator, "lab1-100"));
    Mock::join(&coordinator, "lab1-200").drain(true_count);
    assert_ne!(coordinator.finish().count(), truth);

    let before = folder.snapshot();
    let count = |flags: &str| folder.count(&format!("{SLICE} {flags}"));
    count("--distrust lab").assert_refused(2, "no machine or worker called lab;");
    count("--pardon lab1").assert_refused(2, "join under a new name, with --name");
    assert!(folder.snapshot() == before);

    let units = folder.rows();
    let coordinator = folder.coordinator(&format!("{SLICE} --state run.db --distrust lab1"));
    coordinator.worker("--name lab1-300").finish().assert_failed(1, "machine lab1 is faulty").logged("`-2`");
    coordinator.kill();
    assert!(folder.status("run.db")["count"].is_null());

    let coordinator = folder.coordinator(&format!("{SLICE} --state run.db --distrust LAB1"));
    assert_eq!(coordinator.finish_with_worker("--name lab1b").count(), truth);
    let [case] = &convictions(&folder, "run.db")[..] else { panic!("there is not one conviction") };
    assert!(case["fault"] == "distrusted" && case["results"] == units, "{case}");
    assert_eq!((count("").count(), folder.rows()), (truth, 2 * units));
}

#[test]
fn count_can_distrust_its_own_machine_and_the_same_command_then_resumes() {
    let folder = Folder::with_run(PLAN);
    let status = folder.status("run.db");
    let units = folder.rows();
    for name in ["name", "machine", "name"].map(|key| status["workers"][0][key].as_str().unwrap()) {
        let redone = folder.count(&format!("{PLAN} --distrust {name}"));
        assert_eq!((redone.logged("this machine is doubted").count(), folder.rows()), (TOTAL, 2 * units));
    }
    assert_eq!(folder.run("merge --state merged.db run.db").count(), TOTAL);
    assert_eq!(folder.status("merged.db")["verified_units"], units);
}

#[test]
fn two_faulty_workers_bar_their_machine_until_it_has_a_new_name() {
    let (folder, coordinator) = coordinate(&format!("{SLICE} --state run.db"));
    let truth = folder.run(&format!("count {SLICE} --no-state")).count();
    let join = |name| {
        let mut mock = Mock::join(&coordinator, name);
        mock.identity.machine = gethostname::gethostname().to_str().unwrap().parse().ok();
        mock
    };
    spoil_some(&mut join("unnoticed"));
    ["first", "second"].into_iter().for_each(|name| join(name).resign("a check failed"));
    coordinator.worker("").finish().assert_failed(1, "two of its workers are faulty; once it is repaired");
    assert_eq!(coordinator.finish_with_worker("--name repaired").count(), truth);
    folder.count(&format!("{SLICE} --verify 100 --name repaired")).logged_times(0, "this machine is doubted").success();
}

#[test]
fn the_coordinator_tells_clones_apart_and_takes_no_heartbeat_without_an_id() {
    let (_folder, coordinator) = coordinate(&format!("{PLAN} --no-state"));
    let [mut one, other] = [(); 2].map(|()| Mock::join(&coordinator, "clone"));
    assert_ne!(one.identity.id, other.identity.id);
    one.identity.id = WorkerId::UNISSUED;
    assert!(one.count_some().unwrap_err().to_string().contains("join first"));
}

#[test]
fn a_wrong_count_in_one_board_holds_against_its_worker_in_the_next() {
    let (_folder, coordinator) = coordinate("9-10 --verify 100");
    let mut liar = Mock::join(&coordinator, "liar");
    liar.drain(|lease| true_count(lease) + 8);
    ["second", "third"].into_iter().for_each(|name| Mock::join(&coordinator, name).drain(true_count));
    coordinator.logged_after("counting `10 ");
    liar.run = Mock::join(&coordinator, "probe").run;
    assert!(liar.count_some().unwrap_err().to_string().contains("at N = 9, it counted"));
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
fn a_ledger_that_has_lost_a_doubt_gives_no_count() {
    for sql in ["UPDATE doubts SET doubt = replace(doubt, 'first', 'third')", "DELETE FROM doubts WHERE rowid = 2"] {
        let (folder, coordinator) = coordinate(&format!("{SLICE} --state run.db"));
        for name in ["first", "second"] {
            let mut flaky = Mock::join(&coordinator, name);
            spoil_some(&mut flaky);
            flaky.resign("a check failed");
        }
        coordinator.kill();
        edit(&folder, "run.db", sql);
        for command in [&format!("count {SLICE}"), "status", "export", "audit", "report --out report"] {
            folder.run(&format!("{command} --state run.db")).assert_failed(1, "a doubt is missing, or fails");
        }
    }
}
