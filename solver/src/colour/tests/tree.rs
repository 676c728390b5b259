//! The counts show that a tree is right. These show that it is worth having.

use std::sync::atomic::AtomicBool;

use nqueens_common::BoardSize;

use crate::colour::cells::column_sets::Reuse;
use crate::colour::cells::quarter::{Diagonals, PARITIES, Parity, Quarter};
use crate::colour::cells::side::Side;
use crate::colour::lists::block::BLOCK;
use crate::colour::lists::code::Decoder;
use crate::colour::lists::list::{Arrangement, List, Request};
use crate::colour::lists::lister::Lister;
use crate::colour::lists::tree::Node;
use crate::kernel::Kernel;
use crate::simd::dispatch::with_simd;

/// The two quarters of one colour of a balanced row set of N = 24, on all their column sets.
fn sides() -> [Side; 2] {
    let size = BoardSize::new(24).unwrap();
    PARITIES.map(|parity| {
        let quarter = Quarter::new(size, 0x9c_63a5, Parity::Even, parity);
        let sets: Vec<_> = (0..=parity.all(size)).filter(|set| set.count_ones() == 6).collect();
        assert_eq!(quarter.rows().len(), 6);
        Side { quarter, wanted: sets.len(), sets }
    })
}

/// A side's list, and the diagonals of each of its placements.
fn list(side: &Side, partner: &Side, arrangement: Arrangement) -> (List, Vec<Diagonals>) {
    let request = Request { side, partner: &partner.quarter, arrangement, reuse: Reuse::Unlikely };
    let mut batches = Vec::new();
    let keep = |list: &List, _: &mut Vec<u32>| {
        batches.push(list.clone());
        Ok(())
    };
    let (mut lister, never) = (Lister::new(1 << 20, 0), AtomicBool::new(false));
    with_simd!(Kernel::best(), |simd| lister.for_each_batch(simd, request, &mut Vec::new(), &never, keep)).unwrap();
    assert_eq!(batches.len(), 1);
    let decoder = Decoder::<Diagonals, 3>::new(side.quarter.rows(), |row, column| row.diagonals(column));
    let diagonals = batches[0].words.iter().map(|&word| decoder.decode::<1>(word.into())).collect();
    (batches.remove(0), diagonals)
}

#[test]
fn a_tree_holds_each_placement_once_in_full_blocks_that_see_little_of_the_stream() {
    let [sliced, streamed] = sides();
    let (tree, placements) = list(&sliced, &streamed, Arrangement::Tree);
    let (_, stream) = list(&streamed, &sliced, Arrangement::Increasing);
    let mut above = vec![0; tree.nodes.len()];
    let (mut placed, mut blocks, mut tests) = (0, 0, 0);
    for (at, &node) in tree.nodes.iter().enumerate() {
        match node {
            Node::Branch { diagonal, descendants } => {
                above[at + 1..][..descendants as usize].iter_mut().for_each(|shared| *shared |= 1 << diagonal);
            }
            Node::Leaf { start, len } => {
                assert_eq!(start as usize, placed);
                assert!(placements[placed..][..len.into()].iter().all(|used| used & above[at] == above[at]));
                placed += usize::from(len);
                blocks += 1;
                tests += stream.iter().filter(|&used| used & above[at] == 0).count();
            }
        }
    }
    assert_eq!((placed, blocks), (placements.len(), placements.len().div_ceil(BLOCK)));
    let share = tests as f64 / (blocks * stream.len()) as f64;
    assert!(share < 1.0 / 6.0, "a block sees {share} of the stream");
}
