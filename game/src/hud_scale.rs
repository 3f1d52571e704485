//! An interface that grows with the window.

use fyrox::{core::algebra::Matrix3, gui::widget::WidgetMessage};
use fyrox_naia::prelude::*;

/// The window size, in pixels, above which the interface is enlarged.
const BASE_SIZE: Vector2<f32> = Vector2::new(640.0, 480.0);

/// Scales the interface's `screen` widget to suit the window. Returns pixels per interface unit.
pub(crate) fn fit(window: Vector2<f32>, ctx: &mut NetContext) -> f32 {
    let scale = window.component_div(&BASE_SIZE).min().max(1.0);
    ctx.hud().send(
        "screen",
        WidgetMessage::RenderTransform(Matrix3::new_scaling(scale)),
    );
    scale
}
