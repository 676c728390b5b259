//! Lists a quarter's placements, one column set after another, for both joins.
//!
//! A placement is a *head*, on the first rows, with a *tail* on the others. Those are few enough to keep, so listing is
//! a small join itself, and needs no search.
//!
//! ```text
//! for each column set, and each way to divide its columns between head and tail:
//!     test each head against a register of tails at a time, and keep the pairs that share no diagonal
//! ```

use std::ops::{ControlFlow, Range};
use std::sync::atomic::AtomicBool;

use super::code::{Code, MAX_BYTES};
use super::parts::{Parts, Squares};
use crate::cancel::{Cancelled, check_cancel};
use crate::colour::bits::{apart, first_lanes, ones};
use crate::colour::cells::quarter::{Columns, Diagonals, Row};
use crate::colour::cells::side::Side;
use crate::simd::ops::{MAX_LANES, Register, Simd};

/// Longer tails would be too many to keep.
const MAX_TAIL_ROWS: usize = 5;

/// The most placements that are handed over at a time.
const CHUNK: usize = 4096;

/// Heads and tails are prepared for so many ways to divide a set at a time.
const CHOICES_PER_STEP: usize = 32;

/// What a placement is given as, in a low and a high word.
#[derive(Clone, Copy)]
pub(crate) enum Form<'a> {
    /// Its code. The high word means nothing if a code takes one.
    Codes,
    /// The union of this over its squares.
    Diagonals(&'a dyn Fn(Row, usize) -> Diagonals),
}

/// Where a listing goes on.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Cursor {
    /// The index of a column set.
    pub(crate) set: usize,
    /// How many of its placements have been taken.
    pub(crate) taken: usize,
}

/// The low words and the high words of some placements.
pub(crate) type Chunk<'a> = [&'a [u32]; 2];

/// The memory that listing works in.
pub(crate) struct Placements {
    heads: Parts,
    tails: Parts,
    /// Of the column set in hand: subset `i` has the members that the bits of `i` number.
    subsets: [Columns; 1 << (2 * MAX_BYTES)],
    chunk: [[u32; CHUNK + MAX_LANES]; 2],
}

impl Placements {
    pub(crate) fn new() -> Box<Self> {
        let (heads, tails) = Default::default();
        Box::new(Self { heads, tails, subsets: [0; _], chunk: [[0; _]; 2] })
    }

    /// Offers the placements of `side`, `from` a cursor on. `take` gets a column set's index with some of them, and
    /// returns how many it has room for. If that is not all, this returns where to go on.
    pub(crate) fn list(
        &mut self,
        simd: impl Simd,
        side: &Side,
        form: Form<'_>,
        from: Cursor,
        cancel: &AtomicBool,
        take: &mut dyn FnMut(usize, Chunk) -> usize,
    ) -> Result<Option<Cursor>, Cancelled> {
        let (rows, columns) = (side.quarter.rows(), side.quarter.column_count());
        assert!(rows.len() <= 2 * MAX_BYTES, "the bound rules out longer quarters");
        let square = |row: Row, column| match form {
            _ if column >= columns => 0,
            Form::Codes => row.diagonals(column),
            Form::Diagonals(of_square) => of_square(row, column),
        };
        let squares: Vec<Squares> = rows.iter().map(|&row| std::array::from_fn(|column| square(row, column))).collect();
        let tail_rows = (rows.len() / 2 + 2).min(MAX_TAIL_ROWS).min(rows.len());
        let (head, tail) = squares.split_at(rows.len() - tail_rows);
        self.heads.reset(head, side.quarter.columns());
        self.tails.reset(tail, side.quarter.columns());
        let choices: Vec<u16> =
            (0..1 << rows.len()).filter(|it: &u16| it.count_ones() as usize == head.len()).collect();

        for (index, &set) in side.sets.iter().enumerate().skip(from.set).filter(|&(_, &set)| !side.is_blank(set)) {
            check_cancel(cancel)?;
            let (resume, mut passed) = (if index == from.set { from.taken } else { 0 }, 0);
            let offer = &mut |chunk: Chunk| {
                let (len, skipped) = (chunk[0].len(), resume.saturating_sub(passed).min(chunk[0].len()));
                let done = skipped + take(index, chunk.map(|words| &words[skipped..]));
                passed += done;
                if done == len { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            };
            let listed = match (form, side.quarter.code_width()) {
                (Form::Codes, 1) => self.pair_up::<_, 1, 1>(simd, set, &choices, tail_rows, offer),
                (Form::Codes, _) => self.pair_up::<_, 2, 3>(simd, set, &choices, tail_rows, offer),
                (Form::Diagonals(_), _) if head.len() < 3 => {
                    self.pair_up::<_, 0, 1>(simd, set, &choices, tail_rows, offer)
                }
                (Form::Diagonals(_), _) => self.pair_up::<_, 0, 3>(simd, set, &choices, tail_rows, offer),
            };
            if listed.is_break() {
                return Ok(Some(Cursor { set: index, taken: passed }));
            }
        }
        Ok(None)
    }

    /// Offers the placements on `set`, as codes of `WIDTH` words, or as diagonals if that is 0. Each of the `choices`
    /// numbers the members that go to a head. It takes so many `HEADS` at a time: short quarters have too few for more
    /// than one.
    fn pair_up<S: Simd, const WIDTH: usize, const HEADS: usize>(
        &mut self,
        simd: S,
        set: Columns,
        choices: &[u16],
        tail_rows: usize,
        offer: &mut dyn FnMut(Chunk) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Self { heads, tails, subsets, chunk } = self;
        simd.enter(
            #[inline(always)]
            move || {
                for (member, column) in ones(set).enumerate() {
                    let (without, with) = subsets.split_at_mut(1 << member);
                    with.iter_mut().zip(without).for_each(|(with, without)| *with = *without | 1 << column);
                }
                let mut count = 0;
                for choices in choices.chunks(CHOICES_PER_STEP) {
                    let of_heads = choices.iter().map(|&choice| subsets[usize::from(choice) % subsets.len()]);
                    heads.prepare(simd, of_heads.clone());
                    tails.prepare(simd, of_heads.clone().map(|columns| set ^ columns));
                    for (columns, soon) in of_heads.clone().zip(of_heads.cycle().skip(3)) {
                        if HEADS > 1 {
                            tails.prefetch(simd, set ^ soon);
                        }
                        let (mut span, of_tails) = (heads.span(columns), tails.span(set ^ columns));
                        while !span.is_empty() {
                            if count > CHUNK / 2 {
                                std::hint::cold_path();
                                offer([&chunk[0][..count], &chunk[1][..count]])?;
                                count = 0;
                            }
                            let some = Head::load::<HEADS>(simd, heads, span.clone(), tail_rows);
                            count = append::<S, WIDTH>(simd, &some, tails, of_tails.clone(), chunk, count);
                            span.start += HEADS;
                        }
                    }
                }
                offer([&chunk[0][..count], &chunk[1][..count]])
            },
        )
    }
}

/// A head in every lane.
#[derive(Clone, Copy)]
struct Head<S: Simd> {
    diagonals: [S::Register; 2],
    /// With room for a tail's.
    code: Code,
    /// All lanes, or none if it only fills up a step.
    lanes: u32,
}

impl<S: Simd> Head<S> {
    /// The first heads of `span`.
    #[inline(always)]
    fn load<const COUNT: usize>(simd: S, heads: &Parts, span: Range<usize>, tail_rows: usize) -> [Self; COUNT] {
        let [low, high, codes] = heads.words().map(|words| &words[span.start..][..COUNT]);
        let mut some = [Self { diagonals: [simd.splat(0); 2], code: 0, lanes: 0 }; COUNT];
        for (at, head) in some.iter_mut().enumerate() {
            let (diagonals, code) =
                ([simd.splat(low[at]), simd.splat(high[at])], Code::from(codes[at]) << (4 * tail_rows));
            *head = Self { diagonals, code, lanes: if at < span.len() { !0 } else { 0 } };
        }
        some
    }
}

/// Writes the placements that `heads` make with a `span` of `tails` to `chunk`, from `count` on. Returns their end.
#[inline(always)]
fn append<S: Simd, const WIDTH: usize>(
    simd: S,
    heads: &[Head<S>],
    tails: &Parts,
    Range { start: mut at, end }: Range<usize>,
    chunk: &mut [[u32; CHUNK + MAX_LANES]; 2],
    mut count: usize,
) -> usize {
    let ([lows, highs, codes], [low, high]) = (tails.words(), chunk);
    while at < end {
        let (tail, tail_code) = ([simd.load(&lows[at..]), simd.load(&highs[at..])], simd.load(&codes[at..]));
        for head in heads {
            let lanes = apart(head.diagonals, tail) & first_lanes::<S>(end - at) & head.lanes;
            // `% CHUNK` never wraps, as a set has 120 tails at most. It removes the bounds checks.
            let (low, high) = (&mut low[count % CHUNK..], &mut high[count % CHUNK..]);
            if WIDTH == 0 {
                head.diagonals[0].or(tail[0]).compress(lanes).store(low);
                head.diagonals[1].or(tail[1]).compress(lanes).store(high);
            } else {
                simd.splat(head.code as u32).or(tail_code).compress(lanes).store(low);
            }
            if WIDTH == 2 {
                simd.splat((head.code >> 32) as u32).store(high);
            }
            count += lanes.count_ones() as usize;
        }
        at += S::LANES;
    }
    count
}
