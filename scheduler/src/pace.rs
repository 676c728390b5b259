//! How fast the run goes.

use std::mem;
use std::time::{Duration, Instant};

use nqueens_common::status::Throughput;
use nqueens_tally::status::{CostSample, Ratio};

/// The most points that a chart of the whole run gets.
const MAX_POINTS: usize = 240;
/// A lower speed would put time left at centuries.
const LEAST_CORES: f64 = 1e-4;
/// Results that took less wall time in all may have spent most of it in transit.
const LEAST_THREAD_TIME: Duration = Duration::from_secs(2);

/// The three factors of time left. Each is measured by itself, because they change at different speeds.
#[derive(Debug)]
pub(crate) struct Pace {
    /// CPU seconds for a result. Units vary a lot, so this takes thousands of them.
    cost: Ratio,
    /// How many results have gone into the cost.
    results: f64,
    /// CPU seconds for each second that a thread spent on a finished unit: below 1 on a shared or throttled machine.
    share: Ratio,
    /// Not averaged, so that time left follows at once when workers come and go.
    busy_threads: usize,
    last: Reading,
}

impl Pace {
    /// How many results the cost is averaged over, at least.
    const COST_WINDOW: f64 = 2000.0;
    /// Earlier starts may have run on other machines, so all their results weigh as this many new ones.
    const EARLIER_RESULTS: u64 = 100;

    pub(crate) fn new(start: Reading) -> Self {
        let results = start.results.min(Self::EARLIER_RESULTS) as f64;
        let mut cost = Ratio::default();
        cost.add(start.cpu.as_secs_f64() * results / start.results.max(1) as f64, results, 0.0);
        Self { cost, results, share: Ratio::default(), busy_threads: 0, last: start }
    }

    pub(crate) fn update(&mut self, reading: Reading, busy_threads: usize, time_constant: Duration) {
        let last = mem::replace(&mut self.last, reading);
        let (cpu, results) = ((reading.cpu - last.cpu).as_secs_f64(), (reading.results - last.results) as f64);
        self.cost.add(cpu, results, results / self.cost_window());
        self.results += results;
        // Time without workers says nothing of their speed.
        let elapsed = if self.busy_threads > 0 { reading.at - last.at } else { Duration::ZERO };
        let thread_time = reading.thread_time - last.thread_time;
        self.share.add(cpu, thread_time.as_secs_f64(), elapsed.div_duration_f64(time_constant));
        self.busy_threads = busy_threads;
    }

    fn cost_window(&self) -> f64 {
        Self::COST_WINDOW.max(10.0 * self.busy_threads as f64)
    }

    /// What a result takes now. The first results are the quickest, and the CPU seconds `in_hand` make up for that.
    pub(crate) fn cost(&self, in_hand: f64) -> Option<CostSample> {
        Some(CostSample {
            mean: self.cost.get()? + in_hand / self.results,
            // An exponential mean is as steady as a plain one of twice its window.
            results: self.results.min(2.0 * self.cost_window()),
            unfinished: self.busy_threads as u64,
        })
    }

    /// The share of a core that a busy thread gets. Until it has been measured, it is taken to be 1.
    pub(crate) fn share(&self) -> f64 {
        if self.last.thread_time < LEAST_THREAD_TIME {
            return 1.0;
        }
        // Units that were begun before this coordinator started can put the ratio above 1.
        self.share.get().map_or(1.0, |share| share.min(1.0))
    }

    /// The CPU seconds that the workers put in each second, if they put in any.
    pub(crate) fn cores(&self) -> Option<f64> {
        Some(self.share() * self.busy_threads as f64).filter(|&cores| cores >= LEAST_CORES)
    }
}

/// The totals of a run at one moment.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reading {
    pub(crate) at: Instant,
    pub(crate) results: u64,
    pub(crate) cpu: Duration,
    /// The wall time of the results since the coordinator started.
    pub(crate) thread_time: Duration,
}

/// The work done by one moment.
#[derive(Clone, Copy, Debug)]
struct Point {
    at: Instant,
    results: u64,
    /// The cores at work, summed over time. Unlike the results' CPU time, it grows during a long unit.
    core_seconds: f64,
}

/// Points over the whole run, ever further apart as it gets longer.
#[derive(Debug)]
pub(crate) struct History {
    points: Vec<Point>,
    latest: Point,
    spacing: Duration,
}

impl History {
    pub(crate) fn new(start: Reading) -> Self {
        let start = Point { at: start.at, results: start.results, core_seconds: 0.0 };
        Self { points: vec![start], latest: start, spacing: Duration::from_secs(1) }
    }

    pub(crate) fn note(&mut self, Reading { at, results, .. }: Reading, cores: f64) {
        let core_seconds = self.latest.core_seconds + cores * (at - self.latest.at).as_secs_f64();
        self.latest = Point { at, results, core_seconds };
        if self.points.last().is_some_and(|last| at - last.at < self.spacing) {
            return;
        }
        self.points.push(self.latest);
        if self.points.len() > MAX_POINTS {
            self.points = self.points.iter().step_by(2).copied().collect();
            self.spacing *= 2;
        }
    }

    pub(crate) fn throughput(&self) -> Vec<Throughput> {
        let between = |[from, to]: &[Point; 2]| {
            let seconds = (to.at - from.at).as_secs_f64();
            Throughput {
                seconds: (to.at - self.points[0].at).as_secs_f64(),
                units_per_second: (to.results - from.results) as f64 / seconds,
                cores: (to.core_seconds - from.core_seconds) / seconds,
            }
        };
        self.points.array_windows().map(between).collect()
    }
}
