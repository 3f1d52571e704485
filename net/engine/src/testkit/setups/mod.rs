//! Plays one scenario in many set-ups, and checks that scripts observe in each what they observe in
//! play alone.
//!
//! ```no_run
//! use fyrox_naia::{prelude::*, testkit::setups::Scenario};
//! # let game = Game::new("doors");
//!
//! Scenario::new(game, "hall", "data/door.rgs").check(|run| {
//!     run.press(KeyCode::KeyE);
//!     run.rest();
//!     run.release(KeyCode::KeyE);
//!     run.on_server(|ctx| ctx.despawn());
//!     run.rest();
//! });
//! ```
//!
//! The scenario's object is its *subject*, and belongs to *the player*. A [`Setup`] says what machine
//! that player is at, how the subject is set up, and what befalls the match on the way. At each
//! [`Run::rest`], every peer must have heard the same callbacks and have the same state as in play
//! alone, but for the [`DIFFERENCES`].

mod compare;
mod differences;
mod files;
mod notes;
mod observer;
mod peers;
mod run;
mod sample;
mod scenario;
mod setup;
mod state;
mod text;

pub use differences::{DIFFERENCES, Difference};
pub use notes::{Callback, note};
pub use run::Run;
pub use sample::Sample;
pub use scenario::Scenario;
pub use setup::{History, Link, Machine, Origin, Setup};
