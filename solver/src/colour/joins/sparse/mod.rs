//! The sparse join, for a colour where few pairs survive: it finds each one, and adds 1 to its cell.
//!
//! One rule makes a tree on both quarters. Take the longer list A, and a diagonal d that many pairs clash on:
//!
//! ```text
//! join(A, B) = join(A that uses d, B that avoids d) + join(A that avoids d, B)
//!
//! number the diagonals, from the most contested one                      numbering
//! list the placements into buckets, by the first few diagonals           buckets
//! near the root, apply the rule to whole buckets, so that nothing moves  trunk
//! further up, apply it to placements                                     branches, shares
//! test a few hundred placements against a thousand, on some diagonals    leaf, piece, tables
//! check the pairs that pass on all diagonals                             candidates
//! add the survivors to their cells, a region of the table at a time      queues
//! ```

mod branches;
mod buckets;
mod candidates;
mod leaf;
mod numbering;
mod piece;
mod queues;
mod shares;
mod tables;
mod trunk;

use self::branches::Branches;
use self::buckets::{Filer, LEAST_POOL};
use self::leaf::Leaf;
use self::queues::Queues;
use self::trunk::Trunk;
use super::job::Job;
use super::sizes::Sizes;
use crate::colour::lists::placements::Cursor;
use crate::error::CountError;
use crate::simd::ops::Simd;

/// What the sparse join keeps from table to table.
#[derive(Default)]
pub(crate) struct Workspace {
    /// Made when it is first needed, which on a small board is never.
    leaf: Option<Box<Leaf>>,
    /// Lets a test flip a bit in each list of this side, before it is used.
    #[cfg(test)]
    pub(crate) faulty_side: Option<usize>,
}

impl Workspace {
    pub(super) fn join<S: Simd>(&mut self, job: Job<'_, S>, sizes: Sizes) -> Result<(), CountError> {
        let Job { simd, sides, placements, mut room, list_bytes, table, cancel } = job;
        // The queues get up to an eighth of the memory, the branches a sixteenth, and the lists the rest.
        let queues = Queues::new(&mut room, list_bytes / 8, table);
        let pool_bytes = list_bytes - list_bytes / 16 - queues.bytes().min(list_bytes / 8);
        let pool: &mut [u64] = room.take((pool_bytes / size_of::<u64>()).max(LEAST_POOL));
        let mut branches = Branches::new(simd, room, self.leaf.get_or_insert_with(Leaf::new), queues, cancel);
        let shorter = usize::from(sizes.placements[1] < sizes.placements[0]);
        let mut filer = Filer::new(simd, sides, placements, sizes.placements[1 - shorter] as usize, pool.len(), cancel);

        // The shorter list gets up to half of the pool, and the other the rest. Lists that do not fit come in batches.
        let (half, mut outer) = (pool.len() / 2, Some(Cursor::default()));
        while outer.is_some() {
            let (first, rest) = filer.batch(shorter, &mut outer, pool, half)?;
            #[cfg(test)]
            let first = first.flipped_if(self.faulty_side == Some(shorter));
            let (all, mut inner) = (rest.len(), (!first.buckets.is_empty()).then(Cursor::default));
            while inner.is_some() {
                let (second, _) = filer.batch(1 - shorter, &mut inner, rest, all)?;
                #[cfg(test)]
                let second = second.flipped_if(self.faulty_side == Some(1 - shorter));
                let lists = if shorter == 0 { [&first, &second] } else { [&second, &first] };
                Trunk::join(lists, filer.keys, &mut branches)?;
                second.verify(simd)?;
            }
            first.verify(simd)?;
        }
        branches.finish()
    }
}
