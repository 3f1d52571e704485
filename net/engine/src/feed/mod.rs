//! From a match to the frames that spectators are sent and recordings hold.

pub(crate) mod stored;
mod tap;

pub(crate) use tap::{Recipients, Tap};
