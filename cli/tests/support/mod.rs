//! Runs the real binary as a user would, in a folder of its own.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{env, thread};

use rusqlite::{Connection, OpenFlags};
use serde_json::Value;
use tempfile::TempDir;

pub const NQUEENS: &str = env!("CARGO_BIN_EXE_nqueens");
/// Where coordinators make their token, so that no test touches the real one.
const HOME: &str = env!("CARGO_TARGET_TMPDIR");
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
        // Some probes start a process, so a long wait polls less often.
        thread::sleep((start.elapsed() / 10).clamp(Duration::from_millis(2), Duration::from_millis(100)));
    }
}

#[track_caller]
pub fn wait_for(what: &str, mut condition: impl FnMut() -> bool) {
    eventually(what, || condition().then_some(()));
}

/// Tests all the cases at once, which suits those that mostly wait.
pub fn side_by_side<T: Send>(cases: impl IntoIterator<Item = T>, test: impl Fn(T) + Sync) {
    thread::scope(|scope| cases.into_iter().for_each(|case| drop(scope.spawn(|| test(case)))));
}

#[track_caller]
pub fn assert_has(text: &str, facts: &[&str]) {
    for fact in facts {
        assert!(text.contains(fact), "no {fact:?} in\n{text}");
    }
}

/// Those of a worker with no option.
#[cfg_attr(not(unix), allow(dead_code, reason = "only tests for Unix have mock workers"))]
pub fn credentials() -> nqueens_worker::Credentials {
    nqueens_worker::Credentials { own_token: Some(Path::new(HOME).join(".config/nqueens/token")), ..Default::default() }
}

/// Runs `nqueens` in a folder that the test does not look at.
#[track_caller]
pub fn run(line: &str) -> Finished {
    Folder::new().run(line)
}

/// A new folder, and a coordinator in it.
pub fn coordinate(arguments: &str) -> (Folder, Process) {
    let folder = Folder::new();
    (folder.clone(), folder.coordinator(arguments))
}

/// A working folder, removed with its last clone.
#[derive(Clone)]
pub struct Folder(Arc<TempDir>);

impl Folder {
    pub fn new() -> Self {
        Self(Arc::new(tempfile::tempdir().unwrap()))
    }

    pub fn with_file(name: &str, content: impl AsRef<[u8]>) -> Self {
        let folder = Self::new();
        folder.write(name, content);
        folder
    }

    /// With a finished count of `plan` in `run.db`.
    #[track_caller]
    pub fn with_run(plan: &str) -> Self {
        let folder = Self::new();
        folder.count(plan).success();
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    /// The name and bytes of every file in `subfolder`.
    pub fn snapshot_of(&self, subfolder: &str) -> BTreeMap<String, Vec<u8>> {
        let files = fs::read_dir(self.path(subfolder)).unwrap().map(Result::unwrap);
        files.map(|file| (file.file_name().into_string().unwrap(), fs::read(file.path()).unwrap_or_default())).collect()
    }

    pub fn snapshot(&self) -> BTreeMap<String, Vec<u8>> {
        self.snapshot_of("")
    }

    /// Opens an existing ledger behind the program's back.
    pub fn sqlite(&self, name: &str) -> Connection {
        let connection = Connection::open_with_flags(self.path(name), OpenFlags::SQLITE_OPEN_READ_WRITE).unwrap();
        connection.busy_timeout(PATIENCE).unwrap();
        connection
    }

    /// A number from `run.db`.
    #[track_caller]
    pub fn query(&self, sql: &str) -> i64 {
        self.sqlite("run.db").query_one(sql, (), |row| row.get(0)).unwrap()
    }

    #[cfg_attr(not(unix), allow(dead_code, reason = "only tests for Unix count them"))]
    #[track_caller]
    pub fn rows(&self) -> i64 {
        self.query("SELECT count(*) FROM results")
    }

    /// Any program, in this folder and without the caller's `NQUEENS_` variables.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        for (name, _) in env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("NQUEENS_")) {
            command.env_remove(name);
        }
        // No test may touch a default port.
        command.envs([("HOME", HOME), ("USERPROFILE", HOME), ("NQUEENS_HTTP", "off")]);
        command.env_remove("RUST_LOG").current_dir(self.0.path());
        command
    }

    /// `nqueens` with the words of `line`. As in a shell, leading words such as `NAME=value` set variables.
    pub fn command(&self, line: &str) -> Command {
        let (mut command, mut words) = (self.program(NQUEENS), line.split_whitespace().peekable());
        command.envs(std::iter::from_fn(|| words.next_if(|word| word.contains('='))?.split_once('='))).args(words);
        command
    }

    pub fn start(&self, command: &mut Command, stdin: Stdio) -> Process {
        let output = Self::new();
        let file = |name| File::create(output.path(name)).unwrap();
        let child = command.stdin(stdin).stdout(file("stdout")).stderr(file("stderr")).spawn().unwrap();
        Process { child: Mutex::new(child), output, folder: self.clone() }
    }

    /// Starts a script, in which `$0` is `nqueens`.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Process {
        self.start(self.program("sh").args(["-ec", script, NQUEENS]), Stdio::null())
    }

    /// What a terminal shows for a script, in which `$NQUEENS` is `nqueens`. It needs `script`, from util-linux.
    #[cfg(target_os = "linux")]
    pub fn on_terminal(&self, script: &str) -> String {
        let shell = self.shell(&format!("NQUEENS=$0 SHELL=/bin/sh TERM=xterm script -qec '{script}' /dev/null"));
        shell.finish().success().replace('\r', "")
    }

    pub fn spawn(&self, line: &str) -> Process {
        self.start(&mut self.command(line), Stdio::null())
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> Finished {
        self.spawn(line).finish()
    }

    /// Runs or resumes a count in `run.db`.
    #[track_caller]
    pub fn count(&self, arguments: &str) -> Finished {
        self.run(&format!("count {arguments} --state run.db"))
    }

    #[track_caller]
    pub fn status(&self, ledgers: &str) -> Value {
        self.run(&format!("status --json --state {ledgers}")).json()
    }

    /// Starts a coordinator on a free port, and waits until it listens.
    #[track_caller]
    pub fn coordinator(&self, arguments: &str) -> Process {
        let coordinator = self.spawn(&format!("coordinator {arguments} --listen 127.0.0.1:0 --address-file address"));
        coordinator.address();
        coordinator
    }

    /// Asserts that `command` is refused with each case's arguments, status and cause, and changes no file.
    #[track_caller]
    pub fn assert_refuses(&self, command: &str, cases: &[(&str, i32, &str)]) {
        let before = self.snapshot();
        for (arguments, status, cause) in cases {
            self.run(&format!("{command} {arguments}")).assert_refused(*status, cause);
            assert!(self.snapshot() == before, "{command} {arguments} changed a file");
        }
    }
}

/// A running program, killed if the test ends first.
pub struct Process {
    child: Mutex<Child>,
    output: Folder,
    /// Where it runs, which lasts as long as it does.
    folder: Folder,
}

impl Process {
    pub fn id(&self) -> u32 {
        self.child.lock().unwrap().id()
    }

    pub fn stdout(&self) -> String {
        self.output.read("stdout")
    }

    pub fn stderr(&self) -> String {
        self.output.read("stderr")
    }

    pub fn is_running(&self) -> bool {
        self.child.lock().unwrap().try_wait().unwrap().is_none()
    }

    /// Waits for a line with `text` on stderr, and returns the rest of that line.
    #[track_caller]
    pub fn logged_after(&self, text: &str) -> String {
        eventually(text, || {
            let (running, stderr) = (self.is_running(), self.stderr());
            let rest = stderr.split_once(text).and_then(|(_, rest)| Some(rest.split_once('\n')?.0.to_owned()));
            assert!(running || rest.is_some(), "it ended without logging {text:?}:\n{stderr}");
            rest
        })
    }

    /// Waits for `text` on stdout.
    #[track_caller]
    pub fn await_printed(&self, text: &str) -> &Self {
        wait_for(text, || self.stdout().contains(text));
        self
    }

    /// Where this coordinator listens, once it does.
    #[track_caller]
    pub fn address(&self) -> String {
        self.logged_after("listening on ").split(';').next().unwrap().to_owned()
    }

    /// Starts a worker for this coordinator.
    pub fn worker(&self, options: &str) -> Self {
        self.folder.spawn(&format!("worker {} {options}", self.address()))
    }

    /// Has a new worker count the rest, and waits for both to end. The worker must succeed.
    #[track_caller]
    pub fn finish_with_worker(&self, options: &str) -> Finished {
        self.worker(options).finish().success();
        self.finish()
    }

    /// Sends a signal by its name, such as `TERM`.
    #[cfg(unix)]
    pub fn signal(&self, name: &str) -> &Self {
        self.folder.shell(&format!("kill -s {name} {}", self.id())).finish().success();
        self
    }

    #[track_caller]
    pub fn finish(&self) -> Finished {
        let status = eventually("the program to end", || self.child.lock().unwrap().try_wait().unwrap());
        Finished { status: status.code(), stdout: self.stdout(), stderr: self.stderr() }
    }

    /// `kill -9`.
    pub fn kill(&self) -> Finished {
        self.child.lock().unwrap().kill().unwrap();
        self.finish()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let child = self.child.get_mut().unwrap();
        let _ = child.kill().and_then(|()| child.wait());
        if thread::panicking() {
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
        &self.exited(0).stdout
    }

    #[track_caller]
    pub fn exited(&self, status: i32) -> &Self {
        assert_eq!(self.status, Some(status), "{self:#?}");
        self
    }

    /// Asserts that stdout has `text`.
    #[track_caller]
    pub fn printed(&self, text: &str) -> &Self {
        assert!(self.stdout.contains(text), "no {text:?} on stdout of {self:#?}");
        self
    }

    /// Asserts that stderr has `text`.
    #[track_caller]
    pub fn logged(&self, text: &str) -> &Self {
        assert!(self.stderr.contains(text), "no {text:?} on stderr of {self:#?}");
        self
    }

    /// Asserts how often stderr has `text`.
    #[track_caller]
    pub fn logged_times(&self, times: usize, text: &str) -> &Self {
        assert_eq!(self.stderr.matches(text).count(), times, "{text:?} on stderr of {self:#?}");
        self
    }

    /// The number that is all of its stdout.
    #[track_caller]
    pub fn count(&self) -> u128 {
        self.success().strip_suffix('\n').and_then(|line| line.parse().ok()).expect("a count and a newline")
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(self.success()).unwrap()
    }

    #[track_caller]
    pub fn json_lines(&self) -> Vec<Value> {
        self.success().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Asserts `status`, an empty stdout, and a last line on stderr that has `cause`.
    #[track_caller]
    pub fn assert_failed(&self, status: i32, cause: &str) -> &Self {
        assert_eq!((self.status, self.stdout.as_str()), (Some(status), ""), "{self:#?}");
        assert!(self.stderr.lines().last().is_some_and(|line| line.contains(cause)), "no {cause:?} in {self:#?}");
        self
    }

    /// The same, where that line is the only one.
    #[track_caller]
    pub fn assert_refused(&self, status: i32, cause: &str) {
        assert_eq!(self.assert_failed(status, cause).stderr.lines().count(), 1, "{self:#?}");
    }
}
