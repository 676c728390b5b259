//! The messages, client and server of `nqueens.v1`.
#![allow(missing_docs, clippy::all, reason = "generated code")]

tonic::include_proto!("nqueens.v1");
