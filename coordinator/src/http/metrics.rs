//! A status as Prometheus metrics. No label names a worker: there can be ten thousand.

use std::sync::atomic::AtomicU64;

use nqueens_common::PROGRAM_VERSION;
use nqueens_common::status::{Status, WorkerState};
use prometheus_client::encoding::prometheus_text;
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::info::Info;
use prometheus_client::registry::Registry;

type ByState = Family<[(&'static str, &'static str); 1], Gauge<u64, AtomicU64>>;

pub(super) fn encode(status: &Status) -> String {
    let time_left = status.seconds_left_range;
    let mut registry = Registry::with_prefix("nqueens");
    let run = [("n", status.n.to_string()), ("plan", status.plan.clone()), ("version", PROGRAM_VERSION.to_owned())];
    registry.register("run", "What is being counted, and by which version", Info::new(run));
    registry.register("cpu_seconds", "The CPU time of all stored results", ConstCounter::new(status.cpu_seconds));

    let units = status.units;
    let flag = |raised: bool| Some(u8::from(raised).into());
    let present = status.workers.iter().filter(|worker| worker.state.is_present());
    let threads = present.filter_map(|worker| worker.threads).map(f64::from).fold(0.0, |sum, threads| sum + threads);
    for (name, help, value) in [
        ("finished", "1 once the count is known and has passed its checks", flag(status.count.is_some())),
        ("blocked", "1 while more time alone will not end the run", flag(status.waiting_for.is_some())),
        ("progress_ratio", "The share of the units that are settled", Some(status.progress)),
        ("time_left_seconds", "The time that the rest will take at the present speed", status.seconds_left),
        ("time_left_low_seconds", "The least time left that is likely", time_left.map(|range| range.low)),
        ("time_left_high_seconds", "The most time left that is likely", time_left.map(|range| range.high)),
        ("cpu_in_hand_seconds", "The CPU time so far of the units being counted", status.cpu_seconds_in_hand),
        ("cpu_left_seconds", "The CPU time that the rest will take", status.cpu_seconds_left),
        ("projected_solutions", "A projection of the count, never a result", status.projection.map(|it| it.total)),
        ("projected_solutions_error", "Half the width of its range", status.projection.map(|it| it.error)),
        ("units_planned", "All the units of the run", Some(units.total as f64)),
        ("units_done", "Units that are counted, and in no doubt", Some(units.done as f64)),
        ("units_verified", "Units whose count is confirmed", Some(status.verified_units as f64)),
        ("units_leased", "Units in a worker's hands", Some(units.leased as f64)),
        ("units_unverified", "Units that wait for a second result", Some(units.unverified as f64)),
        ("units_disputed", "Units whose results disagree", Some(units.disputed as f64)),
        ("units_troubled", "Units that workers keep losing, up to 100", Some(status.troubled_units.len() as f64)),
        ("threads", "The threads of the workers that are working or idle", Some(threads)),
    ] {
        if let Some(value) = value {
            registry.register(name, help, ConstGauge::new(value));
        }
    }
    registry.register("workers", "The workers heard from lately, by state", workers_by_state(status));

    let mut text = String::new();
    prometheus_text::encode(&mut text, &registry).expect("a string takes any text");
    text
}

/// Every state has a series, even at 0, so that an alert on it has something to compare.
fn workers_by_state(status: &Status) -> ByState {
    let family = ByState::default();
    for state in WorkerState::KNOWN {
        let workers = status.workers.iter().filter(|worker| worker.state == state).count();
        family.get_or_create(&[("state", state.as_str())]).set(workers as u64);
    }
    family
}
