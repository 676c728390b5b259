//! Chooses an instruction set at run time.

use nqueens_common::KernelName;

/// An instruction set that this CPU has. Holding one is the proof, which is what makes counting safe to call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel {
    name: KernelName,
    /// Whether it is the variant of AVX-512 for newer CPUs.
    vbmi: bool,
}

/// The CPU lacks the instructions of the kernel that was asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("this CPU cannot run the {0} kernel; its fastest is {best}", best = Kernel::best().name())]
pub struct MissingKernel(KernelName);

impl Kernel {
    /// The kernel that every CPU has.
    pub const PORTABLE: Self = Self { name: KernelName::Portable, vbmi: false };

    /// Checks that this CPU can run the kernel called `name`.
    pub fn new(name: KernelName) -> Result<Self, MissingKernel> {
        let vbmi = std::cfg_select! {
            target_arch = "x86_64" => name == KernelName::Avx512 && is_x86_feature_detected!("avx512vbmi"),
            _ => false,
        };
        is_supported(name).then_some(Self { name, vbmi }).ok_or(MissingKernel(name))
    }

    /// The kernels that this CPU can run, fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        KernelName::ALL.into_iter().filter_map(|name| Self::new(name).ok())
    }

    /// The fastest kernel that this CPU can run.
    pub fn best() -> Self {
        Self::available().next().unwrap_or(Self::PORTABLE)
    }

    /// Which instruction set this is.
    pub fn name(self) -> KernelName {
        self.name
    }

    #[cfg(target_arch = "x86_64")]
    pub(crate) fn has_vbmi(self) -> bool {
        self.vbmi
    }

    /// The available kernels, each in every variant that this CPU can run.
    #[cfg(test)]
    pub(crate) fn variants() -> impl Iterator<Item = Self> {
        let older = Self::available().filter(|kernel| kernel.vbmi).map(|kernel| Self { vbmi: false, ..kernel });
        Self::available().chain(older)
    }
}

/// Whether the CPU has every feature that the kernel's `#[target_feature]` functions enable or imply.
fn is_supported(name: KernelName) -> bool {
    match name {
        #[cfg(target_arch = "x86_64")]
        KernelName::Avx512 => {
            is_supported(KernelName::Avx2)
                && is_x86_feature_detected!("fma")
                && is_x86_feature_detected!("f16c")
                && is_x86_feature_detected!("avx512f")
                && is_x86_feature_detected!("avx512bw")
                && is_x86_feature_detected!("avx512dq")
                && is_x86_feature_detected!("avx512vl")
        }
        #[cfg(target_arch = "x86_64")]
        KernelName::Avx2 => {
            is_x86_feature_detected!("avx2")
                && is_x86_feature_detected!("bmi1")
                && is_x86_feature_detected!("bmi2")
                && is_x86_feature_detected!("lzcnt")
                && is_x86_feature_detected!("popcnt")
        }
        #[cfg(target_arch = "aarch64")]
        KernelName::Neon => std::arch::is_aarch64_feature_detected!("neon"),
        KernelName::Portable => true,
        _ => false,
    }
}
