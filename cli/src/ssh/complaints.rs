//! What `ssh`, the script on a host and its worker write to stderr.

use std::collections::VecDeque;

use nqueens_common::WorkerName;
use serde::Deserialize;
use tokio::io::AsyncBufRead;
use tracing::{debug, warn};

use super::read_line;
use crate::output::status::printable;

/// Through a jump host, the cause is not the last line.
const KEPT_LINES: usize = 3;
/// How the script begins its last line.
const ENDED: &str = "nqueens: ended with ";

#[derive(Default)]
pub struct Complaints {
    last_lines: VecDeque<String>,
    /// The error that the worker ended with.
    pub failure: Option<String>,
    /// The worker's exit status, or the name of its signal.
    status: Option<String>,
    is_out_of_memory: bool,
}

/// The worker logs in JSON, which tells its lines from the others.
#[derive(Deserialize)]
struct LogLine {
    level: String,
    message: String,
}

impl Complaints {
    /// Reads to the end, and passes the worker's warnings on.
    pub async fn listen(&mut self, host: &WorkerName, stderr: &mut (impl AsyncBufRead + Unpin)) {
        while let Some(line) = read_line(stderr).await {
            match serde_json::from_str(&line) {
                Ok(LogLine { level, message }) if level == "ERROR" => self.failure = Some(printable(&message)),
                Ok(LogLine { message, .. }) => warn!("{host}: {}", printable(&message)),
                // The `ssh` of a jump host does not get our log level, and says this as it logs in.
                Err(_) if line.is_empty() || line.starts_with("Warning: Permanently added") => {}
                Err(_) if line.starts_with(ENDED) => self.status = Some(line[ENDED.len()..].to_owned()),
                Err(_) => {
                    self.is_out_of_memory |= line.starts_with("memory allocation of");
                    debug!("{host}: {line}");
                    if self.last_lines.len() == KEPT_LINES {
                        self.last_lines.pop_front();
                    }
                    self.last_lines.push_back(line.trim_end_matches('.').to_owned());
                }
            }
        }
    }

    /// How the worker died, if only a broken machine or build dies that way. A kill is no fault.
    pub fn fault(&self) -> Option<String> {
        match self.status.as_deref()? {
            "101" => Some("its worker panicked".to_owned()),
            // Otherwise an abort comes from the allocator, which has found its lists spoilt.
            "SIGABRT" if self.is_out_of_memory => None,
            signal @ ("SIGSEGV" | "SIGBUS" | "SIGILL" | "SIGFPE" | "SIGTRAP" | "SIGABRT") => {
                Some(format!("its worker died of {signal}"))
            }
            _ => None,
        }
    }

    /// Why the connection ended, as far as anyone has said.
    pub fn cause(&self) -> String {
        let lines: Vec<_> = self.last_lines.iter().map(String::as_str).collect();
        if lines.is_empty() { "the connection has closed".to_owned() } else { lines.join("; ") }
    }
}
