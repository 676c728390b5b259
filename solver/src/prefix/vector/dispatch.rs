//! Calls the entry point of a kernel.

use crate::kernel::Kernel;
use crate::prefix::pass::Pass;

/// Runs `pass` on the vectors of `kernel`.
pub(in crate::prefix) fn run<const PATHS: bool>(kernel: Kernel, pass: Pass<PATHS>) {
    match kernel.name() {
        // SAFETY: a `Kernel` proves that the CPU has every feature that its entry point enables.
        #[cfg(target_arch = "x86_64")]
        nqueens_common::KernelName::Avx512 => unsafe { super::avx512::run(pass) },
        // SAFETY: as above.
        #[cfg(target_arch = "x86_64")]
        nqueens_common::KernelName::Avx2 => unsafe { super::avx2::run(pass) },
        // SAFETY: as above.
        #[cfg(target_arch = "aarch64")]
        nqueens_common::KernelName::Neon => unsafe { super::neon::run(pass) },
        _ => super::portable::run(pass),
    }
}
