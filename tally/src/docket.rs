//! The convictions of a run, and which workers each of them covers.

use std::collections::BTreeSet;

use nqueens_common::{WorkerId, WorkerName};
use serde::{Deserialize, Serialize};

use crate::ruling::{Conviction, Fault};

/// A conviction, and whether it still keeps a machine from working.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Case {
    /// Who and why.
    pub conviction: Conviction,
    /// Whether `--pardon` has named the machine since.
    pub is_pardoned: bool,
}

/// A merge stores it as JSON, so its form never changes.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Docket {
    /// Oldest first.
    pub(crate) cases: Vec<Case>,
    /// The names of the `--ssh` hosts, in lower case.
    hosts: BTreeSet<String>,
}

impl Docket {
    /// Says whether the conviction is new.
    pub(crate) fn open(&mut self, conviction: &Conviction) -> bool {
        self.add(&Case { conviction: conviction.clone(), is_pardoned: false })
    }

    fn add(&mut self, case: &Case) -> bool {
        let is_new = !self.cases.contains(case);
        self.cases.extend(is_new.then(|| case.clone()));
        is_new
    }

    /// Says whether there was anything to pardon.
    pub(crate) fn pardon(&mut self, machine: &WorkerName) -> bool {
        let is_due = |case: &Case| !case.is_pardoned && self.is_on(&case.conviction.name, machine);
        let due: Vec<_> = (0..self.cases.len()).filter(|&index| is_due(&self.cases[index])).collect();
        due.iter().for_each(|&index| self.cases[index].is_pardoned = true);
        !due.is_empty()
    }

    /// Says whether the host is new.
    pub(crate) fn add_host(&mut self, name: &WorkerName) -> bool {
        self.hosts.insert(name.as_str().to_ascii_lowercase())
    }

    pub(crate) fn absorb(&mut self, other: &Self) {
        self.hosts.extend(other.hosts.iter().cloned());
        for case in &other.cases {
            self.add(case);
        }
    }

    pub(crate) fn in_force(&self) -> impl Iterator<Item = &Conviction> {
        self.cases.iter().filter(|case| !case.is_pardoned).map(|case| &case.conviction)
    }

    /// Whether `conviction` applies to a worker. Names need not be unique, so it goes by name only for an `--ssh` host
    /// and for `--distrust`.
    pub(crate) fn covers(&self, conviction: &Conviction, worker: Option<WorkerId>, name: &WorkerName) -> bool {
        match conviction.fault {
            _ if worker.is_some() && conviction.worker == worker => true,
            Fault::Distrusted => self.is_on(name, &conviction.name),
            Fault::Outvoted { .. } | Fault::Caught(_) => {
                name.as_str().eq_ignore_ascii_case(conviction.name.as_str()) && self.is_host(name)
            }
        }
    }

    /// Whether any host or case is on `machine`.
    pub(crate) fn names(&self, machine: &WorkerName) -> bool {
        self.hosts.iter().filter_map(|host| host.parse().ok()).any(|host| self.is_on(&host, machine))
            || self.cases.iter().any(|case| self.is_on(&case.conviction.name, machine))
    }

    /// Whether `name` is `machine`, a login such as `me@machine:22`, or a default name such as `machine-4711`.
    pub(crate) fn is_on(&self, name: &WorkerName, machine: &WorkerName) -> bool {
        let text = name.as_str();
        let address = text.strip_prefix("ssh://").unwrap_or(text);
        let address = address.rsplit_once('@').map_or(address, |(_, address)| address);
        let separators: &[char] = if self.is_host(name) { &[':'] } else { &[':', '-'] };
        let numbered = address.rsplit_once(separators).filter(|(_, number)| number.parse::<u32>().is_ok());
        let bare = numbered.map_or(address, |(bare, _)| bare).trim_matches(['[', ']']);
        [text, address, bare].iter().any(|form| form.eq_ignore_ascii_case(machine.as_str()))
    }

    fn is_host(&self, name: &WorkerName) -> bool {
        self.hosts.contains(&name.as_str().to_ascii_lowercase())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::name;

    #[test]
    fn a_machines_name_stands_for_its_processes_and_logins_and_for_no_neighbour() {
        let mut docket = Docket::default();
        for host in ["me@Lab:2222", "ssh://lab", "lab-2", "me@[fd00::1]:22"] {
            docket.add_host(&name(host));
        }
        for worker in ["lab", "LAB-4711", "me@Lab:2222", "ssh://lab"] {
            assert!(docket.is_on(&name(worker), &name("lab")), "{worker}");
        }
        for worker in ["lab1", "lab-2", "lab-2-4711", "lab-b", "lab@other", "slab"] {
            assert!(!docket.is_on(&name(worker), &name("lab")), "{worker}");
        }
        assert!(docket.is_on(&name("lab-2-4711"), &name("lab-2")));
        assert!(docket.is_on(&name("me@[fd00::1]:22"), &name("fd00::1")));
        assert!(!docket.is_on(&name("me@Lab:2222"), &name("lab:2223")));
    }
}
