//! How long units take, for warnings and timeouts. No result depends on it.

use std::time::Duration;

use crate::Plan;
use crate::plan::Terms;

impl Plan {
    /// Roughly the mean CPU time of a unit on a fast core, if the plan has rings. `docs/performance.md` has the method.
    pub fn ring_unit_time(&self) -> Option<Duration> {
        let Terms::Rings { .. } = self.terms else { return None };
        let seconds = match self.size().get() {
            ..=22 => 0.02,
            23 => 0.3,
            24 => 0.15,
            25 => 2.0,
            26 => 1.4,
            27 => 3.0,
            28 => 15.0,
            29 => 5.0,
            30 => 140.0,
            31 => 30.0,
            _ => 1800.0,
        };
        Some(Duration::from_secs_f64(seconds))
    }
}
