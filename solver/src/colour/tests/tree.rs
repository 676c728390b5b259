//! The counts show that a tree is right. These show that it is worth having, by the number of tests that it leaves.

use nqueens_common::RowSet;

use super::fixtures::{NEVER, board};
use crate::colour::cells::column_sets::{ColumnSets, Reuse, sliced_parity};
use crate::colour::cells::quarter::{Diagonals, Parity};
use crate::colour::cells::side::Side;
use crate::colour::cells::tile::Tile;
use crate::colour::cells::weights::Weights;
use crate::colour::lists::block::BLOCK;
use crate::colour::lists::code::{Decoder, MAX_BYTES, code};
use crate::colour::lists::list::{Arrangement, List, Request};
use crate::colour::lists::lister::{Batch, Lister};
use crate::colour::lists::placements::Placements;
use crate::colour::lists::tree::Node;
use crate::kernel::Kernel;
use crate::simd::dispatch::with_simd;

/// The sliced and the streamed side of the heavier colour of a row set, unless the bound leaves nothing to count.
fn sides(n: u32, rows: u32) -> Option<[Side; 2]> {
    let size = board(n);
    let candidates = ColumnSets::new(size).candidates(rows, Weights::new(size, Some(rows)), Reuse::Unlikely);
    let halves = candidates.halves();
    let parity = sliced_parity(size, rows, halves.map(|halves| halves.sets.len()));
    let [sliced, streamed] = [parity, parity.other()].map(|parity| halves[parity as usize]);
    let colour = if 2 * rows.count_ones() >= n { Parity::Even } else { Parity::Odd };
    (sliced.wanted * streamed.wanted > 0)
        .then(|| Tile { size, colour: Parity::Even, rows, sliced, streamed }.sides(colour))
}

/// The first batch of a side's list.
fn list(side: &Side, partner: &Side, arrangement: Arrangement) -> List<'static> {
    let request = Request { side, partner: &partner.quarter, arrangement, reuse: Reuse::Unlikely };
    let mut first = None;
    let keep = |list: &List, _: &mut Placements| {
        first.get_or_insert_with(|| list.to_owned());
        Ok(())
    };
    let (mut lister, mut placements) = (Lister::new(0), Placements::new());
    let mut batch = Batch { words: &mut vec![0; 1 << 26], indexes: &mut vec![0; 1 << 26] };
    with_simd!(Kernel::best(), |simd| lister.for_each_batch(simd, request, &mut placements, &mut batch, &NEVER, keep))
        .unwrap();
    first.unwrap_or_default()
}

/// The diagonals of every `step`-th placement of a list.
fn diagonals(side: &Side, list: &List, step: usize) -> Vec<Diagonals> {
    let decoder = Decoder::<_, MAX_BYTES>::new(side.quarter.rows(), |row, column| row.diagonals(column));
    list.words.chunks(side.quarter.code_width()).step_by(step).map(|words| decoder.decode::<2>(code(words))).collect()
}

/// Checks that the tree holds each placement once, in full blocks below its own diagonals. Returns the share of the
/// stream that a block sees, over what it should see in a tree of so many blocks, and 0 if there is too little to judge.
fn excess(n: u32, rows: u32) -> f64 {
    let Some([sliced, streamed]) = sides(n, rows) else { return 0.0 };
    let (tree, stream) = (list(&sliced, &streamed, Arrangement::Tree), list(&streamed, &sliced, Arrangement::Runs));
    let (placements, sample) =
        (diagonals(&sliced, &tree, 1), diagonals(&streamed, &stream, stream.words.len() / 1009 + 1));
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
                tests += sample.iter().filter(|&used| used & above[at] == 0).count();
            }
        }
    }
    assert_eq!((placed, blocks), (placements.len(), placements.len().div_ceil(BLOCK)));
    tests as f64 / (sample.len() as f64 * (blocks as f64).powf(0.6)).max(1.0)
}

/// A tree that fails leaves 5 to 30 times the tests.
fn assert_good_trees(n: u32, row_sets: usize) {
    let mut random = fastrand::Rng::with_seed(n.into());
    let any = std::iter::repeat_with(|| random.u32(..1 << n));
    let drawn = any.filter(|&rows| RowSet::new(board(n), rows).weight() > 0).take(row_sets);
    let excesses: Vec<_> = drawn.map(|rows| (rows, excess(n, rows))).collect();
    let mean = excesses.iter().map(|(_, excess)| excess).sum::<f64>() / row_sets as f64;
    assert!((0.3..1.0).contains(&mean) && excesses.iter().all(|&(_, excess)| excess < 2.0), "{excesses:x?}");
}

#[test]
fn a_block_sees_little_of_the_stream() {
    (23..=25).for_each(|n| assert_good_trees(n, 16));
}

/// No branch of this tree can meet the first tolerance.
#[test]
fn a_list_that_splits_badly_still_gets_a_tree() {
    assert!((1.0..2.0).contains(&excess(29, 0x16a6_605f)));
}

#[test]
#[ignore = "takes half a minute"]
fn no_tree_fails_on_large_boards() {
    assert_good_trees(27, 32);
    assert_good_trees(29, 32);
}
