//! [Fyrox](https://fyrox.rs) editor tools for games made with [`fyrox_naia`].
//!
//! [`install`] adds the game's scripts and their inspectors, **Create > Network**, and a panel that
//! plays the open level with several clients, shows the running match, makes nodes networked, picks the fields to replicate,
//! lists set-up mistakes and makes packages.
//!
//! ```no_run
//! use fyrox::event_loop::EventLoop;
//! use fyroxed_base::Editor;
//!
//! let mut editor = Editor::new(None);
//! fyrox_naia_editor::install(&mut editor, fyrox_naia::Game::new("my_game"));
//! editor.run(EventLoop::new().unwrap());
//! ```
//!
//! The game is run from the workspace's `executor` package, which is built first. Set the
//! environment variable `FYROX_NAIA_EXECUTOR` to the path of a finished executable to run that instead.

#![warn(missing_docs)]

mod create_menu;
mod docking;
mod edits;
mod executor;
mod first_view;
mod inspector;
mod levels;
mod options;
mod outliner;
mod packaging;
mod panel;
mod plan;
mod play_button;
mod play_level;
mod plugin;
mod scenes;
mod script_list;
mod session;
mod starters;
mod value_text;
mod viewport;

use fyrox_naia::{Game, NetworkPlugin};
use fyroxed_base::Editor;

/// Adds `game` and the network tools to an editor. Do not also add a [`NetworkPlugin`].
pub fn install(editor: &mut Editor, game: Game) {
    editor.add_game_plugin(NetworkPlugin::new(game.clone()));
    editor.add_editor_plugin(plugin::NetworkTools::new(game));
}
