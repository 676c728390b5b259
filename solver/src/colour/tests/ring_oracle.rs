//! The value of a ring, straight from its definition, with none of the solver's code.

use std::collections::BTreeSet;

use super::oracle::Oracle;

pub(super) struct RingOracle(Oracle);

impl RingOracle {
    pub(super) fn new(n: u32) -> Self {
        Self(Oracle::new(n))
    }

    /// The value of the ring that `rows` leads, or 0 if it leads none.
    pub(super) fn value(&self, rows: u32) -> u128 {
        if !self.0.is_balanced(rows) {
            return 0;
        }
        let ring = self.ring(rows);
        if ring.first() != Some(&rows) {
            return 0;
        }
        ring.into_iter().map(|member| self.0.weighted_products(member, |set| self.order(set))).sum()
    }

    /// All the row sets that the moves reach from `rows`.
    fn ring(&self, rows: u32) -> BTreeSet<u32> {
        let Oracle { n, all, .. } = self.0;
        let (mut ring, mut reached) = (BTreeSet::new(), vec![rows]);
        while let Some(rows) = reached.pop() {
            if ring.insert(rows) {
                reached.push(self.0.reverse(rows));
                if n.is_multiple_of(2) {
                    reached.extend([rows ^ all, rotate(rows, n, 1)]);
                } else if rows & 1 == rows >> 1 & 1 {
                    reached.push(rotate(rows, n, 2));
                }
            }
        }
        ring
    }

    pub(super) fn order(&self, set: u32) -> (u32, u32) {
        let [even, odd] = [0, 1].map(|parity| self.class(set, parity));
        if self.0.n % 2 == 1 { (odd, even) } else { (odd.min(even), odd.max(even)) }
    }

    /// The class of the half of `set` that has `parity`.
    fn class(&self, set: u32, parity: u32) -> u32 {
        let bits: Vec<_> = (parity..self.0.n).step_by(2).map(|line| set >> line & 1).collect();
        let (width, push) = (bits.len() as u32, |word: u32, bit: &u32| 2 * word + bit);
        let mut words = vec![bits.iter().rfold(0, push), bits.iter().fold(0, push)];
        if self.0.n.is_multiple_of(2) {
            words.extend([words[0], words[1]].map(|word| word ^ ((1 << width) - 1)));
        }
        words.into_iter().flat_map(|word| (0..width).map(move |by| rotate(word, width, by))).min().unwrap_or(0)
    }
}

/// Moves the lowest `by` of a word's `width` bits to its top.
fn rotate(word: u32, width: u32, by: u32) -> u32 {
    (0..width).map(|bit| (word >> ((bit + by) % width) & 1) << bit).sum()
}
