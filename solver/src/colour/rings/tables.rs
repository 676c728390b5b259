//! The tables of one tile of a ring, and the joins that it takes to fill them.

use std::ops::Range;
use std::slice;
use std::sync::atomic::AtomicBool;

use nqueens_common::BoardSize;

use super::classes::ClassWeights;
use super::fold::{Fold, flush};
use super::panel::{Panel, Rectangle};
use super::window::{Team, Window};
use crate::cancel::Cancelled;
use crate::colour::cells::quarter::{PARITIES, Parity};
use crate::colour::cells::table::Table;
use crate::colour::cells::tile::Tile;
use crate::error::CountError;

/// Both teams' counts on one tile. Panel `i` lists the column sets of team `i`.
pub(super) enum Tables {
    Whole(Box<Panel>),
    /// Each team's flush column sets, and how it gets its counts on the complements of the other team's.
    Folded(Box<[Panel; 2]>, Box<[Fold; 2]>),
}

impl Tables {
    pub(super) fn whole(sets: Rectangle, weights: ClassWeights) -> Self {
        Self::Whole(Box::new(Panel::new(sets, weights)))
    }

    /// For these `stretches` of the even and the odd halves. On an even board a half and its complement have one class,
    /// so the same stretches of the second team's halves are the complements of the first's.
    pub(super) fn folded(
        size: BoardSize,
        teams: [Team; 2],
        weights: ClassWeights,
        stretches: &[Range<usize>; 2],
        cancel: &AtomicBool,
    ) -> Result<Self, Cancelled> {
        let [first, second] = teams.map(|Team { rows, .. }| {
            flush(size, PARITIES.map(|parity| &weights.halves(parity, rows)[stretches[parity as usize].clone()]))
        });
        let folds = [Fold::new(size, &first, &second, cancel)?, Fold::new(size, &second, &first, cancel)?];
        Ok(Self::Folded(Box::new([first, second].map(|sets| Panel::new(sets, weights))), Box::new(folds)))
    }

    pub(super) fn panels(&mut self) -> &mut [Panel] {
        match self {
            Self::Whole(panel) => slice::from_mut(panel),
            Self::Folded(panels, _) => &mut panels[..],
        }
    }

    /// Fails if anything that is worked out once for all the windows has changed since.
    pub(super) fn verify(&self) -> Result<(), CountError> {
        match self {
            Self::Whole(panel) => panel.verify(),
            Self::Folded(panels, folds) => {
                panels.iter().try_for_each(Panel::verify)?;
                folds.iter().try_for_each(|fold| fold.sources.verify("the sources of an unfolded table"))
            }
        }
    }

    /// Replaces the counts of one `team` of `window`. `join` fills a table with one colour's counts on a tile.
    pub(super) fn fill(
        &mut self,
        size: BoardSize,
        window: Window,
        team: usize,
        mut join: impl FnMut(Tile, Parity, &mut Table) -> Result<(), CountError>,
    ) -> Result<(), CountError> {
        let queens = window.teams[team];
        match self {
            Self::Whole(panel) => join(panel.sets.tile(size, window.teams[0]), queens.colour, &mut panel.tables[team]),
            Self::Folded(panels, folds) => {
                let [ours, theirs] = panels.get_disjoint_mut([team, 1 - team]).expect("there are two teams");
                join(ours.sets.tile(size, queens), queens.colour, &mut ours.tables[0])?;
                join(folds[team].inner.tile(size, queens), queens.colour, &mut theirs.tables[1])?;
                folds[team].unfold(&ours.tables[0], &mut theirs.tables[1], &theirs.sets)
            }
        }
    }
}
