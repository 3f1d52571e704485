//! Drawing nothing while the window is hidden.

use fyrox::{
    core::{reflect::prelude::*, visitor::prelude::*},
    engine::{GraphicsContext, GraphicsContextParams},
    plugin::{Plugin, PluginContext, error::GameResult},
};
use std::{
    cell::{Cell, RefCell},
    fmt, mem,
    rc::Rc,
};

/// Skips a hidden window's frames, whose swaps would spin or block. As the last plugin it takes the
/// graphics context away just before Fyrox draws, and the first plugin gives it back with the next
/// event, so no other plugin sees it gone.
#[derive(Clone, Default, Visit, Reflect)]
pub(super) struct FrameSkipper(
    #[visit(skip)]
    #[reflect(hidden)]
    Rc<Shared>,
);

#[derive(Default)]
struct Shared {
    skipping: Cell<bool>,
    frames: Cell<u64>,
    graphics: RefCell<Option<GraphicsContext>>,
}

impl FrameSkipper {
    pub(super) fn set_skipping(&self, skipping: bool) {
        self.0.skipping.set(skipping);
    }

    pub(super) fn is_skipping(&self) -> bool {
        self.0.skipping.get()
    }

    pub(super) fn frames_drawn(&self) -> u64 {
        self.0.frames.get()
    }

    pub(super) fn give_back(&self, graphics: &mut GraphicsContext) {
        if let Some(taken) = self.0.graphics.take() {
            *graphics = taken;
        }
    }
}

impl Plugin for FrameSkipper {
    fn before_rendering(&mut self, context: PluginContext) -> GameResult {
        if self.0.skipping.get() {
            let none = GraphicsContext::Uninitialized(GraphicsContextParams::default());
            self.0
                .graphics
                .replace(Some(mem::replace(context.graphics_context, none)));
        } else {
            self.0.frames.update(|frames| frames + 1);
        }
        Ok(())
    }
}

impl fmt::Debug for FrameSkipper {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("FrameSkipper")
    }
}
