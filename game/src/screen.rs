//! Widgets that stay over points in the world.

use crate::hud_scale;
use fyrox::gui::widget::WidgetMessage;
use fyrox_naia::prelude::*;

pub(crate) struct Screen {
    /// In pixels.
    window: Vector2<f32>,
    /// Pixels per interface unit.
    scale: f32,
}

impl Screen {
    /// Scales the interface to the window. Call it once the camera is placed. `None` with no interface.
    pub(crate) fn fit(ctx: &mut NetContext) -> Option<Self> {
        let window = ctx.hud().ui()?.screen_size();
        // Fyrox would do this a frame later, and the widgets would trail behind their points.
        let camera = ctx.camera()?.handle();
        ctx.graph().update_hierarchical_data_for_descendants(camera);
        ctx.camera()?.calculate_matrices(window);
        let scale = hud_scale::fit(window, ctx);
        Some(Self { window, scale })
    }

    /// Keeps a widget over a point in the world, and hides it when there is none in front of the camera.
    pub(crate) fn pin(&self, widget: &str, point: Option<Vector3<f32>>, ctx: &mut NetContext) {
        let pixel = point.and_then(|point| ctx.camera()?.project(point, self.window));
        ctx.hud().show(widget, pixel.is_some());
        if let Some(pixel) = pixel {
            ctx.hud()
                .send(widget, WidgetMessage::DesiredPosition(pixel / self.scale));
        }
    }
}
