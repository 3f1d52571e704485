//! A game's scripts: the trait that they implement, the context that they act through, and the
//! routines that call them.

mod basic_player;
mod context;
mod game;
mod hooks;
mod local_fields;
pub mod macro_support;
mod net_script;
mod registration;
mod results;
mod rpc;
mod scripts;
mod situation;
pub(crate) mod tick;

pub use basic_player::BasicPlayer;
pub use context::NetContext;
pub use game::Game;
pub(crate) use hooks::{Notice, Question};
pub use net_script::NetScript;
pub(crate) use registration::add_scripts;
pub(crate) use rpc::Outcome;
pub use rpc::{Rpc, Rpcs};
pub(crate) use scripts::Scripts;
pub(crate) use situation::Situation;
