//! Every result of a run, in 24 bytes each.

use std::collections::BTreeMap;

use nqueens_common::{Count, KernelName, UnitId};

/// Small enough to insert into by moving its votes, large enough that the index costs nothing.
const PAGE_BITS: u32 = 10;

/// One result of one unit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Vote {
    /// Halves, because a `u128` would pad a vote to 32 bytes.
    count: [u64; 2],
    /// An index into the tally's witnesses.
    pub(super) witness: u32,
    offset: u16,
    pub(super) attempt: u8,
    pub(super) kernel: KernelName,
}

impl Vote {
    pub(super) fn new(count: Count, witness: u32, attempt: u8, kernel: KernelName) -> Self {
        Self { count: [count as u64, (count >> 64) as u64], witness, offset: 0, attempt, kernel }
    }

    pub(super) fn count(&self) -> Count {
        Count::from(self.count[1]) << 64 | Count::from(self.count[0])
    }
}

/// Votes by unit, and then by arrival.
#[derive(Debug, Default)]
pub(super) struct Votes {
    pages: BTreeMap<u64, Vec<Vote>>,
}

fn locate(unit: UnitId) -> (u64, u16) {
    (unit.0 >> PAGE_BITS, (unit.0 % (1 << PAGE_BITS)) as u16)
}

impl Votes {
    pub(super) fn of(&self, unit: UnitId) -> &[Vote] {
        let (page, offset) = locate(unit);
        let page = self.pages.get(&page).map_or(&[][..], Vec::as_slice);
        let rest = &page[page.partition_point(|vote| vote.offset < offset)..];
        &rest[..rest.iter().take_while(|vote| vote.offset == offset).count()]
    }

    pub(super) fn add(&mut self, unit: UnitId, vote: Vote) {
        let (page, offset) = locate(unit);
        let page = self.pages.entry(page).or_default();
        page.insert(page.partition_point(|vote| vote.offset <= offset), Vote { offset, ..vote });
    }

    /// Each unit that has votes, in order.
    pub(super) fn iter(&self) -> impl Iterator<Item = (UnitId, &[Vote])> {
        self.pages.iter().flat_map(|(page, votes)| {
            votes
                .chunk_by(|a, b| a.offset == b.offset)
                .map(move |votes| (UnitId(page << PAGE_BITS | u64::from(votes[0].offset)), votes))
        })
    }
}
