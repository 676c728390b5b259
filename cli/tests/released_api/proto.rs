//! `nqueens-proto` 0.1.0. A `_` stands for a type of `prost`, on which this package does not depend.

use std::convert::Infallible;
use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use nqueens_common::{Beat, BoardSize, Identity, Lease, Method, Orders, Report, RunId};
use nqueens_proto::v1::coordinator_client::CoordinatorClient;
use nqueens_proto::v1::coordinator_server::{Coordinator, CoordinatorServer, SERVICE_NAME};
use nqueens_proto::{DEFAULT_PORT, Token, TokenError, Welcome, v1};
use tonic::body::Body;
use tonic::codec::CompressionEncoding;
use tonic::codegen::{BoxFuture, Bytes, InterceptedService, Service, http};
use tonic::server::NamedService;
use tonic::transport::{Channel, Endpoint};
use tonic::{Request, Response, Status};

use crate::pins::{Auto, Threadsafe};

/// The numbers that stand for an enum's variants in a message.
macro_rules! numbers {
    ($name:ty { $($variant:ident = $number:literal),+ }) => {
        const _: () = { $(assert!(<$name>::$variant as i32 == $number);)+ };
    };
}

items! { DEFAULT_PORT: u16; }

variants! { v1::lease::Task { RowSets(v1::RowSets), Prefixes(v1::Prefixes) } }
implements! { v1::lease::Task: Clone + Debug + PartialEq + Auto }
members! { v1::lease::Task {
    fn merge(&mut Option<v1::lease::Task>, u32, _, &mut Bytes, _) -> Result<(), _>;
    fn encode(&Self, &mut Vec<u8>);
    fn encoded_len(&Self) -> usize;
} }

fields! { v1::Worker { id: u64, name: String, version: String, kernel: i32, threads: u32 } }
implements! { v1::Worker: Clone + Debug + Default + PartialEq + Eq + Hash + for<'a> From<&'a Identity> + Auto }
members! { v1::Worker {
    fn kernel(&Self) -> v1::Kernel;
    fn set_kernel(&mut Self, v1::Kernel);
} }

fields! { v1::JoinRequest { units_version: u32, worker: Option<v1::Worker> } }
implements! { v1::JoinRequest: Clone + Debug + Default + PartialEq + Eq + Hash + for<'a> From<&'a Identity> + Auto }
implements! { Identity: TryFrom<v1::JoinRequest, Error = Status> }

fields! { v1::JoinResponse { units_version: u32, run: u64, n: u32, method: i32, heartbeat_millis: u32 } }
implements! { v1::JoinResponse: Clone + Copy + Debug + Default + PartialEq + Eq + Hash + From<Welcome> + Auto }
members! { v1::JoinResponse {
    fn method(&Self) -> v1::Method;
    fn set_method(&mut Self, v1::Method);
} }

fields! { v1::BeatRequest {
    run: u64, worker: Option<v1::Worker>, reports: Vec<v1::Report>, held: Vec<u64>, appetite: i32,
} }
implements! { v1::BeatRequest: Clone + Debug + Default + PartialEq + Auto }
members! { v1::BeatRequest {
    fn new(RunId, &Beat) -> Self;
    fn check(Self, RunId) -> Result<Beat, Status>;
    fn appetite(&Self) -> v1::Appetite;
    fn set_appetite(&mut Self, v1::Appetite);
} }

fields! { v1::Report { unit: u64, count_low: u64, count_high: u64, kernel: i32, cpu_micros: u64 } }
implements! { v1::Report: Clone + Copy + Debug + Default + PartialEq + Eq + Hash + From<Report> + Auto }
implements! { Report: TryFrom<v1::Report, Error = Status> }
members! { v1::Report {
    fn kernel(&Self) -> v1::Kernel;
    fn set_kernel(&mut Self, v1::Kernel);
} }

fields! { v1::BeatResponse { leases: Vec<v1::Lease>, cancel: Vec<u64>, done: bool } }
implements! { v1::BeatResponse: Clone + Debug + Default + PartialEq + From<Orders> + Auto }
implements! { Orders: TryFrom<v1::BeatResponse, Error = Status> }

fields! { v1::Lease { unit: u64, n: u32, avoid: i32, task: Option<v1::lease::Task> } }
implements! { v1::Lease: Clone + Debug + Default + PartialEq + From<Lease> + Auto }
implements! { Lease: TryFrom<v1::Lease, Error = Status> }
members! { v1::Lease {
    fn avoid(&Self) -> v1::Kernel;
    fn set_avoid(&mut Self, v1::Kernel);
} }

fields! { v1::RowSets { start: u64, end: u64 } }
implements! { v1::RowSets: Clone + Copy + Debug + Default + PartialEq + Eq + Hash + Auto }

fields! { v1::Prefixes { prefixes: Vec<v1::Prefix> } }
implements! { v1::Prefixes: Clone + Debug + Default + PartialEq + Auto }

fields! { v1::Prefix { columns: u32, left: u32, right: u32, weight: u32 } }
implements! { v1::Prefix: Clone + Copy + Debug + Default + PartialEq + Eq + Hash + Auto }

fields! { v1::StatusRequest {} }
implements! { v1::StatusRequest: Clone + Copy + Debug + Default + PartialEq + Eq + Hash + Auto }

fields! { v1::StatusResponse { json: String } }
implements! { v1::StatusResponse: Clone + Debug + Default + PartialEq + Eq + Hash + Auto }

variants! { v1::Kernel { Unspecified, Portable, Avx2, Avx512, Neon } }
numbers! { v1::Kernel { Unspecified = 0, Portable = 1, Avx2 = 2, Avx512 = 3, Neon = 4 } }
implements! {
    v1::Kernel: Clone + Copy + Debug + Default + PartialEq + Eq + PartialOrd + Ord + Hash + TryFrom<i32> + Auto
}
implements! { i32: From<v1::Kernel> }
members! { v1::Kernel {
    fn is_valid(i32) -> bool;
    fn from_i32(i32) -> Option<v1::Kernel>;
    fn from_str_name(&str) -> Option<Self>;
    fn as_str_name(&Self) -> &'static str;
} }

variants! { v1::Method { Unspecified, Colour, Prefix } }
numbers! { v1::Method { Unspecified = 0, Colour = 1, Prefix = 2 } }
implements! {
    v1::Method: Clone + Copy + Debug + Default + PartialEq + Eq + PartialOrd + Ord + Hash + TryFrom<i32> + Auto
}
implements! { i32: From<v1::Method> }
members! { v1::Method {
    fn is_valid(i32) -> bool;
    fn from_i32(i32) -> Option<v1::Method>;
    fn from_str_name(&str) -> Option<Self>;
    fn as_str_name(&Self) -> &'static str;
} }

variants! { v1::Appetite { Hungry, Finishing, Leaving } }
numbers! { v1::Appetite { Hungry = 0, Finishing = 1, Leaving = 2 } }
implements! {
    v1::Appetite: Clone + Copy + Debug + Default + PartialEq + Eq + PartialOrd + Ord + Hash + TryFrom<i32> + Auto
}
implements! { i32: From<v1::Appetite> }
members! { v1::Appetite {
    fn is_valid(i32) -> bool;
    fn from_i32(i32) -> Option<v1::Appetite>;
    fn from_str_name(&str) -> Option<Self>;
    fn as_str_name(&Self) -> &'static str;
} }

fields! { Welcome { run: RunId, size: BoardSize, method: Method, heartbeat: Duration } }
implements! { Welcome: Clone + Copy + Debug + PartialEq + Eq + TryFrom<v1::JoinResponse, Error = Status> + Auto }

implements! { Token: Clone + Debug + FromStr<Err = TokenError> + Auto }
members! { Token {
    fn matches(&Self, &[u8]) -> bool;
    fn matches_bearer(&Self, &[u8]) -> bool;
    fn bearer(&Self) -> tonic::metadata::AsciiMetadataValue;
} }

variants! { TokenError { Empty, Unprintable } }
implements! { TokenError: Clone + Debug + Display + Error + PartialEq + Eq + Auto }

// These are `const fn`.
const _: bool = v1::Kernel::is_valid(0) & v1::Method::is_valid(0) & v1::Appetite::is_valid(0);

type Intercept = fn(Request<()>) -> Result<Request<()>, Status>;
type Reply<T> = Result<Response<T>, Status>;

implements! { CoordinatorClient<Channel>: Clone + Debug + Threadsafe }
implements! { CoordinatorClient<()>: Auto }
members! { CoordinatorClient<Channel> {
    fn new(Channel) -> Self;
    fn with_origin(Channel, http::Uri) -> Self;
    async fn connect(String) -> Result<Self, tonic::transport::Error>;
    async fn connect(Endpoint) -> Result<Self, tonic::transport::Error>;
    fn with_interceptor(Channel, Intercept) -> CoordinatorClient<InterceptedService<Channel, Intercept>>;
    fn send_compressed(Self, CompressionEncoding) -> Self;
    fn accept_compressed(Self, CompressionEncoding) -> Self;
    fn max_decoding_message_size(Self, usize) -> Self;
    fn max_encoding_message_size(Self, usize) -> Self;
    async fn join(&mut Self, v1::JoinRequest) -> Reply<v1::JoinResponse>;
    async fn join(&mut Self, Request<v1::JoinRequest>) -> Reply<v1::JoinResponse>;
    async fn beat(&mut Self, v1::BeatRequest) -> Reply<v1::BeatResponse>;
    async fn beat(&mut Self, Request<v1::BeatRequest>) -> Reply<v1::BeatResponse>;
    async fn status(&mut Self, v1::StatusRequest) -> Reply<v1::StatusResponse>;
    async fn status(&mut Self, Request<v1::StatusRequest>) -> Reply<v1::StatusResponse>;
} }

/// Has just what `Coordinator` required in the release, so a new call without a default is an error.
#[derive(Debug)]
struct Stub;

#[tonic::async_trait]
impl Coordinator for Stub {
    async fn join(&self, _: Request<v1::JoinRequest>) -> Reply<v1::JoinResponse> {
        Err(Status::unimplemented("join"))
    }

    async fn beat(&self, _: Request<v1::BeatRequest>) -> Reply<v1::BeatResponse> {
        Err(Status::unimplemented("beat"))
    }

    async fn status(&self, _: Request<v1::StatusRequest>) -> Reply<v1::StatusResponse> {
        Err(Status::unimplemented("status"))
    }
}

items! { SERVICE_NAME: &str; }
implements! { Box<dyn Coordinator>: Send + Sync }
implements! {
    CoordinatorServer<Stub>: Clone + Debug + NamedService + Auto + Service<
        http::Request<Body>,
        Response = http::Response<Body>,
        Error = Infallible,
        Future = BoxFuture<http::Response<Body>, Infallible>,
    >
}
members! { CoordinatorServer<Stub> {
    fn new(Stub) -> Self;
    fn from_arc(Arc<Stub>) -> Self;
    fn with_interceptor(Stub, Intercept) -> InterceptedService<Self, Intercept>;
    fn send_compressed(Self, CompressionEncoding) -> Self;
    fn accept_compressed(Self, CompressionEncoding) -> Self;
    fn max_decoding_message_size(Self, usize) -> Self;
    fn max_encoding_message_size(Self, usize) -> Self;
} }
