//! Everything between a [`Network`](crate::Network) and a running program: the Fyrox plugin, the
//! command line, the window and the menus.

mod app_loop;
mod asset_errors;
mod assets;
pub(crate) mod check;
mod config;
mod fleet;
mod frame_limiter;
mod frame_skipper;
pub(crate) mod headless;
mod input;
mod interface;
mod launcher;
mod line_writer;
mod load_bots;
mod measurements;
mod menu;
mod options;
mod output;
mod overlay;
mod panics;
mod plugin;
mod screens;
mod services;
mod settings;
mod signals;
mod stall_log;
mod stepper;
mod stop;
mod toml_values;
mod values;
mod window;

pub use launcher::{Launcher, run};
pub use plugin::NetworkPlugin;

/// The error is one line for the user, which names the cause.
type Outcome<T = ()> = Result<T, String>;
