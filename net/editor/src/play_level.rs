//! Makes the editor's own Play button play the level that Start would, with every tab saved.
//!
//! Fyrox saves and plays the current tab, whatever it holds. So the level's tab is made the current
//! one while the game is built and started.

use crate::{levels::Levels, scenes};
use fyrox::core::{Uuid, log::Log};
use fyroxed_base::{Editor, Message, Mode};
use std::path::PathBuf;

#[derive(Default)]
pub(crate) struct PlayLevel {
    /// The tab on which Play was pressed, to come back to.
    origin: Option<Uuid>,
    /// The level that is being opened, after which Play is pressed again.
    opening: Option<PathBuf>,
}

impl PlayLevel {
    /// It may put the editor back into its editing mode.
    pub(crate) fn on_mode_changed(&mut self, levels: &Levels, editor: &mut Editor) {
        if let Mode::Build {
            play_after_build, ..
        } = editor.mode
        {
            if play_after_build {
                self.prepare(levels, editor);
            }
        } else if let Some(origin) = self.origin.take() {
            editor.message_sender.send(Message::SetCurrentScene(origin));
        }
    }

    pub(crate) fn on_scene_changed(&mut self, editor: &Editor) {
        let current = &editor.scenes.current_scene_entry_ref().path;
        if current.is_some() && self.opening.take() == *current {
            let play_after_build = true;
            editor
                .message_sender
                .send(Message::SwitchToBuildMode { play_after_build });
        }
    }

    fn prepare(&mut self, levels: &Levels, editor: &mut Editor) {
        scenes::save_changed(editor);
        let path = match levels.to_play(editor) {
            Ok(path) => path,
            Err(advice) => {
                Log::err(advice);
                return cancel_build(editor);
            }
        };
        let current = editor.scenes.current_scene_entry_ref().id;
        match levels.open(editor) {
            Some(level) if level.id == current => {}
            Some(level) => {
                self.origin = Some(current);
                editor
                    .message_sender
                    .send(Message::SetCurrentScene(level.id));
            }
            None => {
                cancel_build(editor);
                (self.origin, self.opening) = (Some(current), Some(path.clone()));
                editor.message_sender.send(Message::LoadScene(path));
            }
        }
    }
}

/// For a build that has yet to start a process.
fn cancel_build(editor: &mut Editor) {
    editor.mode = Mode::Edit;
    if let Some(window) = editor.build_window.take() {
        window.destroy(editor.engine.user_interfaces.first());
    }
}
