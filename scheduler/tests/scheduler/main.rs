//! The scheduler, on virtual time.

mod forecast;
mod kernels;
mod leases;
mod run;
mod simulation;

use nqueens_common::{Identity, KernelName, WorkerId};

/// It has a machine of its own. The first of `kernels` is its usual one.
fn identity(id: u64, name: &str, kernels: &[KernelName], threads: u16) -> Identity {
    let (name, threads) = (name.parse().unwrap(), threads.try_into().unwrap());
    let (kernel, other_kernels) = (kernels[0], kernels[1..].to_vec());
    let machine = format!("m{id}").parse().ok();
    Identity { id: WorkerId(id), name, machine, build: "1".into(), cpu: None, kernel, other_kernels, threads }
}
