//! Values that other programs found, on every kernel.

use std::ops::Range;

use nqueens_common::{Count, Plan};

use super::fixtures::{NEVER, board, counter};
use crate::kernel::Kernel;

/// N, row sets and their value, each confirmed by a scalar search that uses no quarters.
const RANGES: [(u32, Range<u64>, Count); 16] = [
    (22, 0xbcc00..0xbd000, 1_355_962_508),
    (22, 0x77000..0x77400, 3_396_836_124),
    (23, 0x5a4100..0x5a4200, 311_235_488),
    (23, 0x292100..0x292200, 147_192_232),
    (24, 0x6e3d00..0x6e3e00, 151_143_148),
    (24, 0x583000..0x583100, 2_392_360_776),
    (24, 0x5f0200..0x5f0300, 8_690_050_836),
    (25, 0xcfa150..0xcfa160, 5_112_624_776),
    (25, 0x18d9b90..0x18d9ba0, 214_883_888),
    (26, 0xdf2520..0xdf2524, 23_592_405_752),
    (26, 0x73ca4..0x73ca8, 17_322_456_880),
    (27, 0x655c28b..0x655c28c, 13_732_762_896),
    (27, 0x42b9425..0x42b9426, 11_703_294_952),
    (28, 0x2df194a..0x2df194b, 1_079_574_060_724),
    (28, 0x861d1a..0x861d1b, 3_762_045_632),
    (29, 0xf0b370d..0xf0b370e, 2_704_066_831_504),
];

/// N, a chunk and its value, as published by ColorSplit (SergeyChere/colorsplit-nqueens on GitHub, MIT licence).
const CHUNKS: [(u32, u32, Count); 11] = [
    (25, 4072, 930_520),
    (25, 4076, 62_960),
    (25, 4079, 72),
    (25, 4080, 88),
    (25, 4081, 0),
    (26, 2044, 201_488),
    (26, 2046, 19_384),
    (27, 4087, 296),
    (27, 4088, 134_992),
    (28, 2045, 4_866_336),
    (28, 2047, 1_968),
];

fn check(n: u32, row_sets: Range<u64>, value: Count) {
    for kernel in Kernel::available() {
        let count = counter(n, kernel).count(row_sets.clone(), &NEVER);
        assert_eq!(count, Ok(value), "N = {n}, row sets {row_sets:#x?}, {kernel:?}");
    }
}

fn check_ranges(sizes: Range<u32>) {
    for (n, row_sets, value) in RANGES.into_iter().filter(|(n, ..)| sizes.contains(n)) {
        check(n, row_sets, value);
    }
}

fn check_chunks(sizes: Range<u32>) {
    for (n, chunk, value) in CHUNKS.into_iter().filter(|(n, ..)| sizes.contains(n)) {
        check(n, Plan::chunk_row_sets(board(n), chunk).unwrap(), value);
    }
}

#[test]
fn ranges_up_to_25() {
    check_ranges(22..26);
}

#[test]
#[ignore = "takes about a minute"]
fn ranges_from_26() {
    check_ranges(26..30);
}

#[test]
fn chunks_up_to_26() {
    check_chunks(25..27);
}

#[test]
#[ignore = "takes several seconds for each kernel"]
fn chunks_from_27() {
    check_chunks(27..29);
}
