//! Groups the sliced placements into blocks that share diagonals. A streamed placement that uses one of those diagonals
//! clashes with the whole block, so it need not be tested against it.
//!
//! ```text
//! grow(placements):
//!     while they fill more than a block:
//!         pick the diagonal that the most pairs clash on
//!         grow(the placements that use it, in whole blocks), under a branch for that diagonal
//!         go on with the others
//!     what is left is a leaf
//! ```

use std::sync::atomic::AtomicBool;

use super::block::{BLOCK, Block};
use super::sieve::Sieve;
use crate::cancel::{Cancelled, check_cancel};
use crate::colour::cells::quarter::{Diagonals, Quarter};
use crate::colour::simd::ops::Simd;

/// A tree is a list of nodes, with each branch followed by its descendants.
#[derive(Clone, Copy)]
pub(crate) enum Node {
    /// Every placement under it uses `diagonal`.
    Branch { diagonal: u8, descendants: u32 },
    /// A block: `len` placements from `start` on.
    Leaf { start: u32, len: u16 },
}

/// Reorders `words`, which are codes of the first quarter, and adds their tree to `nodes`.
pub(crate) fn grow(
    simd: impl Simd,
    [sliced, streamed]: [&Quarter; 2],
    words: &mut [u32],
    scratch: &mut [u32],
    nodes: &mut Vec<Node>,
    cancel: &AtomicBool,
) -> Result<(), Cancelled> {
    let streamed = Sieve::new(streamed);
    let stream_usage = std::array::from_fn(|diagonal| streamed.crossings(diagonal) as usize);
    Grower { simd, sliced, sieve: Sieve::new(sliced), stream_usage, sample: Block::empty(), scratch, nodes, cancel }
        .split(words, 0, 0)
}

struct Grower<'a, S> {
    simd: S,
    sliced: &'a Quarter,
    sieve: Sieve,
    /// For each diagonal, the streamed rows that it crosses: an estimate of how much of the stream uses it.
    stream_usage: [usize; 64],
    sample: Block,
    scratch: &'a mut [u32],
    nodes: &'a mut Vec<Node>,
    cancel: &'a AtomicBool,
}

impl<S: Simd> Grower<'_, S> {
    /// Adds the nodes for `words`, whose first code is number `start` of the list.
    fn split(&mut self, mut words: &mut [u32], mut start: usize, mut tried: Diagonals) -> Result<(), Cancelled> {
        let width = self.sliced.code_width();
        let block = BLOCK * width;
        while words.len() > block
            && let Some(diagonal) = self.best_diagonal(words, tried)
        {
            check_cancel(self.cancel)?;
            tried |= 1 << diagonal;
            let users = self.sieve.partition(self.simd, diagonal, words, self.scratch);
            // The branch takes all the diagonal's users if that needs no extra block, and otherwise only whole blocks.
            let fits = users.div_ceil(block) + (words.len() - users).div_ceil(block) == words.len().div_ceil(block);
            let taken = if fits { users } else { users / block * block };
            if taken > 0 {
                let (branch, below);
                (branch, (below, words)) = (self.nodes.len(), words.split_at_mut(taken));
                self.nodes.push(Node::Branch { diagonal: 0, descendants: 0 });
                self.split(below, start, tried)?;
                let descendants = (self.nodes.len() - branch - 1) as u32;
                self.nodes[branch] = Node::Branch { diagonal: diagonal as u8, descendants };
                start += taken / width;
            }
        }
        for (number, words) in words.chunks(block).enumerate() {
            self.nodes.push(Node::Leaf { start: (start + number * BLOCK) as u32, len: (words.len() / width) as u16 });
        }
        Ok(())
    }

    /// The diagonal that saves the most tests, estimated from a sample of 512 evenly spaced codes.
    fn best_diagonal(&mut self, words: &[u32], tried: Diagonals) -> Option<usize> {
        let (simd, width) = (self.simd, self.sliced.code_width());
        let count = words.len() / width;
        // `% (2 * BLOCK)` below never wraps: it removes a bounds check.
        debug_assert!(width <= 2);
        let mut sample = [0; 2 * BLOCK];
        for word in 0..width {
            for at in 0..BLOCK {
                sample[(at * width + word) % (2 * BLOCK)] = words[at * count / BLOCK * width + word];
            }
        }
        simd.enter(
            #[inline(always)]
            || {
                self.sample.fill(simd, self.sliced, &sample[..BLOCK * width]);
                let (mut best, mut most) = (None, 0);
                for diagonal in
                    (0..64).filter(|&diagonal| tried >> diagonal & 1 == 0 && self.stream_usage[diagonal] > 0)
                {
                    let users = self.sample.users[diagonal].count_ones() as usize;
                    // The saving is the whole blocks under the branch times the stream that skips them. It is scaled
                    // above any number of `users` in the sample, so that those only break ties.
                    let blocks = users * count / BLOCK / BLOCK;
                    let saving = blocks * self.stream_usage[diagonal] * (2 * BLOCK) + users * blocks.min(1);
                    if saving > most {
                        (best, most) = (Some(diagonal), saving);
                    }
                }
                best
            },
        )
    }
}
