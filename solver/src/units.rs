//! Which version of the colour method's units counts a board faster.

use nqueens_common::{BoardSize, UnitsVersion};

/// Roughly how many times faster the colour method counts a whole board by rings than by plain units.
/// `docs/performance.md` has the measurements.
pub fn ring_speedup(size: BoardSize) -> f64 {
    let is_even = size.get().is_multiple_of(2);
    match size.get() {
        24.. if is_even => 1.8,
        18.. if is_even => 1.5,
        25.. => 1.1,
        _ => 0.9,
    }
}

/// The version of the units by which the colour method counts a whole board faster.
pub fn faster_units(size: BoardSize) -> UnitsVersion {
    if ring_speedup(size) > 1.0 { UnitsVersion::Rings } else { UnitsVersion::Plain }
}
