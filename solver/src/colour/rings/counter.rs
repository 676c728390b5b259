//! Counts rings, one after another.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use nqueens_common::{BoardSize, Count, Ring};

use super::classes::Classes;
use super::fold::{Fold, flush};
use super::panel::{Panel, Rectangle};
use crate::cancel::{Cancelled, check_cancel};
use crate::colour::budget::{Budget, LARGEST_BOARD_CACHED_WHOLE};
use crate::colour::cells::bound::Spreads;
use crate::colour::cells::column_sets::{Reuse, sliced_parity};
use crate::colour::cells::quarter::{PARITIES, Parity};
use crate::colour::cells::table::Table;
use crate::colour::cells::tile::Tile;
use crate::colour::joins::joiner::{Join, Joiner, faster_join};
use crate::colour::simd::dispatch::with_simd;
use crate::colour::simd::ops::Simd;
use crate::colour::spot_check::SpotChecker;
use crate::error::CountError;
use crate::kernel::Kernel;

/// Counts rings of one board, within a memory budget.
pub(crate) struct RingCounter {
    size: BoardSize,
    kernel: Kernel,
    budget: Budget,
    /// Tests replace it, to force one join.
    pub(in crate::colour) choose_join: fn(BoardSize, u32) -> Join,
    classes: Classes,
    spreads: Spreads,
    joiner: Joiner,
    pub(in crate::colour) spot_checker: SpotChecker,
    /// Lets a test corrupt the tables before they are checked.
    #[cfg(test)]
    pub(in crate::colour) planted_bug: fn(&mut [Table; 2]),
}

/// One position of the sliding window.
///
/// Its queens form two *teams*: those on the row set, and the others. A team keeps its columns as the window slides.
#[derive(Clone, Copy)]
struct Window {
    /// Each team's colour and rows. A step of one row swaps the colours.
    teams: [(Parity, u32); 2],
    /// How many row sets of the ring it stands for.
    images: u32,
}

impl Window {
    /// All that a team's counts depend on: its rows, shifted to the top in a way that makes it the even colour. Odd
    /// queens on rows 0b10100 and even queens on 0b01010 both give 0b1010.
    fn shape(self, team: usize) -> u64 {
        let (colour, rows) = self.teams[team];
        let as_even = u64::from(rows) << colour as u32;
        as_even.unbounded_shr(as_even.trailing_zeros() / 2 * 2)
    }
}

impl RingCounter {
    pub(in crate::colour) fn with_budget(size: BoardSize, kernel: Kernel, budget: Budget) -> Self {
        Self {
            size,
            kernel,
            budget,
            choose_join: faster_join,
            classes: Classes::new(size),
            spreads: Spreads::new(size),
            joiner: Joiner::new(budget.batch_words, budget.cache_bytes),
            spot_checker: SpotChecker::new(kernel),
            #[cfg(test)]
            planted_bug: |_| {},
        }
    }

    pub(crate) fn new(size: BoardSize, kernel: Kernel, memory: usize) -> Self {
        Self::with_budget(size, kernel, Budget::within(size, nqueens_common::UnitsVersion::Rings, memory))
    }

    /// The sum of the values of the rings led by `leaders`, unless `cancel` is set first or a spot check fails.
    pub(crate) fn count(&mut self, leaders: Range<u64>, cancel: &AtomicBool) -> Result<Count, CountError> {
        let mut total = 0;
        for rows in leaders {
            check_cancel(cancel).map_err(CountError::cancelled)?;
            if let Some(ring) = Ring::led_by(self.size, rows as u32) {
                total += with_simd!(self.kernel, |simd| self.count_one(simd, ring, cancel))?;
            }
        }
        Ok(total)
    }

    fn count_one(&mut self, simd: impl Simd, ring: Ring, cancel: &AtomicBool) -> Result<Count, CountError> {
        let size = self.size;
        if size.get() > LARGEST_BOARD_CACHED_WHOLE {
            self.joiner.clear_caches();
        }
        let windows = windows(ring);
        let rows = windows[0].teams[0].1;
        let halves = PARITIES.map(|parity| self.classes.weights(rows).halves(parity, rows).to_vec());
        if halves.iter().any(Vec::is_empty) {
            return Ok(0);
        }
        let sliced = sliced_parity(halves.each_ref().map(Vec::len));
        let parities = [sliced, sliced.other()];
        let [sliced_sets, streamed_sets] = parities.map(|parity| &halves[parity as usize]);
        let most = self.budget.tile(sliced_sets.len(), streamed_sets.len());
        let mut total = 0;
        for sliced_stretch in self.classes.stretches(sliced, sliced_sets, most[0]) {
            for streamed_stretch in self.classes.stretches(sliced.other(), streamed_sets, most[1]) {
                let sets = Rectangle {
                    sliced_parity: sliced,
                    sliced: sliced_sets[sliced_stretch.clone()].to_vec(),
                    streamed: streamed_sets[streamed_stretch.clone()].to_vec(),
                };
                total += self.slide(simd, &windows, sets, [sliced_stretch.clone(), streamed_stretch], cancel)?;
            }
        }
        Ok(total)
    }

    /// The share of the ring's value that comes from `sets`, which are the first team's.
    fn slide(
        &mut self,
        simd: impl Simd,
        windows: &[Window],
        sets: Rectangle,
        stretches: [Range<usize>; 2],
        cancel: &AtomicBool,
    ) -> Result<Count, CountError> {
        let size = self.size;
        let passes_bound = |window: &&Window| {
            let (colour, rows) = window.teams[0];
            let tile = sets.tile(size, colour, rows);
            PARITIES.into_iter().all(|colour| self.spreads.allow_any(tile, colour))
        };
        let windows: Vec<_> = windows.iter().filter(passes_bound).collect();
        let Some(first) = windows.first() else { return Ok(0) };
        let weights = self.classes.weights(first.teams[0].1);
        let (mut panels, mut folds) = (Vec::new(), Vec::new());
        if size.get().is_multiple_of(2) && size.get() > 0 {
            let parts = first.teams.map(|(_, rows)| {
                flush(size, PARITIES.map(|parity| &weights.halves(parity, rows)[stretches[parity as usize].clone()]))
            });
            folds.extend([0, 1].map(|team| Fold::new(size, &parts[team], &parts[1 - team])));
            panels.extend(parts.map(|sets| Panel::new(sets, weights)));
        } else {
            panels.push(Panel::new(sets, weights));
        }
        let (mut total, mut shapes) = (0, [None; 2]);
        for window in windows {
            let start = Instant::now();
            for (team, shape) in shapes.iter_mut().enumerate() {
                if shape.replace(window.shape(team)) != Some(window.shape(team)) {
                    self.fill(simd, *window, team, &mut panels, &mut folds, cancel).map_err(CountError::cancelled)?;
                }
            }
            let time_per_panel = start.elapsed() / panels.len() as u32;
            for (panel, (colour, rows)) in panels.iter_mut().zip(window.teams) {
                #[cfg(test)]
                (self.planted_bug)(&mut panel.tables);
                let tile = panel.sets.tile(size, colour, rows);
                self.spot_checker.earn(time_per_panel);
                self.spot_checker.check(tile, &panel.tables, cancel)?;
                total += Count::from(window.images) * panel.value(simd, tile, cancel).map_err(CountError::cancelled)?;
            }
        }
        Ok(total)
    }

    /// Fills a team's table in each panel.
    fn fill(
        &mut self,
        simd: impl Simd,
        window: Window,
        team: usize,
        panels: &mut [Panel],
        folds: &mut [Fold],
        cancel: &AtomicBool,
    ) -> Result<(), Cancelled> {
        let (size, (colour, rows)) = (self.size, window.teams[team]);
        let Ok([ours, theirs]) = panels.get_disjoint_mut([team, 1 - team]) else {
            let (Panel { sets, tables, .. }, (first_colour, first_rows)) = (&mut panels[0], window.teams[0]);
            return self.join(simd, sets.tile(size, first_colour, first_rows), colour, &mut tables[team], cancel);
        };
        self.join(simd, ours.sets.tile(size, colour, rows), colour, &mut ours.tables[0], cancel)?;
        self.join(simd, folds[team].inner.tile(size, colour, rows), colour, &mut theirs.tables[1], cancel)?;
        folds[team].unfold(&ours.tables[0], &mut theirs.tables[1], &theirs.sets);
        Ok(())
    }

    fn join(
        &mut self,
        simd: impl Simd,
        tile: Tile,
        colour: Parity,
        table: &mut Table,
        cancel: &AtomicBool,
    ) -> Result<(), Cancelled> {
        let (rows, mut sides) = (tile.rows(colour), tile.sides(colour));
        let kept = self.spreads.narrow(rows, &sides);
        let [cells, kept_cells] = [
            sides.each_ref().map(|side| side.wanted),
            kept.each_ref().map(|sets| sets.iter().filter(|&&set| set != 0).count()),
        ]
        .map(|[a, b]| a * b);
        if kept_cells == 0 && sides.iter().all(|side| !side.quarter.rows().is_empty()) {
            table.reset(tile.sliced.wanted, tile.streamed.wanted);
            return Ok(());
        }
        let mut reuse = if self.budget.cache_bytes > 0 { Reuse::Likely } else { Reuse::Unlikely };
        if reuse == Reuse::Unlikely || 4 * kept_cells < 3 * cells {
            reuse = Reuse::Unlikely;
            sides.iter_mut().zip(kept).for_each(|(side, kept)| side.sets = kept);
        }
        self.joiner.fill_table(simd, (self.choose_join)(self.size, rows), &sides, reuse, table, cancel)
    }
}

fn windows(ring: Ring) -> Vec<Window> {
    let size = ring.size();
    let window = |(step, (rows, images)): (usize, (u32, u32))| {
        let colour = if size.get().is_multiple_of(2) { PARITIES[step % 2] } else { Parity::Even };
        Window { teams: [(colour, rows), (colour.other(), rows ^ size.mask())], images }
    };
    ring.windows().into_iter().enumerate().map(window).collect()
}
