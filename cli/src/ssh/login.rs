//! One SSH connection to a host: it starts a worker there, and then carries its gRPC.

use std::future::pending;
use std::io::ErrorKind;
use std::net::SocketAddr;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use nqueens_common::PROGRAM_VERSION;
use tokio::io::{self, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::process::{ChildStdin, ChildStdout, Command};
use tokio::time::timeout;
use tracing::{debug, info};

use super::binary::Binary;
use super::complaints::Complaints;
use super::host::Host;
use super::read_line;

const START: &str = include_str!("start.sh");
/// These override the user's configuration, and leave the rest of it in force.
const SSH_OPTIONS: [&str; 9] = [
    // Nobody is there to answer a prompt in the third night of a run.
    "BatchMode=yes",
    "ConnectTimeout=20",
    "ServerAliveInterval=15",
    "ServerAliveCountMax=4",
    // Keeps banners out of the cause of a failure.
    "LogLevel=ERROR",
    // What a user has set up for working on the host by hand.
    "RequestTTY=no",
    "RemoteCommand=none",
    "ClearAllForwardings=yes",
    "ForwardAgent=no",
];
/// How long to wait for the cause of an end. A shared master connection may keep stderr open for ever.
const LAST_WORDS: Duration = Duration::from_secs(1);

/// What it takes to put one host to work.
pub struct Login {
    pub host: Host,
    pub binary: Arc<Binary>,
    /// The server that the host's worker is connected to, and its token.
    pub server: SocketAddr,
    pub token: Arc<str>,
}

/// Why a host's work has ended.
pub enum Ending {
    /// No worker was started. Another try may succeed.
    Unreachable(String),
    /// There was a worker. Another try may succeed.
    Lost(String),
    /// Another try would end the same way.
    Unusable(String),
    /// The worker crashed, so its results are in doubt.
    Faulty(String),
}

/// How far the script on the host got.
enum Start {
    Ready,
    CannotStore,
    CannotRun { system: String },
}

impl Login {
    /// Lasts for as long as the host works.
    pub async fn run(&self) -> Ending {
        let mut ssh = match self.command().spawn() {
            Ok(ssh) => ssh,
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Ending::Unusable("there is no `ssh` on PATH; install OpenSSH's client".to_owned());
            }
            Err(error) => return Ending::Unreachable(format!("cannot start ssh: {error}")),
        };
        let (Some(mut stdin), Some(stdout), Some(stderr)) = (ssh.stdin.take(), ssh.stdout.take(), ssh.stderr.take())
        else {
            unreachable!("all three are pipes")
        };
        let (mut stdout, mut stderr) = (BufReader::new(stdout), BufReader::new(stderr));
        let (name, mut complaints) = (&self.host.name, Complaints::default());
        let ssh = &mut ssh;
        let working = async move {
            let start = self.start(&mut stdin, &mut stdout).await;
            if let Some(Start::Ready) = start {
                tokio::select! {
                    relayed = self.relay(stdin, stdout) => debug!("{name}: the relay has ended: {relayed:?}"),
                    // Its pipes may outlive it, in a shared master connection.
                    status = ssh.wait() => debug!("{name}: ssh has ended: {status:?}"),
                }
            }
            start
        };
        let listening = async {
            complaints.listen(name, &mut stderr).await;
            pending().await
        };
        let start = tokio::select! {
            biased;
            start = listening => start,
            start = working => start,
        };
        let _ = timeout(LAST_WORDS, complaints.listen(name, &mut stderr)).await;
        explain(start, &complaints)
    }

    fn command(&self) -> Command {
        let mut ssh = Command::new("ssh");
        ssh.args(SSH_OPTIONS.iter().flat_map(|option| ["-o", option]));
        ssh.args(self.host.port.iter().flat_map(|port| ["-p".to_owned(), port.to_string()]));
        // One word means the same to every login shell.
        ssh.args(["--", &self.host.destination, "sh"]);
        ssh.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        // Or Ctrl-C would reach it too, and the host would be reported as lost.
        #[cfg(unix)]
        ssh.process_group(0);
        ssh
    }

    /// Runs the script, and gives it what it asks for. `None` if the connection ends first.
    async fn start(&self, stdin: &mut ChildStdin, stdout: &mut BufReader<ChildStdout>) -> Option<Start> {
        let (Host { name, options, .. }, Binary { bytes, hash }) = (&self.host, &*self.binary);
        let script = format!(
            "{START}start {PROGRAM_VERSION} {hash:016x} {} {} ssh-worker --quiet --log-format json --name '{name}'{}\n",
            bytes.len(),
            options.nice.unwrap_or(0),
            options.of_worker()
        );
        stdin.write_all(script.as_bytes()).await.ok()?;
        loop {
            let line = read_line(stdout).await?;
            match line.strip_prefix("nqueens: ").unwrap_or_default() {
                "send" => {
                    info!("copying nqueens to {name}");
                    // If this fails, the next line may say why.
                    let _ = stdin.write_all(bytes).await;
                }
                "ready" => return Some(Start::Ready),
                "cannot store" => return Some(Start::CannotStore),
                other => match other.strip_prefix("cannot run on ") {
                    Some(system) => return Some(Start::CannotRun { system: system.to_owned() }),
                    None => debug!("{name}: {line}"),
                },
            }
        }
    }

    async fn relay(&self, mut stdin: ChildStdin, mut stdout: BufReader<ChildStdout>) -> io::Result<u64> {
        stdin.write_all(format!("{}\n", self.token).as_bytes()).await?;
        let mut server = TcpStream::connect(self.server).await?;
        server.set_nodelay(true)?;
        let (mut responses, mut requests) = server.split();
        tokio::select! {
            copied = io::copy_buf(&mut stdout, &mut requests) => copied,
            copied = io::copy(&mut responses, &mut stdin) => copied,
        }
    }
}

fn explain(start: Option<Start>, complaints: &Complaints) -> Ending {
    if let Some(fault) = complaints.fault() {
        return Ending::Faulty(fault);
    }
    let cause = complaints.cause();
    match (start, &complaints.failure) {
        (_, Some(failure)) => Ending::Unusable(failure.clone()),
        (None, _) if cause.contains("Host key verification failed") => {
            Ending::Unreachable(format!("{cause}; log in once by hand, to check its key"))
        }
        (None, _) => Ending::Unreachable(cause),
        (Some(Start::Ready), _) => Ending::Lost(cause),
        (Some(Start::CannotStore), _) => Ending::Unusable(format!(
            "nqueens cannot be stored there ({cause}); make room, or put nqueens {PROGRAM_VERSION} on its PATH"
        )),
        (Some(Start::CannotRun { system }), _) => Ending::Unusable(format!(
            "the binary does not run on its {system} ({cause}); send a static build for that system, which \
             deploy/dist makes, with --host-options '--binary FILE', or put nqueens {PROGRAM_VERSION} on its PATH"
        )),
    }
}
