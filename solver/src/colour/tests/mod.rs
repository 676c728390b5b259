mod checksums;
mod counts;
pub(super) mod fixtures;
mod known_values;
mod oracle;
mod ring_oracle;
mod rings;
mod spot_checks;
mod tree;
