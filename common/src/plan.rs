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
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlanOptions {
    /// The side of the board.
    pub n: u32,
    /// When absent, the method that the other options imply, else colour.
    pub method: Option<Method>,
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
#[non_exhaustive]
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
    /// Rings do not add up to chunks.
    #[error("--rings contradicts --chunk, since a ring runs through many chunks: slice it with --row-sets")]
    ChunkOfRings,
}

/// What to count. A plan that exists is valid, and has no choice left open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    size: BoardSize,
    pub(crate) terms: Terms,
    units: UnitsVersion,
    shard: Option<Shard>,
}

/// What a plan sums over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Terms {
    RowSets { slice: Option<Range<u64>> },
    Prefixes { first_rows: Vec<u32>, rows: u32 },
}

/// Says which results belong together: a hash of a plan, less its shard, and of its [`UnitsVersion`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RunId(pub u64);

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl Plan {
    /// The plan that counts a whole board.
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
            Terms::RowSets { .. } => Method::Colour,
            Terms::Prefixes { .. } => Method::Prefix,
        }
    }

    /// What its units are made of.
    pub fn units_version(&self) -> UnitsVersion {
        self.units
    }

    /// The same board, slice and shard, in other units. Only a whole board is sure to keep its count.
    ///
    /// # Errors
    ///
    /// If the prefix method is asked for rings.
    pub fn with_units_version(&self, units: UnitsVersion) -> Result<Self, PlanError> {
        match (self.method(), units) {
            (Method::Prefix, UnitsVersion::Rings) => Err(PlanError::RingsOfPrefixes),
            _ => Ok(Self { units, ..self.clone() }),
        }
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
        self.shard.is_some()
            || match &self.terms {
                Terms::RowSets { slice } => slice.is_some(),
                Terms::Prefixes { first_rows, .. } => !first_rows.is_empty(),
            }
    }

    /// The identity that all shards of this plan share.
    pub fn run_id(&self) -> RunId {
        RunId(xxh3_64(format!("{} {}", self.units.number(), self.with_shard(None).name()).as_bytes()))
    }

    /// A name that no other plan has, fit for a file. Run identities hash it, so it never changes.
    pub fn name(&self) -> String {
        let mut name = match self.units {
            UnitsVersion::Plain => format!("{}-{}", self.size, self.method()),
            UnitsVersion::Rings => format!("{}-rings", self.size),
        };
        match &self.terms {
            Terms::RowSets { slice: None } => {}
            Terms::RowSets { slice: Some(slice) } => name += &format!("-{:#x}-{:#x}", slice.start, slice.end),
            Terms::Prefixes { first_rows, rows } => {
                name += &format!("-{rows}");
                if !first_rows.is_empty() {
                    name += &format!("-first-{}", join(first_rows, "_"));
                }
            }
        }
        if let Some(shard) = self.shard {
            name += &format!("-shard-{}-of-{}", shard.index(), shard.count());
        }
        name
    }
}

/// The arguments that ask `count` or `coordinator` for this plan.
impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} --method {}", self.size, self.method())?;
        if self.units == UnitsVersion::Rings {
            f.write_str(" --rings")?;
        }
        match &self.terms {
            Terms::RowSets { slice: None } => {}
            Terms::RowSets { slice: Some(slice) } => write!(f, " --row-sets {:#x}..{:#x}", slice.start, slice.end)?,
            Terms::Prefixes { first_rows, rows } => {
                write!(f, " --prefix-rows {rows}")?;
                if !first_rows.is_empty() {
                    write!(f, " --first-rows {}", join(first_rows, ","))?;
                }
            }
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
        let terms = match (prefix, colour) {
            (true, true) => return Err(PlanError::MixedMethods),
            (true, false) => Terms::prefixes(size, options.first_rows, options.prefix_rows)?,
            (false, _) => Terms::row_sets(size, options.row_sets)?,
        };
        Ok(Self { size, terms, units: UnitsVersion::Plain, shard: options.shard })
    }
}

impl Terms {
    fn row_sets(size: BoardSize, slice: Option<Range<u64>>) -> Result<Self, PlanError> {
        match slice {
            Some(slice) if slice.start > slice.end || slice.end > 1 << size.get() => {
                Err(PlanError::RowSets(slice, size))
            }
            slice => Ok(Self::RowSets { slice }),
        }
    }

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

/// Options cannot ask for rings: [`Plan::with_units_version`] does.
impl From<Plan> for PlanOptions {
    fn from(plan: Plan) -> Self {
        let whole = Self { n: plan.size.get(), method: Some(plan.method()), shard: plan.shard, ..Self::default() };
        match plan.terms {
            Terms::RowSets { slice } => Self { row_sets: slice, ..whole },
            Terms::Prefixes { first_rows, rows } => Self { prefix_rows: Some(rows), first_rows, ..whole },
        }
    }
}
