//! Where the panel is: in the editor's layout, and on the screen.

use crate::{options::Options, plan::Area};
use fyrox::{
    core::{algebra::Vector2, pool::Handle},
    engine::GraphicsContext,
    gui::{
        Orientation, UiNode,
        dock::{
            DockingManagerMessage,
            config::{
                DockingManagerLayoutDescriptor, SplitTilesDescriptor, TileContentDescriptor,
                TileDescriptor,
            },
        },
    },
};
use fyroxed_base::Editor;

/// The editor's layouts know a window by its name.
pub(crate) const PANEL_NAME: &str = "Network";
const PANEL_WIDTH: f32 = 350.0;

/// Docks the panel down the right side, unless the user has put it somewhere. Call it once the editor
/// has its own layout.
pub(crate) fn dock(editor: &mut Editor) {
    let windows = &editor.settings.windows;
    let width = match windows.window_maximized {
        true => screen(editor).size.x as f32,
        false => windows.window_size.x,
    };
    let splitter = (1.0 - PANEL_WIDTH / width).clamp(0.4, 0.9);
    let has_place = windows.layout.is_some() && Options::are_saved();
    add_panel(&mut editor.default_layout, splitter);
    if !has_place {
        let ui = editor.engine.user_interfaces.first();
        let mut layout = ui[editor.docking_manager].layout(ui);
        add_panel(&mut layout, splitter);
        ui.send(
            editor.docking_manager,
            DockingManagerMessage::Layout(layout),
        );
    }
}

/// Fyrox keeps a layout only when it is told to.
pub(crate) fn remember(editor: &mut Editor) {
    let ui = editor.engine.user_interfaces.first();
    editor.settings.windows.layout = Some(ui[editor.docking_manager].layout(ui));
}

fn add_panel(layout: &mut DockingManagerLayoutDescriptor, splitter: f32) {
    let Some(rest) = layout
        .root_tile_descriptor
        .take_if(|it| !it.content.has_window(PANEL_NAME))
    else {
        return;
    };
    layout
        .floating_windows
        .retain(|window| window.name.as_str() != PANEL_NAME);
    let content = TileContentDescriptor::Window(PANEL_NAME.into());
    let content = TileContentDescriptor::SplitTiles(SplitTilesDescriptor {
        splitter,
        orientation: Orientation::Horizontal,
        children: [rest, TileDescriptor { content }].map(Box::new),
    });
    layout.root_tile_descriptor = Some(TileDescriptor { content });
}

/// The part of the editor's screen that the game's windows may cover.
pub(crate) fn free_area(editor: &Editor, panel: Handle<UiNode>) -> Area {
    let GraphicsContext::Initialized(graphics) = &editor.engine.graphics_context else {
        return screen(editor);
    };
    let corner = graphics.window.inner_position().unwrap_or_default();
    let bounds = editor.engine.user_interfaces.first()[panel].screen_bounds();
    screen(editor).beside(Area {
        origin: Vector2::new(corner.x, corner.y) + bounds.position.map(|it| it as i32),
        size: bounds.size.map(|it| it as u32),
    })
}

fn screen(editor: &Editor) -> Area {
    let monitor = match &editor.engine.graphics_context {
        GraphicsContext::Initialized(graphics) => graphics.window.current_monitor(),
        GraphicsContext::Uninitialized(_) => None,
    };
    let (origin, size) = monitor.map_or(((0, 0), (1280, 720)), |it| {
        (it.position().into(), it.size().into())
    });
    Area {
        origin: Vector2::new(origin.0, origin.1),
        size: Vector2::new(size.0, size.1),
    }
}
