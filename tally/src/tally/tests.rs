use std::time::Duration;

use nqueens_common::KernelName::{Avx2, Portable};
use nqueens_common::{BoardSize, Method, Plan, Report, WorkerName};

use super::findings::Findings;
use super::ruling::Conviction;
use super::*;

fn name(text: &str) -> WorkerName {
    text.parse().unwrap()
}

/// A tally of a part, so that any counts make a total, and its units.
fn tally() -> (Tally, Vec<UnitId>) {
    let layout = Layout::new(Plan::whole(BoardSize::new(16).unwrap(), Method::Colour).with_shard("0/2".parse().ok()));
    let units = layout.units().collect();
    (Tally::new(layout, 0.0), units)
}

fn record((id, worker): (u64, &str), unit: UnitId, count: Count, kernel: KernelName) -> Record {
    let report = Report::new(unit, count, kernel, Duration::ZERO);
    Record { report, worker: WorkerId(id), name: name(worker), version: String::new(), attempt: 0 }
}

fn caught(id: u64, worker: &str) -> Ruling {
    Ruling::Convict(Conviction::caught(name(worker), Some(WorkerId(id)), "a check failed"))
}

fn distrusted(machine: &str) -> Ruling {
    Ruling::Convict(Conviction::distrusted(name(machine)))
}

fn is_faulty(tally: &Tally, id: u64) -> bool {
    tally.worker(WorkerId(id)).unwrap().conviction.is_some()
}

#[test]
fn a_caught_worker_keeps_its_confirmed_results_and_a_distrusted_one_keeps_none() {
    let (mut tally, units) = tally();
    tally.require_verification(100.0);
    tally.add(&record((1, "lab1-7"), units[0], 5, Avx2));
    tally.add(&record((1, "lab1-7"), units[1], 5, Avx2));
    tally.add(&record((2, "lab2-7"), units[1], 5, Portable));
    let verdicts = |tally: &Tally| [tally.verdict(units[0]), tally.verdict(units[1])];

    assert_eq!(
        [tally.rule(&caught(1, "lab1-7")), tally.rule(&caught(1, "lab1-7"))],
        [Effect::Rejudged, Effect::Repeat]
    );
    assert_eq!(verdicts(&tally), [Verdict::Uncounted, Verdict::Settled(5)]);
    assert_eq!(tally.suspect_kernel(units[0]), None, "the recount may take the fast kernel");
    tally.rule(&distrusted("lab1"));
    assert_eq!(verdicts(&tally), [Verdict::Uncounted, Verdict::Unverified(5)]);
}

#[test]
fn the_logins_to_a_host_share_a_conviction_and_other_namesakes_do_not() {
    for is_host in [false, true] {
        let (mut tally, units) = tally();
        tally.add(&record((1, "lab1"), units[0], 5, Avx2));
        tally.add(&record((2, "lab1"), units[1], 9, Avx2));
        tally.add(&record((3, "lab2"), units[1], 1, Avx2));
        tally.add(&record((4, "lab3"), units[1], 1, Portable));
        if is_host {
            tally.rule(&Ruling::Host(name("LAB1")));
        }
        assert!(is_faulty(&tally, 2));
        assert_eq!(tally.verdict(units[0]) == Verdict::Uncounted, is_host);
        assert_eq!(tally.bar(None, &name("lab1")).is_some(), is_host);
    }
}

#[test]
fn a_pardon_lets_a_machine_work_and_restores_no_result() {
    let (mut tally, units) = tally();
    tally.add(&record((1, "lab1-7"), units[0], 5, Avx2));
    tally.rule(&distrusted("lab1"));
    assert!(tally.bar(Some(WorkerId(2)), &name("lab1-8")).is_some());

    tally.rule(&Ruling::Pardon(name("lab1")));
    assert_eq!(tally.bar(Some(WorkerId(2)), &name("lab1-8")), None);
    assert_eq!(tally.verdict(units[0]), Verdict::Uncounted);
    tally.add(&record((2, "lab1-8"), units[0], 6, Avx2));
    assert_eq!(tally.verdict(units[0]), Verdict::Settled(6));

    tally.rule(&distrusted("lab1"));
    assert_eq!(tally.verdict(units[0]), Verdict::Uncounted);
}

#[test]
fn a_distrust_reaches_the_other_ledgers_of_a_merge_but_not_what_was_counted_under_it() {
    let ([mut one, mut pardoned, mut merged], units) = ([(); 3].map(|()| tally().0), tally().1);
    let records = [1, 2, 3].map(|id| record((id, &format!("lab1-{id}")), units[id as usize], 5, Avx2));
    one.add(&records[0]);
    one.rule(&distrusted("lab1"));
    one.add(&records[1]);
    pardoned.rule(&distrusted("lab1"));
    pardoned.rule(&Ruling::Pardon(name("lab1")));
    pardoned.add(&records[2]);

    let mut findings = Findings::default();
    findings.add(&one);
    findings.add(&pardoned);
    records.iter().for_each(|record| _ = merged.admit(record));
    serde_json::from_str::<Findings>(&serde_json::to_string(&findings).unwrap()).unwrap().uphold(&mut merged);

    assert_eq!([1, 2, 3].map(|id| is_faulty(&merged, id)), [true, false, true]);
}

#[test]
fn a_count_that_changes_in_memory_gives_no_total() {
    let (mut tally, units) = tally();
    units.iter().for_each(|&unit| _ = tally.add(&record((1, "lab1"), unit, 16, Avx2)));
    assert!(tally.outcome().unwrap().is_ok());
    tally.results.flip_a_bit();
    assert!(matches!(tally.outcome(), Some(Err(CheckError::ChangedInMemory(_)))));
}
