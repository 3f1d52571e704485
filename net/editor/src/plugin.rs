//! Connects the tools to the editor's events.

use crate::{
    create_menu::CreateMenu, executor::Executor, first_view, inspector, levels::Levels, outliner,
    panel::Panel, play_button::PlayButton, play_level::PlayLevel, value_text, viewport,
};
use fyrox::{core::log::Log, engine::ApplicationLoopController, gui::message::UiMessage};
use fyrox_naia::Game;
use fyroxed_base::{Editor, Message, plugin::EditorPlugin};

const SETTLING_UPDATES: u8 = 2;

pub(crate) struct NetworkTools {
    game: Game,
    executor: Executor,
    levels: Levels,
    play_button: PlayButton,
    play_level: PlayLevel,
    panel: Option<Panel>,
    create_menu: Option<CreateMenu>,
    is_export_open: bool,
    /// For how many more updates the editor's own widgets may be catching up with a change.
    settling: u8,
}

impl NetworkTools {
    pub(crate) fn new(game: Game) -> Self {
        Self {
            levels: Levels::new(&game),
            game,
            executor: Executor::locate(),
            play_button: PlayButton::default(),
            play_level: PlayLevel::default(),
            panel: None,
            create_menu: None,
            is_export_open: false,
            settling: 0,
        }
    }
}

impl EditorPlugin for NetworkTools {
    fn on_start(&mut self, editor: &mut Editor) {
        // By now the project has registered its own property editors, which take precedence.
        value_text::register(&self.game, editor);
        self.panel = Some(Panel::new(self.game.clone(), self.executor.clone(), editor));
        self.create_menu = Some(CreateMenu::new(editor));
    }

    fn on_exit(&mut self, editor: &mut Editor) {
        if let Some(panel) = self.panel.take() {
            panel.close(editor);
        }
        self.play_button.restore_profile(editor);
        editor.settings.try_save();
    }

    fn on_sync_to_model(&mut self, editor: &mut Editor) {
        self.levels.note_current_tab(editor);
        self.settling = SETTLING_UPDATES;
        if let Some(panel) = &mut self.panel {
            panel.scene_changed();
        }
    }

    fn on_scene_changed(&mut self, editor: &mut Editor) {
        self.on_sync_to_model(editor);
        self.play_level.on_scene_changed(editor);
    }

    fn on_mode_changed(&mut self, editor: &mut Editor) {
        self.play_level.on_mode_changed(&self.levels, editor);
        self.play_button.on_mode_changed(&self.executor, editor);
    }

    fn on_ui_message(&mut self, message: &mut UiMessage, editor: &mut Editor) {
        inspector::sort_scripts(message, editor.engine.user_interfaces.first());
        if let Some(menu) = &self.create_menu {
            menu.on_ui_message(message, editor);
        }
        if let Some(panel) = &mut self.panel {
            panel.on_ui_message(message, &self.levels, editor);
        }
    }

    fn on_message(&mut self, message: &Message, editor: &mut Editor) {
        let saved = match message {
            Message::SaveScene { id, .. } => *id,
            // Play saves the scene without a message.
            Message::SwitchToBuildMode { .. } => editor.scenes.current_scene_entry_ref().id,
            _ => return,
        };
        if let Some(panel) = &mut self.panel {
            panel.saving(saved);
        }
    }

    fn on_post_update(&mut self, editor: &mut Editor, _: ApplicationLoopController) {
        let was_open = std::mem::replace(&mut self.is_export_open, editor.export_window.is_some());
        if self.is_export_open && !was_open {
            Log::warn(
                "Export Project makes a networked game only for PC: its other platforms build packages that have no network. For browsers, use Build in Utils > Network.",
            );
        }
        if let Some(left) = self.settling.checked_sub(1) {
            self.settling = left;
            first_view::frame(editor);
            outliner::mark(editor);
            inspector::grey(editor);
        }
        viewport::draw_spawn_points(editor);
        if let Some(panel) = &mut self.panel {
            panel.update(&self.levels, editor);
        }
    }

    /// Keeps an idle editor updating.
    fn is_in_preview_mode(&self, _: &Editor) -> bool {
        self.settling > 0 || self.panel.as_ref().is_some_and(Panel::is_busy)
    }
}
