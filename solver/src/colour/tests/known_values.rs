//! Values that other programs found, on every kernel.

use std::ops::Range;

use nqueens_common::{Count, Plan, RowSet, Task, Work};

use super::fixtures::{NEVER, board};
use crate::counter::Counter;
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

/// N, leaders and the value of their rings, each found by a separate program, both with and without shared tables.
const RINGS: [(u32, Range<u64>, Count); 15] = [
    (13, 0x11cc..0x14a5, 3_168),
    (14, 0x268..0x39f, 81_530),
    (16, 0x93c..0xce7, 3_788_234),
    (17, 0xcab9..0xd499, 3_002_476),
    (18, 0x560a..0x58e7, 9_076_580),
    (19, 0x38610..0x38c11, 15_112_824),
    (20, 0x2f61..0x3167, 186_716_132),
    (21, 0x885d4..0x88969, 44_966_076),
    (22, 0x3a72..0x3ad1, 610_367_044),
    (23, 0x10697b..0x1069f1, 2_451_112_764),
    (24, 0x8c8dd..0x8c8de, 6_248_709_352),
    (24, 0x96699..0x9669a, 1_534_655_600),
    (25, 0x5a07f3..0x5a07f4, 9_174_575_392),
    (26, 0x1642a7..0x1642a8, 32_528_948_860),
    (27, 0x5ac1f..0x5ac20, 77_748_562_036),
];

/// N, a row set and its count with no weights, each found by a separate program.
const UNWEIGHTED: [(u32, u32, Count); 6] = [
    (20, 0x1f893, 577_801),
    (21, 0x76792, 1_874_916),
    (24, 0xa5cb4, 93_649_469),
    (25, 0xc3c37, 139_567_332),
    (28, 0xc0dee7, 18_487_535_395),
    (29, 0x6d491ee, 1_031_514_060_900),
];

/// Checks the values of the boards in `sizes`, through the public counter.
fn check(sizes: Range<u32>) {
    let ranges = RANGES.map(|(n, row_sets, value)| (n, Task::RowSets(board(n), row_sets), value));
    let chunk = |n, chunk| Task::RowSets(board(n), Plan::chunk_row_sets(board(n), chunk).unwrap());
    // These chunks are so cheap that they go with the board below.
    let chunks = CHUNKS.map(|(n, number, value)| (n - 1, chunk(n, number), value));
    let rings = RINGS.map(|(n, leaders, value)| (n, Task::Rings(board(n), leaders), value));
    let tasks = ranges.into_iter().chain(chunks).chain(rings).map(|(n, task, value)| (n, task.into(), value));
    let unweighted = UNWEIGHTED.map(|(n, rows, value)| (n, Work::Unweighted(RowSet::new(board(n), rows)), value));
    for (_, work, value) in tasks.chain(unweighted).filter(|(n, ..)| sizes.contains(n)) {
        for kernel in Kernel::variants() {
            assert_eq!(Counter::new(kernel, usize::MAX).perform(&work, &NEVER), Ok(value), "{work:x?}, {kernel:?}");
        }
    }
}

#[test]
fn values_up_to_25() {
    check(0..26);
}

#[test]
#[ignore = "takes a minute or two"]
fn values_from_26() {
    check(26..33);
}
