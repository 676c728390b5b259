//! What either join is given.

use std::sync::atomic::AtomicBool;

use crate::colour::arena::Room;
use crate::colour::cells::side::Side;
use crate::colour::cells::table::Table;
use crate::colour::lists::placements::Placements;

/// The room beyond that for lists, so that the least of those is enough for either join.
pub(super) const SPARE_BYTES: usize = 128 << 10;

/// A table to fill, and the means.
pub(crate) struct Job<'a, S> {
    pub(super) simd: S,
    /// The sliced side, and the streamed one.
    pub(super) sides: &'a [Side; 2],
    pub(super) placements: &'a mut Placements,
    /// It has `list_bytes` and [`SPARE_BYTES`].
    pub(super) room: Room<'a>,
    pub(super) list_bytes: usize,
    pub(super) table: &'a mut Table,
    pub(super) cancel: &'a AtomicBool,
}
