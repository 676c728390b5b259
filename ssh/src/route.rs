//! The `ssh` command for a host, fitted to what `ssh -G` says of the user's configuration.
//!
//! Options on the command line do not reach the `ssh` that connects to a jump host. So a `ProxyJump` is spelt out as
//! the `ProxyCommand` that it stands for, with the options in it.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use tokio::process::Command;
use tokio::time::timeout;

use crate::host::Host;

/// For the host and its jump hosts. These override the user's configuration, and leave the rest of it in force.
const EACH_HOP: [&str; 6] = [
    // A run is unattended, so nobody would answer a prompt.
    "-oBatchMode=yes",
    "-oConnectTimeout=20",
    "-oServerAliveInterval=15",
    "-oServerAliveCountMax=4",
    // An existing master is still used. If ours became one, its end would cut off the user's shells.
    "-oControlMaster=no",
    // Only this level tells a refused login from a broken connection.
    "-oLogLevel=DEBUG1",
];
/// These undo what a user has set up for working on the host by hand.
const LAST_HOP: [&str; 3] = ["-oRequestTTY=no", "-oClearAllForwardings=yes", "-oForwardAgent=no"];
/// So do these, but older clients refuse them. `IgnoreUnknown` does not help, since it would replace the user's own.
const IF_KNOWN: [(&str, &str); 4] =
    [("RemoteCommand", "none"), ("SessionType", "default"), ("StdinNull", "no"), ("ForkAfterAuthentication", "no")];
/// Ends a loop in the configuration.
const MAX_JUMPS: usize = 5;
/// The configuration may run commands, and resolve names.
const LOOKUP_LIMIT: Duration = Duration::from_secs(20);

pub struct Route {
    arguments: Vec<String>,
    /// `machine:port`, as `ssh` logs it.
    pub address: Option<String>,
    /// The same for all hosts behind one jump host.
    pub jump_host: Option<String>,
}

impl Route {
    pub async fn to(host: &Host) -> Self {
        let mut target: Vec<_> = host.port.iter().flat_map(|port| ["-p".to_owned(), port.to_string()]).collect();
        target.extend(["--".to_owned(), host.destination.clone()]);
        let settings = Settings::of(&target).await;
        let mut arguments: Vec<_> = EACH_HOP.into_iter().chain(LAST_HOP).map(str::to_owned).collect();
        let known = IF_KNOWN.iter().filter(|(name, _)| settings.get(name).is_some());
        arguments.extend(known.map(|(name, value)| format!("-o{name}={value}")));
        arguments.extend(settings.proxy_options(MAX_JUMPS).await.unwrap_or_default());
        arguments.extend(target);
        let address = settings.get("HostName").zip(settings.get("Port")).map(|(name, port)| format!("{name}:{port}"));
        let jump_host =
            settings.get("ProxyJump").or(settings.get("ProxyCommand").filter(|line| split_ssh(line).is_some()));
        Self { arguments, address, jump_host: jump_host.map(str::to_owned) }
    }

    /// Runs `sh` on the host: one word means the same to every login shell.
    pub fn command(&self) -> Command {
        let mut ssh = ssh();
        ssh.args(&self.arguments).arg("sh").stdin(Stdio::piped());
        ssh
    }
}

fn ssh() -> Command {
    let mut ssh = Command::new("ssh");
    ssh.stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    // Or Ctrl-C would reach it too, and the host would be reported as lost.
    #[cfg(unix)]
    ssh.process_group(0);
    ssh
}

/// What `ssh -G` prints. It connects to nothing.
struct Settings(String);

impl Settings {
    /// Empty where that fails, in which case the login says why.
    async fn of(target: &[String]) -> Self {
        let output = timeout(LOOKUP_LIMIT, ssh().arg("-G").args(target).stdin(Stdio::null()).output()).await;
        let stdout = output.ok().and_then(Result::ok).map(|output| output.stdout).unwrap_or_default();
        Self(String::from_utf8_lossy(&stdout).into_owned())
    }

    fn get(&self, name: &str) -> Option<&str> {
        let (_, value) =
            self.0.lines().filter_map(|line| line.split_once(' ')).find(|(key, _)| key.eq_ignore_ascii_case(name))?;
        Some(value)
    }

    /// The options that pass ours on to the jump hosts, if there are any.
    async fn proxy_options(&self, jumps_left: usize) -> Option<Vec<String>> {
        // Windows has no shell that takes these quotes.
        if cfg!(windows) || jumps_left == 0 {
            return None;
        }
        let ours = EACH_HOP.join(" ");
        let Some(jumps) = self.get("ProxyJump").filter(|&jumps| jumps != "none") else {
            let (program, arguments) = split_ssh(self.get("ProxyCommand")?)?;
            // `-q` would hide a refusal. One that comes after `nc` is not meant for `ssh`.
            let relay = ["nc ", "netcat "].iter().find_map(|relay| arguments.find(relay));
            let (own, remote) = arguments.split_at(relay.unwrap_or(arguments.len()));
            let arguments = own.replace(" -q ", " ") + remote;
            return Some(vec![format!("-oProxyCommand={program} {ours}{arguments}")]);
        };
        let (earlier, last) = jumps.rsplit_once(',').map_or((None, jumps), |(earlier, last)| (Some(earlier), last));
        let earlier: Vec<_> = earlier.iter().flat_map(|&hops| ["-J", hops]).map(str::to_owned).collect();
        let target = hop_arguments(last);
        let settings = Self::of(&[&earlier[..], &target].concat()).await;
        let options = Box::pin(settings.proxy_options(jumps_left - 1)).await.unwrap_or(earlier);
        // Each `ssh` expands the `%` in its command once.
        let words = options.iter().map(|option| option.replace('%', "%%")).chain(target);
        let words: Vec<_> = words.map(|word| format!("'{}'", word.replace('\'', r#"'"'"'"#))).collect();
        let command = format!("-oProxyCommand=ssh {ours} -W '[%h]:%p' {}", words.join(" "));
        // The name of the user's master may depend on the `ProxyJump` that this replaces.
        let master = self.get("ControlPath").map(|path| format!("-S{path}"));
        Some([command, "-oProxyUseFdpass=no".to_owned()].into_iter().chain(master).collect())
    }
}

/// The program and the rest of a `ProxyCommand` that runs `ssh`.
fn split_ssh(command: &str) -> Option<(&str, &str)> {
    let (program, arguments) = command.split_at(command.find(char::is_whitespace)?);
    Path::new(program).ends_with("ssh").then_some((program, arguments))
}

/// For a hop of `ProxyJump`, which is `[user@]host[:port]`.
fn hop_arguments(hop: &str) -> Vec<String> {
    let (destination, port) = match hop.rsplit_once(':') {
        Some((destination, port)) if !hop.ends_with(']') => (destination, vec!["-p".to_owned(), port.to_owned()]),
        _ => (hop, Vec::new()),
    };
    [port, vec!["--".to_owned(), destination.replace(['[', ']'], "")]].concat()
}
