//! The solver's speed, in CPU time. `docs/performance.md` has the figures that it gives.
//!
//! ```text
//! cargo bench -p nqueens-solver --bench speed -- [PART [N...]]
//! ```
//!
//! | part | measures | default N |
//! | --- | --- | --- |
//! | `kernels` | both methods on each kernel, beside a textbook backtracker | 16 |
//! | `boards` | whole boards by the colour method, in their default units | 16 to 20 |
//! | `row-sets` | seeded random row sets, one at a time | 24 to 28 |
//! | `steps` | seeded random steps of rings, one at a time | 28 |
//! | `hours` | the cost of a whole count in plain units and by rings, from a paired sample | 18 to 28 |
//! | `threads` | two threads against one, in wall time | 20 |
//!
//! With no part, it runs them all, which takes about 20 minutes. Variables set the rest:
//!
//! | variable | sets | default |
//! | --- | --- | --- |
//! | `SECONDS_EACH` | how long `hours` samples a board | 60 |
//! | `DRAWS` | how many row sets or steps are timed on a board | 20 |
//! | `QUEENS` | how many queens one of their colours has at least | 0 |
//! | `SEED` | which work is drawn | 0 |
//! | `KERNEL` | the kernel, where a part does not try each | the best |

use std::hint::black_box;
use std::ops::RangeInclusive;
use std::process::ExitCode;
use std::str::FromStr;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use cpu_time::ThreadTime;
use nqueens_common::{Layout, Plan, Ring, RowSet, Work, published};
use nqueens_solver::{BoardSize, Count, Counter, Kernel, Method, Task, UnitsVersion, count_parallel_with, count_with};

type Part = (&'static str, fn(&[BoardSize]), RangeInclusive<u32>);

const PARTS: [Part; 6] = [
    ("kernels", kernels, 16..=16),
    ("boards", boards, 16..=20),
    ("row-sets", row_sets, 24..=28),
    ("steps", steps, 28..=28),
    ("hours", hours, 18..=28),
    ("threads", threads, 20..=20),
];

/// Up to this N, a sample is made of whole units, whose row sets share lists.
const LARGEST_BOARD_OF_QUICK_UNITS: u32 = 23;
/// Up to this N, it has whole rings, whose windows share lists. Above it, it has single steps.
const LARGEST_BOARD_OF_QUICK_RINGS: u32 = 26;

static NEVER: AtomicBool = AtomicBool::new(false);

fn main() -> ExitCode {
    // Cargo adds flags of its own.
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let parts: Vec<_> = PARTS.iter().filter(|(name, ..)| arguments.first().is_none_or(|part| part == name)).collect();
    let sizes: Result<Vec<BoardSize>, _> = arguments.iter().skip(1).map(|n| n.parse()).collect();
    let (false, Ok(sizes)) = (parts.is_empty(), sizes) else {
        eprintln!("usage: speed [kernels|boards|row-sets|steps|hours|threads [N...]], with each N from 0 to 32");
        return ExitCode::from(2);
    };
    for (name, run, default) in parts {
        println!("\n{name} (kernel: {})", kernel().name());
        let default: Vec<_> = default.clone().map(|n| BoardSize::new(n).expect("the defaults are valid")).collect();
        run(if sizes.is_empty() { &default } else { &sizes });
    }
    ExitCode::SUCCESS
}

fn kernels(sizes: &[BoardSize]) {
    for &size in sizes {
        let baseline = time_board(size, || textbook(black_box(size.mask()), 0, 0, 0).into());
        println!("N = {size}  textbook         {baseline:9.3} s");
        for method in [Method::Prefix, Method::Colour] {
            for kernel in Kernel::available() {
                let seconds = time_board(size, || count_with(size, method, kernel));
                let name = format!("{method} {}", kernel.name());
                println!("N = {size}  {name:16} {seconds:9.3} s  {:7.1} times the textbook", baseline / seconds);
            }
        }
    }
}

/// The usual bitmask backtracker.
fn textbook(free_columns: u32, left: u32, right: u32, mut count: u64) -> u64 {
    if free_columns == 0 {
        return count + 1;
    }
    let mut free = free_columns & !(left | right);
    while free != 0 {
        let queen = free & free.wrapping_neg();
        free ^= queen;
        count = textbook(free_columns ^ queen, (left | queen) << 1, (right | queen) >> 1, count);
    }
    count
}

fn boards(sizes: &[BoardSize]) {
    for &size in sizes {
        for kernel in Kernel::available() {
            let seconds = time_board(size, || count_with(size, Method::Colour, kernel));
            println!("N = {size}  {:8} {seconds:9.3} s", kernel.name().to_string());
        }
    }
}

fn row_sets(sizes: &[BoardSize]) {
    time_each(sizes, UnitsVersion::Plain, |ring, step| {
        single(ring.size(), UnitsVersion::Plain, row_set(ring, step)).into()
    });
}

fn steps(sizes: &[BoardSize]) {
    time_each(sizes, UnitsVersion::Rings, Work::Step);
}

/// Prints the time of the work for each of some random windows, so that two builds can be compared line by line.
fn time_each(sizes: &[BoardSize], units: UnitsVersion, work_for: fn(Ring, usize) -> Work) {
    let (draws, queens): (usize, u32) = (variable("DRAWS").unwrap_or(20), variable("QUEENS").unwrap_or(0));
    for &size in sizes {
        let is_crowded = |rows: u32| rows.count_ones().max(size.get() - rows.count_ones()) >= queens;
        let windows: Vec<_> = windows(size).filter(|(ring, _)| is_crowded(ring.leader())).take(draws).collect();
        let mut counter = counter(size, units);
        let mut run =
            |&(ring, step)| time(|| counter.perform(&work_for(ring, step), &NEVER).expect("nothing sets the flag"));
        // A worker touches its memory for the first time only once, so the first few are also done beforehand.
        windows.iter().take(draws / 8).for_each(|window| _ = run(window));
        let mut sum = 0.0;
        for window @ (ring, step) in &windows {
            let (count, seconds) = run(window);
            println!("N = {size}  {:#10x} step {step:2}  {count:>20} {seconds:9.4} s", ring.leader());
            sum += seconds;
        }
        println!("N = {size}  sum {sum:.3} s");
    }
}

/// Random steps of rings, each as likely as any other. Each row set with weight is the window of one of them.
fn windows(size: BoardSize) -> impl Iterator<Item = (Ring, usize)> {
    let mut random = fastrand::Rng::with_seed(u64::from(size.get()) + 100 * variable("SEED").unwrap_or(0));
    let draws = std::iter::repeat_with(move || (random.u32(..) & size.mask(), random.usize(..size.get() as usize)));
    draws.filter_map(move |(leader, step)| {
        Some((Ring::led_by(size, leader).filter(|ring| step < ring.windows().len())?, step))
    })
}

/// The reflection of a window that has weight.
fn row_set(ring: Ring, step: usize) -> u32 {
    let (size, rows) = (ring.size(), ring.windows()[step].0);
    let swap = if size.get().is_multiple_of(2) { size.mask() } else { 0 };
    rows.min(rows ^ swap).min(size.mirror(rows)).min(size.mirror(rows) ^ swap)
}

fn hours(sizes: &[BoardSize]) {
    let budget = variable("SECONDS_EACH").unwrap_or(60.0);
    for &size in sizes {
        let mut sample = if size.get() <= LARGEST_BOARD_OF_QUICK_UNITS { by_units(size) } else { by_windows(size) };
        let (mut plain, mut rings, start) = (Vec::new(), Vec::new(), ThreadTime::now());
        while start.elapsed().as_secs_f64() < budget
            && let Some((one, other)) = sample.next()
        {
            plain.extend(one.map(|seconds| seconds / 3600.0));
            rings.push(other / 3600.0);
        }
        let gain = mean(&plain) / mean(&rings[..plain.len()]);
        // The gain's error comes from what the two of a pair do not have in common.
        let residuals: Vec<_> =
            plain.iter().zip(&rings).map(|(one, other)| mean(&plain) + one - gain * other).collect();
        let figure = |costs: &[f64]| format!("{:.5} +- {:.0}% from {}", mean(costs), percent_error(costs), costs.len());
        println!("N = {size}  core-hours: plain {}, rings {}", figure(&plain), figure(&rings));
        println!("        rings are {gain:.2} +- {:.0}% times as fast", percent_error(&residuals));
    }
}

/// What the board would take in plain units and by rings, in seconds, going by one piece of each.
type Sample = Box<dyn Iterator<Item = (Option<f64>, f64)>>;

/// Both versions are cut into equally many parts, and take turns, so that a busy spell slows both.
fn by_units(size: BoardSize) -> Sample {
    let layouts = UnitsVersion::ALL.map(|units| Layout::new(whole(size, units)));
    let parts = layouts[0].expected_units().min(layouts[1].expected_units()) as usize;
    let [plain, rings] = layouts.map(|layout| {
        let (units, mut counter) = (layout.units().collect::<Vec<_>>(), counter(size, layout.plan().units_version()));
        (0..parts).map(move |part| {
            let units = units[part * units.len() / parts..(part + 1) * units.len() / parts].iter();
            parts as f64 * time(|| units.map(|&unit| count(&mut counter, &layout.task(unit))).sum::<Count>()).1
        })
    });
    Box::new(plain.map(Some).zip(rings))
}

/// Times random windows both ways.
fn by_windows(size: BoardSize) -> Sample {
    let all = RowSet::all(size).len() as f64;
    let [mut by_row_sets, mut by_rings] = UnitsVersion::ALL.map(|units| counter(size, units));
    // From N = 30 on, time is short, and goes to the rings once their gain is known.
    let mut pairs = 0..if size.get() < 30 { usize::MAX } else { 20 };
    Box::new(windows(size).map(move |(ring, step)| {
        let [row_set, whole_ring] = [(UnitsVersion::Plain, row_set(ring, step)), (UnitsVersion::Rings, ring.leader())]
            .map(|(units, rows)| single(size, units, rows));
        let plain = pairs.next().map(|_| time(|| count(&mut by_row_sets, &row_set)).1);
        let step = match size.get() {
            ..=LARGEST_BOARD_OF_QUICK_RINGS => {
                time(|| count(&mut by_rings, &whole_ring)).1 / ring.windows().len() as f64
            }
            _ => time(|| by_rings.perform(&Work::Step(ring, step), &NEVER).expect("nothing sets the flag")).1,
        };
        (plain.map(|plain| all * plain), all * step)
    }))
}

fn threads(sizes: &[BoardSize]) {
    for &size in sizes {
        let [one, two] = [1, 2].map(|threads: usize| {
            let (threads, start) = (threads.try_into().expect("there is a thread"), Instant::now());
            let total = count_parallel_with(size, Method::Colour, kernel(), threads, &NEVER, |_| {});
            check(size, total.expect("nothing sets the flag"));
            start.elapsed().as_secs_f64()
        });
        println!("N = {size}  one thread {one:.3} s, two {two:.3} s: {:.2} times", one / two);
    }
}

/// The task of one row set, or of the ring that it leads.
fn single(size: BoardSize, units: UnitsVersion, rows: u32) -> Task {
    units.task(size, rows.into()..u64::from(rows) + 1)
}

fn whole(size: BoardSize, units: UnitsVersion) -> Plan {
    Plan::whole(size, Method::Colour).with_units_version(units).expect("the colour method has both")
}

fn variable<T: FromStr>(name: &str) -> Option<T> {
    std::env::var(name).ok().map(|text| text.parse().unwrap_or_else(|_| panic!("{name} cannot be {text}")))
}

fn kernel() -> Kernel {
    variable("KERNEL").map_or(Kernel::best(), |name| Kernel::new(name).expect("this CPU has the kernel"))
}

fn counter(size: BoardSize, units: UnitsVersion) -> Counter {
    Counter::new(kernel(), Counter::wanted_memory(&whole(size, units)))
}

fn count(counter: &mut Counter, task: &Task) -> Count {
    counter.count(task, &NEVER).expect("nothing sets the flag")
}

fn time<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = ThreadTime::now();
    (work(), start.elapsed().as_secs_f64())
}

fn time_board(size: BoardSize, work: impl FnOnce() -> Count) -> f64 {
    let (total, seconds) = time(work);
    check(size, total);
    seconds
}

fn mean(costs: &[f64]) -> f64 {
    costs.iter().sum::<f64>() / costs.len() as f64
}

/// The standard error of the mean of a sample, in percent.
fn percent_error(costs: &[f64]) -> f64 {
    let (mean, drawn) = (mean(costs), costs.len() as f64);
    let variance = costs.iter().map(|cost| (cost - mean).powi(2)).sum::<f64>() / (drawn - 1.0);
    100.0 * (variance / drawn).sqrt() / mean
}

fn check(size: BoardSize, total: Count) {
    assert!(published::total(size).is_none_or(|published| published == total), "N = {size} gave {total}");
}
