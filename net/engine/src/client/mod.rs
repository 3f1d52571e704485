//! A client's side of a match.

mod animations;
mod bounds;
pub(crate) mod course;
mod events;
mod interpolator;
mod misprediction;
mod neighbours;
mod obstacles;
mod owned;
mod paths;
mod predicted;
mod predictor;
mod relayed;
mod replicas;
mod riders;
mod sample;
mod saved_ticks;
mod server_slots;
mod side;
mod slides;
mod tap;
mod trails;

pub(crate) use side::ClientSide;
