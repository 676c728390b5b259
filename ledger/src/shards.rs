//! Names the shards that a merge lacks, or that no ledger covers.

use std::iter;
use std::num::NonZeroU32;

use nqueens_common::{Layout, Shard, UnitId};
use nqueens_tally::{Tally, Verdict};

/// So many shards are listed one by one; more, as stretches.
const ONE_BY_ONE: usize = 16;
/// How many stretches a line has room for.
const STRETCHES: usize = 100;
/// No batch system has arrays this long, so the search may stop here.
const SEARCHED: usize = 1 << 22;
/// The most that a status lists: more than a batch system's array has, and few enough to print every second.
const MAX_IN_STATUS: usize = 100_000;

/// The shards, out of `count`, that have a unit with no result. `tally` judges the whole plan.
pub(crate) fn unfinished(tally: &Tally, count: NonZeroU32) -> String {
    let run = tally.layout();
    let uncounted = |position| run.units_from(position).find(|&unit| tally.verdict(unit) == Verdict::Uncounted);
    list(&with_gaps(run, count.get(), uncounted).map(Shard::index).take(SEARCHED).collect::<Vec<_>>(), count)
}

/// The shards of `run` with a unit that none of `ledgers` covers. They are those of the finest split among the ledgers.
pub(crate) fn without_ledger<'a>(run: &Layout, ledgers: impl Iterator<Item = &'a Layout> + Clone) -> Vec<Shard> {
    let Some(count) = ledgers.clone().filter_map(|ledger| Some(ledger.plan().shard()?.count())).max() else {
        return Vec::new();
    };
    let mut covered: Vec<_> = ledgers.map(Layout::positions).collect();
    covered.sort_by_key(|positions| positions.start);
    let mut covered = covered.into_iter().peekable();
    let uncovered = |mut position: u64| loop {
        let unit = run.units_from(position).next()?;
        let Some(positions) = covered.next_if(|positions| positions.start <= unit.0) else { return Some(unit) };
        position = position.max(positions.end);
    };
    with_gaps(run, count, uncovered).take(MAX_IN_STATUS).collect()
}

/// The shards, out of `count`, with a unit that `gap_from` finds. It skips from each such unit to the end of its
/// shard, because there can be billions of units, or of shards.
fn with_gaps(run: &Layout, count: u32, mut gap_from: impl FnMut(u64) -> Option<UnitId>) -> impl Iterator<Item = Shard> {
    let mut position = 0;
    iter::from_fn(move || {
        let index = ((u128::from(gap_from(position)?.0) + 1) * u128::from(count) - 1) / u128::from(run.positions().end);
        let shard = Shard::new(index as u32, count).expect("a unit lies in a shard");
        position = Layout::new(run.plan().with_shard(Some(shard))).positions().end;
        Some(shard)
    })
}

fn list(indices: &[u32], count: NonZeroU32) -> String {
    let mut stretches = indices.chunk_by(|&index, &next| indices.len() > ONE_BY_ONE && index + 1 == next);
    let name = |stretch: &[u32]| match stretch {
        [first, .., last] => format!("{first}/{count} to {last}/{count}"),
        _ => format!("{}/{count}", stretch[0]),
    };
    let mut list = stretches.by_ref().take(STRETCHES).map(name).collect::<Vec<_>>().join(", ");
    if stretches.next().is_some() || indices.len() == SEARCHED {
        list += " and more";
    }
    list
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(indices: impl Iterator<Item = u32>, count: u32) -> String {
        list(&indices.collect::<Vec<_>>(), count.try_into().unwrap())
    }

    #[test]
    fn few_shards_are_named_one_by_one_and_many_as_stretches() {
        assert_eq!(named(1..4, 8), "1/8, 2/8, 3/8");
        assert_eq!(named((0..30).chain([40]).chain(50..64), 64), "0/64 to 29/64, 40/64, 50/64 to 63/64");
        assert!(named((0..1000).step_by(2), 1000).ends_with("198/1000 and more"));
    }
}
