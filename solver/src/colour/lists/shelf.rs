//! Keeps lists for later row sets that have the same quarter.

use std::collections::HashMap;

use super::list::{List, Order, Request};
use crate::colour::cells::quarter::{Columns, Parity};

/// Whole lists, each with its column sets. When it is full, it starts afresh.
pub(super) struct Shelf {
    lists: HashMap<Label, (Vec<Columns>, List)>,
    bytes: usize,
    most_bytes: usize,
}

#[derive(PartialEq, Eq, Hash)]
struct Label {
    quarter: (u32, Parity),
    /// How many. It is 0 for a list in runs, which also serves any shorter request.
    sets: u16,
    order: Order,
}

impl Shelf {
    /// Covers an entry of the map, the room that it grows into, and the allocator's headers.
    const BYTES_AN_ENTRY: usize = 640;

    pub(super) fn new(most_bytes: usize) -> Self {
        Self { lists: HashMap::new(), bytes: 0, most_bytes }
    }

    fn label(request: Request<'_>) -> Label {
        let sets = if request.order == Order::Runs { 0 } else { request.side.sets.len() as u16 };
        Label { quarter: request.side.quarter.identity(), sets, order: request.order }
    }

    pub(super) fn get(&self, request: Request<'_>) -> Option<&List> {
        let (sets, list) = self.lists.get(&Self::label(request))?;
        sets.starts_with(&request.side.sets).then_some(list)
    }

    pub(super) fn put(&mut self, request: Request<'_>, list: &List) {
        let bytes_of = |sets: &[Columns], list: &List| Self::BYTES_AN_ENTRY + size_of_val(sets) + list.bytes();
        let bytes = bytes_of(&request.side.sets, list);
        if bytes > self.most_bytes {
            return;
        }
        if let Some((sets, list)) = self.lists.remove(&Self::label(request)) {
            self.bytes -= bytes_of(&sets, &list);
        }
        if self.bytes + bytes > self.most_bytes {
            self.clear();
        }
        self.bytes += bytes;
        self.lists.insert(Self::label(request), (request.side.sets.clone(), list.clone()));
    }

    pub(super) fn clear(&mut self) {
        self.lists = HashMap::new();
        self.bytes = 0;
    }
}
