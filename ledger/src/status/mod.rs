//! The status of a run, read from its ledgers.

pub(crate) mod ledgers;
mod watch;
