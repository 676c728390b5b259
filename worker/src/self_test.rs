//! Catches a miscompiled or miscalculating kernel before it gets any work.

use std::sync::atomic::AtomicBool;

use nqueens_common::{BoardSize, Count, KernelName, Layout, Method, Plan, UnitsVersion, published};
use nqueens_solver::{CountError, Counter, Kernel, Miscount};

/// How the message of each failed check ends.
pub(crate) const CHECK_THIS_MACHINE: &str = "check this machine and this build";

/// A kernel does not give a known total.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("self-test failed: {0}; {CHECK_THIS_MACHINE}")]
pub struct SelfTestError(Failure);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
enum Failure {
    #[error("the {kernel} kernel counts {counted} solutions at N = {size}, where there are {known}")]
    Total { kernel: KernelName, size: BoardSize, counted: Count, known: Count },
    #[error(transparent)]
    Check(Miscount),
}

/// Counts a small board in the units of `plan`, and compares with its known total. It tests every kernel of this CPU,
/// because a recount may take any of them.
pub fn self_test(plan: &Plan) -> Result<(), SelfTestError> {
    Kernel::available().try_for_each(|kernel| test_for(kernel, plan))
}

fn test_for(kernel: Kernel, plan: &Plan) -> Result<(), SelfTestError> {
    // A few milliseconds' work.
    let n = match (plan.method(), plan.units_version()) {
        // Rings fold on even boards only, so the test takes the run's parity.
        (_, UnitsVersion::Rings) => 12 + plan.size().get() % 2,
        (Method::Colour, UnitsVersion::Plain) => 13,
        (Method::Prefix, UnitsVersion::Plain) => 10,
    };
    let size = BoardSize::new(n.min(plan.size().get())).expect("a smaller board is valid too");
    let known = published::total(size).expect("small boards have published totals");
    let layout = Layout::new(plan.whole_board(size));
    let mut counter = Counter::new(kernel, Counter::least_memory(layout.plan()));
    match layout.units().map(|unit| counter.try_count(&layout.task(unit), &AtomicBool::new(false))).sum() {
        Ok(counted) if counted == known => Ok(()),
        Ok(counted) => Err(SelfTestError(Failure::Total { kernel: kernel.name(), size, counted, known })),
        Err(CountError::Miscounted(miscount)) => Err(SelfTestError(Failure::Check(miscount))),
        Err(error) => unreachable!("nothing sets the flag, yet {error}"),
    }
}
