//! Output that nobody takes, and input that never comes.

use std::io::Write;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;

use super::{ENDLESS, PLAN, TOTAL, wait_for_rows};
use crate::support::{Folder, NQUEENS, Process, coordinate, wait_for};

/// Starts `nqueens` with `redirection` to descriptor 0, on which every write blocks, as on a terminal after Ctrl-S.
/// Its other end has to stay open.
fn spawn_paused(folder: &Folder, arguments: &str, redirection: &str) -> (Process, UnixStream) {
    let (mut stream, other_end) = UnixStream::pair().unwrap();
    stream.set_nonblocking(true).unwrap();
    while stream.write(&[0; 4096]).is_ok() {}
    stream.set_nonblocking(false).unwrap();
    let script = format!(r#"exec "$0" {arguments} {redirection}"#);
    (folder.start(folder.program("sh").args(["-c", &script, NQUEENS]), OwnedFd::from(stream).into()), other_end)
}

#[test]
fn a_paused_stderr_holds_up_neither_the_work_nor_a_stop() {
    let (folder, limited) = (Folder::new(), format!("count {ENDLESS} --threads 1 --state run.db --time-limit 1s"));
    folder.run(&format!("{limited} --verify 1"));
    // Its first lines, on the resume, are written before any unit is counted.
    let (count, _terminal) = spawn_paused(&folder, &format!("count {ENDLESS} --threads 1 --state run.db"), "2>&0");
    wait_for_rows(&folder, folder.rows() + 5);
    count.signal("TERM").finish().exited(143);

    let (count, _terminal) = spawn_paused(&folder, &limited, "2>&0");
    count.finish().exited(75);
}

#[test]
fn a_coordinator_on_a_paused_terminal_serves_its_workers_to_the_end() {
    let folder = Folder::new();
    let arguments = format!("coordinator {PLAN} --state run.db --listen :0 --address-file address");
    let (coordinator, _terminal) = spawn_paused(&folder, &arguments, ">&0 2>&0");
    folder.run("worker @address").success();
    assert!(coordinator.is_running(), "it has yet to print the count");
    coordinator.signal("TERM").finish().exited(143);
    assert_eq!(folder.count(PLAN).count(), TOTAL);
}

#[test]
fn a_time_limit_ends_a_count_that_cannot_print() {
    let (count, _terminal) = spawn_paused(&Folder::new(), "count 8 --no-state --time-limit 1s", ">&0");
    assert_eq!(count.finish().status, Some(75));
}

#[test]
fn a_fifo_that_never_delivers_does_not_block_a_signal() {
    for arguments in [
        "worker @fifo",
        "worker @address --token-file fifo",
        "worker @address --tls-ca fifo",
        "status @fifo",
        "coordinator 8 --listen :0 --token-file fifo",
        "coordinator 8 --listen :0 --tls-cert fifo --tls-key fifo",
    ] {
        let folder = Folder::new();
        folder.shell("mkfifo fifo").finish().success();
        let process = folder.spawn(arguments);
        // This returns once the process has opened its end.
        let _writer = std::fs::File::options().write(true).open(folder.path("fifo")).unwrap();
        process.signal("TERM").finish().assert_failed(143, "SIGTERM");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn sighup_brings_a_goodbye_unless_nohup_is_used() {
    let (folder, coordinator) = coordinate(&format!("{ENDLESS} --state run.db"));
    let start = |wrapper, name| {
        let worker = folder.shell(&format!(r#"exec {wrapper} "$0" worker @address --threads 1 --name {name}"#));
        coordinator.logged_after(&format!("{name} joined"));
        worker
    };
    // The tests themselves may run under nohup.
    start("env --default-signal=HUP", "plain").signal("HUP").finish().assert_failed(129, "SIGHUP");
    coordinator.logged_after("plain left");

    let worker = start("nohup", "kept");
    worker.signal("HUP");
    let before = folder.rows();
    wait_for("more results", || folder.rows() > before + 20 || !worker.is_running());
    assert!(worker.is_running());
}
