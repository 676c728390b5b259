//! The solver's speed, in CPU time. `docs/performance.md` has the figures that it gives.
//!
//! ```text
//! cargo bench -p nqueens-solver --bench speed -- [PART [N...]]
//! ```
//!
//! | part | measures | default N |
//! | --- | --- | --- |
//! | `kernels` | both methods on each kernel, beside a textbook backtracker | 16 |
//! | `boards` | whole boards by the colour method, in plain units | 16 to 20 |
//! | `ranges` | ranges of row sets at seeded random places | 22 to 28 |
//! | `hours` | the cost of a whole count, from a seeded sample of row sets | 22 to 28 |
//! | `rings` | rings against plain units, on a sample of units, or from N = 24 on of rings | 16 to 26 |
//! | `threads` | two threads against one, in wall time | 20 |
//!
//! With no part, it runs them all, which takes about half an hour.

use std::hint::black_box;
use std::ops::{Range, RangeInclusive};
use std::process::ExitCode;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use cpu_time::ThreadTime;
use nqueens_common::{Layout, Plan, PlanOptions, Ring, RowSet, published};
use nqueens_solver::{BoardSize, Count, Counter, Kernel, Method, Task, UnitsVersion, count_with};

type Part = (&'static str, fn(&[BoardSize]), RangeInclusive<u32>);

const PARTS: [Part; 6] = [
    ("kernels", kernels, 16..=16),
    ("boards", boards, 16..=20),
    ("ranges", ranges, 22..=28),
    ("hours", hours, 22..=28),
    ("rings", rings, 16..=26),
    ("threads", threads, 20..=20),
];

/// Up to this N, a sample is made of whole plain units, whose row sets share lists.
const LARGEST_BOARD_OF_QUICK_UNITS: u32 = 23;

/// How many of a ring's row sets are timed to estimate the cost of them all.
const ROW_SETS_PER_RING: usize = 3;

static NEVER: AtomicBool = AtomicBool::new(false);

fn main() -> ExitCode {
    // Cargo adds flags of its own.
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let parts: Vec<_> = PARTS.iter().filter(|(name, ..)| arguments.first().is_none_or(|part| part == name)).collect();
    let sizes: Result<Vec<BoardSize>, _> = arguments.iter().skip(1).map(|n| n.parse()).collect();
    let (false, Ok(sizes)) = (parts.is_empty(), sizes) else {
        eprintln!("usage: speed [kernels|boards|ranges|hours|rings|threads [N...]], with each N from 0 to 32");
        return ExitCode::from(2);
    };
    for (name, run, default) in parts {
        println!("\n{name} (best kernel: {})", Kernel::best().name());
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
        let layout = Layout::new(Plan::whole(size, Method::Colour));
        for kernel in Kernel::available() {
            let mut counter = Counter::new(kernel, Counter::wanted_memory(layout.plan()));
            let seconds = time_board(size, || layout.units().map(|unit| count(&mut counter, &layout.task(unit))).sum());
            println!("N = {size}  {:8} {seconds:9.3} s", kernel.name().to_string());
        }
    }
}

fn ranges(sizes: &[BoardSize]) {
    let mut sum = 0.0;
    for &size in sizes {
        let width: u64 = match size.get() {
            0..=22 => 1024,
            23..=24 => 256,
            25 => 16,
            26 => 4,
            _ => 1,
        };
        for rows in random_row_sets(size).take(4) {
            let start = rows / width * width;
            let range = start..(start + width).min(1 << size.get());
            let (count, seconds) = time(|| count_units(size, range.clone()));
            println!("N = {size}  {range:#x?}  {count:>20} {seconds:9.3} s");
            sum += seconds;
        }
    }
    println!("sum {sum:.3} s");
}

/// Counts a range as a run would: unit by unit, on one counter.
fn count_units(size: BoardSize, row_sets: Range<u64>) -> Count {
    let options = PlanOptions { n: size.get(), row_sets: Some(row_sets), ..PlanOptions::default() };
    let layout = Layout::new(Plan::try_from(options).expect("the range is on the board"));
    let mut counter = counter(size, UnitsVersion::Plain);
    layout.units().map(|unit| count(&mut counter, &layout.task(unit))).sum()
}

/// Samples whole units where they are quick, so that row sets share lists as they do in a run.
fn hours(sizes: &[BoardSize]) {
    for &size in sizes {
        let layout = Layout::new(Plan::whole(size, Method::Colour));
        let mut counter = counter(size, UnitsVersion::Plain);
        let mut cost = |task: Task| time(|| count(&mut counter, &task)).1;
        let (costs, population): (Vec<_>, _) = if size.get() <= LARGEST_BOARD_OF_QUICK_UNITS {
            (layout.units().take(256).map(|unit| cost(layout.task(unit))).collect(), layout.expected_units())
        } else {
            let sample = random_row_sets(size).take(match size.get() {
                ..=26 => 512,
                27 | 28 => 192,
                29 => 64,
                _ => 24,
            });
            (sample.map(|rows| cost(Task::RowSets(size, rows..rows + 1))).collect(), row_sets_with_weight(size))
        };
        let (drawn, hours, error) = (costs.len(), mean(&costs) * population as f64 / 3600.0, percent_error(&costs));
        let longest = costs.iter().copied().fold(0.0, f64::max);
        println!("N = {size}  {hours:12.3} core-hours +- {error:2.0}%  {drawn} drawn, the longest {longest:.3} s");
    }
}

fn rings(sizes: &[BoardSize]) {
    for &size in sizes {
        let plan = Plan::whole(size, Method::Colour).with_units_version(UnitsVersion::Rings);
        let layout = Layout::new(plan.expect("the colour method has rings"));
        let (costs, population, plain) =
            if size.get() <= LARGEST_BOARD_OF_QUICK_UNITS { sample_ring_units(&layout) } else { sample_rings(size) };
        let (seconds, units) = (mean(&costs) * population, layout.expected_units());
        let (error, drawn, longest) = (percent_error(&costs), costs.len(), costs.iter().copied().fold(0.0, f64::max));
        println!("N = {size}  {:12.4} core-hours +- {error:2.0}%", seconds / 3600.0);
        println!("        {:.2} times as fast as plain units", plain / seconds);
        println!("        {units} units of {:.4} s", seconds / units as f64);
        println!("        {drawn} drawn, the longest {longest:.4} s");
    }
}

/// The seconds of each unit of a sample, the number of units, and an estimate for the board by plain units.
/// Whole units share lists as they do in a run. The two versions take turns, so that a busy spell slows both.
fn sample_ring_units(rings: &Layout) -> (Vec<f64>, f64, f64) {
    let size = rings.plan().size();
    let plain = Layout::new(Plan::whole(size, Method::Colour));
    let (mut by_rings, mut by_units) = (counter(size, UnitsVersion::Rings), counter(size, UnitsVersion::Plain));
    let (mut costs, mut plain_costs) = (Vec::new(), Vec::new());
    for (ring_unit, plain_unit) in rings.units().zip(plain.units()).take(if size.get() <= 20 { 4096 } else { 256 }) {
        costs.push(time(|| count(&mut by_rings, &rings.task(ring_unit))).1);
        plain_costs.push(time(|| count(&mut by_units, &plain.task(plain_unit))).1);
    }
    (costs, rings.expected_units() as f64, mean(&plain_costs) * plain.expected_units() as f64)
}

/// The same for single rings, each against a few of the row sets that it stands for.
fn sample_rings(size: BoardSize) -> (Vec<f64>, f64, f64) {
    let (mut by_rings, mut by_units) = (counter(size, UnitsVersion::Rings), counter(size, UnitsVersion::Plain));
    let (mut costs, mut plain) = (Vec::new(), Vec::new());
    let mut random = fastrand::Rng::with_seed(0);
    let turns = match size.get() {
        ..=25 => 256,
        26..=28 => 64,
        29 => 24,
        _ => 4,
    };
    for ring in random_rings(size).take(turns) {
        costs.push(time(|| count(&mut by_rings, &single(size, UnitsVersion::Rings, ring.leader()))).1);
        let members = plain_row_sets(ring);
        let cost = |&rows: &u32| time(|| count(&mut by_units, &single(size, UnitsVersion::Plain, rows))).1;
        let drawn: Vec<_> = random.choose_multiple(&members, ROW_SETS_PER_RING).into_iter().map(cost).collect();
        plain.push(mean(&drawn) * members.len() as f64);
    }
    let all_rings = (0..=size.mask()).filter(|&rows| Ring::led_by(size, rows).is_some()).count() as f64;
    (costs, all_rings, mean(&plain) * all_rings)
}

/// The members of `ring` that plain units count.
fn plain_row_sets(ring: Ring) -> Vec<u32> {
    let size = ring.size();
    let swap = if size.get().is_multiple_of(2) { size.mask() } else { 0 };
    let least = |rows: u32| rows.min(rows ^ swap);
    ring.windows().into_iter().map(|(rows, _)| least(rows).min(least(size.mirror(rows)))).collect()
}

fn threads(sizes: &[BoardSize]) {
    for &size in sizes {
        let [one, two] = [1, 2].map(|threads| wall_seconds(size, threads));
        println!("N = {size}  one thread {one:.3} s, two {two:.3} s: {:.2} times", one / two);
    }
}

fn wall_seconds(size: BoardSize, threads: usize) -> f64 {
    let layout = Layout::new(Plan::whole(size, Method::Colour));
    let units = Mutex::new(layout.units());
    let next_unit = || units.lock().expect("no thread panics").next();
    let work = || {
        let mut counter = counter(size, UnitsVersion::Plain);
        std::iter::from_fn(next_unit).map(|unit| count(&mut counter, &layout.task(unit))).sum::<Count>()
    };
    let start = Instant::now();
    let total = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        threads.into_iter().map(|thread| thread.join().expect("no thread panics")).sum()
    });
    check(size, total);
    start.elapsed().as_secs_f64()
}

/// Row sets that have weight, each as likely as any other.
fn random_row_sets(size: BoardSize) -> impl Iterator<Item = u64> {
    let mut random = fastrand::Rng::with_seed(size.get().into());
    let any = std::iter::repeat_with(move || random.u32(..) & size.mask());
    any.filter(move |&rows| RowSet::new(size, rows).weight() > 0).map(u64::from)
}

/// Rings, each as likely as any other.
fn random_rings(size: BoardSize) -> impl Iterator<Item = Ring> {
    let mut random = fastrand::Rng::with_seed(size.get().into());
    std::iter::repeat_with(move || random.u32(..) & size.mask()).filter_map(move |rows| Ring::led_by(size, rows))
}

/// The task of one row set, or of the ring that it leads.
fn single(size: BoardSize, units: UnitsVersion, rows: u32) -> Task {
    units.task(size, rows.into()..u64::from(rows) + 1)
}

fn row_sets_with_weight(size: BoardSize) -> u64 {
    (0..=size.mask()).filter(|&rows| RowSet::new(size, rows).weight() > 0).count() as u64
}

fn counter(size: BoardSize, units: UnitsVersion) -> Counter {
    let plan = Plan::whole(size, Method::Colour).with_units_version(units).expect("the colour method has both");
    Counter::new(Kernel::best(), Counter::wanted_memory(&plan))
}

fn count(counter: &mut Counter, task: &Task) -> Count {
    counter.count(task, &NEVER).expect("nothing sets the flag")
}

fn time(work: impl FnOnce() -> Count) -> (Count, f64) {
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
