//! A plan as a ledger stores it. Its bytes never change.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::plan::Terms;
use crate::{Method, Plan, PlanError, PlanOptions, Shard, UnitsVersion};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredPlan {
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

impl From<Plan> for StoredPlan {
    fn from(plan: Plan) -> Self {
        let method = match plan.terms {
            Terms::RowSets { .. } => StoredMethod::Colour,
            Terms::Rings { .. } => StoredMethod::Rings,
            Terms::Prefixes { .. } => StoredMethod::Prefix,
        };
        let PlanOptions { n, prefix_rows, first_rows, row_sets, shard, .. } = plan.into();
        Self { n, method, prefix_rows, first_rows, row_sets, shard }
    }
}

impl TryFrom<StoredPlan> for Plan {
    type Error = PlanError;

    fn try_from(
        StoredPlan { n, method, prefix_rows, first_rows, row_sets, shard }: StoredPlan,
    ) -> Result<Self, PlanError> {
        let (method, units) = match method {
            StoredMethod::Colour => (Method::Colour, UnitsVersion::Plain),
            StoredMethod::Rings => (Method::Colour, UnitsVersion::Rings),
            StoredMethod::Prefix => (Method::Prefix, UnitsVersion::Plain),
        };
        Self::try_from(PlanOptions { n, method: Some(method), units, prefix_rows, first_rows, row_sets, shard })
    }
}
