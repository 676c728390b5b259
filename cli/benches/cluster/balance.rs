//! How evenly shards share the cost of a count.

use std::thread::sleep;
use std::time::Duration;

use crate::support::{Folder, Process};

const SHARDS: usize = 64;

pub fn colour() {
    for _ in 0..5 {
        measure("20 --no-rings");
    }
}

pub fn rings() {
    measure("22 --rings");
}

pub fn prefix() {
    measure("20 --method prefix");
}

/// All the shards run at once. One after another, they would show how the machine's speed drifts, which on a shared
/// one is more than they differ by.
fn measure(plan: &str) {
    let folder = Folder::new();
    let start = |shard| folder.spawn(&format!("count {plan} --shard {shard}/{SHARDS} --threads 1 --no-state --json"));
    let running: Vec<_> = (0..SHARDS).map(start).collect();
    let seconds: Vec<_> = running.into_iter().map(cpu_seconds).collect();
    let mean = seconds.iter().sum::<f64>() / SHARDS as f64;
    let [cheapest, costliest] = [f64::min, f64::max].map(|pick| seconds.iter().copied().fold(mean, pick) / mean);
    println!(
        "  {plan}, {SHARDS} shards: mean {mean:.3} CPU s; cheapest {cheapest:.2} and costliest {costliest:.2} times that"
    );
}

fn cpu_seconds(count: Process) -> f64 {
    // The prefix method outlasts the patience of `finish`.
    while count.is_running() {
        sleep(Duration::from_millis(100));
    }
    count.finish().json()["cpu_seconds"].as_f64().expect("a count reports its CPU time")
}
