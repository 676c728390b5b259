//! Workers that miscalculate, and counts that outgrow 64 bits.

use std::time::Duration;

use nqueens_common::{Appetite, KernelName, Report};

use super::mock::{Mock, true_count};
use super::{PLAN, TOTAL};
use crate::ledgers::{HUGE, exported_sum};
use crate::support::{Folder, coordinate};

#[test]
fn a_worker_that_adds_8_is_named_and_its_results_are_redone() {
    let (folder, coordinator) = coordinate(&format!("{PLAN} --verify 100 --state run.db"));
    let mut liar = Mock::join(&coordinator, "liar");
    liar.drain(|lease| true_count(lease) + if lease.unit.0 % 3 == 0 { 8 } else { 0 });
    coordinator.logged_after("waiting for a second worker");

    assert!(folder.status("run.db")["count"].is_null());
    folder.run("merge --state merged.db run.db").assert_failed(1, "--verify 100");

    Mock::join(&coordinator, "second").drain(true_count);
    coordinator.logged_after("is in dispute");
    assert!(liar.status().waiting_for.unwrap().contains("third worker"));
    assert_eq!(coordinator.stdout(), "");

    let third = coordinator.worker("--threads 1");
    coordinator.logged_after("worker liar is faulty");
    assert!(liar.beat(Vec::new(), Appetite::Hungry).unwrap_err().to_string().contains("faulty"));
    assert_eq!(coordinator.finish().count(), TOTAL);
    third.finish().success();
    assert_eq!(folder.count(PLAN).count(), TOTAL);
}

#[test]
fn an_unverified_wrong_total_is_refused_and_verification_repairs_it() {
    let (folder, coordinator) = coordinate(&format!("{PLAN} --state run.db"));
    let mut error = 8;
    Mock::join(&coordinator, "liar").drain(|lease| true_count(lease) + std::mem::take(&mut error));
    coordinator.finish().assert_failed(1, "73720, but the published Q(13) is 73712");
    folder.count(PLAN).assert_failed(1, "--verify 100");
    assert_eq!(folder.count(&format!("{PLAN} --verify 100")).logged("worker liar is faulty").count(), TOTAL);
}

#[test]
fn a_buggy_kernel_on_many_workers_does_not_outvote_a_sound_one() {
    let (folder, plan) = (Folder::new(), "20 --chunk 100 --state run.db");
    let coordinator = folder.coordinator(&format!("{plan} --verify 100"));
    for name in ["first", "second", "third", "fourth"] {
        let mut mock = Mock::join(&coordinator, name);
        (mock.identity.kernel, mock.identity.other_kernels) = (KernelName::Avx512, vec![KernelName::Avx2]);
        mock.drain_with(|lease| {
            let error = if lease.kernel == KernelName::Avx2 { 8 } else { 0 };
            Report::new(lease.unit, true_count(lease) + error, lease.kernel, Duration::ZERO)
        });
        assert_eq!(mock.status().count, None);
    }
    coordinator.kill();
    let repaired = folder.run(&format!("count {plan} --kernel portable"));
    assert_eq!(repaired.logged("avx2 kernel has a bug").logged_times(0, "faulty").count(), 11_251_592);
}

#[test]
fn a_ledger_keeps_its_verify_and_every_command_goes_by_it() {
    let (folder, coordinator) = coordinate(&format!("{PLAN} --verify 100 --state run.db"));
    Mock::join(&coordinator, "alone").drain(true_count);
    coordinator.kill();
    let units = folder.rows();
    assert!(folder.status("run.db")["count"].is_null());
    for command in ["export --state run.db", "audit --state run.db --sample 1"] {
        folder.run(command).logged("unfinished").success();
    }
    // An input that asks for less does not lower it.
    folder.run(&format!("count {PLAN} --shard 0/64 --state shard.db")).success();
    folder.run("merge --state merged.db shard.db run.db").assert_failed(1, "--verify 100");
    folder.run("merge --state run.db shard.db").assert_failed(1, "--verify 100");
    let coordinator = folder.coordinator(&format!("{PLAN} --state run.db"));
    coordinator.logged_after("waiting for");
    assert_eq!(coordinator.kill().stdout, "");

    assert_eq!((folder.count(PLAN).count(), folder.rows()), (TOTAL, 2 * units));
    assert_eq!(folder.run(&format!("count {PLAN} --state merged.db --verify 0")).count(), TOTAL);
    assert_eq!(folder.status("merged.db")["count"], TOTAL.to_string());
}

#[test]
fn a_lone_worker_confirms_itself_and_the_run_ends() {
    let (folder, coordinator) = coordinate(&format!("{PLAN} --verify 100 --state run.db"));
    assert_eq!(coordinator.finish_with_worker("").count(), TOTAL);
    assert_eq!(folder.status("run.db")["verified_units"], folder.rows() / 2);
}

#[test]
fn a_total_above_2_to_the_64_is_exact_in_every_output() {
    let (folder, plan) = (Folder::new(), "20 --row-sets 0..8192 --state run.db");
    let coordinator = folder.coordinator(&format!("{plan} --json"));
    // The coordinator stays for it.
    let mut observer = Mock::join(&coordinator, "observer");
    let mut counts = [HUGE - 3 - (1 << 63), 1 << 63, 3].into_iter();
    Mock::join(&coordinator, "mock").drain(|_| counts.next().unwrap_or(0));

    let digits = HUGE.to_string();
    assert_eq!(observer.status().count, Some(digits.clone()));
    assert_eq!(coordinator.finish().json()["count"], digits);
    assert_eq!(folder.run(&format!("count {plan}")).count(), HUGE);
    assert_eq!(folder.status("run.db")["count"], digits);
    assert_eq!(folder.run("merge --state merged.db run.db").count(), HUGE);
    for by in ["unit", "chunk"] {
        assert_eq!(exported_sum(&folder.run(&format!("export --state run.db --by {by} --format jsonl"))), HUGE);
    }
    let types = folder.sqlite("run.db").query_one("SELECT DISTINCT typeof(count) FROM results", (), |row| row.get(0));
    assert_eq!(types, Ok("text".to_owned()));
}
