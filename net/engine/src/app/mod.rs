//! Everything between a [`Network`](crate::Network) and a running program: the Fyrox plugin, the
//! command line, the window and the menus.

mod app_loop;
mod asset_errors;
mod assets;
pub(crate) mod check;
mod closer;
mod config;
mod console;
mod dormancy;
mod editor_link;
mod files;
#[cfg(not(target_arch = "wasm32"))]
mod fleet;
mod fonts;
mod frame_limiter;
mod frame_skipper;
mod gamepads;
pub(crate) mod headless;
mod input;
mod interface;
mod launcher;
#[cfg(not(target_arch = "wasm32"))]
mod line_writer;
mod listing;
mod load_bots;
mod measurements;
mod menu;
#[cfg(windows)]
mod nudger;
mod options;
mod output;
mod overlay;
mod own_executor;
mod own_flags;
#[cfg(not(target_arch = "wasm32"))]
mod panics;
mod plugin;
mod preferences;
mod screens;
#[cfg_attr(target_arch = "wasm32", path = "no_services.rs")]
mod services;
mod settings;
mod stall_log;
mod stepper;
mod stop;
mod system;
mod toml_values;
mod values;
mod watch_bar;
#[cfg(not(target_arch = "wasm32"))]
mod web_server;
mod window;
mod window_tools;

pub use launcher::{Launcher, run, run_with_flags};
pub use plugin::NetworkPlugin;

/// The error is one line for the user, which names the cause.
type Outcome<T = ()> = Result<T, String>;
