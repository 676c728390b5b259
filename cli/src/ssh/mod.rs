//! `coordinator --ssh`: workers on the machines that the user can log in to.

mod binary;
mod complaints;
mod fleet;
mod host;
mod keeper;
mod lines;
mod list;
mod login;
mod ranges;
mod roster;
mod route;
mod startup;
mod turnstile;
pub mod worker;

pub use self::fleet::Fleet;
pub use self::list::SshArgs;
