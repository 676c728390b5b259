//! Groups the sliced placements into blocks that share diagonals. A streamed placement that uses one of those diagonals
//! clashes with the whole block, so it need not be tested against it.
//!
//! Splitting on the best diagonal leaves a few placements over in every branch, with little else in common. Their block
//! would see most of the stream. So a branch gives them back, and they get another chance under the next diagonal.
//!
//! ```text
//! take(pool, limit):                       // the limit is the share of the stream that a block may see
//!     while the pool is large enough to meet the limit:
//!         pick the diagonal that the most pairs clash on
//!         take(the placements that use it), under a branch for that diagonal
//!     if a block may see the whole stream: make leaves of the pool's whole blocks
//!
//! grow(placements): take from them, with more and more tolerance, until a block at most is left
//! ```
//!
//! Every limit is the tolerance times an expected share, and no share is less than that of the whole list. So by the
//! time that a block may see the whole stream, no branch gives back a whole block. At worst, the tree splits greedily.

use std::sync::atomic::AtomicBool;

use super::block::{BLOCK, Block};
use super::sieve::{SLACK, Sieve};
use crate::cancel::{Cancelled, check_cancel};
use crate::colour::cells::quarter::{Diagonals, Quarter};
use crate::simd::ops::Simd;

/// At first, a block may see this many times its [`expected_share`]. Less saves tests, but costs as much in filters.
const FIRST_TOLERANCE: f32 = 1.7;
/// How much the tolerance grows for the placements that are left over.
const TOLERANCE_GROWTH: f32 = 1.35;
/// So many words are partitioned at a time, within the first-level cache.
const WORDS_PER_PARTITION: usize = 2048;

/// A tree is a list of nodes, with each branch followed by its descendants.
#[derive(Clone, Copy, Hash)]
pub(crate) enum Node {
    /// Every placement under it uses `diagonal`.
    Branch { diagonal: u8, descendants: u32 },
    /// A block: `len` placements from `start` on.
    Leaf { start: u32, len: u16 },
}

/// Reorders `words`, which are codes of the first quarter, and returns their tree.
pub(crate) fn grow(
    simd: impl Simd,
    [sliced, streamed]: [&Quarter; 2],
    words: &mut [u32],
    cancel: &AtomicBool,
) -> Result<Vec<Node>, Cancelled> {
    let (crossed, columns) = (Sieve::new(streamed), streamed.column_count());
    // A row's queen is on a given square about once in `columns` times. The 2 is fitted: queens shun long diagonals.
    let stream_usage = std::array::from_fn(|diagonal| crossed.crossings(diagonal) as f32 / (columns + 2) as f32);
    let (sieve, sample) = (Sieve::new(sliced), Block::empty());
    let scratch = vec![0; words.len().min(WORDS_PER_PARTITION) + SLACK];
    let (nodes, tolerance, placed) = (Vec::new(), FIRST_TOLERANCE, 0);
    let mut grower = Grower { simd, sliced, sieve, stream_usage, sample, scratch, nodes, cancel, tolerance, placed };
    let width = sliced.code_width();
    let placements = words.len() / width;
    while placements - grower.placed > BLOCK {
        grower.take(&mut words[grower.placed * width..], 0, grower.tolerance * expected_share(placements))?;
        grower.tolerance *= TOLERANCE_GROWTH;
    }
    if grower.placed < placements {
        grower.add_leaf(placements - grower.placed);
    }
    Ok(grower.nodes)
}

/// The share of the stream that a block sees in a good tree of so many placements. The exponent is fitted.
fn expected_share(placements: usize) -> f32 {
    (placements as f32 / BLOCK as f32).max(1.0).powf(-0.4)
}

struct Grower<'a, S> {
    simd: S,
    sliced: &'a Quarter,
    sieve: Sieve,
    /// For each diagonal, an estimate of the share of the stream that uses it.
    stream_usage: [f32; 64],
    sample: Block,
    scratch: Vec<u32>,
    nodes: Vec<Node>,
    cancel: &'a AtomicBool,
    tolerance: f32,
    /// The placements that are in leaves so far. They are the first of the list.
    placed: usize,
}

impl<S: Simd> Grower<'_, S> {
    /// Adds nodes for those blocks of `pool` that will see at most `limit` of the stream that gets here. It moves their
    /// placements to the front, and returns how many there are.
    fn take(&mut self, mut pool: &mut [u32], mut tried: Diagonals, limit: f32) -> Result<usize, Cancelled> {
        let (width, start) = (self.sliced.code_width(), self.placed);
        while pool.len() > BLOCK * width
            && expected_share(pool.len() / width) <= limit
            && let Some(diagonal) = self.best_diagonal(pool, tried)
        {
            check_cancel(self.cancel)?;
            tried |= 1 << diagonal;
            let users = self.sieve.partition(self.simd, diagonal, pool, &mut self.scratch);
            if users < BLOCK * width {
                continue;
            }
            // The branch must not keep a block that would do much better among the other placements.
            let elsewhere = self.tolerance * expected_share((pool.len() - users) / width);
            let passing = 1.0 - self.stream_usage[diagonal];
            let branch = self.nodes.len();
            let taken = self.take(&mut pool[..users], tried, limit.min(elsewhere) / passing)?;
            if taken == 0 {
                // The next best diagonal would fail too.
                break;
            }
            let descendants = (self.nodes.len() - branch) as u32;
            self.nodes.insert(branch, Node::Branch { diagonal: diagonal as u8, descendants });
            pool = &mut pool[taken * width..];
        }
        if limit >= 1.0 {
            (0..pool.len() / width / BLOCK).for_each(|_| self.add_leaf(BLOCK));
        }
        Ok(self.placed - start)
    }

    fn add_leaf(&mut self, len: usize) {
        self.nodes.push(Node::Leaf { start: self.placed as u32, len: len as u16 });
        self.placed += len;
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
                let (mut best, mut most) = (None, (0.0, 0));
                for diagonal in
                    (0..64).filter(|&diagonal| tried >> diagonal & 1 == 0 && self.stream_usage[diagonal] > 0.0)
                {
                    let users = self.sample.users[diagonal].count_ones() as usize;
                    // The saving is the whole blocks under the branch times the stream that skips them. The number of
                    // users breaks ties.
                    let blocks = users * count / BLOCK / BLOCK;
                    let saving = (blocks as f32 * self.stream_usage[diagonal], users);
                    if blocks > 0 && saving > most {
                        (best, most) = (Some(diagonal), saving);
                    }
                }
                best
            },
        )
    }
}
