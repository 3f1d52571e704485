//! The link over the in-memory network, through its public interface.

mod admission;
mod clock;
mod guard;
mod joining;
mod packets;
mod rig;
