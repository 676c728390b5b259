//! The lists of a quarter's placements: how they are made, arranged and kept.

pub(super) mod block;
mod cache;
pub(super) mod code;
pub(super) mod list;
pub(super) mod lister;
mod parts;
pub(super) mod placements;
mod set_index;
pub(super) mod sieve;
pub(super) mod tree;
