//! The server's side of a match, on a dedicated server and on a host alike.

mod admission;
mod applicants;
mod calls;
mod candidates;
mod chat;
mod claims;
mod interest;
mod level_change;
mod migration;
mod pings;
mod publisher;
mod relay;
mod resting;
mod roster;
mod side;
mod spectators;
mod tap;

pub(crate) use admission::capacity;
pub(crate) use candidates::Candidates;
pub(crate) use side::ServerSide;
