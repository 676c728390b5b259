//! A report's `recount.rs`, built as a referee would, against the solver.

use std::sync::atomic::AtomicBool;

use nqueens_common::{BoardSize, UnitsVersion};
use nqueens_solver::{Counter, Kernel};

use crate::support::{Finished, Folder};

struct Checker(Folder);

impl Checker {
    fn build() -> Self {
        let folder = Folder::with_run("8");
        folder.run("report --state run.db --out .").success();
        let source = folder.read("recount.rs");
        assert!(source.lines().count() <= 200 && !source.contains("use nqueens"));
        // With no `Cargo.toml`, that is the 2015 edition.
        folder.shell("rustc -O -D warnings -C overflow-checks recount.rs").finish().success();
        Self(folder)
    }

    fn run(&self, arguments: &str) -> Finished {
        self.0.shell(&format!("./recount {arguments}")).finish()
    }

    fn compare(&self, n: u32, units: UnitsVersion, low: u64, high: u64) -> u128 {
        let task = units.task(BoardSize::new(n).unwrap(), low..high);
        let expected = Counter::new(Kernel::best(), 64 << 20).count(&task, &AtomicBool::new(false)).unwrap();
        let flag = if units == UnitsVersion::Rings { "--rings" } else { "" };
        assert_eq!(self.run(&format!("{n} {flag} {low} {high:#x}")).count(), expected, "{task:?}");
        expected
    }
}

#[test]
fn it_agrees_with_the_solver_and_refuses_what_is_no_range() {
    let (checker, mut random) = (Checker::build(), fastrand::Rng::with_seed(1));
    for units in UnitsVersion::ALL {
        for n in 0..=13 {
            checker.compare(n, units, 0, 1 << n);
        }
        for n in 8..=19 {
            let ranges = std::iter::repeat_with(|| random.u64(..(1 << (n - 2)) - 24));
            ranges.filter(|&low| checker.compare(n, units, low, low + 24) > 0).nth(1);
        }
    }
    for arguments in ["", "8 0", "33 0 1", "8 2 1", "8 0 257", "8 --plain 0 1", "8 0 x"] {
        checker.run(arguments).assert_refused(2, "usage: recount N [--rings] LO HI");
    }
}

#[test]
#[ignore = "takes half a minute"]
fn it_agrees_on_rings_of_large_boards() {
    let checker = Checker::build();
    for (n, leader) in [(25, 0x5a_07f3), (28, 0x264_c993)] {
        assert!(checker.compare(n, UnitsVersion::Rings, leader, leader + 1) > 0);
    }
}
