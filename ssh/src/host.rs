//! A machine to log in to, and how to count there.

use std::net::Ipv6Addr;
use std::num::{NonZeroU16, ParseIntError};
use std::path::PathBuf;
use std::str::FromStr;

use clap::Parser;
use nqueens_common::{KernelName, WorkerName};
use nqueens_worker::options::{memory, threads};

use crate::ranges::expand;

/// `[user@]host[:port]`, and then its options.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Host {
    /// As typed. It has no character that a shell would act on between single quotes.
    pub name: WorkerName,
    /// What `ssh` is given.
    pub destination: String,
    pub port: Option<NonZeroU16>,
    pub options: HostOptions,
}

/// What two spellings of one host have in common.
pub type HostKey = (String, Option<NonZeroU16>);

impl Host {
    /// The hosts of a name, which may have ranges, and the options after it.
    pub fn each_of(text: &str) -> Result<Vec<Self>, String> {
        let (pattern, options) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let hosts: Vec<Self> = expand(pattern)?.iter().map(|name| name.parse()).collect::<Result<_, _>>()?;
        let (slots, words): (Vec<_>, Vec<_>) = options.split_whitespace().partition(|word| slot_count(word).is_some());
        let mut options = match words.first() {
            None => HostOptions::default(),
            Some(word) if word.starts_with('-') => words.join(" ").parse()?,
            Some(_) => return Err(format!("{text:?} is not one host, with options such as `--threads 8` after it")),
        };
        if hosts.len() > 1 {
            options = options.for_several()?;
        }
        // As in MPI, `max_slots` counts only where there is no `slots`.
        if let Some(word) = slots.iter().find(|word| word.starts_with("slots")).or(slots.first()) {
            let count = threads(slot_count(word).unwrap_or_default()).map_err(|cause| format!("{word:?}: {cause}"))?;
            options.threads.get_or_insert(count);
        }
        Ok(hosts.into_iter().map(|host| Self { options: options.clone(), ..host }).collect())
    }

    pub fn key(&self) -> HostKey {
        (self.destination.to_ascii_lowercase(), self.port)
    }
}

/// The value of MPI's `slots=4`.
fn slot_count(word: &str) -> Option<&str> {
    ["slots=", "max_slots=", "max-slots="].iter().find_map(|key| word.strip_prefix(key))
}

impl FromStr for Host {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let address = name.strip_prefix("ssh://").unwrap_or(name);
        let (user, address) = address.rsplit_once('@').map_or((None, address), |(user, rest)| (Some(user), rest));
        let is_ipv6 = |text: &str| text.parse::<Ipv6Addr>().is_ok();
        let (machine, port) = match address.rsplit_once(':') {
            Some((machine, port)) if !is_ipv6(address) && !address.ends_with(']') => (machine, Some(port)),
            _ => (address, None),
        };
        let unbracketed = machine.strip_prefix('[').and_then(|inner| inner.strip_suffix(']'));
        let machine = unbracketed.filter(|inner| is_ipv6(inner)).unwrap_or(machine);
        // `ssh` would take a bare number for an IP address.
        let is_machine = is_ipv6(machine) || (is_plain_word(machine) && machine.parse::<u64>().is_err());
        let port: Result<_, ParseIntError> = port.map(str::parse).transpose();
        let (true, Ok(port), Ok(checked_name)) = (is_machine && user.is_none_or(is_plain_word), port, name.parse())
        else {
            return Err(format!("{name:?} is not a host, which is written like lab1, me@lab1 or me@lab1:2222"));
        };
        let destination = user.map_or_else(|| machine.to_owned(), |user| format!("{user}@{machine}"));
        Ok(Self { name: checked_name, destination, port, options: HostOptions::default() })
    }
}

/// `ssh` puts names into the shell commands of its configuration, such as `ProxyCommand`, without quoting them.
fn is_plain_word(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '_')
        && text.chars().all(|character| character.is_ascii_alphanumeric() || "._-+@".contains(character))
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Parser)]
#[command(no_binary_name = true, disable_help_flag = true, allow_negative_numbers = true)]
pub struct HostOptions {
    #[arg(long, value_name = "T", value_parser = threads)]
    threads: Option<NonZeroU16>,
    #[arg(long, value_name = "SIZE", value_parser = memory)]
    memory: Option<u64>,
    #[arg(long)]
    kernel: Option<KernelName>,
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(0..=19))]
    pub nice: Option<u8>,
    #[arg(long, value_name = "FILE")]
    pub binary: Option<PathBuf>,
    #[arg(long, value_parser = new_name)]
    pub name: Option<WorkerName>,
}

/// It goes into a shell command on the host.
fn new_name(text: &str) -> Result<WorkerName, &'static str> {
    text.parse().ok().filter(|_| is_plain_word(text)).ok_or("a name has up to 128 letters, digits and ._-+@")
}

impl HostOptions {
    /// Refuses those that only a single host can have.
    pub fn for_several(self) -> Result<Self, String> {
        Some(self).filter(|options| options.name.is_none()).ok_or("--name belongs after a single host".to_owned())
    }

    /// These, and `defaults` for the rest.
    pub fn or(self, defaults: &Self) -> Self {
        Self {
            threads: self.threads.or(defaults.threads),
            memory: self.memory.or(defaults.memory),
            kernel: self.kernel.or(defaults.kernel),
            nice: self.nice.or(defaults.nice),
            binary: self.binary.or_else(|| defaults.binary.clone()),
            name: self.name,
        }
    }

    /// Those that the worker itself takes, as words for a shell.
    pub fn of_worker(&self) -> String {
        let threads = self.threads.map(|threads| format!(" --threads {threads}"));
        let memory = self.memory.map(|bytes| format!(" --memory {bytes}"));
        let kernel = self.kernel.map(|kernel| format!(" --kernel {kernel}"));
        let name = self.name.as_ref().map(|name| format!(" --name {name}"));
        [threads, memory, kernel, name].into_iter().flatten().collect()
    }
}

impl FromStr for HostOptions {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::try_parse_from(text.split_whitespace()).map_err(|error| {
            let error = error.to_string();
            let complaint = error.lines().next().unwrap_or_default().trim_start_matches("error: ");
            format!("{complaint}; a host takes --threads, --memory, --kernel, --nice, --binary and --name")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_names_a_destination_and_a_port() {
        for (text, destination, port) in [
            ("lab1", "lab1", 0),
            ("me@Lab-1.example.org", "me@Lab-1.example.org", 0),
            ("me@corp.example@10.0.0.1:2222", "me@corp.example@10.0.0.1", 2222),
            ("ssh://me@lab1:22", "me@lab1", 22),
            ("fd00::1", "fd00::1", 0),
            ("[fd00::1]", "fd00::1", 0),
            ("me@[fd00::1]:2222", "me@fd00::1", 2222),
        ] {
            let host: Host = text.parse().unwrap();
            assert_eq!((host.destination.as_str(), host.port), (destination, NonZeroU16::new(port)));
        }
    }

    #[test]
    fn no_name_can_pass_for_an_option_or_a_command() {
        let hostile = ["-oProxyCommand=id", "me@-p1", "-l@lab1", "a;id", "$(id)", "`id`@a", "a'b", "a|b", "a\\b", "%h"];
        let mistyped = [
            "",
            "@a",
            "a@",
            "a:",
            "a:0",
            "a:ssh",
            "8",
            "8/a",
            "lab[1-4",
            "[lab]",
            "a b",
            "a --name $b",
            "a[1-2] --name b",
        ];
        for text in hostile.into_iter().chain(mistyped) {
            assert!(Host::each_of(text).is_err(), "{text:?}");
        }
    }

    #[test]
    fn a_hosts_own_options_come_before_those_of_all() {
        let host = Host::each_of("lab1 \t--threads 8 slots=4 --kernel=portable").unwrap().remove(0);
        let options = host.options.or(&"--threads 2 --memory 1K --nice 19".parse().unwrap());
        assert_eq!(options.of_worker(), " --threads 8 --memory 1024 --kernel portable");
        assert_eq!(options.nice, Some(19));
    }
}
