//! Who this worker is.

use std::num::NonZeroU16;

use nqueens_common::{Identity, WorkerId, WorkerName};
use nqueens_solver::Kernel;
use sysinfo::{CpuRefreshKind, RefreshKind, System};

/// Such as `0.2.0+960e83b4c1d2`, or the bare version if the build did not know its commit.
pub const BUILD: &str = env!("NQUEENS_BUILD");

/// This CPU's fastest kernel besides `usual`, or `usual` if it has no other.
pub fn recount_kernel(usual: Kernel) -> Kernel {
    Kernel::available().find(|&kernel| kernel != usual).unwrap_or(usual)
}

/// An identity that is yet to get its id. Without a name, it is called after its host and process.
pub fn identify(name: Option<WorkerName>, kernel: Kernel, threads: NonZeroU16) -> Identity {
    let host = gethostname::gethostname();
    let host: String = host.to_string_lossy().chars().filter(char::is_ascii_graphic).take(100).collect();
    let machine = host.parse().ok().filter(|_| name.is_none());
    let name = name
        .unwrap_or_else(|| format!("{host}-{}", std::process::id()).parse().expect("the name is short and printable"));
    let system = System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing())).ok();
    let cpu = system
        .and_then(|system| Some(system.cpus().first()?.brand().trim().to_owned()))
        .filter(|model| !model.is_empty());
    let other_kernels = Kernel::available().filter(|&other| other != kernel).map(Kernel::name).collect();
    let id = WorkerId::UNISSUED;
    Identity { id, name, machine, build: BUILD.to_owned(), cpu, kernel: kernel.name(), other_kernels, threads }
}
