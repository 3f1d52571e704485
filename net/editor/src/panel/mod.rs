//! The Network window.

mod build;
mod launch;
mod live;
mod mistakes;
mod picker;
mod widgets;

use crate::{
    docking::{self, PANEL_NAME},
    executor::Executor,
    levels::Levels,
    viewport,
};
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
use fyrox_naia::{Game, live::Order};
use fyroxed_base::{Editor, menu::create_menu_item};
use launch::Launch;
use live::Live;
use mistakes::Mistakes;
use picker::Picker;

const WINDOW_ID: Uuid = uuid!("b7d41c1e-52a9-4f0c-8a36-0e9d5f7c2a01");
const MENU_ITEM_ID: Uuid = uuid!("b7d41c1e-52a9-4f0c-8a36-0e9d5f7c2a02");

pub(crate) struct Panel {
    game: Game,
    window: Handle<Window>,
    menu_item: Handle<MenuItem>,
    launch: Launch,
    live: Live,
    build: Build,
    picker: Picker,
    mistakes: Mistakes,
    /// Whether the scenes or the selection have changed since it last looked.
    is_stale: bool,
    /// The tabs that are being saved.
    unchecked: Vec<Uuid>,
    has_docked: bool,
    /// While a match runs, the user's own choice of whether the editor sleeps without the focus.
    suspends: Option<bool>,
}

impl Panel {
    pub(crate) fn new(game: Game, executor: Executor, editor: &mut Editor) -> Self {
        let ui = editor.engine.user_interfaces.first_mut();
        let ctx = &mut ui.build_ctx();
        let (build, live) = (Build::new(&executor, ctx), Live::new(ctx));
        let (launch, picker, mistakes) = (
            Launch::new(executor, ctx),
            Picker::new(ctx),
            Mistakes::new(ctx),
        );
        let sections = widgets::stack(
            ctx,
            [
                launch.section,
                live.section,
                // Above the picker, whose height changes with the selection.
                mistakes.section,
                picker.section,
                build.section,
                launch.log_section,
            ],
        );
        let frame = WidgetBuilder::new()
            .with_id(WINDOW_ID)
            .with_name(PANEL_NAME)
            .with_width(380.0)
            .with_height(540.0);
        let window = WindowBuilder::new(frame.with_min_size(Vector2::new(300.0, 120.0)))
            .with_title(WindowTitle::text("Network"))
            .with_tab_label("Network")
            .with_content(
                ScrollViewerBuilder::new(WidgetBuilder::new().with_name("Panel sections"))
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
            live,
            build,
            picker,
            mistakes,
            is_stale: true,
            unchecked: Vec::new(),
            has_docked: false,
            suspends: None,
        }
    }

    pub(crate) fn scene_changed(&mut self) {
        self.is_stale = true;
    }

    pub(crate) fn is_busy(&self) -> bool {
        self.launch.session().is_some() || self.build.is_busy()
    }

    /// Remembers the panel's place and options, and ends the match.
    pub(crate) fn close(mut self, editor: &mut Editor) {
        self.stay_awake(false, editor);
        self.launch.save_options();
        docking::remember(editor);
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
        let session = self.launch.session();
        if let Some(guest) = session.and_then(|it| self.live.on_ui_message(message, it, editor)) {
            self.launch.add(guest);
        }
        self.build.on_ui_message(message, editor);
        self.picker.on_ui_message(message, levels, editor);
        self.mistakes
            .on_ui_message(message, &self.game, levels, editor);
    }

    pub(crate) fn update(&mut self, levels: &Levels, editor: &mut Editor) {
        if !std::mem::replace(&mut self.has_docked, true) {
            docking::dock(editor);
        }
        let mut saved = Vec::new();
        for scene in std::mem::take(&mut self.unchecked) {
            if self.mistakes.check(&self.game, levels, scene, editor) {
                self.open(editor);
            }
            let path = editor
                .scenes
                .entry_by_scene_id(scene)
                .and_then(|it| it.path.as_ref());
            saved.extend(path.map(|path| path.to_string_lossy().replace('\\', "/")));
            self.is_stale = true;
        }
        if let Some(session) = self.launch.session().filter(|_| !saved.is_empty()) {
            session.tell(Order::Reload(saved));
        }
        self.launch.update(levels, editor, self.window.to_base());
        self.show_match(editor);
        self.build.update(editor.engine.user_interfaces.first());
        if self.is_open(editor.engine.user_interfaces.first()) && std::mem::take(&mut self.is_stale)
        {
            self.launch.show_outlook(levels, editor);
            self.picker.refresh(&self.game, levels, editor);
        }
    }

    fn show_match(&mut self, editor: &mut Editor) {
        let instances = self.launch.session().map(|it| it.instances());
        self.stay_awake(instances.is_some(), editor);
        let instances = instances.unwrap_or_default();
        self.live
            .show(&instances, editor.engine.user_interfaces.first_mut());
        if let Some(served) = live::served(&instances) {
            viewport::draw_match(served, editor);
        }
    }

    /// The focus is with the game's windows during a match.
    fn stay_awake(&mut self, wanted: bool, editor: &mut Editor) {
        let suspends = &mut editor.settings.data_mut().general.suspend_unfocused_editor;
        if wanted {
            self.suspends.get_or_insert(std::mem::take(suspends));
        } else if let Some(own) = self.suspends.take() {
            *suspends = own;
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
