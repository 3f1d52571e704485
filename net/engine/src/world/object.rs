//! One network object on one peer.

use super::{
    Offset,
    attachment::Ride,
    body::{self, Velocity},
    trail::Trail,
};
use crate::{
    PlayerId, Pose, Tick,
    protocol::Header,
    schema::{Schema, State, Watch},
};
use fyrox::{
    core::{algebra::Vector3, pool::Handle, uuid::Uuid},
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};
use std::rc::Rc;

/// How an object moves on this peer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Simulated here, and what happens here counts.
    Authority,
    /// Simulated here, ahead of the server, which corrects it.
    Predicted,
    /// Placed where another peer says.
    Remote,
}

/// One observed node's movement.
#[derive(Clone, Copy, Default)]
pub(crate) struct Motion {
    /// Its local poses after the last two ticks, which frames blend.
    pub(crate) before: Pose,
    pub(crate) after: Pose,
    /// The part of past corrections that the picture has yet to catch up with.
    pub(crate) error: Offset,
    /// Its velocity while physics does not know it: remote or carried.
    pub(crate) velocity: Velocity,
}

pub(crate) struct Object {
    pub(crate) schema: Rc<Schema>,
    pub(crate) nodes: Vec<Handle<Node>>,
    /// The prefab that it is an instance of, by which the next level knows it.
    pub(crate) prefab: Option<Uuid>,
    pub(crate) header: Header,
    pub(crate) mode: Mode,
    /// As last captured or received.
    pub(crate) state: State,
    pub(crate) changed_lanes: bool,
    pub(crate) changed_slots: Vec<bool>,
    pub(crate) changed_header: bool,
    pub(crate) watches: Vec<Option<Watch>>,
    pub(crate) motions: Vec<Motion>,
    /// Teleports so far, and as of the last tick that frames blend from.
    pub(crate) cuts: i32,
    pub(crate) drawn_cuts: i32,
    /// During a frame, from the root's simulated pose to the drawn one.
    pub(crate) drawn_offset: Pose,
    /// The owner that scripts last heard of.
    pub(crate) known_owner: Option<PlayerId>,
    /// The stint of an owner with authority. States from an earlier one are dropped.
    pub(crate) epoch: u32,
    /// On a client, whether the server has handed over the state to simulate from.
    pub(crate) adopted: bool,
    /// The tick in which it appeared on this peer.
    pub(crate) born: Tick,
    /// Despawned and waiting for the end of the tick; in prediction, for the server to agree.
    pub(crate) despawned: bool,
    pub(crate) ride: Ride,
    pub(crate) touching: Vec<Handle<Node>>,
    pub(crate) velocity_before_step: Vector3<f32>,
    /// On the server, its colliders' recent poses in the world.
    pub(crate) trail: Trail,
    pub(crate) draws: (Tick, u32),
}

impl Object {
    pub(crate) fn new(
        schema: Rc<Schema>,
        nodes: Vec<Handle<Node>>,
        header: Header,
        born: Tick,
    ) -> Self {
        Self {
            nodes,
            prefab: None,
            mode: Mode::Authority,
            state: schema.blank_state(),
            changed_lanes: false,
            changed_slots: vec![false; schema.slot_count],
            changed_header: false,
            watches: schema.fields().map(|_| None).collect(),
            motions: vec![Motion::default(); schema.poses().count()],
            cuts: 0,
            drawn_cuts: 0,
            drawn_offset: Pose::default(),
            known_owner: header.owner,
            epoch: 0,
            adopted: false,
            born,
            despawned: false,
            ride: Ride::default(),
            touching: Vec::new(),
            velocity_before_step: Vector3::zeros(),
            trail: Trail::default(),
            draws: (born, 0),
            header,
            schema,
        }
    }

    pub(crate) fn root(&self) -> Handle<Node> {
        self.nodes.first().copied().unwrap_or_default()
    }

    pub(crate) fn is_carried(&self) -> bool {
        self.header.attachment.is_some()
    }

    pub(crate) fn is_interpolated(&self) -> bool {
        self.mode == Mode::Remote && !self.schema.is_extrapolated()
    }

    /// Whether a client with this player simulates the object, by prediction or by authority.
    pub(crate) fn is_simulated_by(&self, player: Option<PlayerId>) -> bool {
        self.header.is_simulated_by(&self.schema.identity, player)
    }

    /// Whether the library moves this node, and physics must not.
    pub(crate) fn is_driven(&self, node: usize) -> bool {
        self.mode == Mode::Remote || (node == 0 && self.is_carried())
    }

    /// Whether there is anything that `on_change` or `on_owner_changed` could have to report.
    pub(crate) fn may_have_news(&self) -> bool {
        !self.watches.is_empty() || self.known_owner != self.header.owner
    }

    /// Replaces the state, and notes what that changes.
    pub(crate) fn set_state(&mut self, state: State) {
        self.changed_lanes |= state.lanes != self.state.lanes;
        for ((changed, old), new) in self
            .changed_slots
            .iter_mut()
            .zip(&self.state.slots)
            .zip(&state.slots)
        {
            *changed |= old != new;
        }
        self.state = state;
    }

    pub(crate) fn velocity(&self, graph: &Graph) -> Velocity {
        match self.schema.root_pose() {
            Some(pose) if self.is_driven(0) => self.motions[pose.motion].velocity,
            _ => graph
                .try_get_node(self.root())
                .map(body::velocity)
                .unwrap_or_default(),
        }
    }

    pub(super) fn count_draw(&mut self, tick: Tick) -> u32 {
        self.draws = (
            tick,
            if self.draws.0 == tick {
                self.draws.1.wrapping_add(1)
            } else {
                0
            },
        );
        self.draws.1
    }
}
