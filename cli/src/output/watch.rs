//! Shows a status again and again.

use std::io::{self, IsTerminal};

use nqueens_common::status::Status;

use super::status::{Room, describe, printable};
use super::stderr::{self, Panel};
use super::stdout::print;
use super::{log, progress};

/// How `--watch` shows a run that goes on. Each keeps what it showed last.
pub enum View {
    Json,
    /// The whole status, redrawn in place below any log lines.
    Screen(Option<String>),
    /// For a file or a pipe: the status once, then a line whenever it differs from the last one.
    Lines(Option<String>),
}

impl View {
    /// The view for people.
    pub fn text() -> Self {
        if log::is_watched() && io::stdout().is_terminal() { Self::Screen(None) } else { Self::Lines(None) }
    }

    pub async fn show(&mut self, status: &Status) -> anyhow::Result<()> {
        match self {
            Self::Json => print(serde_json::to_string(status)?).await?,
            Self::Screen(last) => stderr::show(Panel::Text(last.insert(describe(status, Room::on_stdout())).clone())),
            Self::Lines(last) => {
                let line = printable(&progress::summary(status));
                match last.replace(line.clone()) {
                    None => print(describe(status, Room::on_stdout()) + "\n").await?,
                    Some(last) if last != line => print(line).await?,
                    Some(_) => {}
                }
            }
        }
        Ok(())
    }

    /// Takes the status off the screen, and returns it.
    pub fn clear(&mut self) -> Option<String> {
        let Self::Screen(last) = self else { return None };
        stderr::show(Panel::None);
        last.take()
    }
}
