//! How large units are: under a second up to N = 20, and above that about a minute at most, or else a single ring.
//!
//! Stored results depend on every number here, so a change needs a new [`UnitsVersion`].

use crate::{BoardSize, UnitsVersion};

/// Keeps a prefix's number, which is below 32^8, within 40 bits.
pub(crate) const MAX_PREFIX_ROWS: u32 = 8;
/// Keeps a lease small, since it lists its prefixes.
const MAX_PREFIXES_IN_UNIT: u64 = 4096;

/// Log2 of the row sets in a colour unit.
pub(crate) fn row_set_bits(size: BoardSize, units: UnitsVersion) -> u32 {
    match size.get() {
        0..=20 => 8,
        // One ring: leaders crowd together, so wider blocks would differ too much in cost. No leader but 0 is even.
        _ if units.folds(size) => 1,
        21 => 9,
        22..=25 => 10,
        26 => 8,
        27 => 7,
        28 => 5,
        29 => 4,
        30 => 1,
        _ => 0,
    }
}

/// No row set from this one on has any work.
pub(crate) fn row_sets_end(size: BoardSize, units: UnitsVersion) -> u64 {
    // Two neighbouring rows of a balanced row set agree. Rotation and complement make them two leading zeros.
    1 << if units.folds(size) { size.get() - 2 } else { size.get() }
}

/// Log2 of the numbers in a prefix unit, for prefixes of `rows` rows out of `open_rows` that no slice fixes.
pub(crate) fn prefix_bits(size: BoardSize, open_rows: u32, rows: u32) -> u32 {
    let n = u64::from(size.get());
    let by_time = n.pow(rows).ilog2().saturating_sub(wanted_block_bits(size, open_rows));
    // The last rows of a prefix have the fewest columns to choose from, which bounds the prefixes in a block.
    let mut prefixes = 1;
    let varying_rows = (open_rows - rows + 1..=open_rows)
        .take_while(|&columns| {
            prefixes *= u64::from(columns);
            prefixes <= MAX_PREFIXES_IN_UNIT
        })
        .count();
    by_time.min(n.pow(varying_rows as u32).ilog2())
}

/// The fewest rows that give a unit enough prefixes to even out their costs.
pub(crate) fn default_prefix_rows(size: BoardSize, open_rows: u32) -> u32 {
    let wanted = 16u128 << wanted_block_bits(size, open_rows);
    (0..MAX_PREFIX_ROWS).find(|&rows| u128::from(size.get()).pow(rows) >= wanted).unwrap_or(MAX_PREFIX_ROWS)
}

/// Log2 of how many blocks it takes to keep prefix units within their time. Each open row costs 8 to 10 times more,
/// which is 3 to 10/3 bits.
fn wanted_block_bits(size: BoardSize, open_rows: u32) -> u32 {
    let fixed_rows = size.get() - open_rows;
    let bits = match size.get() {
        0..=20 => 3 * open_rows.saturating_sub(15),
        _ => 10 * open_rows.saturating_sub(17) / 3,
    };
    // A wider board leaves the same number of open rows less attacked.
    (bits + fixed_rows.min(2)).max(4)
}
