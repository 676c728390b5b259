//! Durations as users type them.

use std::time::Duration;

/// A duration such as `90s` or `1h30m`. A bare number is refused: Slurm would mean minutes by it, and others seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    humantime::parse_duration(text).map_err(|error| format!("{error}; a duration is written like 90s, 15m or 1h30m"))
}
