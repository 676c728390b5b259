//! What a release has stored keeps its meaning. If a test here fails, add a version: never edit the expectation.

use std::time::Duration;

use nqueens_common::{BoardSize, Layout, Method, Plan, UnitsVersion};

use crate::ledgers::{kill_within, pages_before_commit};
use crate::support::{Folder, assert_has, side_by_side};

/// The plan of the ledgers of formats 2 and 3. In each, a convicted worker has a result that is 8 too high.
const SLICE: &str = "16 --row-sets 0..0x4000";
const SLICE_COUNT: u128 = 10_194_904;
/// `lab1-1` has counted everything, and `lab1` is distrusted.
const DISTRUSTED: &[u8] = include_bytes!("released/format-2-distrusted.sqlite");
/// The same ledger, once `lab1` has been pardoned and `lab1-2` has finished it.
const PARDONED: &[u8] = include_bytes!("released/format-2-pardoned.sqlite");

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

/// A merge has noted that one worker lost a dispute. It must stay doubted, in the next merge too.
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
fn an_old_ledger_survives_a_kill_in_its_migration() {
    let (plan, prefix) = ("13 --method prefix", include_bytes!("released/format-1-prefix.sqlite"));
    let faulty = include_bytes!("released/format-1-faulty.sqlite");
    side_by_side(
        [(plan, &prefix[..], 73_712), (plan, faulty, 73_712), (SLICE, PARDONED, SLICE_COUNT)],
        |(plan, released, count)| {
            let is_migrating = |folder: &Folder| {
                folder.path("run.db").metadata().unwrap().len() > released.len() as u64
                    && pages_before_commit(folder) == Some(released.len() as u32 / 4096)
            };
            let (folder, _) = kill_within(plan, || Folder::with_file("run.db", released), is_migrating, Duration::ZERO);
            let before = Folder::with_file("run.db", released).run("export --state run.db");
            assert_eq!(folder.run("export --state run.db").success(), before.success());
            assert_eq!(folder.count(plan).count(), count);
            assert_has(&folder.run("export --state run.db").stdout, &before.stdout.lines().collect::<Vec<_>>());

            // An older program would ignore the doubts, and this makes it refuse the ledger.
            assert_eq!(folder.query("PRAGMA user_version"), 3);
        },
    );
}

/// The names of the workers of `ledger`, each with a `!` if it is doubted.
fn workers(folder: &Folder, ledger: &str) -> String {
    let status = folder.status(ledger);
    let describe = |worker: &serde_json::Value| {
        format!("{}{}", worker["name"].as_str().unwrap(), if worker["state"] == "faulty" { "!" } else { "" })
    };
    status["workers"].as_array().unwrap().iter().map(describe).collect::<Vec<_>>().join(" ")
}

/// In the second, an `--ssh` host crashed and was pardoned. The third is a merge of a shard with a pardon and one with
/// a lost dispute, which a `count` then finished on the machine that it distrusted.
#[test]
fn a_finished_ledger_of_format_2_stays_finished_and_its_pardoned_machines_stay_doubted() {
    for (ledger, expected) in [
        (PARDONED, "lab1-1! lab1-2.later"),
        (include_bytes!("released/format-2-crashed.sqlite"), "lab1! lab1.later"),
        (
            include_bytes!("released/format-2-merged.sqlite"),
            "lab1-1! lab1-2.later lab2-1! lab3-20293! lab3-20315.later",
        ),
    ] {
        let folder = Folder::with_file("run.db", ledger);
        let (rows, export) = (folder.query("SELECT count(*) FROM results"), folder.run("export --state run.db"));
        assert_eq!(workers(&folder, "run.db"), expected);
        assert_eq!(folder.run("merge --state merged.db run.db").count(), SLICE_COUNT);
        assert!(folder.snapshot()["run.db"] == ledger, "a reader has changed it");

        assert_eq!(folder.count(&format!("{SLICE} --distrust lab1")).count(), SLICE_COUNT);
        assert_eq!((folder.query("SELECT count(*) FROM results"), folder.query("PRAGMA user_version")), (rows, 3));
        assert_eq!(folder.run("export --state run.db").success(), export.success());
        assert_eq!([workers(&folder, "run.db"), workers(&folder, "merged.db")], [expected; 2]);
    }
}

#[test]
fn copies_of_format_2_from_before_and_after_a_pardon_merge_in_either_order() {
    let folder = Folder::with_file("before.db", DISTRUSTED);
    folder.write("after.db", PARDONED);
    assert_eq!(folder.status("before.db")["units"]["done"], 0);
    assert_eq!(folder.run("merge --state new.db after.db before.db").count(), SLICE_COUNT);
    assert_eq!(folder.run("merge --state before.db after.db").count(), SLICE_COUNT);
}

#[test]
fn a_flipped_bit_that_hides_a_conviction_of_format_2_is_noticed() {
    let folder = Folder::with_file("run.db", DISTRUSTED);
    let page = folder.query("SELECT rootpage FROM sqlite_master WHERE name = 'rulings'") as usize;
    let mut bytes = DISTRUSTED.to_vec();
    // The number of the page's rows.
    bytes[(page - 1) * 4096 + 4] ^= 2;
    folder.write("run.db", bytes);
    folder.run("status --state run.db").assert_refused(1, "is damaged");
}

/// It has a doubt of each subject, and one for a wrong count that a buggy kernel has explained since.
#[test]
fn a_ledger_of_format_3_keeps_its_doubts() {
    let folder = Folder::with_file("run.db", include_bytes!("released/format-3-doubts.sqlite"));
    assert_eq!(workers(&folder, "run.db"), "lab1! lab1.later lab2 lab3-4939!");
    assert_eq!(folder.count(SLICE).logged("the avx512 kernel has a bug").count(), SLICE_COUNT);
}
