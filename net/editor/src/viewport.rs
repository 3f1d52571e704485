//! Lines over the scene. The editor clears them in each update, so they never reach a file or the undo.

use crate::scenes;
use fyrox::{
    core::{
        algebra::{Matrix4, Vector3},
        color::Color,
        math::aabb::AxisAlignedBoundingBox,
    },
    scene::{
        Scene,
        debug::{Line, SceneDrawingContext},
    },
};
use fyrox_naia::{SpawnPoint, live::Served};
use fyroxed_base::{Editor, scene::GameScene};
use std::path::Path;

pub(crate) const NETWORK_COLOR: Color = Color::opaque(90, 220, 160);
const SPAWN_COLOR: Color = Color::opaque(255, 200, 60);
const OWNED_COLOR: Color = Color::opaque(255, 110, 220);
const UNOWNED_COLOR: Color = Color::opaque(90, 200, 255);
/// A spawn point's arrow is this long in metres, or this share of its distance from the camera.
const ARROW: (f32, f32) = (2.0, 0.06);

/// Shows where each spawn point of the current tab is, and which way a player faces there.
pub(crate) fn draw_spawn_points(editor: &mut Editor) {
    let entry = editor.scenes.current_scene_entry_ref();
    let Some(view) = entry.controller.downcast_ref::<GameScene>() else {
        return;
    };
    let Scene {
        graph,
        drawing_context,
        ..
    } = &mut editor.engine.scenes[view.scene];
    let eye = graph[view.camera_controller.camera].global_position();
    for point in graph
        .linear_iter()
        .filter(|node| node.has_script::<SpawnPoint>())
    {
        let (place, facing) = (
            point.global_position(),
            graph.global_rotation(point.handle()),
        );
        let length = ARROW.0.max((place - eye).norm() * ARROW.1);
        let matrix = Matrix4::new_translation(&place) * facing.to_homogeneous();
        draw_arrow(drawing_context, matrix, length, SPAWN_COLOR);
        drawing_context.draw_wire_sphere(place, length / 5.0, 12, SPAWN_COLOR);
    }
}

/// Draws a box around each object where the server has it, if the current tab is its level.
pub(crate) fn draw_match(served: &Served, editor: &mut Editor) {
    let entry = editor.scenes.current_scene_entry_ref();
    let Some(scene) =
        scenes::handle(entry).filter(|_| entry.path.as_deref() == Some(Path::new(&served.level)))
    else {
        return;
    };
    let lines = &mut editor.engine.scenes[scene].drawing_context;
    for object in &served.objects {
        let [least, greatest] = object.bounds.map(Vector3::from);
        let matrix =
            Matrix4::new_translation(&object.pose.position) * object.pose.rotation.to_homogeneous();
        let color = object.owner.map_or(UNOWNED_COLOR, |_| OWNED_COLOR);
        lines.draw_oob(
            &AxisAlignedBoundingBox::from_min_max(least, greatest),
            matrix,
            color,
        );
        if object.owner.is_some() {
            draw_arrow(lines, matrix, 2.0 * greatest.z.abs(), color);
        }
    }
}

/// Along +Z.
fn draw_arrow(lines: &mut SceneDrawingContext, matrix: Matrix4<f32>, length: f32, color: Color) {
    let point = |x, y, z| {
        matrix
            .transform_point(&(Vector3::new(x, y, z) * length).into())
            .coords
    };
    let barbs = [(0.2, 0.0), (-0.2, 0.0), (0.0, 0.2), (0.0, -0.2)].map(|(x, y)| point(x, y, 0.7));
    for begin in barbs.into_iter().chain([point(0.0, 0.0, 0.0)]) {
        lines.add_line(Line {
            begin,
            end: point(0.0, 0.0, 1.0),
            color,
        });
    }
}
