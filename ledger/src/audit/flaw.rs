//! Why a file of chunk sums cannot be read.

use std::io;
use std::path::{Path, PathBuf};

use nqueens_common::{CHUNKS, Count};

/// A kilobyte for each chunk.
pub(super) const MAX_BYTES: u64 = 4 << 20;
/// Room for each chunk 64 times over.
pub(super) const MAX_ENTRIES: usize = 1 << 18;
const KEEP_DIGITS: &str = "use the original file, or import the column as text";

/// A file of chunk sums, and what is wrong with it.
#[derive(Debug, thiserror::Error)]
#[error("cannot compare with {}: {flaw}", path.display())]
pub struct SumsError {
    path: PathBuf,
    flaw: Box<Flaw>,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Flaw {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is over {} MiB, which is too large for the sums of {CHUNKS} chunks", MAX_BYTES >> 20)]
    TooLarge,
    #[error("it has over {MAX_ENTRIES} rows, which is too many for the sums of {CHUNKS} chunks")]
    TooManyRows,
    #[error(
        "it has neither a header with the columns `chunk` and `count`, as from `nqueens export --by chunk`, \
         nor lines of `<chunk> <sum> <milliseconds> ok`; save a spreadsheet as CSV"
    )]
    UnknownForm,
    #[error("line {line} is not a JSON object with the keys `chunk` and `count`")]
    Json { line: usize },
    #[error("line {line} names the column `chunk` or `count` twice")]
    RepeatedColumn { line: usize },
    #[error("line {line} has more numbers than the header has columns; put a count with separators in quotes")]
    SplitNumber { line: usize },
    #[error("line {line}: the chunk {cell:?} is not a whole number from 0 to {}", CHUNKS - 1)]
    Chunk { line: usize, cell: String },
    #[error("line {line}: the count {cell:?} is not a whole number")]
    Count { line: usize, cell: String },
    #[error("line {line}: {cell} has been rounded to scientific notation, as spreadsheets do; {KEEP_DIGITS}")]
    Scientific { line: usize, cell: String },
    #[error(
        "line {line}: the count {saved} is the ledger's {exact} rounded to 15 digits, as spreadsheets do; {KEEP_DIGITS}"
    )]
    FifteenDigits { line: usize, saved: Count, exact: Count },
    #[error("line {line}: {cell:?} could be {} or {}; save the numbers without separators", either[0], either[1])]
    Ambiguous { line: usize, cell: String, either: [Count; 2] },
    #[error("chunk {chunk} is {} on line {}, but {} on line {}", first.count, first.line, second.count, second.line)]
    Contradiction { chunk: u32, first: Sum, second: Sum },
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Sum {
    pub(super) count: Count,
    pub(super) line: usize,
}

impl Flaw {
    pub(super) fn at(self, path: &Path) -> SumsError {
        SumsError { path: path.to_owned(), flaw: self.into() }
    }
}
