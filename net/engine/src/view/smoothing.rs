//! Drawing simulated objects between ticks, and hiding their corrections. Only the picture moves:
//! a body's visual children are offset for the frame, and put back before the next tick.

use crate::{
    api::{NetId, Pose},
    physics::body,
};
use fyrox::{
    core::{
        algebra::{UnitQuaternion, Vector3},
        pool::Handle,
    },
    fxhash::FxHashMap,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};
use std::collections::BTreeSet;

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

    /// As [`fade`](Self::fade), for a node that moves by `step` in this frame. What would make the
    /// picture's step shorter or longer than `lengths` is left for later frames.
    pub(crate) fn fade_in_stride(&mut self, seconds: f32, step: Vector3<f32>, lengths: [f32; 2]) {
        let before = self.position;
        self.fade(seconds);
        let drawn = step + self.position - before;
        if !self.is_zero()
            && let Some(direction) = drawn.try_normalize(f32::EPSILON)
        {
            let length = drawn.norm();
            self.position += direction * (length.max(lengths[0]).min(lengths[1]) - length);
        }
    }

    /// In metres.
    pub(crate) fn distance(&self) -> f32 {
        self.position.norm()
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

/// One observed node's movement.
#[derive(Clone)]
struct Motion {
    node: Handle<Node>,
    /// Its local poses after the last two ticks, which frames blend.
    before: Pose,
    after: Pose,
    /// How far its spin turned it between the two, in radians.
    turn: Vector3<f32>,
    /// The part of past corrections that the picture has yet to catch up with.
    error: Offset,
}

impl Motion {
    fn at_rest(node: Handle<Node>, pose: Pose) -> Self {
        Self {
            node,
            before: pose,
            after: pose,
            turn: Vector3::zeros(),
            error: Offset::default(),
        }
    }

    fn is_at_rest(&self) -> bool {
        self.before == self.after && self.error.is_zero()
    }

    /// Its local pose for a frame, unless it is to be left where it is.
    fn drawn(&self, graph: &Graph, fraction: f32) -> Option<Pose> {
        let node = graph.try_get_node(self.node).ok()?;
        // A script that has moved it since the tick has the last word.
        if self.is_at_rest() || Pose::local(node) != self.after {
            return None;
        }
        let blended = self.before.lerp_turning(&self.after, self.turn, fraction);
        Some(self.error.applied_to(blended))
    }
}

/// One object's motions, parents first.
#[derive(Clone)]
pub(crate) struct Motions {
    nodes: Vec<Motion>,
    /// The object's count of teleports at the last tick. There is no blending across one.
    teleports: i32,
}

/// A node that was moved for the picture.
struct Shifted {
    node: Handle<Node>,
    real: Pose,
    drawn: Pose,
}

#[derive(Default)]
pub(crate) struct Smoothing {
    objects: FxHashMap<NetId, Motions>,
    moving: BTreeSet<NetId>,
    shifted: Vec<Shifted>,
    /// During a frame, from a body's simulated pose to its drawn one.
    body_offsets: FxHashMap<Handle<Node>, Pose>,
}

impl Smoothing {
    /// Starts afresh from where these nodes are, with nothing to blend from.
    pub(crate) fn restart(
        &mut self,
        id: NetId,
        nodes: impl Iterator<Item = Handle<Node>>,
        teleports: i32,
        graph: &Graph,
    ) {
        let at_rest = |node| {
            Some(Motion::at_rest(
                node,
                Pose::local(graph.try_get_node(node).ok()?),
            ))
        };
        let nodes = nodes.filter_map(at_rest).collect();
        self.objects.insert(id, Motions { nodes, teleports });
    }

    pub(crate) fn forget(&mut self, id: NetId) {
        self.objects.remove(&id);
        self.moving.remove(&id);
    }

    pub(crate) fn rename(&mut self, stand_in: NetId, id: NetId) {
        if let Some(motions) = self.objects.remove(&stand_in) {
            self.objects.insert(id, motions);
            self.moving.insert(id);
        }
    }

    /// Notes the object's poses after a tick of this many seconds.
    pub(crate) fn advance(&mut self, id: NetId, teleports: i32, graph: &Graph, seconds: f32) {
        let Some(motions) = self.objects.get_mut(&id) else {
            return;
        };
        let teleported = std::mem::replace(&mut motions.teleports, teleports) != teleports;
        for motion in &mut motions.nodes {
            let Ok(node) = graph.try_get_node(motion.node) else {
                continue;
            };
            if teleported {
                *motion = Motion::at_rest(motion.node, Pose::local(node));
                continue;
            }
            let to_parent = Pose::world(graph, node.parent()).rotation.inverse();
            motion.turn = to_parent * body::velocity(node).angular * seconds;
            motion.before = std::mem::replace(&mut motion.after, Pose::local(node));
        }
        self.moving.insert(id);
    }

    /// The object will not be advanced until it moves again.
    pub(crate) fn stop(&mut self, id: NetId) {
        for motion in self
            .objects
            .get_mut(&id)
            .into_iter()
            .flat_map(|motions| &mut motions.nodes)
        {
            motion.before = motion.after;
        }
    }

    /// The object's motions now, to be given to [`glide_from`](Self::glide_from) after a correction.
    pub(crate) fn motions(&self, id: NetId) -> Option<Motions> {
        self.objects.get(&id).cloned()
    }

    /// Keeps the picture where it was before a correction, from where it then catches up. Returns
    /// how far the correction moved the node that it moved most, in metres.
    pub(crate) fn glide_from(&mut self, id: NetId, old: &Motions) -> f32 {
        let motions = self.objects.get_mut(&id);
        let Some(motions) = motions.filter(|motions| motions.teleports == old.teleports) else {
            return 0.0;
        };
        let mut furthest = 0f32;
        for (motion, old) in motions.nodes.iter_mut().zip(&old.nodes) {
            motion.error = old.error;
            motion.error.absorb(&old.after, &motion.after);
            furthest = furthest.max((old.after.position - motion.after.position).norm());
        }
        self.moving.insert(id);
        furthest
    }

    /// Draws the moving objects `fraction` of the way through the last tick.
    pub(crate) fn draw(
        &mut self,
        graph: &mut Graph,
        fraction: f32,
        frame_seconds: f32,
        is_left_out: impl Fn(NetId) -> bool,
    ) {
        let mut drawn = Vec::new();
        self.moving.retain(|id| {
            let Some(motions) = self.objects.get_mut(id) else {
                return false;
            };
            let left_out = is_left_out(*id);
            // Deepest first: a turret is blended before its body's offset is put on top.
            for motion in motions.nodes.iter_mut().rev() {
                if left_out {
                    motion.error = Offset::default();
                    continue;
                }
                motion.error.fade(frame_seconds);
                drawn.extend(
                    motion
                        .drawn(graph, fraction)
                        .map(|pose| (motion.node, pose)),
                );
            }
            !motions.nodes.iter().all(Motion::is_at_rest)
        });
        for (node, pose) in drawn {
            self.draw_at(graph, node, pose);
        }
    }

    /// Draws a node at a local pose for this frame. The nodes beneath it must be drawn first.
    pub(crate) fn draw_at(&mut self, graph: &mut Graph, handle: Handle<Node>, drawn: Pose) {
        let Ok(node) = graph.try_get_node(handle) else {
            return;
        };
        if body::body_type(node).is_none() {
            return self.shift(graph, handle, drawn);
        }
        let offset = Pose::local(node).inverse() * drawn;
        let change = match self.body_offsets.insert(handle, offset) {
            Some(earlier) => offset * earlier.inverse(),
            None => offset,
        };
        for child in node.children().to_vec() {
            if !body::is_physical(&graph[child]) {
                self.shift(graph, child, change * Pose::local(&graph[child]));
            }
        }
    }

    fn shift(&mut self, graph: &mut Graph, node: Handle<Node>, drawn: Pose) {
        let real = Pose::local(&graph[node]);
        drawn.set_local(&mut graph[node]);
        self.shifted.push(Shifted { node, real, drawn });
    }

    /// A node's pose in the world as it is drawn. A body itself is never moved for the picture.
    pub(crate) fn drawn_pose(&self, graph: &Graph, handle: Handle<Node>) -> Pose {
        match (self.body_offsets.get(&handle), graph.try_get_node(handle)) {
            (Some(offset), Ok(node)) => {
                (Pose::local(node) * *offset).in_world(graph, node.parent())
            }
            _ => Pose::world(graph, handle),
        }
    }

    /// Puts everything back where the simulation left it. False if nothing had been moved.
    pub(crate) fn undraw(&mut self, graph: &mut Graph) -> bool {
        if self.shifted.is_empty() && self.body_offsets.is_empty() {
            return false;
        }
        self.body_offsets.clear();
        for Shifted { node, real, drawn } in self.shifted.drain(..).rev() {
            let Ok(node) = graph.try_get_node_mut(node) else {
                continue;
            };
            let now = Pose::local(node);
            if now == drawn {
                real.set_local(node);
                continue;
            }
            // A script has moved it since, as when spinning a wheel; that much is kept.
            let mut restored = real * drawn.inverse() * now;
            restored.rotation.renormalize_fast();
            restored.set_local(node);
        }
        true
    }
}
