//! How evenly shards share the cost of a count.

use crate::support::Folder;

const SHARDS: usize = 64;
/// A shard takes a fraction of a second, so one busy moment would make it the costliest. Its fastest run counts.
const ROUNDS: usize = 3;

pub fn balance() {
    // The prefix method would take most of an hour at N = 20.
    for plan in ["20 --method colour", "18 --method prefix"] {
        let folder = Folder::new();
        let mut seconds = [f64::INFINITY; SHARDS];
        for _ in 0..ROUNDS {
            for (shard, fastest) in seconds.iter_mut().enumerate() {
                let run = folder.run(&format!("count {plan} --shard {shard}/{SHARDS} --threads 1 --no-state --json"));
                *fastest = fastest.min(run.json()["cpu_seconds"].as_f64().expect("a count reports its CPU time"));
            }
        }
        let mean = seconds.iter().sum::<f64>() / SHARDS as f64;
        let [cheapest, costliest] = [f64::min, f64::max].map(|pick| seconds.into_iter().fold(mean, pick) / mean);
        println!(
            "  {plan}, {SHARDS} shards: mean {mean:.3} CPU s; cheapest {cheapest:.2} and costliest {costliest:.2} times that"
        );
    }
}
