//! `nqueens audit`: joins an audit to a pool, and prints what it finds.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Context;
use nqueens_common::{Lease, Sample};
use nqueens_ledger::audit::Audit;
use nqueens_worker::{Pool, Resources, self_test_all};
use tokio::runtime::Handle;
use tracing::info;

use crate::exit::usage;
use crate::interrupt::Interrupt;
use crate::options::compute::ComputeArgs;

const DEFAULT_SAMPLE: usize = 100;
const PROGRESS_PAUSE: Duration = Duration::from_secs(10);

const EXAMPLES: &str = "\
Examples:
  nqueens audit --state run.db                                 count 100 random units again
  nqueens audit --state run.db --sample 1000 --seed 7          a sample that anyone can draw again
  nqueens audit --state run.db --against chunks.csv            compare with `export --by chunk`
  nqueens audit --state run.db --against colorsplit_n25.ckpt   or with a ColorSplit checkpoint

The ledger is only read, and may be in use. The exit status is 1 after any difference or damaged row,
and when there was nothing to compare.";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The ledger
    #[arg(long, env = "NQUEENS_STATE", value_name = "FILE")]
    state: PathBuf,
    /// Count this many units again, on another kernel where there is one [default: 100, or none with --against]
    #[arg(long, env = "NQUEENS_SAMPLE", value_name = "K", value_parser = whole_number::<usize>)]
    sample: Option<usize>,
    /// Picks the sample [default: a random one, which is printed]
    #[arg(long, env = "NQUEENS_SEED", value_name = "S", value_parser = whole_number::<u64>)]
    seed: Option<u64>,
    /// Compare with these chunk sums: an export by chunk, or a ColorSplit checkpoint
    #[arg(long, env = "NQUEENS_AGAINST", value_name = "FILE")]
    against: Option<PathBuf>,
    #[command(flatten)]
    compute: ComputeArgs,
}

pub async fn run(args: Args, interrupt: &Interrupt) -> anyhow::Result<()> {
    let resources = args.compute.resources()?;
    let size = match (args.sample, &args.against) {
        (Some(0), None) => return Err(usage("--sample 0 checks nothing without --against")),
        (None, None) => DEFAULT_SAMPLE,
        (size, _) => size.unwrap_or(0),
    };
    // All on one thread that can be abandoned: a large ledger or a full pipe must not hold up a signal.
    let audit = move || {
        let mut audit = Audit::open(&args.state)?;
        let comparison = args.against.map(|path| audit.compare(&path)).transpose()?;
        print(audit.new_findings())?;
        print(comparison)?;
        if size > 0 {
            let sample = Sample { seed: args.seed.unwrap_or_else(|| fastrand::u32(..).into()) };
            recount(&mut audit, sample, size, resources)?;
        }
        Ok(audit.conclude()?)
    };
    interrupt.blocking(audit).await
}

fn recount(audit: &mut Audit, sample: Sample, size: usize, resources: Resources) -> anyhow::Result<()> {
    let budget = resources.fit_plan(audit.plan(), 0)?;
    self_test_all(audit.plan())?;
    let mut pool = Pool::start_for(budget, audit.plan().units_version())?;
    let mut recount = audit.recount(sample, size);
    print([format!("drew the sample with --sample {size} --seed {}", sample.seed)])?;
    let mut last_line = Instant::now();
    while recount.checked() < recount.size() {
        while pool.held().len() < 2 * pool.threads()
            && let Some(lease) = recount.next_lease()
        {
            // Told to avoid AVX2, a pool on AVX-512 would take the portable kernel, which is far slower.
            pool.submit(Lease { avoid: lease.avoid.filter(|&avoid| avoid == budget.kernel.name()), ..lease });
        }
        print(recount.check(Handle::current().block_on(pool.next())?))?;
        if last_line.elapsed() >= PROGRESS_PAUSE {
            info!("recounted {} of {} units", recount.checked(), recount.size());
            last_line = Instant::now();
        }
    }
    print([recount])
}

/// After a closed pipe the audit goes on, since its exit status is the verdict.
fn print(lines: impl IntoIterator<Item = impl Display>) -> anyhow::Result<()> {
    match lines.into_iter().try_for_each(|line| writeln!(io::stdout(), "{line}")) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot print the audit"),
    }
}

fn whole_number<T: std::str::FromStr>(text: &str) -> Result<T, &'static str> {
    text.parse().map_err(|_| "it takes a whole number from 0 to 2^64 - 1")
}
