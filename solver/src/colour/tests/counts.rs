//! Every kernel, join and budget against the oracle, the published totals and plain backtracking.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};

use nqueens_common::UnitsVersion::{Plain, Rings};
use nqueens_common::{Count, RowSet, published};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::fixtures::{
    CHOICES, CORNER, NEVER, board, counter, fill_table, fill_table_within, halves, one_cell, ring_counter,
};
use super::oracle::Oracle;
use crate::colour::budget::{Budget, least_memory, wanted_memory};
use crate::colour::cells::backtrack::Subboard;
use crate::colour::cells::bound;
use crate::colour::cells::quarter::{Columns, PARITIES, Parity, Quarter};
use crate::colour::cells::side::Side;
use crate::colour::cells::table::{BAND, SATURATED, Table};
use crate::colour::cells::weights::Weights;
use crate::colour::joins::choice::Join;
use crate::colour::lists::code::MAX_BYTES;
use crate::colour::row_sets::RowSetCounter;
use crate::error::CountError;
use crate::kernel::Kernel;
use crate::simd::dispatch::with_simd;

/// The first row set from `seed` on that has weight.
fn row_set(n: u32, seed: u32) -> u32 {
    let size = board(n);
    (0..).map(|step| seed.wrapping_add(step) & size.mask()).find(|&rows| RowSet::new(size, rows).weight() > 0).unwrap()
}

fn value(counter: &mut RowSetCounter, rows: u32) -> Count {
    counter.count(rows.into()..u64::from(rows) + 1, &NEVER).unwrap()
}

fn assert_matches_oracle(n: u32, rows: u32, budget: Budget) {
    let expected = Oracle::new(n).value(rows);
    for kernel in Kernel::variants() {
        for (choice, forced) in CHOICES.into_iter().enumerate() {
            let mut counter = RowSetCounter::with_budget(board(n), kernel, budget);
            counter.joiner.forced = forced;
            assert_eq!(value(&mut counter, rows), expected, "rows {rows:#x}, {kernel:?}, choice {choice}");
        }
    }
}

#[test]
fn the_oracle_gives_the_published_totals() {
    for n in 0..=12 {
        let total = (0..1 << n).map(|rows| Oracle::new(n).value(rows)).sum();
        assert_eq!(Some(total), published::total(board(n)), "N = {n}");
    }
}

#[test]
fn every_kernel_and_join_gives_the_published_totals() {
    for n in 0..=16 {
        for kernel in Kernel::variants() {
            for forced in CHOICES {
                let mut counter = counter(n, kernel);
                counter.joiner.forced = forced;
                let total = counter.count(0..1 << n, &NEVER);
                assert_eq!(total.ok(), published::total(board(n)), "N = {n}, {kernel:?}");
            }
        }
    }
}

#[test]
#[ignore = "takes minutes"]
fn larger_boards_give_the_published_totals() {
    for n in 17..=21 {
        assert_eq!(counter(n, Kernel::best()).count(0..1 << n, &NEVER).ok(), published::total(board(n)));
    }
    for n in 19..=20 {
        assert_eq!(ring_counter(n, Kernel::best()).count(0..1 << n, &NEVER).ok(), published::total(board(n)));
    }
}

#[test]
fn every_row_set_of_a_small_board_matches_the_oracle() {
    for n in 0..=11 {
        let mut counter = counter(n, Kernel::best());
        for rows in 0..1 << n {
            assert_eq!(value(&mut counter, rows), Oracle::new(n).value(rows), "N = {n}, rows {rows:#x}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn each_join_matches_the_oracle(n in 12..=18u32, seed: u32) {
        assert_matches_oracle(n, row_set(n, seed), Budget::within(board(n), Plain, usize::MAX));
    }

    #[test]
    fn tiles_and_batches_change_no_value(n in 12..=18u32, seed: u32, cells in BAND..4000, list_bytes in 256..20_000usize) {
        assert_matches_oracle(n, row_set(n, seed), Budget { cells, list_bytes, cache_bytes: 0 });
    }

    #[test]
    fn a_cache_that_keeps_overflowing_changes_no_value(n in 12..=16u32, seed: u32, cache_bytes in 1..200_000usize) {
        let first = u64::from(row_set(n, seed)) & !0xff;
        let budget = Budget { cache_bytes, ..Budget::within(board(n), Plain, usize::MAX) };
        let count = RowSetCounter::with_budget(board(n), Kernel::best(), budget).count(first..first + 256, &NEVER);
        prop_assert_eq!(count, Ok((first..first + 256).map(|rows| Oracle::new(n).value(rows as u32)).sum()));
    }

    /// Shared lists end in column sets of weight 0, and a tile's edge can fall anywhere among those.
    #[test]
    fn tiles_of_shared_lists_change_no_value(n in 14..=17u32, seed: u32, cells in BAND..4000) {
        let first = u64::from(row_set(n, seed)) & !0x3f;
        let budget = Budget { cells, ..Budget::within(board(n), Plain, usize::MAX) };
        let count = RowSetCounter::with_budget(board(n), Kernel::best(), budget).count(first..first + 64, &NEVER);
        prop_assert_eq!(count, Ok((first..first + 64).map(|rows| Oracle::new(n).value(rows as u32)).sum()));
    }

    /// Boards too large for the oracle have sixteen columns in a quarter, and codes of two words.
    #[test]
    fn cells_of_large_boards_match_backtracking(n in 26..=32u32, queens in [2..=9usize, 2..=9], long in 0..6usize, seed: u64) {
        let (size, mut random, mut queens) = (board(n), fastrand::Rng::with_seed(seed), queens);
        if long < 2 {
            queens = [3; 2];
            queens[long] = random.usize(10..=12);
        }
        let mut choose = |parity: Parity| {
            let lines = random.choose_multiple(0..parity.column_count(size), queens[parity as usize]);
            lines.iter().map(|line| 1 << (2 * line + parity as usize)).sum::<u32>()
        };
        let [rows, columns] = [(); 2].map(|()| choose(Parity::Even) | choose(Parity::Odd));
        let sets = halves(columns);
        let sides = one_cell(size, rows, &sets).sides(Parity::Even);
        let expected = Subboard { colour: 0, rows, columns }.count(n, || true).unwrap();
        for kernel in Kernel::variants() {
            for join in [Join::FourPlanes, Join::TwoPlanes, Join::Sparse] {
                prop_assert_eq!(u64::from(fill_table(kernel, join, &sides).get(CORNER)), expected.min(SATURATED.into()));
            }
        }
    }
}

#[test]
fn a_cell_beyond_16_bits_is_exact() {
    let sets = halves(0xe836_705b);
    let tile = one_cell(board(32), 0xf720_02df, &sets);
    // No column set comes before the empty row set, so the weight is 2.
    let weights = Weights::new(board(32), Some(0));
    for kernel in Kernel::variants() {
        for join in [Join::FourPlanes, Join::TwoPlanes, Join::Sparse] {
            let mut tables = [fill_table(kernel, join, &tile.sides(Parity::Even)), Table::with_capacity(BAND)];
            tables[1].reset(1, 1);
            tables[1].add(CORNER, 1);
            let sums = with_simd!(kernel, |simd| tile.sums(simd, weights, &tables, &NEVER));
            assert_eq!(sums, Ok(vec![2 * 93076]), "{kernel:?}, {join:?}");
        }
    }
}

/// The widest case for a colour of thirteen queens in one quarter: rows and columns at the edges of the board.
#[test]
fn the_bound_rules_out_quarters_that_no_code_holds() {
    let queens = 2 * MAX_BYTES as u32 + 1;
    for n in 2 * queens - 1..=32 {
        for heavy in
            (2 * queens - n % 2..=n).map(|queens| board(n).mask() & !(((1 << (n - queens)) - 1) << (queens / 2)))
        {
            let halves = [Parity::Even, Parity::Odd].map(|parity| bound::spread(board(n), parity, parity.pack(heavy)));
            assert!(halves[0] + halves[1] < bound::least_spread(heavy), "N = {n}, lines {heavy:#x}");
        }
    }
}

#[test]
fn the_largest_row_set_stops_when_cancelled() {
    let (cancel, rows) = (AtomicBool::new(false), u64::from(row_set(32, 0x0033_ffcc)));
    let mut counter = RowSetCounter::new(board(32), Kernel::best(), least_memory(board(32)));
    std::thread::scope(|scope| {
        let counting = scope.spawn(|| counter.count(rows..rows + 1, &cancel));
        // The row set takes minutes, so any short wait ends within it.
        std::thread::sleep(std::time::Duration::from_millis(200));
        cancel.store(true, Ordering::Relaxed);
        assert_eq!(counting.join().unwrap(), Err(CountError::Cancelled));
    });
}

#[test]
fn no_board_wants_more_than_a_gibibyte() {
    for size in (0..=32).map(board) {
        for units in [Plain, Rings] {
            assert!((least_memory(size)..=1 << 30).contains(&wanted_memory(size, units)), "N = {size}, {units:?}");
        }
    }
}

/// With over 128 streamed sets, the dense join has byte cells, and a long stream comes in batches of whole runs.
#[test]
fn byte_cells_and_batches_of_runs_change_no_value() {
    let values = |kernel, list_bytes, forced| {
        let mut counter =
            RowSetCounter::with_budget(board(22), kernel, Budget { cells: 1 << 20, list_bytes, cache_bytes: 0 });
        counter.joiner.forced = forced;
        [0x0c3f, 0x1_cc8c].map(|rows| value(&mut counter, rows))
    };
    let expected = values(Kernel::best(), 16 << 20, Some(Join::Sparse));
    assert!(!expected.contains(&0));
    for (kernel, list_bytes) in Kernel::variants().flat_map(|kernel| [(kernel, 16 << 20), (kernel, 70_000)]) {
        assert_eq!(CHOICES.map(|choice| values(kernel, list_bytes, choice)), [expected; 4], "{kernel:?}");
    }
}

/// These have deep trees in the sparse join, and leaves of several pieces. On the larger boards, diagonals are dropped.
/// With little memory, lists come in batches, queues are short, and the branches run out of room.
#[test]
fn the_joins_agree_on_every_cell_of_a_large_board() {
    let mut random = fastrand::Rng::with_seed(30);
    for (n, queens, sets) in
        [(26, [7, 7], [90, 70]), (29, [9, 8], [5, 40]), (30, [4, 9], [700, 3]), (32, [9, 9], [4, 3])]
    {
        let (size, mut rows) = (board(n), 0);
        let sets = PARITIES.map(|parity| {
            let mut choose = || random.choose_multiple(0..parity.column_count(size), queens[parity as usize]);
            let mut draw = || choose().iter().map(|column| 1 << column).sum::<Columns>();
            rows |= parity.unpack(draw());
            BTreeSet::from_iter((0..sets[parity as usize]).map(|_| draw())).into_iter().collect::<Vec<_>>()
        });
        let sides = PARITIES.map(|parity| {
            let (quarter, sets) = (Quarter::new(size, rows, Parity::Even, parity), sets[parity as usize].clone());
            Side { quarter, wanted: sets.len(), sets }
        });
        let cells = |kernel, join, list_bytes| {
            let table = fill_table_within(kernel, join, &sides, list_bytes);
            let mut cells = vec![0; table.cells()];
            table.copy_to(&mut cells);
            (cells, table.checksum())
        };
        let expected = cells(Kernel::best(), Join::FourPlanes, 1 << 20);
        assert!(expected.0.iter().any(|&count| count > 0) && !expected.0.contains(&u16::MAX), "N = {n}");
        for (kernel, list_bytes) in Kernel::variants().flat_map(|kernel| [(kernel, 16 << 20), (kernel, 60_000)]) {
            assert!(cells(kernel, Join::Sparse, list_bytes) == expected, "N = {n}, {kernel:?}, {list_bytes} bytes");
        }
    }
}

/// Needs no slow oracle, so it also runs in an emulator.
#[test]
fn every_kernel_agrees_on_a_dense_join_of_two_word_codes() {
    for (rows, columns) in [(0x4590_0655, 0x5844_4159), (0x8a60_09aa, 0xa488_82a6)] {
        let sets = halves(columns);
        let sides = one_cell(board(32), rows, &sets).sides(Parity::Even);
        let expected = fill_table(Kernel::PORTABLE, Join::Sparse, &sides).get(CORNER);
        assert!((1..SATURATED).contains(&expected), "{expected} would hide a mistake");
        for kernel in Kernel::variants() {
            let counts = [Join::FourPlanes, Join::TwoPlanes].map(|join| fill_table(kernel, join, &sides).get(CORNER));
            assert_eq!(counts, [expected; 2], "{kernel:?}");
        }
    }
}
