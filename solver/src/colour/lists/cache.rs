//! Keeps lists for later row sets that have a quarter of the same shape.

use std::collections::HashMap;

use super::list::{Arrangement, List, Request};
use crate::colour::cells::quarter::{Columns, Parity, Shape};

/// Whole lists, each with its column sets. A full cache is emptied, rather than evicting lists one by one.
pub(super) struct ListCache {
    lists: HashMap<Key, (Vec<Columns>, List<'static>)>,
    bytes: usize,
    max_bytes: usize,
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    shape: Shape,
    parity: Parity,
    /// It tells apart the two colours, and the tiles.
    first_set: Option<Columns>,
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
        let (quarter, first_set) = (&request.side.quarter, request.side.sets.first().copied());
        Key { shape: quarter.shape(), parity: quarter.parity(), first_set, sets, arrangement: request.arrangement }
    }

    pub(super) fn get(&mut self, request: Request<'_>) -> Option<&mut List<'static>> {
        let (sets, list) = self.lists.get_mut(&Self::key(request))?;
        sets.starts_with(&request.side.sets).then(|| {
            list.move_to(&request.side.quarter);
            list
        })
    }

    pub(super) fn put(&mut self, request: Request<'_>, list: &List) {
        let bytes = Self::bytes_of(&request.side.sets, list);
        if bytes > self.max_bytes {
            return;
        }
        if let Some((sets, list)) = self.lists.remove(&Self::key(request)) {
            self.bytes -= Self::bytes_of(&sets, &list);
        }
        if self.bytes + bytes > self.max_bytes {
            self.keep_only(&[]);
        }
        self.bytes += bytes;
        self.lists.insert(Self::key(request), (request.side.sets.clone(), list.to_owned()));
    }

    fn bytes_of(sets: &[Columns], list: &List) -> usize {
        Self::BYTES_PER_ENTRY + size_of_val(sets) + list.bytes()
    }

    /// Drops the lists of all quarters but those of these `shapes`.
    pub(super) fn keep_only(&mut self, shapes: &[Shape]) {
        self.lists.retain(|key, _| shapes.contains(&key.shape));
        self.lists.shrink_to_fit();
        self.bytes = self.lists.values().map(|(sets, list)| Self::bytes_of(sets, list)).sum();
    }
}
