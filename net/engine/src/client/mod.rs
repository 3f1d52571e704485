//! A client's side of a match.

mod animations;
mod course;
mod events;
mod interpolator;
mod misprediction;
mod owned;
mod predictor;
mod replicas;
mod saved_ticks;
mod server_slots;
mod side;

pub(crate) use side::ClientSide;
