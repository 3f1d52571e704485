//! Points the editor's camera at a scene that it has no view of yet. Fyrox starts it at the origin,
//! which is inside most prefabs and at ground level in most levels.

use fyrox::{
    core::{
        algebra::{UnitQuaternion, Vector3},
        math::aabb::AxisAlignedBoundingBox,
    },
    graph::SceneGraph,
    scene::{
        camera::{Camera, Projection},
        dim2::rectangle::Rectangle,
        mesh::Mesh,
        node::Node,
    },
};
use fyrox_naia::{NetworkManager, SpawnPoint};
use fyroxed_base::{Editor, scene::GameScene, settings::scene::SceneCameraSettings};

/// In radians: to the side, and down.
const ANGLES: (f32, f32) = (0.6, 0.8);
/// From the middle, in radii of what is to be seen.
const DISTANCE: f32 = 1.4;
/// Of a larger scene only the middle is shown, in metres.
const MOST_RADIUS: f32 = 200.0;
/// As many as a usual match needs. A level may have hundreds, far out.
const SPAWN_POINTS: usize = 8;
/// Around spawn points, in metres.
const SURROUNDINGS: f32 = 6.0;

/// Does nothing once the camera has been moved, by the user or by this.
pub(crate) fn frame(editor: &mut Editor) {
    let entry = editor.scenes.current_scene_entry_mut();
    let Some(view) = entry.controller.downcast_mut::<GameScene>() else {
        return;
    };
    let (graph, camera) = (
        &mut editor.engine.scenes[view.scene].graph,
        &mut view.camera_controller,
    );
    if **graph[camera.pivot].local_transform().position() != SceneCameraSettings::default().position
    {
        return;
    }
    graph.update_hierarchical_data();
    let nodes: Vec<_> = graph
        .traverse_iter(view.scene_content_root)
        .map(|(_, it)| it)
        .collect();
    let is_flat = |it: &&Camera| matches!(it.projection(), Projection::Orthographic(_));
    let flat = nodes
        .iter()
        .filter_map(|node| node.cast::<Camera>())
        .find(is_flat);
    let (position, forward) = match (flat, interesting(&nodes)) {
        (Some(own), _) => {
            let (projection, view) = (
                own.projection().clone(),
                (own.global_position(), own.look_vector()),
            );
            camera.set_projection(graph, projection);
            view
        }
        (None, Some(bounds)) => {
            let forward = UnitQuaternion::from_euler_angles(ANGLES.1, ANGLES.0, 0.0) * Vector3::z();
            let radius = bounds.half_extents().norm().min(MOST_RADIUS);
            let distance = radius * DISTANCE;
            // The editor's camera sees 128 m unless told otherwise.
            let sight = &mut editor.settings.graphics.z_far;
            *sight = sight.max(distance + radius);
            (bounds.center() - forward * distance, forward)
        }
        (None, None) => return,
    };
    // Straight down, any heading is right, and +Z is up the screen.
    let is_level = forward.xz().norm() > 0.01;
    camera.set_yaw(if is_level {
        forward.x.atan2(forward.z)
    } else {
        0.0
    });
    camera.set_pitch((-forward.y).atan2(forward.xz().norm()));
    graph[camera.pivot]
        .local_transform_mut()
        .set_position(position);
}

/// Where a level's players start, or else all that is drawn.
fn interesting(nodes: &[&Node]) -> Option<AxisAlignedBoundingBox> {
    let mut bounds = AxisAlignedBoundingBox::default();
    if nodes.iter().any(|node| node.has_script::<NetworkManager>()) {
        let points = nodes.iter().filter(|node| node.has_script::<SpawnPoint>());
        // Fyrox traverses the last child first.
        for point in points.rev().take(SPAWN_POINTS) {
            let around = Vector3::repeat(SURROUNDINGS);
            bounds.add_point(point.global_position() - around);
            bounds.add_point(point.global_position() + around);
        }
    }
    if bounds.min.x > bounds.max.x {
        for node in nodes
            .iter()
            .filter(|it| it.cast::<Mesh>().is_some() || it.cast::<Rectangle>().is_some())
        {
            bounds.add_box(
                node.local_bounding_box()
                    .transform(&node.global_transform()),
            );
        }
    }
    (bounds.min.x <= bounds.max.x && bounds.half_extents().norm().is_finite()).then_some(bounds)
}
