//! The kernels: each implements the traits of [`ops`] for one instruction set.
//!
//! Every operation is `#[inline(always)]`, and becomes vector code inside [`ops::Simd::enter`].

#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
pub(crate) mod dispatch;
#[cfg(target_arch = "aarch64")]
mod neon;
pub(crate) mod ops;
mod portable;
#[cfg(test)]
mod tests;
