//! Starts the async runtime.

use std::sync::RwLock;
use std::thread;
use std::time::Duration;

use anyhow::Context;
use tokio::runtime::Runtime;

pub const NO_THREAD: &str = "cannot start the first few threads; raise `ulimit -u` or `ulimit -v`";

/// tokio panics if it has no thread for blocking work and cannot start one. So it gets one now, and keeps it.
pub fn start() -> anyhow::Result<Runtime> {
    let gate = RwLock::new(());
    let trial = thread::scope(|scope| {
        let _closed = gate.write();
        // Two at once, because a thread that has ended may still count against the limit for a moment.
        (0..2).try_for_each(|_| thread::Builder::new().spawn_scoped(scope, || drop(gate.read())).map(drop))
    });
    trial.context(NO_THREAD)?;
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().thread_keep_alive(Duration::MAX).build()?;
    runtime.spawn_blocking(|| ());
    Ok(runtime)
}
