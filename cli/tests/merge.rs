//! Shards, and `nqueens merge`.

use std::fs;

use nqueens_common::{KernelName, Layout, Method};

use crate::ledgers::{self, HUGE, by, record};
use crate::support::Folder;

const Q12: u128 = 14_200;

/// Counts shard `index` of `count` into `INDEXofCOUNT.db`.
fn shard(folder: &Folder, plan: &str, index: u32, count: u32) -> u128 {
    folder.run(&format!("count {plan} --shard {index}/{count} --state {index}of{count}.db")).count()
}

#[test]
fn shards_of_either_method_merge_in_any_order_and_stay_as_they_were() {
    for plan in ["12 --method colour", "12 --method prefix"] {
        let folder = Folder::new();
        assert_eq!((0..3).map(|index| shard(&folder, plan, index, 3)).sum::<u128>(), Q12);
        let inputs = folder.snapshot();
        assert_eq!(folder.run("merge --state a.db 0of3.db 1of3.db 2of3.db").count(), Q12);
        let json = folder.run("merge --state b.db 2of3.db 0of3.db 2of3.db 1of3.db --json").json();
        assert_eq!((&json["count"], &json["part"]), (&"14200".into(), &false.into()));
        assert_eq!(ledgers::read(&folder, "a.db").len(), ledgers::read(&folder, "b.db").len());

        let mut after = folder.snapshot();
        after.retain(|name, _| name != "a.db" && name != "b.db");
        assert!(after == inputs);
    }
}

#[test]
fn a_shard_keeps_its_ledger_however_short_it_is() {
    let folder = Folder::new();
    for index in 0..2 {
        folder.run(&format!("count 12 --shard {index}/2")).success();
    }
    let inputs = "nqueens-12-colour-shard-0-of-2.db nqueens-12-colour-shard-1-of-2.db";
    assert_eq!(folder.run(&format!("merge --state all.db {inputs}")).count(), Q12);
}

#[test]
fn a_shard_and_a_merged_slice_are_labelled_as_parts() {
    let folder = Folder::new();
    let part = folder.run("count 12 --shard 1/3 --json");
    assert!(part.json()["part"] == true && part.stderr.contains("is a part"), "{part:#?}");

    let sum = shard(&folder, "12 --first-rows 3", 0, 2) + shard(&folder, "12 --first-rows 3", 1, 2);
    assert_eq!(folder.run("count 12 --first-rows 3").count(), sum);
    let merged = folder.run("merge --state all.db 0of2.db 1of2.db --json");
    assert_eq!(merged.json()["count"], sum.to_string());
    assert!(merged.json()["part"] == true && merged.stderr.contains("is a part"), "{merged:#?}");
}

#[test]
fn overlapping_shards_whole_ledgers_and_earlier_merges_are_counted_once() {
    let folder = Folder::new();
    for (index, count) in [(0, 2), (1, 3), (2, 3)] {
        shard(&folder, "12", index, count);
    }
    folder.run("count 12 --state whole.db").success();
    assert_eq!(folder.run("merge --state a.db 2of3.db 0of2.db 1of3.db").count(), Q12);
    assert_eq!(folder.run("merge --state b.db whole.db a.db 0of2.db").count(), Q12);
    assert_eq!(folder.run("merge --state whole.db b.db").count(), Q12);
}

#[test]
fn missing_shards_are_named_also_when_only_an_earlier_merge_knew_of_shards() {
    let (plan, counts) = ledgers::truth(12, Method::Prefix);
    let folder = Folder::new();
    for index in 0..4 {
        shard(&folder, &plan.to_string(), index, 4);
    }
    ledgers::write(&folder, "begun.db", &plan, &by("w", &counts[..1]));
    folder.run("merge --state none.db begun.db").assert_failed(1, "some units are missing");
    folder.run("merge --state a.db 2of4.db 0of4.db").assert_failed(1, "unfinished: 1/4, 3/4.");
    folder.run("merge --state a.db begun.db").assert_failed(1, "unfinished: 1/4, 3/4.");
    folder.run("merge --state b.db a.db").assert_failed(1, "unfinished: 1/4, 3/4.");
    folder.run("merge --state b.db 3of4.db").assert_failed(1, "unfinished: 1/4.");
    shard(&folder, &plan.to_string(), 1, 2);
    folder.run("merge --state b.db 1of2.db").assert_failed(1, "unfinished: 1/4; or else 0/2.");
    assert_eq!(folder.run("merge --state b.db 1of4.db").count(), Q12);
}

#[test]
fn a_shard_with_a_damaged_row_is_unfinished_and_a_coordinator_finishes_the_merge() {
    let folder = Folder::new();
    shard(&folder, "12", 0, 2);
    shard(&folder, "12", 1, 2);
    ledgers::edit(&folder, "0of2.db", "UPDATE results SET count = '7' WHERE id = 1");
    let merge = folder.run("merge --state all.db 0of2.db 1of2.db");
    merge.assert_failed(1, "unfinished: 0/2.");
    assert_eq!(merge.stderr.matches("0of2.db: row 1").count(), 1, "{merge:#?}");

    let kept = ledgers::read(&folder, "all.db").len();
    let (coordinator, address) = folder.coordinator("12 --state all.db");
    folder.run(&format!("worker {address} --threads 1")).success();
    assert_eq!(coordinator.finish().count(), Q12);
    assert_eq!(ledgers::read(&folder, "all.db").len(), kept + 1);
}

#[test]
fn a_disagreement_is_stored_and_named_and_a_count_settles_it() {
    let (plan, counts) = ledgers::truth(12, Method::Colour);
    let (unit, right) = counts[1];
    let folder = Folder::new();
    ledgers::write(&folder, "honest.db", &plan, &by("honest", &counts));
    ledgers::write(&folder, "liar.db", &plan, &[record("liar", unit, right + 8)]);
    fs::copy(folder.path("liar.db"), folder.path("copy.db")).unwrap();

    // Were a copy a confirmation, the liar would win.
    let both = format!("unit {unit} disagree ({} against {right})", right + 8);
    folder.run("merge --state all.db liar.db copy.db liar.db honest.db").assert_failed(1, &both);
    folder.run("merge --state all.db copy.db").assert_failed(1, &both);
    let count = folder.run("count 12 --state all.db");
    assert_eq!(count.count(), Q12);
    assert!(count.stderr.contains("worker liar is faulty"), "{count:#?}");
    assert_eq!(folder.run("merge --state all.db liar.db").count(), Q12);
}

#[test]
fn two_against_two_is_a_dispute_in_every_order() {
    let (plan, counts) = ledgers::truth(12, Method::Colour);
    let (unit, right) = counts[0];
    let folder = Folder::new();
    for (name, count) in [("a", right), ("b", right), ("x", right + 8), ("y", right + 8)] {
        ledgers::write(&folder, name, &plan, &[record(name, unit, count)]);
    }
    for (out, inputs) in ["a b x y", "x y a b", "a x y b"].iter().enumerate() {
        folder.run(&format!("merge --state {out}.db {inputs}")).assert_failed(1, "disagree");
        let count = folder.run(&format!("count 12 --state {out}.db"));
        assert_eq!(count.count(), Q12);
        assert!(count.stderr.contains("worker x is faulty") && !count.stderr.contains("worker a is faulty"));
    }
}

#[test]
fn a_convicted_worker_stays_convicted_whatever_the_order() {
    let (plan, counts) = ledgers::truth(12, Method::Colour);
    let [(disputed, right), (unconfirmed, other)] = counts[..2] else { unreachable!() };
    let folder = Folder::new();
    let lies = by("liar", &[(disputed, right + 8), (unconfirmed, other + 8)]);
    let trial = [lies, by("a", &counts[2..]), by("a", &counts[..1]), by("b", &counts[..1])].concat();
    ledgers::write(&folder, "trial.db", &plan, &trial);
    // With this result beside its own, the liar would not have lost.
    ledgers::write(&folder, "twin.db", &plan, &[record("twin", disputed, right + 8)]);

    fs::copy(folder.path("twin.db"), folder.path("2.db")).unwrap();
    fs::copy(folder.path("trial.db"), folder.path("3.db")).unwrap();
    for (out, inputs) in ["trial.db twin.db", "twin.db trial.db", "trial.db", "twin.db", "1.db"].iter().enumerate() {
        let merge = folder.run(&format!("merge --state {out}.db {inputs}"));
        merge.assert_failed(1, "some units are missing");
        assert!(merge.stderr.contains("worker liar is faulty") && merge.stderr.contains("worker twin is faulty"));
        assert_eq!(merge.stderr.matches("is faulty").count(), 2, "{merge:#?}");
    }
    assert_eq!(folder.run("count 12 --state 4.db").count(), Q12);
}

#[test]
fn a_kernel_that_an_input_found_buggy_stays_in_doubt() {
    let (folder, (plan, counts)) = (Folder::new(), ledgers::truth(12, Method::Colour));
    let on = |kernel, name, (unit, count)| ledgers::on(kernel, record(name, unit, count));
    let wrong = |name, (unit, count)| on(KernelName::Avx2, name, (unit, count + 8));
    let right = [on(KernelName::Avx512, "c", counts[0]), on(KernelName::Portable, "d", counts[0])];
    ledgers::write(&folder, "trial.db", &plan, &[[wrong("a", counts[0]), wrong("b", counts[0])], right].concat());
    ledgers::write(&folder, "rest.db", &plan, &[vec![wrong("e", counts[1])], by("f", &counts[2..])].concat());

    for arguments in ["all.db trial.db rest.db", "again.db all.db"] {
        let merge = folder.run(&format!("merge --state {arguments}"));
        merge.assert_failed(1, "1 units wait");
        assert!(merge.stderr.contains("avx2 kernel has a bug"), "{merge:#?}");
    }
}

#[test]
fn a_total_that_differs_from_the_published_one_is_an_error() {
    let (plan, mut counts) = ledgers::truth(12, Method::Colour);
    counts[0].1 += 8;
    let folder = Folder::new();
    ledgers::write(&folder, "wrong.db", &plan, &by("w", &counts));
    folder.run("merge --state all.db wrong.db").assert_failed(1, "14208, but the published Q(12) is 14200");
}

#[test]
fn a_total_above_64_bits_is_exact() {
    let (plan, records) = ledgers::huge();
    let folder = Folder::new();
    for index in 0..2 {
        let shard = plan.with_shard(format!("{index}/2").parse().ok());
        let positions = Layout::new(shard.clone()).positions();
        let own: Vec<_> = records.iter().filter(|row| positions.contains(&row.report.unit.0)).cloned().collect();
        ledgers::write(&folder, &format!("{index}.db"), &shard, &own);
    }
    assert_eq!(folder.run("merge --state all.db 0.db 1.db").count(), HUGE);
    assert_eq!(folder.run("merge --state all.db 0.db --json").json()["count"], HUGE.to_string());
}

#[test]
fn a_refused_merge_makes_and_changes_no_file() {
    let folder = Folder::new();
    shard(&folder, "12", 0, 2);
    folder.run("count 11 --state other.db").success();
    folder.write("text.db", "This is no ledger, though it is long enough to be taken for one. ".repeat(10));
    let mut bytes = fs::read(folder.path("0of2.db")).unwrap();
    bytes[2 * 4096..3 * 4096].fill(0);
    folder.write("zeroed.db", bytes);
    fs::hard_link(folder.path("0of2.db"), folder.path("link.db")).unwrap();

    let before = folder.snapshot();
    for (arguments, status, cause) in [
        ("new.db 0of2.db other.db", 1, "0of2.db holds `12 --method colour`, but other.db holds `11 --method colour`"),
        ("other.db 0of2.db", 1, "`11 --method colour`, not `12 --method colour`"),
        ("new.db 0of2.db absent.db", 1, "absent.db does not exist"),
        ("new.db 0of2.db text.db", 1, "text.db is not an nqueens ledger"),
        ("new.db 0of2.db zeroed.db", 1, "zeroed.db is damaged"),
        ("new.db 0of2.db .", 1, "is a folder"),
        ("text.db 0of2.db", 1, "text.db is not an nqueens ledger"),
        ("other.db ./other.db", 2, "both --state and an input"),
        ("link.db 0of2.db", 2, "both --state and an input"),
        ("new.db new.db", 2, "both --state and an input"),
        ("new.db", 2, "<IN>"),
    ] {
        folder.run(&format!("merge --state {arguments}")).assert_refused(status, cause);
        assert!(folder.snapshot() == before, "{arguments} changed a file");
    }
}

#[test]
fn a_damaged_note_of_a_merge_is_refused() {
    let folder = Folder::new();
    shard(&folder, "12", 0, 2);
    folder.run("merge --state all.db 0of2.db").assert_failed(1, "1/2");
    ledgers::edit(&folder, "all.db", "UPDATE merged SET note = replace(note, '[2]', '[3]')");
    folder.run("count 12 --state all.db").assert_failed(1, "fails its checksum");
}
