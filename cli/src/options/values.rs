//! Parsers of the numbers and durations that several options take.

use std::str::FromStr;
use std::time::Duration;

/// A duration such as `90s` or `1h30m`. A bare number is refused: Slurm would mean minutes by it, and others seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    humantime::parse_duration(text).map_err(|error| format!("{error}; a duration is written like 90s, 15m or 1h30m"))
}

pub fn a_second_or_more(text: &str) -> Result<Duration, String> {
    Some(duration(text)?).filter(|time| time.as_secs() > 0).ok_or_else(|| "the least is 1s".to_owned())
}

/// A parser that says `expected` of any text that it refuses.
pub fn number<T: FromStr>(expected: &'static str) -> impl Fn(&str) -> Result<T, &'static str> + Clone {
    move |text| text.trim().parse().map_err(|_| expected)
}

pub fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|percent| (0.0..=100.0).contains(percent)).ok_or("a percentage is a number from 0 to 100")
}
