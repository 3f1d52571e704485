//! How a character moves among shapes. Nothing here knows of Fyrox or of the network.
//!
//! `solids` measures from an upright capsule to the shapes around it. `sweep`, `overlap` and `space`
//! move the capsule among them, and `motor` decides where it wants to go.

mod motor;
mod overlap;
mod solids;
mod space;
mod sweep;
#[cfg(test)]
mod tests;

pub(crate) use motor::{Gait, Intent, Motor, Outcome, Tuning};
pub(crate) use overlap::{ESCAPE_METRES, escape};
pub(crate) use solids::{Capsule, Obstacle, Solids};
pub(crate) use sweep::{SKIN, free_motion, slide};
