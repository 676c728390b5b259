//! Rings on every kernel, join and budget, against their oracle and the published totals.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use nqueens_common::UnitsVersion::Rings;
use nqueens_common::{Count, Ring, published};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::fixtures::{CHOICES, NEVER, board};
use super::ring_oracle::RingOracle;
use crate::colour::budget::{Budget, least_memory, wanted_memory};
use crate::colour::cells::table::BAND;
use crate::colour::rings::counter::RingCounter;
use crate::error::CountError;
use crate::kernel::Kernel;

/// A tile for each pair of classes, as far as bands allow, and a few codes in a batch.
const TINY: Budget = Budget { cells: BAND, list_bytes: 320, cache_bytes: 0 };

fn ample(n: u32) -> Budget {
    Budget::within(board(n), Rings, usize::MAX)
}

/// A leader drawn at random, each as likely as any other.
fn leader(n: u32, seed: u64) -> u32 {
    let (size, mut random) = (board(n), fastrand::Rng::with_seed(seed));
    std::iter::repeat_with(|| random.u32(..=size.mask())).find(|&rows| Ring::led_by(size, rows).is_some()).unwrap()
}

fn value(counter: &mut RingCounter, rows: u32) -> Count {
    counter.count(rows.into()..u64::from(rows) + 1, &NEVER).unwrap()
}

/// A counter for each kernel and each choice of join, with its description.
fn counters(n: u32, budget: Budget) -> impl Iterator<Item = (RingCounter, String)> {
    Kernel::variants().flat_map(move |kernel| {
        CHOICES.into_iter().enumerate().map(move |(choice, forced)| {
            let mut counter = RingCounter::with_budget(board(n), kernel, budget);
            counter.joiner.forced = forced;
            (counter, format!("N = {n}, {kernel:?}, choice {choice}, {budget:?}"))
        })
    })
}

/// Makes every count above 1 saturate, so that most products are redone by backtracking.
fn force_saturation(counter: &mut RingCounter) {
    counter.planted_bug = |tables| tables.iter_mut().for_each(|table| table.saturate_from(2));
    counter.spot_checker.allowance.stop();
}

/// Checks every row set of the small boards, leader or not, on counters that `prepare` has seen.
fn assert_all_match_oracle(prepare: fn(&mut RingCounter)) {
    for n in 0..=13 {
        let expected: Vec<_> = (0..1 << n).map(|rows| RingOracle::new(n).value(rows)).collect();
        assert_eq!(Some(expected.iter().sum()), published::total(board(n)), "the oracle at N = {n}");
        for (mut counter, name) in counters(n, ample(n)).chain(counters(n, TINY)) {
            prepare(&mut counter);
            for (rows, &expected) in (0..).zip(&expected) {
                assert_eq!(value(&mut counter, rows), expected, "rows {rows:#x}, {name}");
            }
        }
    }
}

#[test]
fn every_ring_of_a_small_board_matches_the_oracle() {
    assert_all_match_oracle(|_| {});
}

#[test]
fn saturated_cells_change_no_ring_of_a_small_board() {
    assert_all_match_oracle(force_saturation);
}

#[test]
fn every_kernel_and_join_gives_the_published_totals() {
    for n in 0..=16 {
        for (mut counter, name) in counters(n, ample(n)) {
            assert_eq!(counter.count(0..1 << n, &NEVER).ok(), published::total(board(n)), "{name}");
        }
    }
}

#[test]
fn the_least_memory_gives_the_published_totals() {
    for n in 0..=18 {
        let mut counter = RingCounter::new(board(n), Kernel::best(), least_memory(board(n)));
        assert_eq!(counter.count(0..1 << n, &NEVER).ok(), published::total(board(n)), "N = {n}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(13),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// From N = 14 on, a table has several bands, and tiles cut both of its sides.
    #[test]
    fn tiles_and_batches_change_no_value(n in 14..=17u32, seed: u64, cells in BAND..4000, list_bytes in 256..20_000usize) {
        let rows = leader(n, seed);
        let expected = RingOracle::new(n).value(rows);
        for (mut counter, name) in counters(n, Budget { cells, list_bytes, cache_bytes: 0 }) {
            prop_assert_eq!(value(&mut counter, rows), expected, "rows {:#x}, {}", rows, name);
        }
    }

    #[test]
    fn saturated_cells_of_tiles_change_no_value(n in 14..=17u32, seed: u64, cells in BAND..4000) {
        let (rows, mut counter) = (leader(n, seed), RingCounter::with_budget(board(n), Kernel::best(), Budget { cells, ..ample(n) }));
        force_saturation(&mut counter);
        prop_assert_eq!(value(&mut counter, rows), RingOracle::new(n).value(rows));
    }

    #[test]
    fn a_cache_that_keeps_overflowing_changes_no_total(n in 12..=15u32, cells in BAND..2000, cache_bytes in 1..200_000usize) {
        let mut counter = RingCounter::with_budget(board(n), Kernel::best(), Budget { cells, cache_bytes, ..ample(n) });
        prop_assert_eq!(counter.count(0..1 << n, &NEVER).ok(), published::total(board(n)));
    }

    /// These boards are too large for the oracle. Their lists have trees, which the cache moves from window to window.
    #[test]
    fn cached_trees_change_no_value(n in 19..=22u32, seed: u64, cells in 20_000..300_000usize) {
        let [cached, uncached] = [Budget { cells, ..ample(n) }, Budget { cache_bytes: 0, ..ample(n) }]
            .map(|budget| value(&mut RingCounter::with_budget(board(n), Kernel::best(), budget), leader(n, seed)));
        prop_assert_eq!(cached, uncached);
    }
}

/// The lowest leaders are so lopsided that the bound rules them out. Their quarters would fit no code.
#[test]
fn the_most_lopsided_rings_of_every_large_board_are_empty() {
    for n in 22..=32 {
        let mut counter = RingCounter::new(board(n), Kernel::best(), least_memory(board(n)));
        assert_eq!(counter.count(0..4, &NEVER), Ok(0), "N = {n}");
    }
}

#[test]
fn a_ring_of_the_largest_boards_stops_when_cancelled() {
    for (n, rows) in [(31, 0x0b6c_9a5b), (32, 0x0033_ffcc)] {
        let rows = u64::from((rows..).find(|&rows| Ring::led_by(board(n), rows).is_some()).unwrap());
        for memory in [least_memory(board(n)), wanted_memory(board(n), Rings)] {
            let (mut counter, cancel) = (RingCounter::new(board(n), Kernel::best(), memory), AtomicBool::new(false));
            std::thread::scope(|scope| {
                let counting = scope.spawn(|| counter.count(rows..rows + 1, &cancel));
                // The ring takes minutes, so any short wait ends within it.
                std::thread::sleep(Duration::from_millis(200));
                cancel.store(true, Ordering::Relaxed);
                assert_eq!(counting.join().unwrap(), Err(CountError::Cancelled), "N = {n}");
            });
        }
    }
}
