//! Everything between a [`Network`](crate::Network) and a running program: the Fyrox plugin, the
//! command line, the window and the menus.

mod assets;
mod config;
mod damage;
mod interface;
mod journal;
mod launcher;
mod measurements;
mod menu;
mod options;
mod overlay;
mod panics;
mod plugin;
mod screens;
mod services;
mod settings;
mod shell;
mod stop;
mod window;

pub use launcher::{Launcher, run};
pub use plugin::NetworkPlugin;

/// The error is one line for the user, which names the cause.
type Outcome<T = ()> = Result<T, String>;
