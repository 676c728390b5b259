mod known_values;
mod oracle;

use std::sync::atomic::{AtomicBool, Ordering};

use nqueens_common::{BoardSize, Count, RowSet, published};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use self::oracle::Oracle;
use super::backtrack::Partial;
use super::table::{BAND, Cell};
use super::*;

static NEVER: AtomicBool = AtomicBool::new(false);

const CHOICES: [fn(BoardSize, u32) -> Join; 3] = [|_, _| Join::Dense, |_, _| Join::Sparse, faster_join];

fn board(n: u32) -> BoardSize {
    BoardSize::new(n).unwrap()
}

fn counter(n: u32, kernel: Kernel) -> RowSetCounter {
    RowSetCounter::new(board(n), kernel, wanted_memory(board(n)))
}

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
    for kernel in Kernel::available() {
        for (choice, choose_join) in CHOICES.into_iter().enumerate() {
            let mut counter = RowSetCounter { choose_join, ..RowSetCounter::with_budget(board(n), kernel, budget) };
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
        for kernel in Kernel::available() {
            for choose_join in CHOICES {
                let total = RowSetCounter { choose_join, ..counter(n, kernel) }.count(0..1 << n, &NEVER);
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
    fn each_join_matches_the_oracle(n in 12..=19u32, seed: u32) {
        assert_matches_oracle(n, row_set(n, seed), Budget::within(board(n), usize::MAX));
    }

    #[test]
    fn tiles_and_batches_change_no_value(n in 12..=18u32, seed: u32, cells in BAND..4000, placements in 20..1500usize) {
        assert_matches_oracle(n, row_set(n, seed), Budget { cells, placements });
    }

    /// Boards too large for the oracle have quarters of more than eight queens, and sixteen columns.
    #[test]
    fn cells_of_large_boards_match_backtracking(n in 26..=32u32, queens in 7..=9usize, seed: u64) {
        let (size, mut random) = (board(n), fastrand::Rng::with_seed(seed));
        let mut choose = |parity: Parity, count| {
            random.choose_multiple(0..parity.lines(size), count).iter().fold(0u16, |set, line| set | 1 << line)
        };
        let counts = [queens, queens - n as usize % 2];
        let [evens, odds] = [Parity::Even, Parity::Odd].map(|parity| [choose(parity, counts[parity as usize])]);
        let halves = [choose(Parity::Even, counts[0]), choose(Parity::Odd, counts[1])];
        let rows = (0..n).map(|row| u32::from(halves[row as usize % 2] >> (row / 2) & 1) << row).sum();
        let sides = Tile { size, rows, evens: &evens, odds: &odds }.sides(Parity::Even);
        let mut expected = 0;
        let rows = sides.each_ref().map(|side| side.quarter.rows());
        Partial::default().complete(sides.each_ref(), rows, &mut |_| expected += 1);
        for kernel in Kernel::available() {
            for join in [Join::Dense, Join::Sparse] {
                let mut table = Table::with_capacity(BAND);
                with_simd!(kernel, |simd| Joiner::new(1 << 16).tabulate(simd, join, &sides, &mut table, &NEVER)).unwrap();
                prop_assert_eq!(table.take(Cell { even: 0, odd: 0 }), expected.min(table::SATURATED));
            }
        }
    }
}

#[test]
fn a_cell_beyond_16_bits_is_exact() {
    let (size, rows, columns) = (board(32), 0xf720_02df, 0xe836_705b);
    let (evens, odds) = ([Parity::Even.pack(columns)], [Parity::Odd.pack(columns)]);
    let tile = Tile { size, rows, evens: &evens, odds: &odds };
    // No column set comes before the empty row set, so the weight is 2.
    let weights = Weights::new(size, 0);
    for kernel in Kernel::available() {
        for join in [Join::Dense, Join::Sparse] {
            let mut tables = [(); 2].map(|()| Table::with_capacity(BAND));
            tables[1].reset(1, 1);
            tables[1].add(Cell { even: 0, odd: 0 }, 1);
            let value = with_simd!(kernel, |simd| {
                Joiner::new(1 << 16).tabulate(simd, join, &tile.sides(Parity::Even), &mut tables[0], &NEVER).unwrap();
                tile.value(simd, weights, &mut tables, &NEVER)
            });
            assert_eq!(value, Ok(2 * 93076), "{kernel:?}, {join:?}");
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
        assert_eq!(counting.join().unwrap(), Err(Cancelled));
    });
}

#[test]
fn no_board_wants_more_than_a_gibibyte() {
    for size in (0..=32).map(board) {
        assert!(least_memory(size) <= wanted_memory(size) && wanted_memory(size) <= 1 << 30);
    }
}
