//! Every kernel against a search that knows no bit tricks, and against published counts.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use nqueens_common::{BoardSize, Count, Layout, Plan, PlanOptions, Prefix, Task, published};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::search::count;
use crate::cancel::Cancelled;
use crate::counter::Counter;
use crate::kernel::Kernel;

static NEVER: AtomicBool = AtomicBool::new(false);

/// Solutions by the column of the first queen, from OEIS A059963.
const BY_FIRST_COLUMN: [&[Count]; 4] = [
    &[4, 8, 16, 18, 18, 16, 8, 4],
    &[28, 30, 47, 44, 54, 44, 47, 30, 28],
    &[64, 48, 65, 93, 92, 92, 93, 65, 48, 64],
    &[96, 219, 209, 295, 346, 350, 346, 295, 209, 219, 96],
];

fn size(n: u32) -> BoardSize {
    BoardSize::new(n).unwrap()
}

/// Completes `prefix` below `queens`, which stand on its first empty rows, one square at a time.
fn oracle(n: u32, prefix: Prefix, queens: &mut Vec<u32>) -> Count {
    let has = |mask: u32, column: u32| column < n && mask >> column & 1 == 1;
    let open: Vec<_> = (0..n).filter(|column| !has(prefix.columns, *column) && !queens.contains(column)).collect();
    let row = queens.len() as u32;
    let mut total = Count::from(open.is_empty()) * Count::from(prefix.weight);
    for column in open {
        let attacked = has(prefix.left, column.wrapping_sub(row))
            || has(prefix.right, column + row)
            || (0..).zip(&*queens).any(|(above, queen)| queen.abs_diff(column) == row - above);
        if !attacked {
            queens.push(column);
            total += oracle(n, prefix, queens);
            queens.pop();
        }
    }
    total
}

/// A counter with so much credit for spot checks that no test depends on the clock.
fn rich_counter(kernel: Kernel) -> Counter {
    let mut counter = Counter::new(kernel, 0);
    counter.branch_checker.allowance.earn(Duration::from_secs(1 << 30));
    counter
}

fn assert_kernels_agree_with_oracle(n: u32, prefixes: &[Prefix]) {
    let expected = prefixes.iter().map(|&prefix| oracle(n, prefix, &mut Vec::new())).sum();
    for kernel in Kernel::variants() {
        let count = rich_counter(kernel).try_count(&Task::Prefixes(size(n), prefixes.to_vec()), &NEVER);
        assert_eq!(count, Ok(expected), "{kernel:?}, N = {n}: {prefixes:x?}");
    }
}

fn count_plan(kernel: Kernel, options: PlanOptions) -> Count {
    let layout = Layout::new(Plan::try_from(options).unwrap());
    let counts = layout.units().map(|unit| match layout.task(unit) {
        Task::Prefixes(size, prefixes) => count(kernel, size, &prefixes, &NEVER).unwrap(),
        Task::RowSets(..) | Task::Rings(..) => panic!("not a task of the prefix method"),
    });
    counts.sum()
}

/// Random queens on all but `empty_rows` rows, if they can be had.
fn random_prefix(n: u32, empty_rows: u32, prefix: Prefix, rng: &mut fastrand::Rng) -> Option<Prefix> {
    if prefix.columns.count_ones() + empty_rows >= n {
        return Some(prefix);
    }
    let mut children: Vec<_> = (0..n).filter_map(|column| prefix.place(size(n), column)).collect();
    rng.shuffle(&mut children);
    children.into_iter().find_map(|child| random_prefix(n, empty_rows, child, rng))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn prefixes_of_mixed_depths_and_weights(n in 0..=32u32, seed: u64, shapes in vec((0..=9u32, 1..=2u32), 0..12)) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let prefixes: Vec<_> = shapes
            .into_iter()
            .filter_map(|(empty_rows, weight)| random_prefix(n, empty_rows, Prefix { weight, ..Prefix::EMPTY }, &mut rng))
            .collect();
        assert_kernels_agree_with_oracle(n, &prefixes);
    }

    #[test]
    fn masks_that_no_queens_make(n in 0..=32u32, open in vec(0..32u32, 0..9), masks: [u32; 6], weight: u32) {
        let columns = open.into_iter().fold(u32::MAX, |columns, column| columns & !(1 << column));
        let [a, b, c, d, e, f] = masks;
        let sparse = Prefix { columns, left: a & b & c, right: d & e & f, weight };
        let dense = Prefix { columns, left: a, right: d, weight: u32::MAX };
        assert_kernels_agree_with_oracle(n, &[sparse, dense]);
    }
}

#[test]
fn totals_with_every_number_of_prefix_rows() {
    for kernel in Kernel::variants() {
        for n in 0..=12 {
            for rows in 0..=8 {
                let total = count_plan(kernel, PlanOptions { n, prefix_rows: Some(rows), ..PlanOptions::default() });
                assert_eq!(Some(total), published::total(size(n)), "{kernel:?}, N = {n}, K = {rows}");
            }
        }
    }
}

#[test]
fn slices_of_every_board_with_every_number_of_prefix_rows() {
    let mut rng = fastrand::Rng::with_seed(2);
    for n in 13..=32 {
        let (mut prefix, mut first_rows) = (Prefix::EMPTY, Vec::new());
        while first_rows.len() as u32 + 10 < n {
            let column = rng.u32(..n);
            if let Some(child) = prefix.place(size(n), column) {
                prefix = child;
                first_rows.push(column);
            } else if prefix.free(size(n)) == 0 {
                (prefix, first_rows) = (Prefix::EMPTY, Vec::new());
            }
        }
        let expected = oracle(n, prefix, &mut Vec::new());
        for (kernel, rows) in Kernel::variants().flat_map(|kernel| (0..=8).map(move |rows| (kernel, rows))) {
            let options =
                PlanOptions { n, first_rows: first_rows.clone(), prefix_rows: Some(rows), ..PlanOptions::default() };
            assert_eq!(count_plan(kernel, options), expected, "{kernel:?}, N = {n}, K = {rows}: {first_rows:?}");
        }
    }
}

#[test]
fn solutions_by_first_column() {
    for kernel in Kernel::variants() {
        for expected in BY_FIRST_COLUMN {
            let n = expected.len() as u32;
            let slice = |column| PlanOptions { n, first_rows: vec![column], ..PlanOptions::default() };
            let counts: Vec<_> = (0..n).map(|column| count_plan(kernel, slice(column))).collect();
            assert_eq!(counts, expected, "{kernel:?}");
        }
    }
}

#[test]
fn more_prefixes_than_a_stack_holds() {
    let weight = u32::MAX;
    for kernel in Kernel::variants() {
        let total = count(kernel, size(6), &[Prefix { weight, ..Prefix::EMPTY }; 5000], &NEVER);
        assert_eq!(total, Ok(4 * 5000 * Count::from(weight)));
    }
}

#[test]
fn the_largest_board_can_be_cancelled() {
    for kernel in Kernel::variants() {
        let cancel = AtomicBool::new(false);
        thread::scope(|scope| {
            let counting = scope.spawn(|| count(kernel, size(32), &[Prefix::EMPTY], &cancel));
            // Real work to wait behind, so that the flag is most likely set in mid-search.
            count(kernel, size(12), &[Prefix::EMPTY], &NEVER).unwrap();
            cancel.store(true, Ordering::Relaxed);
            assert_eq!(counting.join().unwrap(), Err(Cancelled));
        });
    }
}

#[test]
fn a_wrong_count_of_a_branch_is_caught_and_named() {
    let mut counter = rich_counter(Kernel::PORTABLE);
    counter.branch_checker.planted_bug = |count| count + 1;
    let error = counter.try_count(&Task::Prefixes(size(4), vec![Prefix::EMPTY]), &NEVER).unwrap_err();
    let counts = "counted 3 below a prefix where plain backtracking counts 2";
    assert_eq!(error.to_string(), format!("the portable kernel {counts} (N = 4, columns 0x0, left 0x0, right 0x0)"));
}

/// A kernel that loses solutions is caught only if some of the branches have any.
#[test]
fn branches_of_every_board_have_solutions_to_lose() {
    fastrand::seed(21);
    for n in (8..=32).step_by(4) {
        let mut checker = rich_counter(Kernel::best()).branch_checker;
        checker.planted_bug = |_| 0;
        assert!((0..20).any(|_| checker.check(size(n), &[Prefix::EMPTY], &NEVER).is_err()), "N = {n}");
    }
}
