//! Cuts a plan into units, lazily.
//!
//! Both methods sum a function over an interval of integers, and a unit is an aligned block of it. Costly blocks
//! cluster, so the blocks run in a scrambled order, any stretch of which is a fair sample of the whole.

use std::ops::{ControlFlow, Range};

use crate::plan::Terms;
use crate::prefix::PrefixTree;
use crate::{Plan, Sample, Task, UnitId, UnitsVersion, unit_size};

/// The units of a plan. It depends on the plan alone, never on the machine.
#[derive(Clone, Debug)]
pub struct Layout {
    plan: Plan,
    /// `None` for the colour method.
    prefixes: Option<PrefixTree>,
    interval: Range<u64>,
    block_bits: u32,
    /// The blocks that cover the interval, padded to a power of two.
    blocks: u64,
    /// The step from one block to the next: an odd number next to 0.618 of `blocks`. An odd step reaches
    /// every block once, and the golden ratio spreads any stretch of steps evenly. Of 8 blocks, the order is 0, 5, 2,
    /// 7, 4, 1, 6, 3.
    stride: u64,
}

impl Layout {
    /// Cuts `plan`.
    pub fn new(plan: Plan) -> Self {
        let size = plan.size();
        let (prefixes, interval, block_bits) = match &plan.terms {
            Terms::RowSets { slice } | Terms::Rings { slice } => {
                let end = unit_size::row_sets_end(size, plan.units_version());
                let interval = slice.as_ref().map_or(0..end, |slice| slice.start.min(end)..slice.end.min(end));
                (None, interval, unit_size::row_set_bits(size, plan.units_version()))
            }
            Terms::Prefixes { first_rows, rows } => {
                let tree = PrefixTree::new(size, first_rows, *rows);
                let open_rows = size.get() - first_rows.len() as u32;
                let interval = tree.interval();
                (Some(tree), interval, unit_size::prefix_bits(size, open_rows, *rows))
            }
        };
        let blocks = (interval.end.div_ceil(1 << block_bits) - (interval.start >> block_bits)).next_power_of_two();
        let stride = match plan.units_version() {
            // 0.618 is 309/500, so its steps bunch in 500 places. Leaders bunch too, so they need the ratio to 32 bits.
            UnitsVersion::Rings => (blocks * 0x9e37_79b9) >> 32,
            UnitsVersion::Plain => blocks * 618 / 1000,
        } | 1;
        Self { plan, prefixes, interval, block_bits, blocks, stride }
    }

    /// The plan that this cuts.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The row sets, or the numbers of the prefixes, that the plan sums over. Its shards have them in common.
    pub fn interval(&self) -> Range<u64> {
        self.interval.clone()
    }

    /// Log2 of the size of a block.
    pub fn block_bits(&self) -> u32 {
        self.block_bits
    }

    /// The stretch of the order that the plan covers, empty blocks included.
    pub fn positions(&self) -> Range<u64> {
        self.plan.shard().map_or(0..self.blocks, |shard| shard.stretch(self.blocks))
    }

    /// The plan's units in order, from position `first` on. Empty blocks are not units.
    pub fn units_from(&self, first: u64) -> impl Iterator<Item = UnitId> {
        let positions = self.positions();
        (first.max(positions.start)..positions.end).map(UnitId).filter(|&unit| self.is_unit(unit))
    }

    /// All the plan's units, in order.
    pub fn units(&self) -> impl Iterator<Item = UnitId> {
        self.units_from(0)
    }

    /// Whether `unit` is a block of the run that is not empty. It may lie in another shard.
    pub fn is_unit(&self, unit: UnitId) -> bool {
        let mut range = self.range(unit);
        match &self.prefixes {
            Some(tree) => tree.visit(&range, &mut |_| ControlFlow::Break(())).is_break(),
            None => range.any(|rows| self.plan.units_version().has_work(self.plan.size(), rows as u32)),
        }
    }

    /// How many units the plan has: counted if that is quick, else estimated to a percent or two.
    pub fn expected_units(&self) -> u64 {
        if self.is_census_exact() {
            return self.units().count() as u64;
        }
        let Range { start, end } = self.positions();
        let drawn =
            (0..self.census()).map(|draw| UnitId(start + Sample { seed: 0 }.rank(UnitId(draw)) % (end - start)));
        drawn.filter(|&unit| self.is_unit(unit)).count() as u64 * (end - start) / self.census()
    }

    /// Whether [`Layout::expected_units`] is exact.
    pub fn is_census_exact(&self) -> bool {
        let positions = self.positions();
        positions.end - positions.start <= self.census()
    }

    /// The most blocks that [`Layout::expected_units`] looks at: enough for an error of about 2%, within a few
    /// hundredths of a second.
    fn census(&self) -> u64 {
        match self.plan.units_version() {
            UnitsVersion::Plain => 1 << 19,
            // As few as one block in a hundred is a unit.
            UnitsVersion::Rings => 1 << 21,
        }
    }

    /// The row sets, or the numbers of the prefixes, that a block covers.
    pub fn range(&self, unit: UnitId) -> Range<u64> {
        let Range { start, end } = self.interval;
        if unit.0 >= self.blocks {
            return end..end;
        }
        // `blocks` is a power of two, so the mask takes the product modulo `blocks`, even if it has wrapped.
        let block = (start >> self.block_bits) + (unit.0.wrapping_mul(self.stride) & (self.blocks - 1));
        let edge = |block: u64| (block << self.block_bits).clamp(start, end);
        edge(block)..edge(block + 1)
    }

    /// What a worker needs to count `unit`.
    pub fn task(&self, unit: UnitId) -> Task {
        let range = self.range(unit);
        let Some(tree) = &self.prefixes else {
            return self.plan.units_version().task(self.plan.size(), range);
        };
        let mut prefixes = Vec::new();
        let _ = tree.visit(&range, &mut |prefix| {
            prefixes.push(prefix);
            ControlFlow::Continue(())
        });
        Task::Prefixes(self.plan.size(), prefixes)
    }
}
