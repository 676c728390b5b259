//! Seeded samples of units, for `--verify` and `audit`.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::UnitId;

/// A seeded ranking of units. Those of lowest rank are a fair sample, and a larger sample holds every smaller one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    /// Picks the ranking.
    pub seed: u64,
}

impl Sample {
    /// Where a unit comes in the ranking.
    pub fn rank(self, unit: UnitId) -> u64 {
        xxh3_64_with_seed(&unit.0.to_le_bytes(), self.seed)
    }

    /// Whether a unit is among the lowest `percent` of ranks.
    pub fn includes(self, unit: UnitId, percent: f64) -> bool {
        // The top 53 bits convert to a float exactly. All 64 could round up to 2^64, and 100% would miss that unit.
        ((self.rank(unit) >> 11) as f64) < percent / 100.0 * (1u64 << 53) as f64
    }
}
