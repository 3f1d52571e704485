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
    pub(crate) fn draw(&mut self, graph: &mut Graph, fraction: f32, frame_seconds: f32) {
        let Self {
            objects,
            moving,
            shifted,
            body_offsets,
        } = self;
        moving.retain(|id| {
            let Some(motions) = objects.get_mut(id) else {
                return false;
            };
            // Deepest first: a turret is blended before its body's offset is put on top.
            for motion in motions.nodes.iter_mut().rev() {
                motion.error.fade(frame_seconds);
                if let Some(offset) = draw_node(graph, motion, fraction, shifted) {
                    body_offsets.insert(motion.node, offset);
                }
            }
            !motions.nodes.iter().all(Motion::is_at_rest)
        });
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

/// Returns the offset that a body's visual children were given.
fn draw_node(
    graph: &mut Graph,
    motion: &Motion,
    fraction: f32,
    shifted: &mut Vec<Shifted>,
) -> Option<Pose> {
    let node = graph.try_get_node(motion.node).ok()?;
    // A script that has moved it since the tick has the last word.
    if motion.is_at_rest() || Pose::local(node) != motion.after {
        return None;
    }
    let blended = motion
        .before
        .lerp_turning(&motion.after, motion.turn, fraction);
    let drawn = motion.error.applied_to(blended);
    let mut shift = |graph: &mut Graph, node: Handle<Node>, drawn: Pose| {
        let real = Pose::local(&graph[node]);
        drawn.set_local(&mut graph[node]);
        shifted.push(Shifted { node, real, drawn });
    };
    if body::body_type(node).is_none() {
        shift(graph, motion.node, drawn);
        return None;
    }
    let offset = motion.after.inverse() * drawn;
    for child in node.children().to_vec() {
        if !body::is_physical(&graph[child]) {
            shift(graph, child, offset * Pose::local(&graph[child]));
        }
    }
    Some(offset)
}
