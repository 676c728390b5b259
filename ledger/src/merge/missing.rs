//! Names the shards that a merged ledger lacks.

use std::iter;
use std::num::NonZeroU32;

use nqueens_common::{Layout, Shard};
use nqueens_tally::{Tally, Verdict};

/// So many shards are listed one by one; more, as stretches.
const ONE_BY_ONE: usize = 16;
/// How many stretches a line has room for.
const STRETCHES: usize = 100;
/// No batch system has arrays this long, so the search may stop here.
const SEARCHED: usize = 1 << 22;

/// The shards, out of `count`, that have a unit with no result that stands. `tally` judges the whole plan.
pub(super) fn shards(tally: &Tally, count: NonZeroU32) -> String {
    let layout = tally.layout();
    let blocks = u128::from(layout.positions().end);
    let mut position = 0;
    // Skips from each uncounted unit to the end of its shard, because there can be billions of units, or of shards.
    let indices = iter::from_fn(|| {
        let unit = layout.units_from(position).find(|&unit| tally.verdict(unit) == Verdict::Uncounted)?;
        let index = (((u128::from(unit.0) + 1) * u128::from(count.get()) - 1) / blocks) as u32;
        let shard = Shard::new(index, count.get()).expect("a unit lies in a shard");
        position = Layout::new(layout.plan().with_shard(Some(shard))).positions().end;
        Some(index)
    });
    list(&indices.take(SEARCHED).collect::<Vec<_>>(), count)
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
