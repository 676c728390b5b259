//! How long units take, for warnings and timeouts. No result depends on it.

use std::time::Duration;

use crate::Plan;
use crate::plan::Terms;

impl Plan {
    /// Roughly the mean CPU time of a unit on a fast core, if the plan has rings. `docs/performance.md` has the method.
    pub fn ring_unit_time(&self) -> Option<Duration> {
        let Terms::Rings { .. } = self.terms else { return None };
        let seconds = match self.size().get() {
            ..=22 => 0.03,
            23 => 0.5,
            24 => 0.2,
            25 => 4.0,
            26 => 2.5,
            27 => 5.0,
            28 => 30.0,
            29 => 10.0,
            30 => 350.0,
            31 => 60.0,
            _ => 4500.0,
        };
        Some(Duration::from_secs_f64(seconds))
    }
}
