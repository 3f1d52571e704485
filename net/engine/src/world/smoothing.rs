//! Drawing simulated objects between ticks, and hiding their corrections. Only the picture moves:
//! a body's visual children are offset for the frame, and put back before the next tick.

use super::{Mode, Motion, Object, Phase, Stage, body};
use crate::{Controls, NetId, Pose, hooks::Notice};
use fyrox::{
    core::{
        algebra::{UnitQuaternion, Vector3},
        pool::Handle,
    },
    graph::SceneGraph,
    scene::{camera::Camera, graph::Graph, node::Node},
};

/// A correction shrinks to 37% in this time: quick enough to stay honest, slow enough not to show.
const FADE_SECONDS: f32 = 0.1;
/// A larger correction is shown as a cut, since a glide over that distance looks worse.
const CUT_METRES: f32 = 10.0;

/// From where a node is to where it is drawn.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Offset {
    position: Vector3<f32>,
    turn: Vector3<f32>,
}

impl Offset {
    /// Takes up a jump from `old` to `new`, so that the picture does not move.
    pub(crate) fn absorb(&mut self, old: &Pose, new: &Pose) {
        let drawn = self.applied_to(*old);
        *self = Self {
            position: drawn.position - new.position,
            turn: (drawn.rotation * new.rotation.inverse()).scaled_axis(),
        };
        if self.position.norm() > CUT_METRES {
            *self = Self::default();
        }
    }

    pub(crate) fn fade(&mut self, seconds: f32) {
        const INVISIBLE: f32 = 1e-4;
        let kept = if self.position.amax().max(self.turn.amax()) < INVISIBLE {
            0.0
        } else {
            (-seconds / FADE_SECONDS).exp()
        };
        self.position *= kept;
        self.turn *= kept;
    }

    pub(crate) fn is_zero(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn applied_to(&self, pose: Pose) -> Pose {
        Pose::new(
            pose.position + self.position,
            UnitQuaternion::from_scaled_axis(self.turn) * pose.rotation,
        )
    }
}

/// A node that was moved for the picture.
pub(super) struct Drawn {
    node: Handle<Node>,
    real: Pose,
    drawn: Pose,
}

impl Object {
    /// Notes the observed nodes' poses after a tick.
    pub(crate) fn advance_motions(&mut self, graph: &Graph) {
        let cut = std::mem::replace(&mut self.drawn_cuts, self.cuts) != self.cuts;
        for (part, pose) in self.schema.poses() {
            let Ok(node) = graph.try_get_node(self.nodes[part.node]) else {
                continue;
            };
            let (motion, now) = (&mut self.motions[pose.motion], Pose::local(node));
            *motion = match cut {
                true => Motion {
                    before: now,
                    after: now,
                    error: Offset::default(),
                    ..*motion
                },
                false => Motion {
                    before: motion.after,
                    after: now,
                    ..*motion
                },
            };
        }
    }

    /// Starts afresh from where the nodes are, with nothing to blend from.
    pub(crate) fn rest_motions(&mut self, graph: &Graph) {
        self.drawn_cuts = self.cuts.wrapping_sub(1);
        self.advance_motions(graph);
    }
}

impl Stage<'_> {
    /// Draws the objects that move on ticks, `fraction` of the way through the last one.
    pub(crate) fn draw_between_ticks(&mut self, fraction: f32) {
        self.undraw();
        let (world, graph) = (&mut *self.world, &mut self.scene.graph);
        let mut shift = |graph: &mut Graph, node: Handle<Node>, to: &dyn Fn(Pose) -> Pose| {
            let real = Pose::local(&graph[node]);
            let drawn = to(real);
            drawn.set_local(&mut graph[node]);
            world.drawn.push(Drawn { node, real, drawn });
        };
        for object in world
            .objects
            .values_mut()
            .filter(|object| world.is_server || object.mode != Mode::Remote)
        {
            // Deepest first: a turret is blended before its body's offset is put on top.
            for (part, pose) in object.schema.poses().collect::<Vec<_>>().into_iter().rev() {
                let (handle, motion) = (object.nodes[part.node], &mut object.motions[pose.motion]);
                motion.error.fade(world.frame_seconds);
                let Ok(node) = graph.try_get_node(handle) else {
                    continue;
                };
                let carried = part.node == 0 && object.header.attachment.is_some();
                if carried
                    || Pose::local(node) != motion.after
                    || (motion.before == motion.after && motion.error.is_zero())
                {
                    continue;
                }
                let drawn = motion
                    .error
                    .applied_to(motion.before.lerp(&motion.after, fraction));
                if body::body_type(node).is_none() {
                    shift(graph, handle, &|_| drawn);
                    continue;
                }
                let offset = motion.after.inverse() * drawn;
                let visuals: Vec<_> = node
                    .children()
                    .iter()
                    .copied()
                    .filter(|child| !body::is_physical(&graph[*child]))
                    .collect();
                for child in visuals {
                    shift(graph, child, &|real| offset * real);
                }
                if part.node == 0 {
                    object.drawn_offset = offset;
                }
            }
        }
        self.follow_carriers();
    }

    /// Puts everything back where the simulation left it.
    pub(crate) fn undraw(&mut self) {
        if self.world.drawn.is_empty() {
            return;
        }
        for Drawn { node, real, drawn } in self.world.drawn.drain(..).rev() {
            let Ok(node) = self.scene.graph.try_get_node_mut(node) else {
                continue;
            };
            // A script may have moved it since, as when spinning a wheel; that much is kept.
            let now = Pose::local(node);
            let mut restored = if now == drawn {
                real
            } else {
                real * drawn.inverse() * now
            };
            restored.rotation.renormalize_fast();
            if now == drawn { real } else { restored }.set_local(node);
        }
        self.world
            .objects
            .values_mut()
            .for_each(|object| object.drawn_offset = Pose::default());
        self.follow_carriers();
    }

    /// Runs `frame`, then refreshes what the renderer reads, which Fyrox does only in its fixed update.
    pub(crate) fn finish_frame(&mut self, controls: &mut Controls) {
        self.in_phase(Phase::Frame, |stage| {
            stage.notify_all(NetId::NONE, Notice::Frame(controls))
        });
        controls.consume();
        self.greet_newborn();
        if !self.world.presents {
            return;
        }
        self.scene.graph.update_hierarchical_data();
        if controls.window_size().min() > 0.0 {
            for camera in self
                .scene
                .graph
                .linear_iter_mut()
                .filter_map(|node| node.cast_mut::<Camera>())
            {
                camera.calculate_matrices(controls.window_size());
            }
        }
    }
}
