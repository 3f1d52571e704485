//! A server and its clients over the in-memory network, on virtual time.

mod events;
mod inputs;
mod lanes;
mod rig;
mod timeline;
