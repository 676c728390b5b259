//! Groups the sliced placements into blocks that share diagonals, so that most of the stream can pass each block by.
//!
//! ```text
//! grow(placements):
//!     while they fill more than a block:
//!         pick the diagonal that the most pairs clash on
//!         grow(whole blocks of its users), under a branch for that diagonal
//!         go on with the others
//!     what is left is a leaf
//! ```

use std::ops::Range;

use super::block::{BLOCK, Block};
use super::quarter::{Code, Diagonals, Quarter};
use super::sieve::Sieve;
use super::simd::Simd;
use crate::Cancelled;

/// A tree is a list of nodes, with each branch followed by its descendants.
#[derive(Clone, Copy)]
pub(super) enum Node {
    /// Every placement under it uses `diagonal`.
    Branch { diagonal: u8, descendants: u32 },
    /// A block: `len` placements from `start` on.
    Leaf { start: u32, len: u16 },
}

/// What a join does with the stream on its way through a tree.
pub(super) trait Visitor {
    /// Some of the streamed placements.
    type Stream<'a>: Copy;

    /// Writes the part of `stream` that avoids `diagonal` to `room`, and returns it with the room that is left.
    fn filter<'a>(
        &mut self,
        stream: Self::Stream<'_>,
        diagonal: usize,
        room: &'a mut [u32],
    ) -> (Self::Stream<'a>, &'a mut [u32]);

    /// The words that [`Visitor::filter`] needs for `stream`, or `None` if the stream is empty.
    fn room_for(stream: Self::Stream<'_>) -> Option<usize>;

    /// Tests `stream`, which avoids the diagonals in `avoided`, against the sliced placements in `block`.
    fn join(&mut self, stream: Self::Stream<'_>, block: Range<usize>, avoided: Diagonals) -> Result<(), Cancelled>;
}

/// Takes `stream` to every leaf of `nodes` that it may have partners in.
pub(super) fn walk<V: Visitor>(
    visitor: &mut V,
    mut nodes: &[Node],
    stream: V::Stream<'_>,
    avoided: Diagonals,
    room: &mut [u32],
) -> Result<(), Cancelled> {
    let Some(needed) = V::room_for(stream) else { return Ok(()) };
    while let Some(&node) = nodes.split_off_first() {
        match node {
            Node::Leaf { start, len } => {
                visitor.join(stream, start as usize..start as usize + usize::from(len), avoided)?
            }
            // A filter only saves time: without room for it, the leaves below get the whole stream.
            Node::Branch { .. } if room.len() < needed => {}
            Node::Branch { diagonal, descendants } => {
                let below;
                (below, nodes) = nodes.split_at(descendants as usize);
                let (kept, room) = visitor.filter(stream, diagonal.into(), room);
                walk(visitor, below, kept, avoided | 1 << diagonal, room)?;
            }
        }
    }
    Ok(())
}

/// Builds a tree.
pub(super) struct Grower<'a, S> {
    simd: S,
    sliced: &'a Quarter,
    sieves: [Sieve; 64],
    /// How many of a sample of the stream use each diagonal.
    streamed_users: [u32; 64],
    scratch: &'a mut [Code],
    nodes: &'a mut Vec<Node>,
}

impl<'a, S: Simd> Grower<'a, S> {
    /// Reorders the `sliced` codes, and replaces `nodes` with their tree.
    pub(super) fn grow(
        simd: S,
        (sliced, codes): (&'a Quarter, &mut [Code]),
        (streamed, stream): (&Quarter, &[Code]),
        scratch: &'a mut [Code],
        nodes: &'a mut Vec<Node>,
    ) {
        nodes.clear();
        let streamed_users = sample_users(simd, streamed, stream);
        Self { simd, sliced, sieves: Sieve::all(sliced), streamed_users, scratch, nodes }.split(codes, 0, 0);
    }

    fn split(&mut self, mut codes: &mut [Code], mut start: usize, mut tried: Diagonals) {
        let simd = self.simd;
        let mut users = [0; 64];
        let mut stale = true;
        while codes.len() > BLOCK {
            if stale {
                users = sample_users(simd, self.sliced, codes);
            }
            let clashes = |diagonal: &usize| users[*diagonal] * self.streamed_users[*diagonal];
            let untried = (0..64).filter(|diagonal| tried >> diagonal & 1 == 0 && clashes(diagonal) > 0);
            let len = codes.len();
            let fills = |diagonal: &usize| users[*diagonal] as usize * len >= BLOCK * BLOCK;
            let Some(diagonal) = untried.max_by_key(|diagonal| (fills(diagonal), clashes(diagonal))) else { break };
            tried |= 1 << diagonal;
            let found = simd.enter(
                #[inline(always)]
                || self.sieves[diagonal].partition(simd, codes, self.scratch),
            );
            // Users that would leave a block part empty stay with the others, unless that saves no block.
            let fits = found.div_ceil(BLOCK) + (codes.len() - found).div_ceil(BLOCK) == codes.len().div_ceil(BLOCK);
            let taken = if fits { found } else { found / BLOCK * BLOCK };
            stale = taken > 0;
            if taken == 0 {
                if !fills(&diagonal) {
                    break;
                }
                continue;
            }
            let branch = self.nodes.len();
            self.nodes.push(Node::Branch { diagonal: 0, descendants: 0 });
            let below;
            (below, codes) = codes.split_at_mut(taken);
            self.split(below, start, tried);
            let descendants = (self.nodes.len() - branch - 1) as u32;
            self.nodes[branch] = Node::Branch { diagonal: diagonal as u8, descendants };
            start += taken;
        }
        for at in (0..codes.len()).step_by(BLOCK) {
            self.nodes.push(Node::Leaf { start: (start + at) as u32, len: BLOCK.min(codes.len() - at) as u16 });
        }
    }
}

/// For each diagonal, its users among a block's worth of `codes`, evenly spaced.
fn sample_users(simd: impl Simd, quarter: &Quarter, codes: &[Code]) -> [u32; 64] {
    simd.enter(
        #[inline(always)]
        || {
            let mut sample = [0; BLOCK];
            for (at, code) in sample.iter_mut().enumerate() {
                *code = codes[at * codes.len() / BLOCK];
            }
            let block = Block::new(simd, quarter, &sample);
            let mut users = [0; 64];
            for (users, line) in users.iter_mut().zip(&block.users) {
                *users = line.count_ones();
            }
            users
        },
    )
}
