//! Sockets, the link, discovery and operations, through their public interface.

mod admission;
mod agones;
mod clock;
mod discovery;
mod guard;
mod joining;
mod keys;
mod metrics;
mod packets;
mod quic;
mod rig;
