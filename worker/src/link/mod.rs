//! The connection to a coordinator across a network.

pub(crate) mod address;
pub(crate) mod client;
pub(crate) mod connect;
pub(crate) mod dialler;
pub(crate) mod remote;
pub(crate) mod text_file;
