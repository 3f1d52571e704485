//! Keeps an object's clips and state machines in step between peers.
//!
//! Fyrox plays them on every peer, on its own updates. Where the object has its authority, that
//! counts. Where it is remote, a follower overrules it. A predicting client plays its own, and a
//! merger takes in what the server has that it did not predict.

mod follower;
mod lanes;
mod merger;
mod role;
mod signals;
mod step;

pub(crate) use follower::Moment;
pub(crate) use merger::Merger;
pub(crate) use role::Playback;
