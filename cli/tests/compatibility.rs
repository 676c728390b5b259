//! What a release has stored keeps its meaning. If a test here fails, add a version: never edit the expectation.

use nqueens_common::{BoardSize, Layout, Method, Plan, UNITS_VERSION, UnitsVersion};

use crate::support::Folder;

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
    assert_eq!(UNITS_VERSION, 1);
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
        let folder = Folder::new();
        folder.write("run.db", ledger);
        folder.run("audit --state run.db").success();
        let resumed = folder.run(&format!("count {plan} --state run.db"));
        assert!(resumed.count() == 73_712 && resumed.stderr.contains("resuming from"), "{resumed:?}");
    }
}

/// A merge has noted that one worker lost a dispute. Its results must stay void, in the next merge too.
#[test]
fn a_ledger_of_format_1_keeps_its_faulty_worker() {
    let folder = Folder::new();
    folder.write("old.db", include_bytes!("released/format-1-faulty.sqlite"));
    folder.run("merge --state new.db old.db").assert_failed(1, "unfinished: 1/2");
    for ledger in ["old.db", "new.db"] {
        let resumed = folder.run(&format!("count 13 --method prefix --state {ledger}"));
        assert_eq!(resumed.count(), 73_712);
        assert_eq!(resumed.stderr.matches("lab1-21218 is faulty: it counted 4582 in unit 0").count(), 1, "{resumed:?}");
    }
}

#[test]
fn a_ledger_of_format_1_keeps_its_dates_and_its_verify() {
    let folder = Folder::new();
    folder.write("run.db", include_bytes!("released/format-1-dated.sqlite"));
    assert_eq!(folder.run("count 14 --rings --shard 1/2 --state run.db").count(), 116_932);
    folder.run("report --state run.db --out report").success();
    let page = std::fs::read_to_string(folder.path("report/README.md")).unwrap();
    for fact in ["First result: 2026-12-29T10:50:14Z", "`AMD EPYC`: 5 results", "`--verify` is 50"] {
        assert!(page.contains(fact), "no {fact:?} in {page}");
    }
}

/// The first commit of a new owner adds the tables that the release lacked, so the first journal is that one's.
#[test]
fn a_ledger_of_format_1_survives_a_kill_in_its_migration() {
    survives_a_kill(include_bytes!("released/format-1-prefix.sqlite"));
    survives_a_kill(include_bytes!("released/format-1-faulty.sqlite"));
}

fn survives_a_kill(released: &[u8]) {
    let count = "count 13 --method prefix --state run.db";
    let folder = crate::support::eventually("a kill between the migration's writes and its commit", || {
        let folder = Folder::new();
        folder.write("run.db", released);
        let mut run = folder.spawn(count);
        let size = || folder.path("run.db").metadata().unwrap().len();
        while size() == released.len() as u64 && run.is_running() {}
        run.kill();
        // The journal says how many pages the file had before its commit.
        let journal = std::fs::read(folder.path("run.db-journal")).unwrap_or_default();
        (journal.get(16..20) == Some(&(released.len() as u32 / 4096).to_be_bytes())).then_some(folder)
    });
    folder.write("released.db", released);
    let before = folder.run("export --state released.db");
    assert_eq!(folder.run("export --state run.db").success(), before.success());
    assert_eq!(folder.run(count).count(), 73_712);
    let after = folder.run("export --state run.db");
    assert!(before.stdout.lines().all(|row| after.stdout.contains(row)));

    // A program that knows only format 1 would ignore the rulings, and this makes it refuse the ledger.
    let ledger = rusqlite::Connection::open(folder.path("run.db")).unwrap();
    assert_eq!(ledger.pragma_query_value(None, "user_version", |row| row.get(0)), Ok(2));
    assert_eq!(ledger.table_exists(None, "rulings"), Ok(true));
}
