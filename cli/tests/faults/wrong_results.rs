//! Workers that miscalculate, and counts that outgrow 64 bits.

use std::time::Duration;

use nqueens_common::{Appetite, KernelName, Report};

use super::mock::{Mock, report, true_count};
use super::{PLAN, TOTAL, ledger, query};
use crate::support::Folder;

#[test]
fn a_worker_that_adds_8_is_named_and_its_results_are_redone() {
    let folder = Folder::new();
    let (mut coordinator, address) = folder.coordinator(&format!("{PLAN} --verify 100 --state run.db"));
    let mut liar = Mock::join(&address, "liar");
    liar.drain(|lease| true_count(lease) + if lease.unit.0 % 3 == 0 { 8 } else { 0 });
    coordinator.logged_after("waiting for a second worker");

    assert!(folder.run("status --state run.db --json").json()["count"].is_null());
    folder.run("merge --state merged.db run.db").assert_failed(1, "--verify 100");

    let second = folder.spawn(&format!("worker {address} --threads 1"));
    coordinator.logged_after("is in dispute");
    let status = liar.wait_until("every second opinion", |status| status.units.unverified == 0);
    assert!(status.waiting_for.unwrap().contains("third worker"));
    assert_eq!(coordinator.stdout(), "");

    let third = folder.spawn(&format!("worker {address} --threads 1"));
    coordinator.logged_after("worker liar is faulty");
    assert!(liar.beat(Vec::new(), Vec::new(), Appetite::Hungry).unwrap_err().to_string().contains("faulty"));
    assert_eq!(coordinator.finish().count(), TOTAL);
    second.finish().success();
    third.finish().success();
    assert_eq!(folder.run(&format!("count {PLAN} --state run.db")).count(), TOTAL);
}

#[test]
fn an_unverified_wrong_total_is_refused_and_verification_repairs_it() {
    let folder = Folder::new();
    let (coordinator, address) = folder.coordinator(&format!("{PLAN} --state run.db"));
    let mut error = 8;
    Mock::join(&address, "liar").drain(|lease| true_count(lease) + std::mem::take(&mut error));
    coordinator.finish().assert_failed(1, "73720, but the published Q(13) is 73712");
    folder.run(&format!("count {PLAN} --state run.db")).assert_failed(1, "--verify 100");
    let repaired = folder.run(&format!("count {PLAN} --state run.db --verify 100"));
    assert_eq!(repaired.count(), TOTAL);
    assert!(repaired.stderr.contains("worker liar is faulty"), "{repaired:?}");
}

#[test]
fn a_buggy_kernel_on_many_workers_does_not_outvote_a_sound_one() {
    let (folder, plan) = (Folder::new(), "20 --chunk 100 --state run.db");
    let (coordinator, address) = folder.coordinator(&format!("{plan} --verify 100"));
    for name in ["first", "second", "third", "fourth"] {
        let mut mock = Mock::join(&address, name);
        mock.identity.kernel = KernelName::Avx512;
        mock.drain_with(|lease| match lease.avoid {
            Some(KernelName::Avx512) => {
                Report::new(lease.unit, true_count(lease) + 8, KernelName::Avx2, Duration::ZERO)
            }
            _ => Report::new(lease.unit, true_count(lease), KernelName::Avx512, Duration::ZERO),
        });
        assert_eq!(mock.status().count, None);
    }
    coordinator.kill();
    let repaired = folder.run(&format!("count {plan} --kernel portable"));
    assert_eq!(repaired.count(), 11_251_592);
    assert!(repaired.stderr.contains("avx2 kernel has a bug") && !repaired.stderr.contains("faulty"), "{repaired:?}");
}

#[test]
fn a_ledger_keeps_its_verify_and_every_command_goes_by_it() {
    let folder = Folder::new();
    let (coordinator, address) = folder.coordinator(&format!("{PLAN} --verify 100 --state run.db"));
    Mock::join(&address, "alone").drain(true_count);
    coordinator.kill();
    let units = query(&folder, "SELECT count(*) FROM results");
    assert!(folder.run("status --state run.db --json").json()["count"].is_null());
    for command in ["export --state run.db", "audit --state run.db --sample 1"] {
        let run = folder.run(command);
        assert!(run.status == Some(0) && run.stderr.contains("unfinished"), "{run:?}");
    }
    // An input that asks for less does not lower it.
    folder.run(&format!("count {PLAN} --shard 0/64 --state shard.db")).success();
    folder.run("merge --state merged.db shard.db run.db").assert_failed(1, "--verify 100");
    folder.run("merge --state run.db shard.db").assert_failed(1, "--verify 100");
    let (mut coordinator, _) = folder.coordinator(&format!("{PLAN} --state run.db"));
    coordinator.logged_after("waiting for");
    assert_eq!(coordinator.kill().stdout, "");

    assert_eq!(folder.run(&format!("count {PLAN} --state run.db")).count(), TOTAL);
    assert_eq!(query(&folder, "SELECT count(*) FROM results"), 2 * units);
    assert_eq!(folder.run(&format!("count {PLAN} --state merged.db --verify 0")).count(), TOTAL);
    assert_eq!(folder.run("status --state merged.db --json").json()["count"], TOTAL.to_string());
}

#[test]
fn a_vector_kernel_that_sends_no_result_tightens_the_rule_for_readers_too() {
    let folder = Folder::new();
    let (_coordinator, address) = folder.coordinator(&format!("{PLAN} --verify 100 --state run.db"));
    let mut idle = Mock::join(&address, "idle");
    idle.identity.kernel = KernelName::Avx2;
    idle.beat(Vec::new(), Vec::new(), Appetite::Leaving).unwrap();
    let mut mocks = ["first", "second"].map(|name| Mock::join(&address, name));
    let mut reports = Vec::new();
    mocks[0].drain_with(|lease| {
        reports.push(report(lease.unit, true_count(lease)));
        reports[reports.len() - 1]
    });
    mocks[1].beat(reports, Vec::new(), Appetite::Leaving).unwrap();

    assert_eq!(idle.status().count, None);
    assert!(folder.run("status --state run.db --json").json()["count"].is_null());
    folder.run("merge --state merged.db run.db").assert_failed(1, "--verify 100");
    assert!(folder.run("status --state merged.db --json").json()["count"].is_null());
}

#[test]
fn a_total_above_2_to_the_64_is_exact_in_every_output() {
    const SUM: u128 = 28_898_919_943_828_158_328;
    let (folder, plan) = (Folder::new(), "20 --row-sets 0..8192 --state run.db");
    let (coordinator, address) = folder.coordinator(&format!("{plan} --json"));
    let mut mock = Mock::join(&address, "mock");
    let mut counts = [SUM - 3 - (1 << 63), 1 << 63, 3].into_iter();
    mock.drain(|_| counts.next().unwrap_or(0));

    let digits = SUM.to_string();
    assert_eq!(mock.status().count, Some(digits.clone()));
    assert_eq!(coordinator.finish().json()["count"], digits);
    assert_eq!(folder.run(&format!("count {plan}")).count(), SUM);
    assert_eq!(folder.run("status --state run.db --json").json()["count"], digits);
    assert_eq!(folder.run("merge --state merged.db run.db").count(), SUM);
    for by in ["unit", "chunk"] {
        let export = folder.run(&format!("export --state run.db --by {by} --format jsonl"));
        let rows = export.success().lines().map(|row| serde_json::from_str::<serde_json::Value>(row).unwrap());
        assert_eq!(rows.map(|row| row["count"].as_str().unwrap().parse::<u128>().unwrap()).sum::<u128>(), SUM);
    }
    let types = ledger(&folder).unwrap().query_one("SELECT DISTINCT typeof(count) FROM results", (), |row| row.get(0));
    assert_eq!(types, Ok("text".to_owned()));
}
