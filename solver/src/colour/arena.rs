//! The memory that both joins work in, one at a time, so that a thread holds only as much as either needs.

use std::alloc::{Layout, handle_alloc_error};

use bytemuck::Pod;
use memmap2::MmapMut;

use super::bits::Line;

/// Reserved once, and touched only as far as it is needed.
pub(super) struct Arena(MmapMut);

impl Arena {
    pub(super) fn new(bytes: usize) -> Self {
        let layout = Layout::array::<u8>(bytes).expect("a budget is at most a gibibyte");
        let map = MmapMut::map_anon(bytes).unwrap_or_else(|_| handle_alloc_error(layout));
        // The sparse join writes to thousands of places in turn, which is slower in small pages. It is only a hint.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Self(map)
    }

    /// All of it, with whatever the last join has left there.
    pub(super) fn room(&mut self) -> Room<'_> {
        Room(&mut self.0)
    }
}

/// What is still free of an arena.
pub(super) struct Room<'a>(&'a mut [u8]);

impl<'a> Room<'a> {
    pub(super) fn bytes(&self) -> usize {
        self.0.len()
    }

    /// Takes `len` items, from the start of a cache line. The rest of their last line is lost.
    pub(super) fn take<T: Pod>(&mut self, len: usize) -> &'a mut [T] {
        let bytes = len * size_of::<T>();
        let lines = self.0.split_off_mut(..bytes.next_multiple_of(size_of::<Line>()));
        bytemuck::cast_slice_mut(&mut lines.expect("each join divides no more than there is")[..bytes])
    }
}
