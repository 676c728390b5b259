//! Shares and durations, as people read them.

use std::time::Duration;

use nqueens_common::{Method, UnitsVersion};

/// Rounded down, so that only a finished run shows 100%.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", (share * 1000.0).floor() / 10.0)
}

/// A duration in its two largest units, such as `3h 20m`.
pub fn rough_duration(seconds: f64) -> String {
    let exact = humantime::format_duration(Duration::from_secs(seconds.ceil() as u64)).to_string();
    exact.split(' ').take(2).collect::<Vec<_>>().join(" ").replace("days", "d").replace("day", "d")
}

/// "prefix method", or "colour method with rings".
pub fn method_name(method: Method, units: UnitsVersion) -> String {
    format!("{method} method{}", if units == UnitsVersion::Rings { " with rings" } else { "" })
}
