//! Shows a status at each refresh.

use std::io::{self, IsTerminal};

use nqueens_common::status::{Status, printable};

use super::status::{Room, describe, title};
use super::stderr::{self, Panel};
use super::stdout::print;
use super::{log, progress};

/// How `--watch` shows unfinished runs. Each keeps what it showed last.
pub enum View {
    Json,
    /// The whole status, redrawn in place below any log lines.
    Screen(Option<String>),
    /// For a file or a pipe: the status once, then a line for a run whenever it differs from the last one.
    Lines(Vec<String>),
}

impl View {
    /// The view for people.
    pub fn text() -> Self {
        if log::is_watched() && io::stdout().is_terminal() { Self::Screen(None) } else { Self::Lines(Vec::new()) }
    }

    /// Prints each run in full, one after another.
    pub async fn print(&self, runs: &[Status]) -> anyhow::Result<()> {
        let text = match self {
            Self::Json => runs.iter().map(serde_json::to_string).collect::<Result<Vec<_>, _>>()?.join("\n"),
            _ => in_full(runs),
        };
        Ok(print(text).await?)
    }

    pub async fn show(&mut self, runs: &[Status]) -> anyhow::Result<()> {
        match self {
            Self::Json => self.print(runs).await?,
            Self::Screen(last) => stderr::show(Panel::Text(last.insert(on_one_screen(runs)).clone())),
            Self::Lines(last) => {
                let line = |run| if runs.len() == 1 { printable(&progress::summary(run)) } else { labelled_line(run) };
                let lines: Vec<_> = runs.iter().map(line).collect();
                if last.is_empty() {
                    print(in_full(runs) + "\n").await?;
                } else {
                    for line in lines.iter().filter(|line| !last.contains(line)) {
                        print(line.clone()).await?;
                    }
                }
                *last = lines;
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

fn in_full(runs: &[Status]) -> String {
    runs.iter().map(|run| describe(run, Room::on_stdout())).collect::<Vec<_>>().join("\n\n")
}

/// The first unfinished run in full, above a line for each of the others.
fn on_one_screen(runs: &[Status]) -> String {
    let mut runs: Vec<_> = runs.iter().collect();
    runs.sort_by_key(|run| run.is_finished());
    let Some((first, others)) = runs.split_first() else { return String::new() };
    let room = Room::on_stdout();
    if others.is_empty() {
        return describe(first, room);
    }
    let lines: Vec<_> = others.iter().map(|run| labelled_line(run)).collect();
    let room = Room { rows: room.rows.saturating_sub(lines.len() + 1), ..room };
    format!("{}\n\n{}", describe(first, room), lines.join("\n"))
}

fn labelled_line(run: &Status) -> String {
    let state = run.count.as_ref().map_or_else(|| progress::summary(run), |count| format!("count {count}"));
    format!("{}  {}", title(run), printable(&state))
}
