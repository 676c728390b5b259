//! The names of the instruction sets.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Method;

/// An instruction set that there are kernels for. This CPU need not have it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum KernelName {
    /// 512-bit vectors on x86-64.
    Avx512,
    /// 256-bit vectors on x86-64.
    Avx2,
    /// 128-bit vectors on 64-bit Arm.
    Neon,
    /// Plain Rust, for any CPU.
    Portable,
}

/// A name that no kernel has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the kernels are avx512, avx2, neon and portable")]
pub struct UnknownKernel;

impl KernelName {
    /// All of them, fastest first.
    pub const ALL: [Self; 4] = [Self::Avx512, Self::Avx2, Self::Neon, Self::Portable];

    /// Roughly its time over that of a vector kernel, for forecasts. `docs/performance.md` has the figures.
    pub fn slowdown(self, method: Method) -> f64 {
        match (self, method) {
            (Self::Portable, Method::Colour) => 2.0,
            (Self::Portable, Method::Prefix) => 8.0,
            _ => 1.0,
        }
    }

    /// The name on the command line, on the wire and in a ledger.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Avx512 => "avx512",
            Self::Avx2 => "avx2",
            Self::Neon => "neon",
            Self::Portable => "portable",
        }
    }
}

impl FromStr for KernelName {
    type Err = UnknownKernel;

    fn from_str(text: &str) -> Result<Self, UnknownKernel> {
        Self::ALL.into_iter().find(|name| name.as_str().eq_ignore_ascii_case(text)).ok_or(UnknownKernel)
    }
}

impl fmt::Display for KernelName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
