//! Catches a miscompiled or miscalculating kernel before it gets any work.

use std::sync::atomic::AtomicBool;

use nqueens_common::{BoardSize, Count, KernelName, Layout, Method, Plan};
use nqueens_solver::{Counter, Kernel};

/// A kernel disagrees with the portable one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "self-test failed: the {kernel} kernel counts {vector} where the portable one counts {portable}; \
     check this machine and this build"
)]
pub struct SelfTestError {
    kernel: KernelName,
    vector: Count,
    portable: Count,
}

/// Counts a few milliseconds' work with `kernel` and with the portable one, before a run at `size`.
pub fn self_test(kernel: Kernel, size: BoardSize, method: Method) -> Result<(), SelfTestError> {
    let n = match method {
        Method::Colour => 13,
        Method::Prefix => 10,
    };
    let size = BoardSize::new(n.min(size.get())).expect("a smaller board is valid too");
    let layout = Layout::new(Plan::whole(size, method));
    let [vector, portable] = [kernel, Kernel::PORTABLE].map(|kernel| {
        let mut counter = Counter::new(kernel, Counter::least_memory(size, method));
        let count = |unit| counter.count(&layout.task(unit), &AtomicBool::new(false)).expect("nothing sets the flag");
        layout.units().map(count).sum()
    });
    if vector == portable { Ok(()) } else { Err(SelfTestError { kernel: kernel.name(), vector, portable }) }
}
