//! Random pieces of a unit that is too slow to time whole.

use std::ops::Range;

use fastrand::Rng;
use nqueens_common::{Layout, Task, UnitsVersion};

/// Part of a unit. On average, its cost times `weight` is the unit's.
pub(super) struct Piece {
    pub(super) task: Task,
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
        Self { task, weight }
    }
}

/// About how many of the smallest pieces a layout of the colour method has: row sets with work, or rings.
pub(super) fn smallest_pieces(layout: &Layout) -> f64 {
    let (size, version) = (layout.plan().size(), layout.plan().units_version());
    let pieces = |unit| layout.range(unit).filter(|&rows| version.has_work(size, rows as u32)).count();
    let sample: Vec<_> = layout.units().take(1024).map(pieces).collect();
    sample.iter().sum::<usize>() as f64 / sample.len().max(1) as f64 * layout.expected_units() as f64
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

    use nqueens_common::{BoardSize, Prefix};
    use nqueens_solver::{Counter, Kernel};

    use super::*;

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
                    let Piece { task, weight } = Piece::cut(whole.clone(), halvings, &mut rng);
                    assert!(weight >= 8.0);
                    mean += weight * counter.count(&task, &AtomicBool::new(false)).unwrap() as f64 / f64::from(DRAWS);
                }
                assert!((mean / 724.0 - 1.0).abs() < 0.15, "{mean} for {whole:?}, halved {halvings} times");
            }
        }
    }
}
