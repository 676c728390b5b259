//! Keeps lists for later row sets that have the same quarter.

use std::collections::HashMap;

use super::list::{Arrangement, List, Request};
use crate::colour::cells::quarter::{Columns, Parity};

/// Whole lists, each with its column sets. A full cache is emptied, rather than evicting lists one by one.
pub(super) struct ListCache {
    lists: HashMap<Key, (Vec<Columns>, List)>,
    bytes: usize,
    max_bytes: usize,
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    quarter: (u32, Parity),
    /// The number of column sets. It is 0 for a list in runs, whose first runs also serve a request for fewer sets.
    sets: u16,
    arrangement: Arrangement,
}

impl ListCache {
    /// Covers an entry of the map, the room that it grows into, and the allocator's headers.
    const BYTES_PER_ENTRY: usize = 640;

    pub(super) fn new(max_bytes: usize) -> Self {
        Self { lists: HashMap::new(), bytes: 0, max_bytes }
    }

    fn key(request: Request<'_>) -> Key {
        let sets = if request.arrangement == Arrangement::Runs { 0 } else { request.side.sets.len() as u16 };
        Key { quarter: request.side.quarter.identity(), sets, arrangement: request.arrangement }
    }

    pub(super) fn get(&self, request: Request<'_>) -> Option<&List> {
        let (sets, list) = self.lists.get(&Self::key(request))?;
        sets.starts_with(&request.side.sets).then_some(list)
    }

    pub(super) fn put(&mut self, request: Request<'_>, list: &List) {
        let bytes_of = |sets: &[Columns], list: &List| Self::BYTES_PER_ENTRY + size_of_val(sets) + list.bytes();
        let bytes = bytes_of(&request.side.sets, list);
        if bytes > self.max_bytes {
            return;
        }
        if let Some((sets, list)) = self.lists.remove(&Self::key(request)) {
            self.bytes -= bytes_of(&sets, &list);
        }
        if self.bytes + bytes > self.max_bytes {
            self.clear();
        }
        self.bytes += bytes;
        self.lists.insert(Self::key(request), (request.side.sets.clone(), list.clone()));
    }

    pub(super) fn clear(&mut self) {
        self.lists = HashMap::new();
        self.bytes = 0;
    }
}
