//! What to count, and by which method.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::{BoardSize, Shard, SizeError, UnitsVersion, unit_size};

/// How many chunks the row sets of a board are published in.
pub const CHUNKS: u32 = 1 << CHUNK_BITS;
const CHUNK_BITS: u32 = 12;

/// A way to count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Multiplies the placements on the two colours of squares.
    Colour,
    /// Backtracks below each placement of the first rows.
    Prefix,
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Colour => "colour",
            Self::Prefix => "prefix",
        })
    }
}

/// A plan as it is typed: not yet checked. The default is the whole empty board.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PlanOptions {
    /// The side of the board.
    pub n: u32,
    /// When absent, the method that the other options imply, else colour.
    pub method: Option<Method>,
    /// What the colour method's units are made of.
    pub units: UnitsVersion,
    /// The rows of a prefix, below `first_rows`. When absent, chosen from `n`.
    pub prefix_rows: Option<u32>,
    /// A slice: only the solutions that begin with these columns.
    pub first_rows: Vec<u32>,
    /// A slice: only these row sets.
    pub row_sets: Option<Range<u64>>,
    /// Only this part.
    pub shard: Option<Shard>,
}

/// Why options make no plan.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PlanError {
    /// There is no such board.
    #[error(transparent)]
    Size(#[from] SizeError),
    /// The options belong to different methods.
    #[error(
        "--method prefix, --prefix-rows and --first-rows contradict --method colour, --row-sets and --chunk: \
         use the options of one method"
    )]
    MixedMethods,
    /// A column of the first rows is not on the board.
    #[error("--first-rows: column {0} is off a board of size {1}; columns count from 0")]
    ColumnOffBoard(u32, BoardSize),
    /// There are more first rows than rows.
    #[error("--first-rows names {0} rows, but the board has {1}")]
    TooManyRows(usize, BoardSize),
    /// The range of row sets is reversed or too long.
    #[error("--row-sets {:#x}..{:#x} must have LO <= HI <= 2^{}", .0.start, .0.end, .1)]
    RowSets(Range<u64>, BoardSize),
    /// There is no such chunk.
    #[error("there is no chunk {0} at N = {1}: --chunk is 0 to 4095, for N of 12 or more")]
    Chunk(u32, BoardSize),
    /// Prefixes have no rings.
    #[error("--rings belongs to the colour method, and contradicts --method prefix, --prefix-rows and --first-rows")]
    RingsOfPrefixes,
}

/// What to count. It is always valid, and has every default filled in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    size: BoardSize,
    pub(crate) terms: Terms,
    shard: Option<Shard>,
}

/// What a plan sums over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Terms {
    RowSets { slice: Option<Range<u64>> },
    Rings { slice: Option<Range<u64>> },
    Prefixes { first_rows: Vec<u32>, rows: u32 },
}

/// Says which results belong together: a hash of a plan without its shard, and of its [`UnitsVersion`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RunId(pub u64);

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl Plan {
    /// The plan that counts a whole board in plain units.
    pub fn whole(size: BoardSize, method: Method) -> Self {
        Self::try_from(PlanOptions { n: size.get(), method: Some(method), ..PlanOptions::default() })
            .expect("either method counts any board")
    }

    /// The row sets of a chunk.
    pub fn chunk_row_sets(size: BoardSize, chunk: u32) -> Result<Range<u64>, PlanError> {
        match size.get().checked_sub(CHUNK_BITS) {
            Some(bits) if chunk < CHUNKS => Ok(u64::from(chunk) << bits..u64::from(chunk + 1) << bits),
            _ => Err(PlanError::Chunk(chunk, size)),
        }
    }

    /// The side of the board.
    pub fn size(&self) -> BoardSize {
        self.size
    }

    /// The method that counts it.
    pub fn method(&self) -> Method {
        match self.terms {
            Terms::RowSets { .. } | Terms::Rings { .. } => Method::Colour,
            Terms::Prefixes { .. } => Method::Prefix,
        }
    }

    /// What its units are made of.
    pub fn units_version(&self) -> UnitsVersion {
        match self.terms {
            Terms::RowSets { .. } | Terms::Prefixes { .. } => UnitsVersion::Plain,
            Terms::Rings { .. } => UnitsVersion::Rings,
        }
    }

    /// The same board, slice and shard, in other units. Only a whole board is sure to keep its count.
    ///
    /// # Errors
    ///
    /// If the prefix method is asked for rings.
    pub fn with_units_version(&self, units: UnitsVersion) -> Result<Self, PlanError> {
        Self::try_from(PlanOptions { units, ..self.clone().into() })
    }

    /// The plan that a new run takes when no flag names its units. A slice stays as it is, as rings change its count.
    pub fn in_faster_units(&self) -> Self {
        let faster = self.with_units_version(UnitsVersion::faster(self.size));
        faster.ok().filter(|_| !self.is_slice()).unwrap_or_else(|| self.clone())
    }

    /// The whole of a board of `size`, by the same method and in the same units.
    pub fn whole_board(&self, size: BoardSize) -> Self {
        Self::whole(size, self.method()).with_units_version(self.units_version()).expect("any board has these units")
    }

    /// The shard, if the plan is one.
    pub fn shard(&self) -> Option<Shard> {
        self.shard
    }

    /// The same run, with another shard of it or all of it.
    pub fn with_shard(&self, shard: Option<Shard>) -> Self {
        Self { shard, ..self.clone() }
    }

    /// Whether this is a slice or a shard, whose count is not the board's.
    pub fn is_part(&self) -> bool {
        self.shard.is_some() || self.is_slice()
    }

    /// Whether it counts only some row sets, or only the solutions that begin with some rows.
    pub fn is_slice(&self) -> bool {
        match &self.terms {
            Terms::RowSets { slice } | Terms::Rings { slice } => slice.is_some(),
            Terms::Prefixes { first_rows, .. } => !first_rows.is_empty(),
        }
    }

    /// The identity that all shards of this plan share.
    pub fn run_id(&self) -> RunId {
        RunId(xxh3_64(format!("{} {}", self.units_version().number(), self.with_shard(None).name()).as_bytes()))
    }

    /// A name that no other plan has, fit for a file. Run identities hash it, so it never changes.
    pub fn name(&self) -> String {
        let ends = |slice: &Range<u64>| format!("-{:#x}-{:#x}", slice.start, slice.end);
        let size = self.size;
        let mut name = match &self.terms {
            Terms::RowSets { slice } => format!("{size}-colour{}", slice.as_ref().map_or(String::new(), ends)),
            Terms::Rings { slice } => format!("{size}-rings{}", slice.as_ref().map_or(String::new(), ends)),
            Terms::Prefixes { first_rows, rows } if first_rows.is_empty() => format!("{size}-prefix-{rows}"),
            Terms::Prefixes { first_rows, rows } => format!("{size}-prefix-{rows}-first-{}", join(first_rows, "_")),
        };
        if let Some(shard) = self.shard {
            name += &format!("-shard-{shard}").replace('/', "-of-");
        }
        name
    }
}

/// The arguments that ask `count` or `coordinator` for this plan.
impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} --method {}", self.size, self.method())?;
        match &self.terms {
            Terms::RowSets { .. } if self.in_faster_units() != *self => f.write_str(" --no-rings")?,
            Terms::RowSets { .. } => {}
            Terms::Rings { .. } => f.write_str(" --rings")?,
            Terms::Prefixes { rows, .. } => write!(f, " --prefix-rows {rows}")?,
        }
        let PlanOptions { first_rows, row_sets, .. } = self.clone().into();
        if !first_rows.is_empty() {
            write!(f, " --first-rows {}", join(&first_rows, ","))?;
        }
        if let Some(Range { start, end }) = row_sets {
            write!(f, " --row-sets {start:#x}..{end:#x}")?;
        }
        self.shard.map_or(Ok(()), |shard| write!(f, " --shard {shard}"))
    }
}

fn join(columns: &[u32], separator: &str) -> String {
    let columns: Vec<_> = columns.iter().map(u32::to_string).collect();
    columns.join(separator)
}

impl TryFrom<PlanOptions> for Plan {
    type Error = PlanError;

    fn try_from(options: PlanOptions) -> Result<Self, PlanError> {
        let size = BoardSize::new(options.n)?;
        let prefix =
            options.method == Some(Method::Prefix) || options.prefix_rows.is_some() || !options.first_rows.is_empty();
        let colour = options.method == Some(Method::Colour) || options.row_sets.is_some();
        let terms = match (prefix, options.units, options.row_sets) {
            (true, ..) if colour => return Err(PlanError::MixedMethods),
            (true, UnitsVersion::Rings, _) => return Err(PlanError::RingsOfPrefixes),
            (true, UnitsVersion::Plain, _) => Terms::prefixes(size, options.first_rows, options.prefix_rows)?,
            (false, _, Some(slice)) if slice.start > slice.end || slice.end > 1 << size.get() => {
                return Err(PlanError::RowSets(slice, size));
            }
            (false, UnitsVersion::Plain, slice) => Terms::RowSets { slice },
            (false, UnitsVersion::Rings, slice) => Terms::Rings { slice },
        };
        Ok(Self { size, terms, shard: options.shard })
    }
}

impl Terms {
    fn prefixes(size: BoardSize, first_rows: Vec<u32>, rows: Option<u32>) -> Result<Self, PlanError> {
        if let Some(&column) = first_rows.iter().find(|&&column| column >= size.get()) {
            return Err(PlanError::ColumnOffBoard(column, size));
        }
        if first_rows.len() > size.get() as usize {
            return Err(PlanError::TooManyRows(first_rows.len(), size));
        }
        let open_rows = size.get() - first_rows.len() as u32;
        let rows = rows
            .unwrap_or_else(|| unit_size::default_prefix_rows(size, open_rows))
            .min(unit_size::MAX_PREFIX_ROWS)
            .min(open_rows);
        Ok(Self::Prefixes { first_rows, rows })
    }
}

impl From<Plan> for PlanOptions {
    fn from(plan: Plan) -> Self {
        let (method, units) = (Some(plan.method()), plan.units_version());
        let whole = Self { n: plan.size.get(), method, units, shard: plan.shard, ..Self::default() };
        match plan.terms {
            Terms::RowSets { slice } | Terms::Rings { slice } => Self { row_sets: slice, ..whole },
            Terms::Prefixes { first_rows, rows } => Self { prefix_rows: Some(rows), first_rows, ..whole },
        }
    }
}
