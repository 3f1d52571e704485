//! Real sockets on loopback.

mod agones;
mod browsers;
mod files;
mod keys;
mod metrics;
mod quic;
mod quic_rig;
#[allow(dead_code, reason = "the link's own tests use the rest")]
#[path = "../../../core/tests/link/rig.rs"]
mod rig;
