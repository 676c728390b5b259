//! Prints to stdout on another thread, so that a paused terminal or a full pipe holds up nothing else.

use std::io::{self, Write};
use std::time::Duration;

use tokio::task::spawn_blocking;

use super::stderr;

/// How long to wait for the log, so that on a terminal the two streams stay in order.
const LOG_PATIENCE: Duration = Duration::from_millis(200);

/// Prints `text` and a newline.
pub async fn print(text: String) -> io::Result<()> {
    let print = move || {
        stderr::flush(LOG_PATIENCE);
        writeln!(io::stdout(), "{text}")
    };
    spawn_blocking(print).await?
}
