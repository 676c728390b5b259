//! Random pieces of a unit that is too slow to time whole.

use std::ops::Range;

use fastrand::Rng;
use nqueens_common::{Layout, Method, Ring, Task, UnitId, UnitsVersion, Work};

/// From this N on, row sets share next to no lists, and nor do the steps of a ring. So each can be timed by itself.
const FIRST_BOARD_OF_LONE_PIECES: u32 = 26;
/// The pieces of so many units stand for those of all, to a few percent.
const LISTED_UNITS: usize = 4096;

/// Part of a unit. On average, its cost times `weight` is the unit's.
pub(super) struct Piece {
    pub(super) work: Work,
    pub(super) weight: f64,
}

impl Piece {
    /// Keeps a random half of `task`, `halvings` times over. A lone prefix splits into those of its next row; a lone
    /// row set or ring does not split.
    pub(super) fn cut(task: Task, halvings: u32, rng: &mut Rng) -> Self {
        let mut weight = 1.0;
        let mut narrow = |units: UnitsVersion, size, range: Range<u64>| {
            let mut row_sets: Vec<_> = range.filter(|&rows| units.has_work(size, rows as u32)).collect();
            for _ in 0..halvings {
                weight *= halve(&mut row_sets, rng);
            }
            units.task(size, row_sets.first().zip(row_sets.last()).map_or(0..0, |(&first, &last)| first..last + 1))
        };
        let task = match task {
            Task::RowSets(size, range) => narrow(UnitsVersion::Plain, size, range),
            Task::Rings(size, range) => narrow(UnitsVersion::Rings, size, range),
            Task::Prefixes(size, mut prefixes) => {
                for _ in 0..halvings {
                    if let [lone] = prefixes[..]
                        && lone.free(size) != 0
                    {
                        prefixes = (0..size.get()).filter_map(|column| lone.place(size, column)).collect();
                    }
                    weight *= halve(&mut prefixes, rng);
                }
                Task::Prefixes(size, prefixes)
            }
        };
        Self { work: task.into(), weight }
    }
}

/// Pieces of the units of `layout`, each a unit that is halved `halvings` times. On a large board, a unit that is to be
/// cut at all is cut into row sets or steps, which are drawn with equal chances. It ends only if the units are whole.
pub(super) fn pieces(layout: &Layout, halvings: u32) -> Box<dyn Iterator<Item = Piece> + '_> {
    let (size, version) = (layout.plan().size(), layout.plan().units_version());
    if halvings == 0 || layout.plan().method() == Method::Prefix || size.get() < FIRST_BOARD_OF_LONE_PIECES {
        // A slice may have few units. Other pieces of them tell more.
        let rounds = if halvings == 0 || layout.expected_units() == 0 { 1 } else { usize::MAX };
        let units = (0..rounds).flat_map(|_| layout.units());
        return Box::new(units.map(move |unit| Piece::cut(layout.task(unit), halvings, &mut Rng::new())));
    }
    let (mut lone, weight) = lone_pieces(layout, LISTED_UNITS);
    fastrand::shuffle(&mut lone);
    Box::new(lone.into_iter().cycle().map(move |(rows, step)| {
        let work = match Ring::led_by(size, rows).filter(|_| version == UnitsVersion::Rings) {
            Some(ring) => Work::Step(ring, step),
            None => Task::RowSets(size, rows.into()..u64::from(rows) + 1).into(),
        };
        Piece { work, weight }
    }))
}

/// About how many row sets a layout of the colour method has to count. In a ring, each is one step.
pub(super) fn row_sets(layout: &Layout) -> f64 {
    lone_pieces(layout, LISTED_UNITS / 8).1 * layout.expected_units() as f64
}

/// The row sets of the first `units`, or their leaders with each step; and how many of those a unit has on average.
fn lone_pieces(layout: &Layout, units: usize) -> (Vec<(u32, usize)>, f64) {
    let (size, version) = (layout.plan().size(), layout.plan().units_version());
    let steps = |rows| match version {
        UnitsVersion::Plain => usize::from(version.has_work(size, rows)),
        UnitsVersion::Rings => Ring::led_by(size, rows).map_or(0, |ring| ring.windows().len()),
    };
    let units: Vec<UnitId> = layout.units().take(units).collect();
    let numbers = units.iter().flat_map(|&unit| layout.range(unit)).map(|rows| rows as u32);
    let lone: Vec<_> = numbers.flat_map(|rows| (0..steps(rows)).map(move |step| (rows, step))).collect();
    let mean = lone.len() as f64 / units.len().max(1) as f64;
    (lone, mean)
}

/// Keeps the first half or the second, and returns one over the chance that an item had to stay.
fn halve<T>(items: &mut Vec<T>, rng: &mut Rng) -> f64 {
    if items.len() < 2 {
        return 1.0;
    }
    let second = items.split_off(items.len() / 2);
    if rng.bool() {
        *items = second;
    }
    2.0
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicBool;

    use nqueens_common::{BoardSize, Plan, Prefix, RowSet};
    use nqueens_solver::{Counter, Kernel};

    use super::*;

    #[test]
    fn the_lone_pieces_of_rings_are_as_many_as_the_row_sets() {
        let size = BoardSize::new(26).unwrap();
        for units in UnitsVersion::ALL {
            let layout = Layout::new(Plan::whole(size, Method::Colour).with_units_version(units).unwrap());
            let Piece { work, weight } = pieces(&layout, 1).next().unwrap();
            assert_eq!(matches!(work, Work::Step(..)), units == UnitsVersion::Rings);
            let share = weight * layout.expected_units() as f64 / RowSet::all(size).len() as f64;
            assert!((share - 1.0).abs() < 0.05, "{share}");
        }
    }

    /// Solutions add up as costs do, and can be told exactly.
    #[test]
    fn weighted_pieces_average_to_the_whole() {
        const DRAWS: u32 = 2000;
        let size = BoardSize::new(10).unwrap();
        let mut rng = Rng::with_seed(1);
        for whole in
            [Task::RowSets(size, 0..1 << 10), Task::Rings(size, 0..1 << 10), Task::Prefixes(size, vec![Prefix::EMPTY])]
        {
            let mut counter = Counter::new(Kernel::best(), 0);
            for halvings in [3, 9] {
                let mut mean = 0.0;
                for _ in 0..DRAWS {
                    let Piece { work, weight } = Piece::cut(whole.clone(), halvings, &mut rng);
                    assert!(weight >= 8.0);
                    mean += weight * counter.perform(&work, &AtomicBool::new(false)).unwrap() as f64 / f64::from(DRAWS);
                }
                assert!((mean / 724.0 - 1.0).abs() < 0.15, "{mean} for {whole:?}, halved {halvings} times");
            }
        }
    }
}
