//! The peak of resident memory belongs to the process, so this test has a file to itself.

#![cfg(target_os = "linux")]

use std::sync::atomic::AtomicBool;

use nqueens_solver::{BoardSize, Counter, Kernel, Method, Task};

fn peak_bytes() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find(|line| line.starts_with("VmHWM:")).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<usize>().unwrap() << 10
}

#[test]
fn a_row_set_that_wants_far_more_stays_within_the_least_memory() {
    let size = BoardSize::new(27).unwrap();
    let memory = Counter::least_memory(size, Method::Colour);
    let before = peak_bytes();
    let task = Task::RowSets(size, 0x42b_9425..0x42b_9426);
    let count = Counter::new(Kernel::best(), memory).count(&task, &AtomicBool::new(false));
    assert_eq!(count, Ok(11_703_294_952));
    assert!(peak_bytes() - before <= memory, "{} of {memory} bytes", peak_bytes() - before);
}
