//! A plan as a ledger stores it. Its bytes never change.

use std::ops::Range;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::plan::Terms;
use crate::{Method, Plan, PlanOptions, Shard, UnitsVersion};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredPlan {
    n: u32,
    method: StoredMethod,
    prefix_rows: Option<u32>,
    first_rows: Vec<u32>,
    row_sets: Option<Range<u64>>,
    shard: Option<Shard>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredMethod {
    Colour,
    Prefix,
    Rings,
}

impl Serialize for Plan {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let method = match self.terms {
            Terms::RowSets { .. } => StoredMethod::Colour,
            Terms::Rings { .. } => StoredMethod::Rings,
            Terms::Prefixes { .. } => StoredMethod::Prefix,
        };
        let PlanOptions { n, prefix_rows, first_rows, row_sets, shard, .. } = self.clone().into();
        StoredPlan { n, method, prefix_rows, first_rows, row_sets, shard }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Plan {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let StoredPlan { n, method, prefix_rows, first_rows, row_sets, shard } = StoredPlan::deserialize(deserializer)?;
        let (method, units) = match method {
            StoredMethod::Colour => (Method::Colour, UnitsVersion::Plain),
            StoredMethod::Rings => (Method::Colour, UnitsVersion::Rings),
            StoredMethod::Prefix => (Method::Prefix, UnitsVersion::Plain),
        };
        Self::try_from(PlanOptions { n, method: Some(method), units, prefix_rows, first_rows, row_sets, shard })
            .map_err(de::Error::custom)
    }
}
