mod counts;
mod fixtures;
mod known_values;
mod oracle;
mod spot_checks;
