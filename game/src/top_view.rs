//! A camera that looks straight down.

use crate::hud_scale;
use fyrox::scene::camera::Projection;
use fyrox_naia::prelude::*;

/// Zooms the level's orthographic camera so that it shows `half_size` metres to each side of its
/// centre, whatever the window's shape, and scales the interface to suit.
pub(crate) fn fit(half_size: Vector2<f32>, controls: &Controls, ctx: &mut NetContext) {
    let window = controls.window_size();
    if window.min() <= 0.0 {
        return;
    }
    if let Some(camera) = ctx.camera()
        && let Projection::Orthographic(projection) = camera.projection_mut()
    {
        projection.vertical_size = half_size.y.max(half_size.x * window.y / window.x);
    }
    hud_scale::fit(window, ctx);
}

/// The point of the ground under the cursor; `None` with no window.
pub(crate) fn pointed_at(controls: &Controls, ctx: &mut NetContext) -> Option<Vector3<f32>> {
    let window = Some(controls.window_size()).filter(|size| size.min() > 0.0)?;
    let camera = ctx.camera()?;
    let Projection::Orthographic(projection) = camera.projection() else {
        return None;
    };
    // A camera's X points to the left of the screen, and its Y to the top.
    let offset = (window - controls.cursor() * 2.0) * projection.vertical_size / window.y;
    Some(**camera.local_transform().rotation() * offset.push(0.0))
}
