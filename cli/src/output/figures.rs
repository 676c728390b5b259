//! Shares and durations, as people read them.

use std::time::Duration;

/// Rounded down, so that only a finished run shows 100%.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", (share * 1000.0).floor() / 10.0)
}

/// A duration in its two largest units, such as `3h 20m`.
pub fn rough_duration(seconds: f64) -> String {
    let exact = humantime::format_duration(Duration::from_secs(seconds.ceil() as u64)).to_string();
    exact.split(' ').take(2).collect::<Vec<_>>().join(" ").replace("days", "d").replace("day", "d")
}
