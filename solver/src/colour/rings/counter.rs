//! Counts rings, one after another.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use nqueens_common::{BoardSize, Count, Ring, UnitsVersion};

use super::classes::Classes;
use super::panel::Rectangle;
use super::spreads::Spreads;
use super::tables::Tables;
use super::window::Window;
use crate::cancel::check_cancel;
use crate::colour::budget::{Budget, LARGEST_BOARD_CACHED_WHOLE};
use crate::colour::cells::column_sets::{Reuse, sliced_parity};
use crate::colour::cells::quarter::{PARITIES, Parity};
use crate::colour::cells::table::Table;
use crate::colour::cells::tile::Tile;
use crate::colour::checksum::Sealed;
use crate::colour::joins::joiner::Joiner;
use crate::colour::spot_check::SpotChecker;
use crate::error::CountError;
use crate::kernel::Kernel;
use crate::simd::dispatch::with_simd;
use crate::simd::ops::Simd;

/// Counts rings of one board, within a memory budget.
pub(crate) struct RingCounter {
    size: BoardSize,
    kernel: Kernel,
    budget: Budget,
    classes: Sealed<Classes>,
    spreads: Sealed<Spreads>,
    pub(in crate::colour) joiner: Joiner,
    pub(in crate::colour) spot_checker: SpotChecker,
    /// Lets a test corrupt the tables before they are checked.
    #[cfg(test)]
    pub(in crate::colour) planted_bug: fn(&mut [Table; 2]),
}

impl RingCounter {
    pub(crate) fn new(size: BoardSize, kernel: Kernel, memory: usize) -> Self {
        Self::with_budget(size, kernel, Budget::within(size, UnitsVersion::Rings, memory))
    }

    pub(in crate::colour) fn with_budget(size: BoardSize, kernel: Kernel, budget: Budget) -> Self {
        Self {
            size,
            kernel,
            budget,
            classes: Sealed::new(Classes::new(size)),
            spreads: Sealed::new(Spreads::new(size)),
            joiner: Joiner::new(size, budget),
            spot_checker: SpotChecker::new(kernel, UnitsVersion::Rings),
            #[cfg(test)]
            planted_bug: |_| {},
        }
    }

    /// The sum of the values of the rings led by `leaders`, unless `cancel` is set first or a check fails.
    pub(crate) fn count(&mut self, leaders: Range<u64>, cancel: &AtomicBool) -> Result<Count, CountError> {
        let mut total = 0;
        for rows in leaders {
            check_cancel(cancel)?;
            if let Some(ring) = Ring::led_by(self.size, rows as u32) {
                total += with_simd!(self.kernel, |simd| self.count_one(simd, ring, None, cancel))?;
            }
        }
        self.classes.verify("the column sets")?;
        self.spreads.verify("the column sets")?;
        Ok(total)
    }

    /// Fills the tables that one `step` of a ring changes, and does not multiply them.
    pub(crate) fn rehearse(&mut self, ring: Ring, step: usize, cancel: &AtomicBool) -> Result<(), CountError> {
        let (rows, _) = ring.windows()[step];
        with_simd!(self.kernel, |simd| self.count_one(simd, ring, Some(rows), cancel)).map(drop)
    }

    /// The value of one ring. With `only`, it is 0, and only the window on those rows is joined.
    fn count_one(
        &mut self,
        simd: impl Simd,
        ring: Ring,
        only: Option<u32>,
        cancel: &AtomicBool,
    ) -> Result<Count, CountError> {
        let windows = Window::all(ring);
        let rows = windows[0].teams[0].rows;
        let halves = PARITIES.map(|parity| self.classes.weights(rows).halves(parity, rows));
        let lens = halves.map(<[_]>::len);
        if lens.contains(&0) {
            return Ok(0);
        }
        let sliced = sliced_parity(self.size, rows, lens);
        let most = self.budget.tile(lens[sliced as usize], lens[sliced.other() as usize]);
        let [evens, odds] = PARITIES
            .map(|parity| self.classes.stretches(parity, halves[parity as usize], most[usize::from(parity != sliced)]));
        let mut total = 0;
        for evens in evens {
            for odds in &odds {
                total += self.count_tile(simd, &windows, only, sliced, &[evens.clone(), odds.clone()], cancel)?;
            }
        }
        Ok(total)
    }

    /// The share of a ring's value that comes from these `stretches` of its even and its odd halves.
    fn count_tile(
        &mut self,
        simd: impl Simd,
        windows: &[Window],
        only: Option<u32>,
        sliced: Parity,
        stretches: &[Range<usize>; 2],
        cancel: &AtomicBool,
    ) -> Result<Count, CountError> {
        let (size, teams) = (self.size, windows[0].teams);
        let weights = self.classes.weights(teams[0].rows);
        let halves = |parity| weights.halves(parity, teams[0].rows)[stretches[parity as usize].clone()].to_vec();
        let sets = Rectangle { sliced_parity: sliced, sliced: halves(sliced), streamed: halves(sliced.other()) };
        let passes_bound = |window: &Window| self.spreads.allow_any(sets.tile(size, window.teams[0]));
        let windows: Vec<_> = windows.iter().copied().filter(passes_bound).collect();
        let Some(at) = windows.iter().position(|window| only.is_none_or(|rows| window.teams[0].rows == rows)) else {
            return Ok(0);
        };
        let mut tables = if UnitsVersion::Rings.folds(size) {
            Tables::folded(size, teams, weights, stretches, cancel)?
        } else {
            Tables::whole(sets, weights)
        };
        match only {
            None => self.slide(simd, &windows, tables, cancel),
            Some(_) => self.step(simd, windows[..at].last(), windows[at], &mut tables, cancel).map(|()| 0),
        }
    }

    /// Adds up the values of `tables` over `windows`.
    fn slide(
        &mut self,
        simd: impl Simd,
        windows: &[Window],
        mut tables: Tables,
        cancel: &AtomicBool,
    ) -> Result<Count, CountError> {
        let (size, mut total, mut previous) = (self.size, 0, None);
        for &window in windows {
            let start = Instant::now();
            self.step(simd, previous.as_ref(), window, &mut tables, cancel)?;
            previous = Some(window);
            let panels = tables.panels();
            let time_per_panel = start.elapsed() / panels.len() as u32;
            for (panel, team) in panels.iter_mut().zip(window.teams) {
                #[cfg(test)]
                (self.planted_bug)(&mut panel.tables);
                let tile = panel.sets.tile(size, team);
                let sums = panel.sums(simd, tile, cancel)?;
                total += Count::from(window.images) * sums.iter().sum::<Count>();
                self.spot_checker.allowance.earn(time_per_panel);
                self.spot_checker.check(tile, Some(tile.rows), &panel.tables, &sums, cancel)?;
            }
        }
        tables.verify()?;
        Ok(total)
    }

    /// Brings `tables` from the `previous` window to this one. A team's are filled only when its rows change shape.
    fn step(
        &mut self,
        simd: impl Simd,
        previous: Option<&Window>,
        window: Window,
        tables: &mut Tables,
        cancel: &AtomicBool,
    ) -> Result<(), CountError> {
        if self.size.get() > LARGEST_BOARD_CACHED_WHOLE {
            // A step of one row changes one quarter. The lists of the other three may serve again.
            self.joiner.keep_only(window.quarters().as_flattened());
        }
        for team in 0..2 {
            if previous.is_none_or(|previous| !window.teams[team].is_shift_of(previous.teams[team])) {
                tables.fill(self.size, window, team, |tile, colour, table| {
                    self.join(simd, tile, colour, table, cancel)
                })?;
            }
        }
        Ok(())
    }

    /// Fills `table` with the counts of `colour` on `tile`.
    fn join(
        &mut self,
        simd: impl Simd,
        tile: Tile,
        colour: Parity,
        table: &mut Table,
        cancel: &AtomicBool,
    ) -> Result<(), CountError> {
        let (rows, mut sides) = (tile.rows(colour), tile.sides(colour));
        let allowed = self.spreads.allowed(rows, &sides);
        let cells: usize = allowed.iter().map(|allowed| allowed.iter().filter(|&&allowed| allowed).count()).product();
        if cells == 0 {
            table.reset(tile.sliced.wanted, tile.streamed.wanted);
            return Ok(());
        }
        // A list that the bound has thinned fits no other window.
        let mut reuse = self.budget.reuse(self.size);
        if !reuse.outweighs_bound(cells, tile.sliced.wanted * tile.streamed.wanted) {
            sides.iter_mut().zip(allowed).for_each(|(side, allowed)| side.blank_all_but(&allowed));
            reuse = Reuse::Unlikely;
        }
        self.joiner.fill_table(simd, &sides, reuse, table, cancel)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::colour::tests::fixtures::{NEVER, assert_changed, board, ring_counter};

    /// Slides along a ring of N = 12, on folded tables that `bug` has seen.
    fn slide_after(bug: fn(&mut Tables)) -> Result<Count, CountError> {
        let (size, mut counter) = (board(12), ring_counter(12, Kernel::best()));
        counter.spot_checker.allowance.stop();
        let windows = Window::all(Ring::led_by(size, 0b11_1111).unwrap());
        let (teams, weights) = (windows[0].teams, counter.classes.weights(0b11_1111));
        let stretches = PARITIES.map(|parity| 0..weights.halves(parity, teams[0].rows).len());
        let mut tables = Tables::folded(size, teams, weights, &stretches, &NEVER)?;
        bug(&mut tables);
        with_simd!(Kernel::best(), |simd| counter.slide(simd, &windows, tables, &NEVER))
    }

    #[test]
    fn a_flip_in_what_all_windows_share_is_caught() {
        assert!(slide_after(|_| {}).is_ok());
        assert_changed(slide_after(|tables| tables.panels()[1].grades.tamper()[0].weights[0] ^= 1), "the weights");
        let flip_a_source = |tables: &mut Tables| {
            let Tables::Folded(_, folds) = tables else { panic!("the tables are folded") };
            folds[1].sources.tamper()[0] ^= 1;
        };
        assert_changed(slide_after(flip_a_source), "the sources of an unfolded table");
    }

    #[test]
    fn a_change_in_what_all_rings_share_is_caught() {
        let [mut classes, mut spreads] = [(); 2].map(|()| ring_counter(12, Kernel::best()));
        *classes.classes.tamper() = Classes::new(board(11));
        *spreads.spreads.tamper() = Spreads::new(board(11));
        assert_changed(classes.count(0..0, &NEVER), "the column sets");
        assert_changed(spreads.count(0..0, &NEVER), "the column sets");
    }
}
