//! Prints to stdout on another thread, so that a paused terminal or a full pipe holds up nothing else.

use std::io::{self, ErrorKind, Write};
use std::time::Duration;

use tokio::task::spawn_blocking;

use super::stderr;

/// How long to wait for the log, so that on a terminal the two streams stay in order.
const LOG_PATIENCE: Duration = Duration::from_millis(200);

/// Prints `text` and a newline.
pub async fn print(text: String) -> io::Result<()> {
    spawn_blocking(move || print_blocking(&text)).await?
}

/// The same, on this thread.
pub fn print_blocking(text: &str) -> io::Result<()> {
    stderr::flush(LOG_PATIENCE);
    writeln!(io::stdout(), "{text}")
}

/// A reader that has seen enough, such as `head`, is no failure.
pub fn ignore_closed_pipe(error: anyhow::Error) -> anyhow::Result<()> {
    if error.downcast_ref().map(io::Error::kind) == Some(ErrorKind::BrokenPipe) { Ok(()) } else { Err(error) }
}
