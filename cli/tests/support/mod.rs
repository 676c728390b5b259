//! Runs the real binary as a user would, in a folder of its own.
#![allow(dead_code, reason = "each test file uses a part")]

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use tempfile::TempDir;

pub const NQUEENS: &str = env!("CARGO_BIN_EXE_nqueens");
/// Where coordinators make their token, so that no test touches the real one.
pub const HOME: &str = env!("CARGO_TARGET_TMPDIR");
/// Only turns a hang into a failure: no test measures time.
const PATIENCE: Duration = Duration::from_secs(180);

/// Polls until `probe` gives something.
#[track_caller]
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        sleep(Duration::from_millis(5));
    }
}

/// Those of a worker with no option.
pub fn credentials() -> nqueens_worker::Credentials {
    nqueens_worker::Credentials {
        own_token: Some([HOME, ".config/nqueens/token"].iter().collect()),
        ..Default::default()
    }
}

/// A working folder, removed at the end of the test.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    /// Every file's name and bytes.
    pub fn snapshot(&self) -> BTreeMap<String, Vec<u8>> {
        let entries = fs::read_dir(self.0.path()).unwrap().map(Result::unwrap);
        entries
            .map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap_or_default()))
            .collect()
    }

    /// Any program, in this folder and without the caller's `NQUEENS_` variables.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("NQUEENS_")) {
            command.env_remove(name);
        }
        // No test may touch a default port.
        command
            .env("HOME", HOME)
            .env("USERPROFILE", HOME)
            .env("NQUEENS_HTTP", "off")
            .env_remove("RUST_LOG")
            .current_dir(self.0.path());
        command
    }

    /// `nqueens` with the words of `arguments`.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(NQUEENS);
        command.args(arguments.split_whitespace());
        command
    }

    pub fn spawn(&self, arguments: &str) -> Process {
        Process::spawn(&mut self.command(arguments))
    }

    pub fn run(&self, arguments: &str) -> Finished {
        self.spawn(arguments).finish()
    }

    /// Starts a coordinator on a free port, and returns its address too.
    pub fn coordinator(&self, arguments: &str) -> (Process, String) {
        let mut coordinator = self.spawn(&format!("coordinator {arguments} --listen 127.0.0.1:0"));
        let address = coordinator.logged_after("listening on ").split(';').next().unwrap().to_owned();
        (coordinator, address)
    }
}

/// A running program, killed if the test ends first.
pub struct Process {
    child: Child,
    output: TempDir,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        Self::spawn_with_stdin(command, Stdio::null())
    }

    pub fn spawn_with_stdin(command: &mut Command, stdin: Stdio) -> Self {
        let output = tempfile::tempdir().unwrap();
        let file = |name| File::create(output.path().join(name)).unwrap();
        let child = command.stdin(stdin).stdout(file("stdout")).stderr(file("stderr")).spawn().unwrap();
        Self { child, output }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn stdout(&self) -> String {
        fs::read_to_string(self.output.path().join("stdout")).unwrap()
    }

    pub fn stderr(&self) -> String {
        fs::read_to_string(self.output.path().join("stderr")).unwrap()
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    /// Waits for a line with `text` on stderr, and returns the rest of that line.
    #[track_caller]
    pub fn logged_after(&mut self, text: &str) -> String {
        eventually(text, || {
            let running = self.is_running();
            let stderr = self.stderr();
            let rest = stderr.split_once(text).and_then(|(_, rest)| Some(rest.split_once('\n')?.0.to_owned()));
            assert!(running || rest.is_some(), "it ended without logging {text:?}:\n{stderr}");
            rest
        })
    }

    /// Sends a signal by its name, such as `TERM`.
    pub fn signal(&self, name: &str) {
        let script = format!("kill -s {name} {}", self.id());
        assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
    }

    #[track_caller]
    pub fn finish(mut self) -> Finished {
        let status = eventually("the program to end", || self.child.try_wait().unwrap());
        Finished { status: status.code(), stdout: self.stdout(), stderr: self.stderr() }
    }

    /// `kill -9`.
    pub fn kill(mut self) -> Finished {
        self.child.kill().unwrap();
        self.finish()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            eprintln!("stderr of process {}:\n{}", self.id(), self.stderr());
        }
    }
}

/// What a program left behind.
#[derive(Debug)]
pub struct Finished {
    /// `None` if a signal killed it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    /// Its stdout, after status 0.
    #[track_caller]
    pub fn success(&self) -> &str {
        assert_eq!(self.status, Some(0), "{self:#?}");
        &self.stdout
    }

    /// The number that is all of its stdout.
    #[track_caller]
    pub fn count(&self) -> u128 {
        self.success().strip_suffix('\n').and_then(|line| line.parse().ok()).expect("a count and a newline")
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(self.success()).unwrap()
    }

    /// Asserts `status`, an empty stdout, and a last line on stderr that has `cause`.
    #[track_caller]
    pub fn assert_failed(&self, status: i32, cause: &str) {
        assert_eq!((self.status, self.stdout.as_str()), (Some(status), ""), "{self:#?}");
        assert!(self.stderr.lines().last().is_some_and(|line| line.contains(cause)), "no {cause:?} in {self:#?}");
    }

    /// The same, where that line is the only one.
    #[track_caller]
    pub fn assert_refused(&self, status: i32, cause: &str) {
        self.assert_failed(status, cause);
        assert_eq!(self.stderr.lines().count(), 1, "{self:#?}");
    }
}
