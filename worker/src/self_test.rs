//! Catches a miscompiled or miscalculating kernel before it gets any work.

use std::sync::atomic::AtomicBool;

use nqueens_common::{BoardSize, Count, KernelName, Layout, Method, Plan, published};
use nqueens_solver::{CountError, Counter, Kernel, Miscount};

/// A kernel does not give a known total.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("self-test failed: {0}; check this machine and this build")]
pub struct SelfTestError(Failure);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
enum Failure {
    #[error("the {kernel} kernel counts {counted} solutions at N = {size}, where there are {known}")]
    Total { kernel: KernelName, size: BoardSize, counted: Count, known: Count },
    #[error(transparent)]
    Cell(Miscount),
}

/// Counts a small board with `kernel` and compares with its known total, before a run at `size`.
pub fn self_test(kernel: Kernel, size: BoardSize, method: Method) -> Result<(), SelfTestError> {
    // A few milliseconds' work.
    let n = match method {
        Method::Colour => 13,
        Method::Prefix => 10,
    };
    let size = BoardSize::new(n.min(size.get())).expect("a smaller board is valid too");
    let known = published::total(size).expect("small boards have published totals");
    let layout = Layout::new(Plan::whole(size, method));
    let mut counter = Counter::new(kernel, Counter::least_memory(size, method));
    match layout.units().map(|unit| counter.try_count(&layout.task(unit), &AtomicBool::new(false))).sum() {
        Ok(counted) if counted == known => Ok(()),
        Ok(counted) => Err(SelfTestError(Failure::Total { kernel: kernel.name(), size, counted, known })),
        Err(CountError::Miscounted(miscount)) => Err(SelfTestError(Failure::Cell(miscount))),
        Err(error) => unreachable!("nothing sets the flag, yet {error}"),
    }
}

/// Runs [`self_test`] on every kernel of this CPU, because a recount may take any of them.
pub fn self_test_all(size: BoardSize, method: Method) -> Result<(), SelfTestError> {
    Kernel::available().try_for_each(|kernel| self_test(kernel, size, method))
}
