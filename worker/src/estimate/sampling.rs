//! Times the first units of a layout, which its scrambled order makes a fair sample.

use std::thread::sleep;
use std::time::{Duration, Instant};

use nqueens_common::{BoardSize, Layout, Lease, UnitId};

use super::costs::Costs;
use super::effort::Effort;
use super::outcome::Estimate;
use super::piece::{Piece, pieces};
use crate::limits::budget::Budget;
use crate::pool::Pool;

/// The fewest pieces that make a usable sample.
const FEWEST_PIECES: usize = 6;
const POLL: Duration = Duration::from_millis(5);
/// How often the observer is told.
const NEWS: Duration = Duration::from_millis(500);
/// Enough to keep a thread busy from one poll to the next, except on boards that take a few milliseconds in all.
const QUEUED_PER_THREAD: usize = 32;

pub(super) struct Sampler<'a> {
    pub(super) budget: Budget,
    /// Is told which board is being timed, and what it seems to cost so far.
    pub(super) observer: &'a dyn Fn(BoardSize, Estimate),
}

impl Sampler<'_> {
    /// The cost of `layout`, unless its pieces are too slow.
    pub(super) fn sample(
        &self,
        layout: &Layout,
        expected_seconds: f64,
        effort: Effort,
    ) -> anyhow::Result<Option<Estimate>> {
        let halvings = effort.halvings(expected_seconds, layout.expected_units(), self.budget.threads);
        self.sample_pieces(layout, halvings, effort)
    }

    /// The same, where a piece is a unit that is halved `halvings` times.
    pub(super) fn sample_pieces(
        &self,
        layout: &Layout,
        halvings: u32,
        effort: Effort,
    ) -> anyhow::Result<Option<Estimate>> {
        let (mut pool, all_units) = (Pool::start(self.budget)?, layout.expected_units());
        let (mut pieces, mut weights) = (pieces(layout, halvings), Vec::new());
        let (mut costs, mut reports) = (Costs::default(), Vec::new());
        let (started, mut told, mut is_enough) = (Instant::now(), Instant::now(), false);
        while started.elapsed() < effort.longest + effort.grace {
            while !is_enough
                && pool.held().len() < QUEUED_PER_THREAD * pool.threads()
                && let Some(Piece { work, weight }) = pieces.next()
            {
                costs.are_guesses |= halvings > 0;
                pool.submit(Lease {
                    unit: UnitId(weights.len() as u64),
                    task: work,
                    kernel: self.budget.kernel.name(),
                });
                weights.push(weight);
            }
            if pool.held().len() == 0 {
                break;
            }
            sleep(POLL);
            pool.collect(&mut reports)?;
            costs
                .seconds
                .extend(reports.drain(..).map(|report| report.cpu.as_secs_f64() * weights[report.unit.0 as usize]));
            let elapsed = started.elapsed();
            let is_good =
                || elapsed >= effort.shortest && costs.seconds.len() >= effort.pieces && costs.error() <= effort.error;
            if !is_enough && (elapsed >= effort.longest || is_good()) {
                is_enough = true;
                pool.cancel_queued();
            }
            if told.elapsed() >= NEWS && costs.seconds.len() >= FEWEST_PIECES {
                (self.observer)(layout.plan().size(), costs.estimate(all_units));
                told = Instant::now();
            }
        }
        let finished = costs.seconds.len();
        // A piece that was cut short is taken to have been half done.
        let cut_short = pool.cut_short()?;
        costs.seconds.extend(cut_short.iter().map(|(piece, cpu)| 2.0 * cpu.as_secs_f64() * weights[piece.0 as usize]));
        // Those are guesses, and must not outnumber the others.
        let is_sample = finished >= FEWEST_PIECES && 2 * finished >= costs.seconds.len();
        // If any cost is a guess, the plan was not fully counted, even if every unit was begun.
        costs.are_guesses |= finished < costs.seconds.len() && costs.seconds.len() as u64 >= all_units;
        let is_counted = !costs.are_guesses && finished as u64 == all_units;
        Ok((is_sample || is_counted).then(|| costs.estimate(all_units)))
    }
}
