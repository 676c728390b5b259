//! Turns a kernel, chosen at run time, into a type.

use nqueens_common::KernelName;

use crate::kernel::Kernel;

/// The instruction set of a kernel, as a type.
pub(crate) enum AnySimd {
    #[cfg(target_arch = "x86_64")]
    Avx512Vbmi(super::avx512::Avx512<true>),
    #[cfg(target_arch = "x86_64")]
    Avx512(super::avx512::Avx512<false>),
    #[cfg(target_arch = "x86_64")]
    Avx2(super::avx2::Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon(super::neon::Neon),
    Portable(super::portable::Portable),
}

impl From<Kernel> for AnySimd {
    fn from(kernel: Kernel) -> Self {
        match kernel.name() {
            #[cfg(target_arch = "x86_64")]
            KernelName::Avx512 if kernel.has_vbmi() => Self::Avx512Vbmi(super::avx512::Avx512(())),
            #[cfg(target_arch = "x86_64")]
            KernelName::Avx512 => Self::Avx512(super::avx512::Avx512(())),
            #[cfg(target_arch = "x86_64")]
            KernelName::Avx2 => Self::Avx2(super::avx2::Avx2(())),
            #[cfg(target_arch = "aarch64")]
            KernelName::Neon => Self::Neon(super::neon::Neon(())),
            KernelName::Portable => Self::Portable(super::portable::Portable),
            #[cfg(not(target_arch = "x86_64"))]
            KernelName::Avx512 | KernelName::Avx2 => unreachable!("a `Kernel` is one that this CPU has"),
            #[cfg(not(target_arch = "aarch64"))]
            KernelName::Neon => unreachable!("a `Kernel` is one that this CPU has"),
        }
    }
}

/// Evaluates `$work` with `$simd` bound to the [`Simd`](super::ops::Simd) of `$kernel`.
macro_rules! with_simd {
    ($kernel:expr, |$simd:ident| $work:expr) => {{
        use $crate::simd::dispatch::AnySimd;
        match AnySimd::from($kernel) {
            #[cfg(target_arch = "x86_64")]
            AnySimd::Avx512Vbmi($simd) => $work,
            #[cfg(target_arch = "x86_64")]
            AnySimd::Avx512($simd) => $work,
            #[cfg(target_arch = "x86_64")]
            AnySimd::Avx2($simd) => $work,
            #[cfg(target_arch = "aarch64")]
            AnySimd::Neon($simd) => $work,
            AnySimd::Portable($simd) => $work,
        }
    }};
}
pub(crate) use with_simd;
