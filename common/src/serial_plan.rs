//! A plan as it is stored or sent.

use std::ops::Range;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Method, Plan, PlanError, PlanOptions, Shard, UnitsVersion};

impl Serialize for Plan {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        SerialPlan::from(self.clone()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Plan {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        SerialPlan::deserialize(deserializer)?.check().map_err(de::Error::custom)
    }
}

/// [`PlanOptions`] with rings for a third method. So in any format, a plan without rings has the bytes of its options.
#[derive(Serialize, Deserialize)]
#[serde(rename = "PlanOptions", deny_unknown_fields)]
struct SerialPlan {
    n: u32,
    method: Option<SerialMethod>,
    prefix_rows: Option<u32>,
    first_rows: Vec<u32>,
    row_sets: Option<Range<u64>>,
    shard: Option<Shard>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename = "Method", rename_all = "lowercase")]
enum SerialMethod {
    Colour,
    Prefix,
    Rings,
}

impl From<Plan> for SerialPlan {
    fn from(plan: Plan) -> Self {
        let method = match (plan.method(), plan.units_version()) {
            (Method::Colour, UnitsVersion::Plain) => SerialMethod::Colour,
            (Method::Colour, UnitsVersion::Rings) => SerialMethod::Rings,
            (Method::Prefix, _) => SerialMethod::Prefix,
        };
        let PlanOptions { n, method: _, prefix_rows, first_rows, row_sets, shard } = plan.into();
        Self { n, method: Some(method), prefix_rows, first_rows, row_sets, shard }
    }
}

impl SerialPlan {
    fn check(self) -> Result<Plan, PlanError> {
        let Self { n, method, prefix_rows, first_rows, row_sets, shard } = self;
        let (method, units) = match method {
            None => (None, UnitsVersion::Plain),
            Some(SerialMethod::Colour) => (Some(Method::Colour), UnitsVersion::Plain),
            Some(SerialMethod::Prefix) => (Some(Method::Prefix), UnitsVersion::Plain),
            Some(SerialMethod::Rings) => (Some(Method::Colour), UnitsVersion::Rings),
        };
        Plan::try_from(PlanOptions { n, method, prefix_rows, first_rows, row_sets, shard })?.with_units_version(units)
    }
}
