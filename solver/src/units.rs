//! Which version of the colour method's units counts a board faster.

use nqueens_common::{BoardSize, UnitsVersion};

/// Roughly how many times faster the colour method counts a whole board by rings than by plain units.
pub fn ring_speedup(size: BoardSize) -> f64 {
    match size.get() {
        0..20 => 0.8,
        n if n % 2 == 0 => 1.5,
        _ => 1.1,
    }
}

/// The version of the units by which the colour method counts a whole board faster.
pub fn faster_units(size: BoardSize) -> UnitsVersion {
    if ring_speedup(size) > 1.0 { UnitsVersion::Rings } else { UnitsVersion::Plain }
}
