//! How a command ends: one line on stderr, and a status.

use std::process::ExitCode;

use nqueens_ledger::OutputIsInput;
use nqueens_ssh::BadList;

use crate::interrupt::Stop;
use crate::output::log;

/// A mistake on the command line, as opposed to a failure at run time.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(String);

/// Marks `cause` as a usage error, which exits with status 2.
pub fn usage(cause: impl ToString) -> anyhow::Error {
    Usage(cause.to_string()).into()
}

/// Reports a failure, if there is one, and picks the exit status.
pub fn status(outcome: anyhow::Result<()>) -> ExitCode {
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    if let Some(stop) = error.downcast_ref::<Stop>() {
        // The stop comes first, and then whatever the command added about its progress.
        let parts: Vec<_> = error.chain().rev().map(ToString::to_string).collect();
        tracing::info!("{}", parts.join("; "));
        return ExitCode::from(*stop as u8);
    }
    log::fatal(&format!("{error:#}"));
    let is_usage = error.is::<Usage>() || error.is::<OutputIsInput>() || error.is::<BadList>();
    if is_usage { 2 } else { 1 }.into()
}
