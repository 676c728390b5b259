//! The weights of column sets in a ring. They go by the *classes* of their halves, which no shift changes.

use std::cmp::{Ordering, Reverse};
use std::ops::Range;

use nqueens_common::BoardSize;

use crate::colour::cells::quarter::{Columns, PARITIES, Parity};
use crate::colour::cells::weights::{images, mirror};

/// The classes of a board's halves.
#[derive(Hash)]
pub(super) struct Classes {
    size: BoardSize,
    /// By parity, and then by half.
    classes: [Vec<Columns>; 2],
    /// The halves by parity and then by size. Those of higher class come first.
    halves: [Vec<Vec<Columns>>; 2],
}

impl Classes {
    pub(super) fn new(size: BoardSize) -> Self {
        let classes: [Vec<_>; 2] =
            PARITIES.map(|parity| (0..=parity.all(size)).map(|set| class(size, parity, set)).collect());
        let halves = PARITIES.map(|parity| {
            let mut sets: Vec<_> = (0..=parity.all(size)).filter(|&set| images(size, parity, set) > 0).collect();
            sets.sort_by_key(|&set| Reverse(classes[parity as usize][usize::from(set)]));
            let mut by_size = vec![Vec::new(); parity.column_count(size) + 1];
            sets.into_iter().for_each(|set| by_size[set.count_ones() as usize].push(set));
            by_size
        });
        Self { size, classes, halves }
    }

    fn of(&self, parity: Parity, set: Columns) -> Columns {
        self.classes[parity as usize][usize::from(set)]
    }

    /// order(S) of the set with these even and odd halves.
    fn order(&self, [even, odd]: [Columns; 2]) -> [Columns; 2] {
        let (even, odd) = (self.of(Parity::Even, even), self.of(Parity::Odd, odd));
        if self.size.get().is_multiple_of(2) { [even.min(odd), even.max(odd)] } else { [odd, even] }
    }

    /// The weights that go with `rows`, and with every other member of its ring.
    pub(super) fn weights(&self, rows: u32) -> ClassWeights<'_> {
        ClassWeights { classes: self, order: self.order(PARITIES.map(|parity| parity.pack(rows))) }
    }

    /// Cuts `sets` into stretches of whole classes. Each has at most `most` sets, unless it is a single class.
    pub(super) fn stretches(&self, parity: Parity, sets: &[Columns], most: usize) -> Vec<Range<usize>> {
        let mut stretches: Vec<Range<usize>> = Vec::new();
        for class in sets.chunk_by(|&a, &b| self.of(parity, a) == self.of(parity, b)) {
            let start = stretches.last().map_or(0, |last| last.end);
            match stretches.last_mut() {
                Some(last) if last.len() + class.len() <= most => last.end += class.len(),
                _ => stretches.push(start..start + class.len()),
            }
        }
        stretches
    }
}

/// The least of the rotations of a half and of its mirror image, and on an even board of their complements.
fn class(size: BoardSize, parity: Parity, set: Columns) -> Columns {
    let (width, all) = (parity.column_count(size), parity.all(size));
    let complement = if size.get().is_multiple_of(2) { all } else { 0 };
    // Two copies side by side hold every rotation: 0b011_011 has 0b011, 0b101 and 0b110.
    let doubled = [set, mirror(size, parity, set)].map(|set| u32::from(set) << width | u32::from(set));
    let rotations = (0..width).flat_map(|by| doubled.map(|doubled| (doubled >> by) as Columns & all));
    rotations.map(|rotated| rotated.min(rotated ^ complement)).min().unwrap_or(0)
}

/// The weights of the column sets that go with one ring.
#[derive(Clone, Copy)]
pub(super) struct ClassWeights<'a> {
    classes: &'a Classes,
    /// That of the ring. A column set has weight 0, 1 or 2 as its own order is below, equal to or above this.
    order: [Columns; 2],
}

impl<'a> ClassWeights<'a> {
    /// The halves that can have weight, for a colour on `rows`. Those of higher class come first.
    pub(super) fn halves(self, parity: Parity, rows: u32) -> &'a [Columns] {
        // A ring's rows are balanced, so a colour has as many queens in columns of one parity as in rows of it. On an
        // even board that holds for both colours.
        let all = &self.classes.halves[parity as usize][parity.pack(rows).count_ones() as usize];
        let leads_order = parity == Parity::Odd || self.classes.size.get().is_multiple_of(2);
        &all[..all.partition_point(|&set| !leads_order || self.classes.of(parity, set) >= self.order[0])]
    }

    /// All that a weight depends on in one half. Halves of one grade have the same weight with any other half.
    pub(super) fn grade(self, parity: Parity, set: Columns) -> ([Ordering; 2], u32) {
        let class = self.classes.of(parity, set);
        (self.order.map(|member| class.cmp(&member)), images(self.classes.size, parity, set))
    }

    /// The weight of the column set with these even and odd halves.
    pub(super) fn of(self, halves: [Columns; 2]) -> u32 {
        // An `Ordering` is -1, 0 or 1 as an integer, so adding 1 gives the weight.
        let transposed = (self.classes.order(halves).cmp(&self.order) as i32 + 1) as u32;
        transposed * images(self.classes.size, Parity::Even, halves[0])
    }
}
