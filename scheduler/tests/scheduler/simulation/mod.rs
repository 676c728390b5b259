//! The scheduler under seeded schedules of loss, delay, repeats, crashes, a liar and a buggy kernel.
//!
//! `SCHEDULES=1000000` runs more of them. A failure names its seed, which `FIRST_SEED` replays exactly.

mod worker;
mod world;

use std::panic::catch_unwind;

use self::world::{Driver, World};

#[test]
fn every_schedule_ends_with_the_exact_total() {
    let setting = |name, default| std::env::var(name).map_or(default, |number| number.parse().unwrap());
    let (first, schedules) = (setting("FIRST_SEED", 0), setting("SCHEDULES", 10_000));
    let (mut crashes, mut convictions, mut outvoted) = (0, 0, 0);
    for seed in first..first + schedules {
        let history = catch_unwind(|| World::new(seed, Driver::Sound).run()).unwrap_or_else(|_| panic!("seed {seed}"));
        crashes += history.coordinator_crashes;
        convictions += history.convictions;
        outvoted += history.outvoted_kernels;
    }
    println!(
        "{schedules} schedules: {crashes} coordinator crashes, {convictions} convictions, {outvoted} for a kernel"
    );
    assert!(
        crashes > schedules / 2 && convictions.min(outvoted) > schedules / 40,
        "the schedules have become too gentle"
    );
}

#[test]
#[should_panic = "an acknowledged result is not in the ledger"]
fn the_simulation_catches_a_driver_that_answers_before_it_stores() {
    for seed in 0..1000 {
        World::new(seed, Driver::AnswersBeforeStoring).run();
    }
}
