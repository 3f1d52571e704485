//! A spectator's free camera. It borrows the level's, so that what scripts pin to the screen still fits.

use crate::{
    api::{Controls, Look, Pose},
    sim::Stage,
};
use fyrox::{
    core::{
        algebra::{UnitQuaternion, Vector2, Vector3},
        pool::Handle,
    },
    event::MouseButton,
    graph::SceneGraph,
    keyboard::KeyCode,
    scene::{
        base::BaseBuilder,
        camera::{Camera, CameraBuilder, Projection},
        node::Node,
        sound::listener::ListenerBuilder,
    },
};

const METRES_PER_SECOND: f32 = 15.0;
const HURRY: f32 = 4.0;
const METRES_PER_NOTCH: f32 = 3.0;
const ZOOM_PER_NOTCH: f32 = 0.85;
const RADIANS_PER_COUNT: f32 = 0.003;
/// Where a camera starts in a level that has none, and how far it looks down in radians.
const OVERVIEW: (Vector3<f32>, f32) = (Vector3::new(0.0, 15.0, -25.0), 0.5);

pub(super) struct FreeCamera {
    node: Handle<Node>,
    /// The level's camera as it was found: its local pose, and whether it was enabled.
    borrowed: Option<(Pose, bool)>,
    /// In the world.
    eye: Pose,
    look: Look,
    /// Of an orthographic camera: its size as scripts set it, and as it was last shown.
    sizes: (f32, f32),
    zoom: f32,
}

impl FreeCamera {
    pub(super) fn take(stage: &mut Stage) -> Self {
        let (mut node, graph) = (stage.sim.level.camera(), &mut stage.scene.graph);
        let camera = graph.try_get_of_type::<Camera>(node).ok();
        let borrowed = camera.map(|camera| (Pose::local(&graph[node]), camera.is_enabled()));
        let eye = if borrowed.is_some() {
            Pose::world(graph, node)
        } else {
            let ears = ListenerBuilder::new(BaseBuilder::new()).build(graph);
            node = CameraBuilder::new(BaseBuilder::new().with_child(ears))
                .build(graph)
                .to_base();
            Pose::new(OVERVIEW.0, UnitQuaternion::new(Vector3::x() * OVERVIEW.1))
        };
        Self {
            node,
            borrowed,
            eye,
            look: Look::default(),
            sizes: (0.0, 0.0),
            zoom: 1.0,
        }
    }

    pub(super) fn give_back(self, stage: &mut Stage) {
        let graph = &mut stage.scene.graph;
        match (
            self.borrowed,
            graph.try_get_mut_of_type::<Camera>(self.node),
        ) {
            (Some((pose, enabled)), Ok(camera)) => {
                camera.set_enabled(enabled);
                if let Projection::Orthographic(flat) = camera.projection_mut() {
                    flat.vertical_size /= self.zoom;
                }
                pose.set_local(&mut graph[self.node]);
            }
            (None, Ok(_)) => graph.remove_node(self.node),
            (_, Err(_)) => {}
        }
    }

    /// Call it after the scripts' `frame`, which may have moved the camera.
    pub(super) fn fly(&mut self, stage: &mut Stage, controls: &Controls) {
        let graph = &mut stage.scene.graph;
        let Ok(camera) = graph.try_get_mut_of_type::<Camera>(self.node) else {
            return;
        };
        camera.set_enabled(true);
        let hurry = if controls.down(KeyCode::ShiftLeft) {
            HURRY
        } else {
            1.0
        };
        let seconds = stage.sim.clock.frame_seconds() * hurry;
        // A camera's X points to the left.
        let left = controls.axis(KeyCode::KeyD, KeyCode::KeyA) * seconds;
        let ahead = controls.axis(KeyCode::KeyS, KeyCode::KeyW) * seconds;
        if let Projection::Orthographic(flat) = camera.projection_mut() {
            let (own, shown) = self.sizes;
            let own = if flat.vertical_size == shown {
                own
            } else {
                flat.vertical_size
            };
            self.zoom = (self.zoom * ZOOM_PER_NOTCH.powf(controls.wheel())).clamp(0.02, 20.0);
            flat.vertical_size = own * self.zoom;
            self.sizes = (own, flat.vertical_size);
            self.eye.position +=
                self.eye.rotation * Vector3::new(left, ahead, 0.0) * flat.vertical_size;
        } else {
            let drag = controls.mouse_motion() * RADIANS_PER_COUNT;
            if controls.button_down(MouseButton::Right) && drag != Vector2::zeros() {
                self.eye.rotation = self.look.turn(self.eye.rotation, drag);
            }
            let up = controls.axis(KeyCode::KeyQ, KeyCode::KeyE) * seconds;
            let way = self.eye.rotation * Vector3::new(left, 0.0, ahead) + Vector3::y() * up;
            let notches = self.eye.forward() * controls.wheel();
            self.eye.position += way * METRES_PER_SECOND + notches * METRES_PER_NOTCH;
        }
        let local = self.eye.relative_to_parent(graph, self.node);
        local.set_local(&mut graph[self.node]);
    }
}
