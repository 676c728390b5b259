//! A quarter's placements, arranged for their part in a join.

use std::sync::atomic::AtomicBool;

use super::code::code;
use super::set_index::Places;
use super::sieve::SLACK;
use super::tree::{self, Node};
use crate::cancel::{Cancelled, check};
use crate::colour::cells::column_sets::Demand;
use crate::colour::cells::quarter::Quarter;
use crate::colour::cells::side::Side;
use crate::colour::simd::ops::Simd;

/// A batch of placements.
#[derive(Clone, Default)]
pub(crate) struct List {
    pub(crate) words: Vec<u32>,
    /// As a tree: its nodes.
    pub(crate) nodes: Vec<Node>,
    /// As a tree: the place of each code's column set.
    pub(crate) places: Vec<u16>,
    /// In runs: the word where each run starts, and where the last ends.
    pub(crate) bounds: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Order {
    /// In the blocks of a tree, to be sliced.
    Tree,
    /// In a run for each column set, for the dense join's stream.
    Runs,
    /// By code, for the sparse join's stream.
    Increasing,
}

/// What to list, and how.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub(crate) side: &'a Side,
    /// The quarter that the list is to be joined with.
    pub(crate) partner: &'a Quarter,
    pub(crate) order: Order,
    pub(crate) demand: Demand,
}

impl List {
    pub(crate) fn arrange(
        &mut self,
        simd: impl Simd,
        request: Request<'_>,
        scratch: &mut Vec<u32>,
        cancel: &AtomicBool,
    ) -> Result<(), Cancelled> {
        let side = request.side;
        self.places.clear();
        self.nodes.clear();
        self.bounds.clear();
        if request.order == Order::Increasing {
            return Ok(());
        }
        scratch.resize(scratch.len().max(self.words.len() + SLACK), 0);
        if request.order == Order::Tree {
            tree::grow(simd, [&side.quarter, request.partner], &mut self.words, scratch, &mut self.nodes, cancel)?;
        }
        match side.quarter.code_width() {
            1 => self.find_places::<1>(side),
            _ => self.find_places::<2>(side),
        }
        check(cancel)?;
        match (request.order, side.quarter.code_width()) {
            (Order::Runs, 1) => self.sort::<1>(side, scratch),
            (Order::Runs, _) => self.sort::<2>(side, scratch),
            _ => {}
        }
        Ok(())
    }

    fn find_places<const WIDTH: usize>(&mut self, side: &Side) {
        let places = Places::new(side);
        self.places.extend(self.words.as_chunks::<WIDTH>().0.iter().map(|words| places.of::<WIDTH>(code(words))));
    }

    /// A counting sort by `places`, which it uses up.
    fn sort<const WIDTH: usize>(&mut self, side: &Side, scratch: &mut [u32]) {
        self.bounds.resize(side.sets.len() + 2, 0);
        let (bounds, sorted) = (&mut self.bounds[..], &mut scratch[..self.words.len()]);
        for &place in &self.places {
            bounds[usize::from(place) + 2] += WIDTH as u32;
        }
        for run in 2..bounds.len() {
            bounds[run] += bounds[run - 1];
        }
        for (words, place) in self.words.as_chunks::<WIDTH>().0.iter().zip(self.places.drain(..)) {
            let end = &mut bounds[usize::from(place) + 1];
            sorted[*end as usize..][..WIDTH].copy_from_slice(words);
            *end += WIDTH as u32;
        }
        self.words.copy_from_slice(sorted);
        self.bounds.pop();
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.words) + size_of_val(&*self.nodes) + size_of_val(&*self.places) + size_of_val(&*self.bounds)
    }
}
