//! Takes the stream through a tree, filtering it at each branch.

use std::ops::Range;

use crate::cancel::Cancelled;
use crate::colour::cells::quarter::Diagonals;
use crate::colour::lists::tree::Node;

/// The buffer's length as a multiple of the stream's. It holds a filtered copy for each branch on the way down the
/// tree. Each copy is shorter than the last, so a few times the stream holds many of them.
pub(super) const BUFFER_PER_WORD: usize = 3;

/// What a join does with the stream on its way through a tree.
pub(super) trait Visitor {
    /// Some of the streamed placements.
    type Stream<'a>: Copy;

    /// Writes the part of `stream` that avoids `diagonal` to `buffer`, and returns it with the rest of the buffer.
    fn filter<'a>(
        &mut self,
        stream: Self::Stream<'_>,
        diagonal: usize,
        buffer: &'a mut [u32],
    ) -> (Self::Stream<'a>, &'a mut [u32]);

    /// The words that [`Visitor::filter`] needs for `stream`, or `None` if the stream is empty.
    fn buffer_for(stream: Self::Stream<'_>) -> Option<usize>;

    /// Tests `stream`, which avoids the diagonals in `avoided`, against the sliced placements in `block`.
    fn join(&mut self, stream: Self::Stream<'_>, block: Range<usize>, avoided: Diagonals) -> Result<(), Cancelled>;
}

/// Joins `stream` with every leaf of `nodes`, leaving out at each branch the placements that use its diagonal.
pub(super) fn walk<V: Visitor>(
    visitor: &mut V,
    mut nodes: &[Node],
    stream: V::Stream<'_>,
    avoided: Diagonals,
    buffer: &mut [u32],
) -> Result<(), Cancelled> {
    let Some(needed) = V::buffer_for(stream) else { return Ok(()) };
    while let Some(&node) = nodes.split_off_first() {
        match node {
            Node::Leaf { start, len } => {
                visitor.join(stream, start as usize..start as usize + usize::from(len), avoided)?
            }
            // A filter only saves time: if its output does not fit, the leaves below get the unfiltered stream.
            Node::Branch { .. } if buffer.len() < needed => {}
            Node::Branch { diagonal, descendants } => {
                let below;
                (below, nodes) = nodes.split_at(descendants as usize);
                let (kept, buffer) = visitor.filter(stream, diagonal.into(), buffer);
                walk(visitor, below, kept, avoided | 1 << diagonal, buffer)?;
            }
        }
    }
    Ok(())
}
