//! What a release has stored keeps its meaning. If a test here fails, add a version: never edit the expectation.

use std::time::Duration;

use nqueens_common::{BoardSize, Layout, Method, Plan, UnitsVersion};

use crate::ledgers::{kill_within, pages_before_commit};
use crate::support::{Folder, assert_has, side_by_side};

/// The size of the blocks, their number and the run's identity, at each N, and the first units in full.
fn definition(method: Method, version: UnitsVersion) -> String {
    let describe = |n| {
        let layout = Layout::new(Plan::whole(BoardSize::new(n).unwrap(), method).with_units_version(version).unwrap());
        let units: Vec<_> = layout.units().take(3).map(|unit| (unit.0, layout.range(unit))).collect();
        let plan = layout.plan();
        format!("{} {} {} {} {units:?}\n", plan.name(), plan.run_id(), layout.block_bits(), layout.positions().end)
    };
    (0..=BoardSize::MAX).map(describe).collect()
}

#[test]
fn version_1_of_the_units_is_unchanged() {
    assert_eq!(UnitsVersion::ALL.map(UnitsVersion::number), [1, 2]);
    let today = definition(Method::Colour, UnitsVersion::Plain) + &definition(Method::Prefix, UnitsVersion::Plain);
    assert!(today.lines().eq(include_str!("released/units-1.txt").lines()), "{today}");
}

#[test]
fn version_2_of_the_units_is_unchanged() {
    let today = definition(Method::Colour, UnitsVersion::Rings);
    assert!(today.lines().eq(include_str!("released/units-2.txt").lines()), "{today}");
}

/// Each holds a merged shard, so it has every table, and half its units are still to count.
#[test]
fn ledgers_of_format_1_resume_and_agree_with_a_recount() {
    for (plan, ledger) in [
        ("13 --method colour", &include_bytes!("released/format-1-colour.sqlite")[..]),
        ("13 --method prefix", &include_bytes!("released/format-1-prefix.sqlite")[..]),
        ("13 --rings", &include_bytes!("released/format-1-rings.sqlite")[..]),
    ] {
        let folder = Folder::with_file("run.db", ledger);
        folder.run("audit --state run.db").success();
        assert_eq!(folder.count(plan).logged("resuming from").count(), 73_712);
    }
}

/// A merge has noted that one worker lost a dispute. Its results must stay void, in the next merge too.
#[test]
fn a_ledger_of_format_1_keeps_its_faulty_worker() {
    let folder = Folder::with_file("old.db", include_bytes!("released/format-1-faulty.sqlite"));
    folder.run("merge --state new.db old.db").assert_failed(1, "unfinished: 1/2");
    for ledger in ["old.db", "new.db"] {
        let resumed = folder.run(&format!("count 13 --method prefix --state {ledger}"));
        assert_eq!(resumed.logged_times(1, "lab1-21218 is faulty: it counted 4582 in unit 0").count(), 73_712);
    }
}

#[test]
fn a_ledger_of_format_1_keeps_its_dates_and_its_verify() {
    let folder = Folder::with_file("run.db", include_bytes!("released/format-1-dated.sqlite"));
    assert_eq!(folder.count("14 --rings --shard 1/2").count(), 116_932);
    folder.run("report --state run.db --out report").success();
    let facts = ["First result: 2026-12-29T10:50:14Z", "`AMD EPYC`: 5 results", "`--verify` is 50"];
    assert_has(&folder.read("report/README.md"), &facts);
}

/// The first commit of a new owner adds the tables that the release lacked, so the first journal is that one's.
#[test]
fn a_ledger_of_format_1_survives_a_kill_in_its_migration() {
    let (plan, prefix) = ("13 --method prefix", include_bytes!("released/format-1-prefix.sqlite"));
    side_by_side([&prefix[..], include_bytes!("released/format-1-faulty.sqlite")], |released| {
        let is_migrating = |folder: &Folder| {
            folder.path("run.db").metadata().unwrap().len() > released.len() as u64
                && pages_before_commit(folder) == Some(released.len() as u32 / 4096)
        };
        let (folder, _) = kill_within(plan, || Folder::with_file("run.db", released), is_migrating, Duration::ZERO);
        let before = Folder::with_file("run.db", released).run("export --state run.db");
        assert_eq!(folder.run("export --state run.db").success(), before.success());
        assert_eq!(folder.count(plan).count(), 73_712);
        assert_has(&folder.run("export --state run.db").stdout, &before.stdout.lines().collect::<Vec<_>>());

        // A program that knows only format 1 would ignore the rulings, and this makes it refuse the ledger.
        assert_eq!(folder.query("PRAGMA user_version"), 2);
        assert_eq!(folder.sqlite("run.db").table_exists(None, "rulings"), Ok(true));
    });
}
