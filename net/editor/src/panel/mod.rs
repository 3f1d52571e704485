//! The Network window.

mod build;
mod launch;
mod mistakes;
mod picker;
mod widgets;

use crate::{executor::Executor, levels::Levels};
use build::Build;
use fyrox::{
    core::{Uuid, algebra::Vector2, pool::Handle, uuid},
    gui::{
        HorizontalAlignment, Thickness, UserInterface, VerticalAlignment,
        dock::DockingManagerMessage,
        menu::{MenuItem, MenuItemMessage},
        message::UiMessage,
        scroll_viewer::ScrollViewerBuilder,
        widget::WidgetBuilder,
        window::{Window, WindowAlignment, WindowBuilder, WindowMessage, WindowTitle},
    },
};
use fyrox_naia::Game;
use fyroxed_base::{Editor, menu::create_menu_item};
use launch::Launch;
use mistakes::Mistakes;
use picker::Picker;

/// The editor remembers a window's place in its layout by this.
const WINDOW_ID: Uuid = uuid!("b7d41c1e-52a9-4f0c-8a36-0e9d5f7c2a01");
const MENU_ITEM_ID: Uuid = uuid!("b7d41c1e-52a9-4f0c-8a36-0e9d5f7c2a02");

pub(crate) struct Panel {
    game: Game,
    window: Handle<Window>,
    menu_item: Handle<MenuItem>,
    launch: Launch,
    build: Build,
    picker: Picker,
    mistakes: Mistakes,
    picker_is_stale: bool,
    unchecked: Vec<Uuid>,
}

impl Panel {
    pub(crate) fn new(game: Game, executor: Executor, editor: &mut Editor) -> Self {
        let ui = editor.engine.user_interfaces.first_mut();
        let ctx = &mut ui.build_ctx();
        let build = Build::new(&executor, ctx);
        let (launch, picker, mistakes) = (
            Launch::new(executor, ctx),
            Picker::new(ctx),
            Mistakes::new(ctx),
        );
        let sections = widgets::stack(
            ctx,
            [
                launch.section,
                // Above the picker, whose height changes with the selection.
                mistakes.section,
                picker.section,
                build.section,
                launch.log_section,
            ],
        );
        let frame = WidgetBuilder::new()
            .with_id(WINDOW_ID)
            .with_name("Network")
            .with_width(380.0)
            .with_height(540.0);
        let window = WindowBuilder::new(frame.with_min_size(Vector2::new(300.0, 120.0)))
            .with_title(WindowTitle::text("Network"))
            .with_tab_label("Network")
            .with_content(
                ScrollViewerBuilder::new(WidgetBuilder::new())
                    .with_content(sections)
                    .build(ctx),
            )
            .open(false)
            .build(ctx);
        let menu_item = create_menu_item("Network", MENU_ITEM_ID, Vec::new(), ctx);
        ui[menu_item].set_name("Open Network");
        ui.send(
            editor.menu.utils_menu.menu,
            MenuItemMessage::AddItem(menu_item),
        );
        ui.send(
            editor.docking_manager,
            DockingManagerMessage::AddFloatingWindow(window),
        );
        Self {
            game,
            window,
            menu_item,
            launch,
            build,
            picker,
            mistakes,
            picker_is_stale: true,
            unchecked: Vec::new(),
        }
    }

    pub(crate) fn scene_changed(&mut self) {
        self.picker_is_stale = true;
    }

    pub(crate) fn is_busy(&self) -> bool {
        self.launch.is_busy() || self.build.is_busy()
    }

    /// Checks the scene once it is saved, and comes forward if it has mistakes.
    pub(crate) fn saving(&mut self, scene: Uuid) {
        self.unchecked.push(scene);
    }

    pub(crate) fn on_ui_message(
        &mut self,
        message: &UiMessage,
        levels: &Levels,
        editor: &mut Editor,
    ) {
        if message.destination() == self.menu_item
            && matches!(message.data(), Some(MenuItemMessage::Click))
        {
            self.open(editor);
        }
        self.launch.on_ui_message(message, editor);
        self.build.on_ui_message(message, editor);
        self.picker.on_ui_message(message, levels, editor);
        self.mistakes
            .on_ui_message(message, &self.game, levels, editor);
    }

    pub(crate) fn update(&mut self, levels: &Levels, editor: &mut Editor) {
        for scene in std::mem::take(&mut self.unchecked) {
            if self.mistakes.check(&self.game, levels, scene, editor) {
                self.open(editor);
            }
        }
        self.launch.update(levels, editor);
        self.build.update(editor.engine.user_interfaces.first());
        if self.is_open(editor.engine.user_interfaces.first())
            && std::mem::take(&mut self.picker_is_stale)
        {
            self.picker.refresh(&self.game, levels, editor);
        }
    }

    fn is_open(&self, ui: &UserInterface) -> bool {
        ui[self.window].visibility()
    }

    fn open(&self, editor: &Editor) {
        let ui = editor.engine.user_interfaces.first();
        let alignment = WindowAlignment::Relative {
            relative_to: editor.scene_viewer.frame().to_base(),
            horizontal_alignment: HorizontalAlignment::Left,
            vertical_alignment: VerticalAlignment::Top,
            margin: Thickness::uniform(2.0),
        };
        if !self.is_open(ui) {
            ui.send(
                self.window,
                WindowMessage::Open {
                    alignment,
                    modal: false,
                    focus_content: false,
                },
            );
        }
    }
}
