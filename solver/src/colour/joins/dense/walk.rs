//! Takes the stream through a tree, filtering it at each branch.

use std::hash::Hash;
use std::ops::Range;

use crate::colour::cells::quarter::Diagonals;
use crate::colour::checksum::{checksum, verify};
use crate::colour::lists::tree::Node;
use crate::error::CountError;

/// The buffer's length as a multiple of the stream's. It holds a filtered copy for each branch on the way down the
/// tree. Each copy is shorter than the last, so a few times the stream holds many of them.
const BUFFER_PER_WORD: usize = 3;

/// A stream gets a checksum if it is to pass this many nodes. Copies that pass fewer are short-lived, and do too
/// little work to repay being summed twice.
const MIN_NODES_FOR_CHECKSUM: usize = 256;

/// The longest stream for which `buffer` is long enough. It splits no code of two words.
pub(super) fn words_per_walk(buffer: &[u32]) -> usize {
    (buffer.len() / BUFFER_PER_WORD).next_multiple_of(2)
}

/// What is done with the stream on its way through a tree.
pub(super) trait Visitor {
    /// Some of the streamed placements.
    type Stream<'a>: Copy + Hash;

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
    fn join(&mut self, stream: Self::Stream<'_>, block: Range<usize>, avoided: Diagonals) -> Result<(), CountError>;
}

/// Joins `stream` with every leaf of `nodes`, leaving out at each branch the placements that use its diagonal.
/// It fails if a stream with a checksum changes on the way.
pub(super) fn walk<V: Visitor>(
    visitor: &mut V,
    mut nodes: &[Node],
    stream: V::Stream<'_>,
    avoided: Diagonals,
    buffer: &mut [u32],
) -> Result<(), CountError> {
    let Some(needed) = V::buffer_for(stream) else { return Ok(()) };
    let before = (nodes.len() >= MIN_NODES_FOR_CHECKSUM).then(|| checksum(&stream));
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
    before.map_or(Ok(()), |before| verify("a filtered list of placements", checksum(&stream), before))
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::hash::Hasher;

    use super::*;
    use crate::colour::tests::fixtures::assert_changed;

    /// A stream of one word, which can change while it is shared.
    #[derive(Clone, Copy)]
    struct Word<'a>(&'a Cell<u32>);

    impl Hash for Word<'_> {
        fn hash<H: Hasher>(&self, hasher: &mut H) {
            self.0.get().hash(hasher);
        }
    }

    /// Flips these bits of the stream at the first block.
    struct Flipper(u32);

    impl Visitor for Flipper {
        type Stream<'a> = Word<'a>;

        fn filter<'a>(&mut self, _: Word<'_>, _: usize, buffer: &'a mut [u32]) -> (Word<'a>, &'a mut [u32]) {
            let (word, rest) = buffer.split_first_mut().unwrap();
            (Word(Cell::from_mut(word)), rest)
        }

        fn buffer_for(_: Word<'_>) -> Option<usize> {
            Some(1)
        }

        fn join(&mut self, word: Word<'_>, _: Range<usize>, _: Diagonals) -> Result<(), CountError> {
            word.0.set(word.0.get() ^ std::mem::take(&mut self.0));
            Ok(())
        }
    }

    #[test]
    fn a_flip_in_a_filtered_copy_is_caught() {
        let mut nodes = vec![Node::Branch { diagonal: 0, descendants: MIN_NODES_FOR_CHECKSUM as u32 }];
        nodes.extend([Node::Leaf { start: 0, len: 1 }; MIN_NODES_FOR_CHECKSUM]);
        let walk_with = |bits| walk(&mut Flipper(bits), &nodes, Word(&Cell::new(0)), 0, &mut [0]);
        assert_eq!(walk_with(0), Ok(()));
        assert_changed(walk_with(1 << 31), "a filtered list of placements");
    }
}
