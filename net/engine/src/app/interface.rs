//! One of the library's `.ui` files: the project's own from `data/ui/`, or else the built-in one.

use super::Outcome;
use crate::assets;
use fyrox::{
    core::{
        algebra::{Matrix3, Vector2},
        futures::executor::block_on,
        pool::Handle,
        visitor::prelude::*,
    },
    graph::SceneGraph,
    gui::{UiContainer, UserInterface, widget::WidgetMessage},
    plugin::PluginContext,
};
use std::{
    path::Path,
    sync::{Arc, mpsc},
};

/// The layouts fit a window of this size at their own scale.
const SMALLEST: Vector2<f32> = Vector2::new(400.0, 300.0);
/// In a window larger than this, they grow with it.
const LARGEST: Vector2<f32> = Vector2::new(640.0, 480.0);

pub(super) struct Interface {
    pub(super) handle: Handle<UserInterface>,
    /// The size of the file's `design size` widget, if it has one. It is then always scaled to fit.
    design_size: Option<Vector2<f32>>,
    scale: f32,
}

impl Interface {
    pub(super) fn open(file: &str, built_in: &[u8], context: &mut PluginContext) -> Outcome<Self> {
        let path = Path::new("data/ui").join(file);
        let files = assets::files();
        let ui = if files.exists_sync(&path) {
            let loading = UserInterface::load_from_file_ex(
                &path,
                context.widget_constructors.clone(),
                context.dyn_type_constructors.clone(),
                context.resource_manager.clone(),
                &*files,
            );
            block_on(loading).map(|(ui, _)| ui)
        } else {
            from_memory(built_in, context)
        };
        let ui = ui.map_err(|error| format!("cannot load {}: {error}", path.display()))?;
        let design = ui.find_by_name_from_root("design size");
        let design_size = design.map(|(_, it)| Vector2::new(it.width(), it.height()));
        Ok(Self {
            design_size: design_size.filter(|size| size.x > 0.0 && size.y > 0.0),
            handle: context.user_interfaces.add(ui),
            scale: 1.0,
        })
    }

    /// Scales it to the window, and keeps it over `under`.
    pub(super) fn fit(&mut self, interfaces: &mut UiContainer, under: Handle<UserInterface>) {
        if interfaces.is_valid_handle(under) && self.handle.index() < under.index() {
            self.raise(interfaces, under);
        }
        let Ok(ui) = interfaces.try_get(self.handle) else {
            return;
        };
        let fitting = |size: &Vector2<f32>| ui.screen_size().component_div(size).min();
        let scale = match &self.design_size {
            Some(size) => fitting(size).max(0.25),
            None => fitting(&SMALLEST).clamp(0.25, 1.0).max(fitting(&LARGEST)),
        };
        if scale != self.scale {
            self.scale = scale;
            ui.send(
                ui.root(),
                WidgetMessage::RenderTransform(Matrix3::new_scaling(scale)),
            );
        }
    }

    /// Interfaces are drawn in the order of their slots, and a new one takes any free slot.
    fn raise(&mut self, interfaces: &mut UiContainer, over: Handle<UserInterface>) {
        let mut fillers = Vec::new();
        let slot = loop {
            let slot = interfaces.add(UserInterface::default());
            if slot.index() > over.index() {
                break slot;
            }
            fillers.push(slot);
        };
        let (ticket, ui) = interfaces.take_reserve(self.handle);
        interfaces.forget_ticket(ticket);
        interfaces[slot] = ui;
        self.handle = slot;
        fillers
            .into_iter()
            .for_each(|filler| interfaces.remove(filler));
    }
}

fn from_memory(bytes: &[u8], context: &PluginContext) -> Result<UserInterface, VisitError> {
    let mut visitor = Visitor::load_from_memory(bytes)?;
    let (sender, receiver) = mpsc::channel();
    visitor
        .blackboard
        .register(context.widget_constructors.clone());
    visitor
        .blackboard
        .register(context.dyn_type_constructors.clone());
    visitor
        .blackboard
        .register(Arc::new(context.resource_manager.clone()));
    visitor.blackboard.register(Arc::new(sender.clone()));
    let mut ui = UserInterface::new_with_channel(sender, receiver, SMALLEST);
    ui.visit("Ui", &mut visitor)?;
    ui.resolve();
    Ok(ui)
}
