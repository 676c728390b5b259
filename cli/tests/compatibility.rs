//! What a release has stored keeps its meaning. If a test here fails, add a version: never edit the expectation.

mod support;

use nqueens_common::{BoardSize, Layout, Method, Plan, UNITS_VERSION, UnitsVersion};
use support::Folder;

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
