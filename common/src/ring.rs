//! Rings: the groups of row sets that the second version of the colour method's units counts together.
//!
//! Repeat a row set down an endless board, and slide a window of N rows along it. The row sets that the window shows,
//! and their reflections, are a ring. `docs/algorithm.md` has the exact definition.

use crate::{BoardSize, RowSet};

/// Row sets that are shifts and reflections of each other. The least of them is the ring's *leader*.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ring {
    size: BoardSize,
    leader: u32,
}

impl Ring {
    /// The ring whose leader is `rows`, if there is one.
    #[inline]
    pub fn led_by(size: BoardSize, rows: u32) -> Option<Self> {
        let ring = Self { size, leader: rows };
        // A leader is balanced and the least of its own reflections, which rules out most numbers at once.
        let may_lead = rows <= size.mask() && RowSet::new(size, rows).weight() > 0;
        (may_lead && ring.pass().all(|window| ring.least_reflection(window) >= rows)).then_some(ring)
    }

    /// The side of its board.
    pub fn size(self) -> BoardSize {
        self.size
    }

    /// Its least member.
    pub fn leader(self) -> u32 {
        self.leader
    }

    /// Row sets in the order that the sliding window shows them, each with the number of its reflections. Those
    /// reflections are the whole ring, and no member is among them twice.
    pub fn windows(self) -> Vec<(u32, u32)> {
        let mut pass: Vec<_> = self.pass().collect();
        if self.size.get().is_multiple_of(2) {
            // A ring that is its own mirror image turns back at two places. Between them, it shows each window once.
            let at = |step: usize| self.least_reflection(pass[step % pass.len()]);
            let turn = (1..=pass.len()).find(|&step| at(step - 1) == at(step) || at(step - 1) == at(step + 1));
            // Any other pass leaves out the step that would close the circle. The colour with more queens takes longer
            // to count, so that step should move one of its rows. A leader has its first row, and lacks its last.
            let start = turn.unwrap_or(usize::from(2 * self.leader.count_ones() > self.size.get())) % pass.len();
            pass.rotate_left(start);
        }
        let mut seen = Vec::new();
        let windows = pass.into_iter().map_while(|rows| {
            let least = self.least_reflection(rows);
            let is_new = !seen.contains(&least);
            seen.push(least);
            is_new.then(|| (rows, RowSet::new(self.size, least).weight()))
        });
        windows.collect()
    }

    /// Every position of the window, from first to last.
    #[inline]
    fn pass(self) -> impl Iterator<Item = u32> {
        let (n, mut first) = (self.size.get(), self.leader);
        let step = 1 + n % 2;
        // On an odd board, the two rows that wrap round have to agree. Only the full row set would wrap for ever.
        // Bit 0 of `rows ^ rows >> 1` says whether the first two differ: it is 0 for 0b011, and 1 for 0b010.
        let can_wrap = move |rows: u32| step == 1 || (rows != self.size.mask() && (rows ^ rows >> 1) & 1 == 0);
        while step == 2 && n > 1 && can_wrap(self.rotate(first, n - 2)) {
            first = self.rotate(first, n - 2);
        }
        std::iter::successors(Some(first), move |&rows| (n > 1 && can_wrap(rows)).then(|| self.rotate(rows, step)))
            .take(n.max(1) as usize)
    }

    /// Moves the first `by` rows to the end: of six rows, 0b000111 by two gives 0b110001.
    #[inline]
    fn rotate(self, rows: u32, by: u32) -> u32 {
        (rows.unbounded_shr(by) | rows.unbounded_shl(self.size.get() - by)) & self.size.mask()
    }

    #[inline]
    fn least_reflection(self, rows: u32) -> u32 {
        let mirrored = self.size.mirror(rows);
        let swap = if self.size.get().is_multiple_of(2) { self.size.mask() } else { 0 };
        rows.min(mirrored).min(rows ^ swap).min(mirrored ^ swap)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_windows_of_all_rings_stand_for_each_row_set_once() {
        for size in (0..=20).map(|n| BoardSize::new(n).unwrap()) {
            let rings = (0..=size.mask()).filter_map(|rows| Ring::led_by(size, rows));
            let windows = |ring: Ring| {
                ring.windows().into_iter().map(move |(rows, images)| (ring.least_reflection(rows), images))
            };
            let mut found: Vec<_> = rings.flat_map(windows).collect();
            found.sort_unstable();
            let weighted = (0..=size.mask()).map(|rows| (rows, RowSet::new(size, rows).weight()));
            assert_eq!(found, weighted.filter(|&(_, weight)| weight > 0).collect::<Vec<_>>(), "N = {size}");
        }
    }

    #[test]
    fn the_largest_boards_have_rings_and_no_leader_is_off_the_board() {
        let ring = |n, rows| Ring::led_by(BoardSize::new(n).unwrap(), rows).map(Ring::windows);
        assert_eq!(ring(32, 0x3333_3333), Some(vec![(0x9999_9999, 2), (0xcccc_cccc, 2)]));
        assert_eq!(ring(32, 0x6666_6666), None);
        assert_eq!(ring(31, 0x7fff_ffff), Some(vec![(0x7fff_ffff, 1)]));
        assert_eq!(ring(4, 0x13), None);
    }
}
