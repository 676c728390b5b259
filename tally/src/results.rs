//! Every result of a run, in 24 bytes each.

use std::collections::BTreeMap;

use nqueens_common::{Count, KernelName, UnitId};

/// Log2 of the units in a page: few enough to insert by moving results, and enough that the index costs little.
const PAGE_BITS: u32 = 10;

/// What a tally keeps of one result.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PackedResult {
    /// In halves, because a `u128` would pad the struct to 32 bytes.
    count: [u64; 2],
    /// An index into the tally's workers.
    pub(crate) worker: u32,
    /// The unit's place in its page.
    offset: u16,
    pub(crate) attempt: u8,
    pub(crate) kernel: KernelName,
}

impl PackedResult {
    pub(crate) fn new(count: Count, worker: u32, attempt: u8, kernel: KernelName) -> Self {
        Self { count: [count as u64, (count >> 64) as u64], worker, offset: 0, attempt, kernel }
    }

    pub(crate) fn count(&self) -> Count {
        Count::from(self.count[1]) << 64 | Count::from(self.count[0])
    }

    pub(crate) fn is_copy_of(&self, other: &Self) -> bool {
        (self.worker, self.attempt, self.kernel, self.count) == (other.worker, other.attempt, other.kernel, other.count)
    }
}

/// Results by unit, and then by arrival.
#[derive(Debug, Default)]
pub(crate) struct Results {
    pages: BTreeMap<u64, Vec<PackedResult>>,
    /// The sum of the counts as they came in, which shows if a bit flips during their days in memory.
    sum: Count,
}

fn locate(unit: UnitId) -> (u64, u16) {
    (unit.0 >> PAGE_BITS, (unit.0 % (1 << PAGE_BITS)) as u16)
}

impl Results {
    pub(crate) fn of(&self, unit: UnitId) -> &[PackedResult] {
        let (page, offset) = locate(unit);
        let page = self.pages.get(&page).map_or(&[][..], Vec::as_slice);
        let rest = &page[page.partition_point(|result| result.offset < offset)..];
        &rest[..rest.iter().take_while(|result| result.offset == offset).count()]
    }

    pub(crate) fn add(&mut self, unit: UnitId, result: PackedResult) {
        let (page, offset) = locate(unit);
        self.sum = self.sum.wrapping_add(result.count());
        let page = self.pages.entry(page).or_default();
        // Pages are most of a coordinator's memory, and doubling would leave up to half of each unused.
        if page.len() == page.capacity() {
            page.reserve_exact(page.len() / 8 + 4);
        }
        page.insert(page.partition_point(|result| result.offset <= offset), PackedResult { offset, ..result });
    }

    /// Whether no count has changed in memory.
    pub(crate) fn are_intact(&self) -> bool {
        self.pages.values().flatten().map(PackedResult::count).fold(0, Count::wrapping_add) == self.sum
    }

    #[cfg(test)]
    pub(crate) fn flip_a_bit(&mut self) {
        self.pages.values_mut().flatten().take(1).for_each(|result| result.count[0] ^= 8);
    }

    /// Each unit that has results, in order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (UnitId, &[PackedResult])> {
        self.pages.iter().flat_map(|(page, results)| {
            results
                .chunk_by(|a, b| a.offset == b.offset)
                .map(move |results| (UnitId(page << PAGE_BITS | u64::from(results[0].offset)), results))
        })
    }
}
