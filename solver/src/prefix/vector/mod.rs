//! The kernels: each implements [`ops::Vector`] for one instruction set.
//!
//! Each vector type is private to its module, and used only by an entry point that enables its instructions. So its
//! methods can be safe: they run nowhere else.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
pub(super) mod dispatch;
#[cfg(target_arch = "aarch64")]
mod neon;
pub(super) mod ops;
mod portable;
