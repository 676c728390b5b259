//! Estimates what a count will cost, by timing some of it on this machine.
//!
//! It knows nothing of any kernel's speed. It [climbs](climb) through smaller boards, which tell how to sample the
//! wanted one: by whole units, or by [pieces](piece) of them. If even those are too slow, it samples the largest board
//! that there is time for, and extrapolates.
//!
//! Every error here is the natural logarithm of a factor: 0.15 is about 16% either way.

mod climb;
mod costs;
mod effort;
pub(crate) mod outcome;
mod piece;
mod recount;
mod sampling;

use std::time::{Duration, Instant};

use anyhow::Context;
use nqueens_common::{BoardSize, Layout, Method, Plan};

use self::climb::{Timed, boards_up_to};
use self::effort::Effort;
use self::outcome::{Estimate, Recount};
use self::piece::row_sets;
use self::sampling::Sampler;
use crate::limits::budget::Budget;

/// No smaller board is begun after this time, which keeps an estimate within a minute, unless it is given longer.
const LAST_START: Duration = Duration::from_secs(10);
/// How long it takes to see that pieces are too large.
const PROBE: Duration = Duration::from_millis(1200);
/// How long the usual kernel is timed for a comparison, unless there is time to spare.
const COMPARISON: Duration = Duration::from_millis(500);
/// How far the ratio of two kernels' speeds differs from board to board.
const RECOUNT_ERROR: f64 = 0.25;
/// How far the row sets of a slice differ in cost from those of the whole board.
const SLICE_ERROR: f64 = 1.0;

/// Estimates a run of `plan` with `--verify`, with all of `budget`'s threads busy. It samples for `time`, or else
/// until it has a rough figure.
///
/// `observer` is told now and then which board is being timed, and what a first count of that seems to cost.
pub fn estimate(
    plan: &Plan,
    verify_percent: f64,
    budget: Budget,
    time: Option<Duration>,
    observer: &dyn Fn(BoardSize, Estimate),
) -> anyhow::Result<(Estimate, Option<Recount>)> {
    let survey = Survey { plan, sampler: Sampler { budget, observer }, time, started: Instant::now() };
    let comparison = time.map_or(COMPARISON, |time| (time / 100).min(10 * COMPARISON));
    let recount = (verify_percent > 0.0).then(|| recount::compare_kernels(plan, budget, comparison)).transpose()?;
    let is_like_smaller_boards = plan.method() == Method::Colour || *plan == plan.whole_board(plan.size());
    let once = if is_like_smaller_boards { survey.by_climbing()? } else { survey.by_probing()? };
    let once = once.context(
        "too little was counted to estimate from: give a longer --sample-for, or try when this machine is less busy",
    )?;

    let extra = recount.map_or(0.0, |recount| verify_percent / 100.0 * recount.cost);
    let error = once.error_factor.ln().hypot(RECOUNT_ERROR * extra / (1.0 + extra));
    Ok((Estimate { cpu_seconds: once.cpu_seconds * (1.0 + extra), error_factor: error.exp(), ..once }, recount))
}

/// Shares the time out among the samples of one estimate.
struct Survey<'a> {
    plan: &'a Plan,
    sampler: Sampler<'a>,
    time: Option<Duration>,
    started: Instant,
}

impl Survey<'_> {
    fn by_climbing(&self) -> anyhow::Result<Option<Estimate>> {
        let (size, method, layout) = (self.plan.size(), self.plan.method(), Layout::new(self.plan.clone()));
        let whole = |board| Layout::new(self.plan.whole_board(board));
        let expected = |timed: Option<Timed>, board| timed.map_or(0.0, |it| it.extrapolate(method, board).cpu_seconds);
        // Prefixes can be cut as small as it takes, but row sets cannot.
        let has_room = |effort: Effort, timed, board| {
            let row_set = || expected(timed, board) / row_sets(&whole(board)).max(1.0);
            method == Method::Prefix || effort.has_room_for(row_set(), self.sampler.budget.threads)
        };
        let sample = |effort, timed, board| -> anyhow::Result<_> {
            let estimate = self.sampler.sample(&whole(board), expected(timed, board), effort)?;
            Ok(estimate.map(|estimate| Timed(board, estimate)))
        };

        let mut timed = None;
        for board in boards_up_to(size).filter(|&board| board != size) {
            let Some(effort) = self.on_the_way(Effort::QUICK).filter(|&it| has_room(it, timed, board)) else { break };
            let Some(next) = sample(effort, timed, board)? else { break };
            timed = Some(next);
        }
        let share = if self.plan.is_part() { row_sets(&layout) / row_sets(&whole(size)).max(1.0) } else { 1.0 };
        let effort = self.last_effort();
        let mut ahead = boards_up_to(size).filter(|&board| timed.is_none_or(|Timed(last, _)| board >= last));
        // A slice may be far quicker than its share of the board, so it is always tried.
        match ahead.rfind(|&board| self.plan.is_slice() || has_room(effort, timed, board)) {
            Some(board) if board == size => {
                if let Some(estimate) = self.sampler.sample(&layout, share * expected(timed, size), effort)? {
                    return Ok(Some(estimate));
                }
            }
            Some(board) => timed = sample(effort, timed, board)?.or(timed),
            None => {}
        }
        Ok(timed.map(|timed| timed.extrapolate(method, size)).map(|board| Estimate {
            cpu_seconds: share * board.cpu_seconds,
            error_factor: board.error_factor.ln().hypot(unlikeness(&layout)).exp(),
            ..board
        }))
    }

    /// Smaller boards say nothing of a slice of prefixes. But these can be cut as small as it takes.
    fn by_probing(&self) -> anyhow::Result<Option<Estimate>> {
        let (layout, mut halvings) = (Layout::new(self.plan.clone()), 0);
        while let Some(effort) = self.on_the_way(Effort::QUICK.within(PROBE)) {
            if let Some(rough) = self.sampler.sample_pieces(&layout, halvings, effort)? {
                return Ok(self.sampler.sample(&layout, rough.cpu_seconds, self.last_effort())?.or(Some(rough)));
            }
            halvings += 4;
        }
        Ok(None)
    }

    /// `effort`, for a sample that only prepares the last one, unless it is too late for that.
    fn on_the_way(&self, effort: Effort) -> Option<Effort> {
        let time = self.time.unwrap_or(Duration::MAX);
        (self.started.elapsed() <= LAST_START.min(time / 3)).then(|| effort.within(time / 8))
    }

    fn last_effort(&self) -> Effort {
        self.time.map_or(Effort::THOROUGH, |time| Effort::lasting(time.saturating_sub(self.started.elapsed())))
    }
}

/// The error of taking the units of `part` for a fair sample of its board.
fn unlikeness(part: &Layout) -> f64 {
    match part.plan() {
        plan if plan.is_slice() => SLICE_ERROR,
        plan if plan.is_part() => (2.0 / (part.expected_units() as f64).sqrt()).min(SLICE_ERROR),
        _ => 0.0,
    }
}
