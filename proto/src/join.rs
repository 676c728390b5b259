//! How a worker joins a run.

use std::time::Duration;

use nqueens_common::{BoardSize, Identity, Method, Plan, RunId, UnitsVersion};
use tonic::Status;

use crate::convert::{identity, invalid};
use crate::v1;

/// The metadata in which a coordinator of a series tells a joining worker how many boards follow the present one.
pub const BOARDS_LEFT: &str = "nqueens-boards-left";
/// Raise it whenever a worker or a coordinator of the last release could misread the other.
const PROTOCOL: u32 = 3;

/// What a joining worker learns.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Welcome {
    /// Which run its results belong to.
    pub run: RunId,
    /// The whole of the board that is being counted, in the run's units. The run may be a part of this.
    pub board: Plan,
    /// The longest pause between two heartbeats.
    pub heartbeat: Duration,
}

impl From<&Identity> for v1::JoinRequest {
    fn from(worker: &Identity) -> Self {
        Self { protocol: PROTOCOL, worker: Some(worker.into()) }
    }
}

impl TryFrom<v1::JoinRequest> for Identity {
    type Error = Status;

    fn try_from(request: v1::JoinRequest) -> Result<Self, Status> {
        match request.protocol {
            PROTOCOL => identity(request.worker),
            other => Err(Status::failed_precondition(format!(
                "the coordinator has version {PROTOCOL} of the protocol and the worker has version {other}: \
                 run the same release of nqueens on both"
            ))),
        }
    }
}

impl v1::JoinResponse {
    /// The answer of a coordinator that counts `plan`.
    pub fn new(plan: &Plan, heartbeat: Duration) -> Self {
        Self {
            units_version: plan.units_version().number(),
            run: plan.run_id().0,
            n: plan.size().get(),
            method: i32::from(match plan.method() {
                Method::Colour => v1::Method::Colour,
                Method::Prefix => v1::Method::Prefix,
            }),
            heartbeat_millis: heartbeat.as_millis().try_into().unwrap_or(u32::MAX),
        }
    }
}

impl TryFrom<v1::JoinResponse> for Welcome {
    type Error = Status;

    fn try_from(response: v1::JoinResponse) -> Result<Self, Status> {
        let method = match response.method() {
            v1::Method::Colour => Method::Colour,
            v1::Method::Prefix => Method::Prefix,
            v1::Method::Unspecified => return Err(invalid(format_args!("there is no method {}", response.method))),
        };
        let units = UnitsVersion::numbered(response.units_version)
            .ok_or_else(|| invalid(format_args!("there is no version {} of the units", response.units_version)))?;
        let board = Plan::whole(BoardSize::new(response.n).map_err(invalid)?, method);
        Ok(Self {
            run: RunId(response.run),
            board: board.with_units_version(units).map_err(invalid)?,
            heartbeat: Duration::from_millis(response.heartbeat_millis.into()),
        })
    }
}
