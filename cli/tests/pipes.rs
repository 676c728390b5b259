//! Commands whose output nobody reads to its end.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use crate::ledgers::Forge;
use crate::support::Folder;

/// Starts a command that prints more than a pipe holds, and reads its first line.
fn stalled(folder: &Folder, command: &str) -> (Child, String) {
    let mut child = folder.command(command).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut line = String::new();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    (child, line)
}

#[test]
fn a_closed_pipe_ends_list_export_and_status_quietly() {
    let (folder, _) = Forge::huge();
    let _coordinator = folder.coordinator("12 --no-state");
    for (command, start) in [
        ("list 20", "Q...................\n"),
        ("export --state full.db --format csv", "plan,"),
        ("export --state full.db --format jsonl", "{"),
        ("status @address --watch --json", "{"),
    ] {
        let (mut child, line) = stalled(&folder, command);
        drop(child.stdout.take());
        let ended = child.wait_with_output().unwrap();
        assert!(line.starts_with(start) && ended.status.success() && ended.stderr.is_empty(), "{line}: {ended:?}");
    }
}

#[test]
#[cfg(unix)]
fn an_export_on_a_full_pipe_blocks_no_commit_and_obeys_sigterm() {
    let (folder, counts) = Forge::huge();
    let (mut child, _) = stalled(&folder, "export --state full.db");
    folder.store("full.db", &[crate::ledgers::by("w", &counts[..1])]);
    folder.shell(&format!("kill {}", child.id())).finish().success();
    assert_eq!(child.wait().unwrap().code(), Some(143));
}
