//! The server's side of a match, on a dedicated server and on a host alike.

mod admission;
mod applicants;
mod calls;
mod candidates;
mod chat;
mod claims;
mod level_change;
mod pings;
mod publisher;
mod resting;
mod roster;
mod side;
mod succession;

pub(crate) use admission::capacity;
pub(crate) use candidates::Candidates;
pub(crate) use side::ServerSide;
