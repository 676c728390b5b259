//! A bit that flips in a table or a list ends the count. Every other test shows that sound counts pass.

use nqueens_common::{Count, Ring};

use super::fixtures::{CHOICES, CORNER, NEVER, assert_changed, board, counter, ring_counter};
use crate::colour::cells::column_sets::ColumnSets;
use crate::colour::cells::table::{Cell, Table};
use crate::colour::checksum::checksum;
use crate::colour::joins::choice::Join;
use crate::colour::lists::list::List;
use crate::colour::lists::tree::Node;
use crate::error::CountError;
use crate::kernel::Kernel;

/// What to corrupt: the tables, the sliced lists and the streamed lists.
#[derive(Clone, Copy)]
struct Bugs(fn(&mut [Table; 2]), [fn(&mut List); 2]);

const SOUND: Bugs = Bugs(|_| {}, [|_| {}; 2]);

/// The outcomes of small boards, plain and by rings, on every kernel and by these joins. Spot checks are off.
fn outcomes(Bugs(in_tables, in_lists): Bugs, joins: usize) -> Vec<Result<Count, CountError>> {
    let mut outcomes = Vec::new();
    for (n, kernel) in [11, 12].into_iter().flat_map(|n| Kernel::variants().map(move |kernel| (n, kernel))) {
        for &forced in &CHOICES[..joins] {
            let (mut plain, mut rings) = (counter(n, kernel), ring_counter(n, kernel));
            (plain.joiner.forced, plain.planted_bug) = (forced, in_tables);
            (rings.joiner.forced, rings.planted_bug) = (forced, in_tables);
            for (side, bug) in in_lists.into_iter().enumerate() {
                (plain.joiner.dense.listers[side].planted_bug, rings.joiner.dense.listers[side].planted_bug) =
                    (bug, bug);
            }
            plain.spot_checker.allowance.stop();
            rings.spot_checker.allowance.stop();
            outcomes.extend([plain.count(0..1 << n, &NEVER), rings.count(0..1 << n, &NEVER)]);
        }
    }
    outcomes
}

/// How many of [`CHOICES`] to try. The dense join has two forms.
const DENSE_JOIN: usize = 2;
const BOTH_JOINS: usize = 3;

#[test]
fn a_flip_in_either_table_is_caught() {
    assert!(outcomes(SOUND, BOTH_JOINS).iter().all(Result::is_ok));
    let flips: [fn(&mut [Table; 2]); 2] =
        [|[first, _]| first.flip(CORNER, 0), |[_, second]| second.flip(Cell { sliced: 0, streamed: 1 }, 15)];
    for flip in flips {
        outcomes(Bugs(flip, SOUND.1), BOTH_JOINS).into_iter().for_each(|outcome| assert_changed(outcome, "a table"));
    }
}

/// These flips keep every index in range. Others may end the count by a panic before the checksum is compared.
#[test]
fn a_flip_in_any_part_of_a_list_is_caught() {
    let in_words: fn(&mut List) = |list| list.words.to_mut().iter_mut().take(1).for_each(|word| *word ^= 1 << 31);
    let in_indexes =
        |list: &mut List| list.indexes.to_mut().iter_mut().take(1).for_each(|index| *index &= index.wrapping_sub(1));
    let in_bounds = |list: &mut List| list.bounds[0] |= u32::from(list.bounds[1] > 0);
    let in_nodes = |list: &mut List| {
        if let Some(Node::Leaf { len, .. }) = list.nodes.first_mut() {
            *len &= *len - 1;
        }
    };
    let sound = SOUND.1[0];
    let in_trees = [in_words, in_indexes, in_nodes].map(|flip| [flip, sound]);
    for flips in in_trees.into_iter().chain([[sound, in_words], [sound, in_bounds]]) {
        for outcome in outcomes(Bugs(SOUND.0, flips), DENSE_JOIN) {
            assert_changed(outcome, "a list of placements");
        }
    }
}

/// Either side can be the one that is listed first.
#[test]
fn a_flip_in_either_list_of_the_sparse_join_is_caught() {
    for (kernel, side) in Kernel::variants().flat_map(|kernel| [(kernel, 0), (kernel, 1)]) {
        let mut counter = counter(12, kernel);
        (counter.joiner.forced, counter.joiner.sparse.faulty_side) = (Some(Join::Sparse), Some(side));
        counter.spot_checker.allowance.stop();
        assert_changed(counter.count(0b0110_0110_0110..0b0110_0110_0111, &NEVER), "a list of placements");
    }
}

/// A flip shows that the step has made and joined lists.
#[test]
fn a_rehearsed_step_does_its_joins() {
    let (mut counter, ring) = (ring_counter(12, Kernel::best()), Ring::led_by(board(12), 0b11_1111).unwrap());
    assert_eq!(counter.rehearse(ring, 1, &NEVER), Ok(()));
    counter.joiner.dense.listers[0].planted_bug = |list| list.words.to_mut()[0] ^= 1 << 31;
    assert_changed(counter.rehearse(ring, 1, &NEVER), "a list of placements");
}

/// The second count finds all of its lists in the cache.
#[test]
fn a_flip_in_a_cached_list_fails_every_count_that_uses_it() {
    let mut counter = counter(8, Kernel::best());
    let mut count_with = |bug| {
        counter.joiner.dense.listers[0].planted_bug = bug;
        counter.count(0b0110_0110..0b0110_0111, &NEVER)
    };
    assert!(count_with(|_| {}).is_ok());
    assert_changed(count_with(|list| list.words.to_mut()[0] ^= 1 << 31), "a list of placements");
    assert_changed(count_with(|_| {}), "a list of placements");
}

#[test]
fn a_change_in_the_column_sets_is_caught_and_named() {
    let mut counter = counter(12, Kernel::best());
    *counter.column_sets.tamper() = ColumnSets::new(board(11));
    let message = "the column sets changed in memory during the count, and failed a checksum";
    assert_eq!(counter.count(0..0, &NEVER).unwrap_err().to_string(), message);
}

#[test]
fn every_bit_of_a_slice_of_any_length_is_in_its_checksum() {
    let mut random = fastrand::Rng::with_seed(21);
    for len in 1..=70 {
        let mut bytes: Vec<_> = (0..len).map(|_| random.u8(..)).collect();
        for bit in 0..8 * len {
            let before = checksum(&bytes);
            bytes[bit / 8] ^= 1 << (bit % 8);
            assert_ne!(checksum(&bytes), before, "bit {bit} of {len} bytes");
        }
    }
}
