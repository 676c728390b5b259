//! The sparse join's operations, against their definitions.

use super::dispatch::with_simd;
use super::ops::{MAX_LANES, Register, Simd};
use crate::kernel::Kernel;

fn check<S: Simd>(simd: S, random: &mut fastrand::Rng) {
    let load = |bytes: &[u8]| simd.load(&Vec::from_iter(bytes.as_chunks().0.iter().map(|&it| u32::from_le_bytes(it))));
    let words = |register: S::Register| {
        let mut words = [0; MAX_LANES];
        register.store(&mut words);
        words[..S::LANES].to_vec()
    };
    let mut draw = |below: usize| Vec::from_iter((0..S::BYTES).map(|_| random.usize(..below) as u8));
    let (period, one, other) = (1 << S::LOOKUP_BITS, draw(256), draw(256));
    let (table, indexes) = (one[..period].repeat(S::BYTES / period), draw(period));

    let entries: Vec<_> = indexes.iter().map(|&index| table[usize::from(index)]).collect();
    assert_eq!(words(load(&table).look_up(load(&indexes))), words(load(&entries)));
    let meeting = (0..S::BYTES).map(|at| u64::from(one[at] & other[at] != 0) << at).sum::<u64>();
    assert_eq!(load(&one).meeting_bytes(load(&other)), meeting);

    let (lanes, pieces) = (words(load(&one)), S::LANES / 4);
    let interleaved: Vec<_> = (0..S::LANES).map(|lane| lanes[lane % pieces * 4 + lane / pieces]).collect();
    assert_eq!(words(load(&one).interleave_pieces()), interleaved);
    let floats: Vec<_> = lanes.iter().map(|&lane| (lane as i32 as f32).to_bits()).collect();
    assert_eq!(words(load(&one).to_float()), floats);
}

#[test]
fn look_ups_masks_and_conversions_match_their_definitions() {
    let mut random = fastrand::Rng::with_seed(5);
    for kernel in Kernel::variants() {
        (0..100).for_each(|_| with_simd!(kernel, |simd| check(simd, &mut random)));
    }
}
