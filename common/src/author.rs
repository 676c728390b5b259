//! Who has counted a result, and the names by which a user may mean them.

use serde::{Deserialize, Serialize};

use crate::{WorkerId, WorkerName};

/// A worker, as its results and doubts name it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Author {
    /// What tells it from others.
    pub id: WorkerId,
    /// What people call it.
    pub name: WorkerName,
    /// Its host name. A worker that was given a `--name` states none, and that name stands for its machine too.
    pub machine: Option<WorkerName>,
}

impl Author {
    /// The name of its machine, which is the same for every spelling of a login.
    pub fn machine(&self) -> String {
        self.machine.as_ref().map_or(host_of(self.name.as_str()), WorkerName::as_str).to_ascii_lowercase()
    }

    /// Whether `name` is its own or its machine's. `lab` also stands for `me@lab:22`, and for `--name lab-4711`.
    pub fn is_called(&self, name: &str) -> bool {
        let own = self.name.as_str();
        let machine = self.machine.as_ref().map_or(without_number(own, '-'), WorkerName::as_str);
        [own, host_of(own), machine].iter().any(|form| form.eq_ignore_ascii_case(name))
    }
}

fn host_of(login: &str) -> &str {
    let address = login.rsplit_once('@').map_or(login.trim_start_matches("ssh://"), |(_, address)| address);
    let is_bare_ipv6 = address.parse::<std::net::Ipv6Addr>().is_ok();
    let host = if is_bare_ipv6 { address } else { without_number(address, ':').trim_matches(['[', ']']) };
    if host.is_empty() { login } else { host }
}

fn without_number(text: &str, separator: char) -> &str {
    text.rsplit_once(separator).filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(text, |(rest, _)| rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn author(name: &str, machine: &str) -> Author {
        Author { id: WorkerId(1), name: name.parse().unwrap(), machine: machine.parse().ok() }
    }

    #[test]
    fn a_machines_name_stands_for_its_processes_and_logins_and_for_no_neighbour() {
        for (name, machine) in [("lab", ""), ("LAB-4711", ""), ("me@Lab:2222", "x"), ("ssh://lab", "x"), ("x", "lab")] {
            assert!(author(name, machine).is_called("lab"), "{name}");
        }
        for (name, machine) in [("lab1", ""), ("lab-2", "lab-2"), ("lab-2-4711", "lab-2"), ("lab@x", ""), ("slab", "")]
        {
            assert!(!author(name, machine).is_called("lab"), "{name}");
        }
    }

    #[test]
    fn every_spelling_of_a_login_is_one_machine() {
        for login in ["fd00::1", "[FD00::1]", "ssh://me@[fd00::1]:22"] {
            assert_eq!(author(login, "").machine(), "fd00::1");
        }
    }
}
