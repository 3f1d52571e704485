//! One network object on one peer, and the way between its nodes and its state.

use super::{
    characters::Walker,
    observed::{Observed, Unsendable},
    playback::Playback,
};
use crate::{
    api::{Controller, NetId, PlayerId, Pose},
    physics::{
        Physics,
        body::{self, Velocity},
    },
    protocol::{ColliderId, Header, Origin, Ties},
    schema::{CharacterState, Part, PartKind, PosePart, Schema, State},
};
use fyrox::{
    core::{pool::Handle, uuid::Uuid},
    graph::SceneGraph,
    scene::{graph::Graph, node::Node, rigidbody::RigidBodyType},
};
use fyrox_naia_core::Tick;
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, rc::Rc};

/// The type of a body that the library moves.
const DRIVEN: RigidBodyType = RigidBodyType::KinematicPositionBased;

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

/// Where a persistent object was placed, so that it is not placed again when the match returns there.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Home {
    pub(crate) level: String,
    pub(crate) key: u32,
}

pub(crate) struct Object {
    schema: Rc<Schema>,
    nodes: Vec<Handle<Node>>,
    /// The prefab that it is an instance of, by which the next level knows it.
    prefab: Option<Uuid>,
    header: Header,
    /// The server's ties, while the header has others that prediction has given it.
    server_ties: Option<Ties>,
    mode: Mode,
    observed: Observed,
    /// On a spectator, the indices of the parts that its feed lacks.
    withheld: Box<[usize]>,
    /// For each observed pose, its velocity while physics does not know it: remote or carried.
    driven_velocities: Vec<Velocity>,
    /// For each animated part, by its index.
    playbacks: BTreeMap<usize, Playback>,
    walker: Option<Box<Walker>>,
    /// Counts its teleports, so that nobody blends across one.
    teleports: i32,
    /// The owner that scripts last heard of.
    known_owner: Option<PlayerId>,
    /// The tick in which it appeared on this peer.
    born: Tick,
    /// Despawned and waiting for the end of the tick; on a client, for the server to agree.
    despawned: bool,
}

impl Object {
    /// Its bodies are as the prefab has them until [`set_control`](Self::set_control).
    pub(super) fn new(
        schema: Rc<Schema>,
        nodes: Vec<Handle<Node>>,
        prefab: Option<Uuid>,
        origin: Origin,
        born: Tick,
    ) -> Self {
        Self {
            nodes,
            prefab,
            header: Header::new(origin),
            server_ties: None,
            mode: Mode::Authority,
            observed: Observed::new(&schema),
            withheld: Box::default(),
            driven_velocities: vec![Velocity::default(); schema.poses().count()],
            playbacks: (schema.parts.iter().filter(|part| part.is_animated()))
                .map(|part| (part.index, Playback::default()))
                .collect(),
            walker: schema.character().map(|_| Box::default()),
            teleports: 0,
            known_owner: None,
            born,
            despawned: false,
            schema,
        }
    }

    pub(crate) fn schema(&self) -> &Rc<Schema> {
        &self.schema
    }

    /// Depth first, as the schema counts them.
    pub(crate) fn nodes(&self) -> &[Handle<Node>] {
        &self.nodes
    }

    pub(crate) fn root(&self) -> Handle<Node> {
        self.nodes[0]
    }

    /// The node whose pose and velocity are the object's.
    pub(crate) fn anchor(&self) -> Handle<Node> {
        self.nodes[self.schema.bodies.anchor()]
    }

    pub(crate) fn prefab(&self) -> Option<Uuid> {
        self.prefab
    }

    pub(crate) fn header(&self) -> &Header {
        &self.header
    }

    /// As the server last sent them, whatever has been predicted since.
    pub(crate) fn server_ties(&self) -> Ties {
        self.server_ties
            .clone()
            .unwrap_or_else(|| self.header.ties())
    }

    pub(super) fn set_server_ties(&mut self, ties: Ties) {
        self.server_ties = (ties != self.header.ties()).then_some(ties);
    }

    pub(crate) fn mode(&self) -> Mode {
        self.mode
    }

    pub(crate) fn observed(&self) -> &Observed {
        &self.observed
    }

    pub(crate) fn observed_mut(&mut self) -> &mut Observed {
        &mut self.observed
    }

    pub(crate) fn state(&self) -> &State {
        self.observed.state()
    }

    /// `None` unless it is a character.
    pub(crate) fn walker(&self) -> Option<&Walker> {
        self.walker.as_deref()
    }

    pub(crate) fn walker_mut(&mut self) -> Option<&mut Walker> {
        self.walker.as_deref_mut()
    }

    /// A character's collider.
    pub(crate) fn capsule_node(&self) -> Option<Handle<Node>> {
        Some(self.nodes[self.schema.character()?.collider])
    }

    /// The object that a character stands on.
    pub(crate) fn platform(&self) -> Option<NetId> {
        match self.walker()?.state.platform? {
            ColliderId::Object(id, _) => Some(id),
            ColliderId::Scenery(_) => None,
        }
    }

    /// Gives a character its state, and its collider the height for that.
    pub(crate) fn set_character(&mut self, graph: &mut Graph, state: CharacterState) {
        if let (Some(walker), Some(part)) = (&mut self.walker, self.schema.character()) {
            walker.state = state;
            if let Ok(collider) = graph.try_get_node_mut(self.nodes[part.collider]) {
                part.fit(collider, state.gait.crouching);
            }
        }
    }

    pub(crate) fn born(&self) -> Tick {
        self.born
    }

    pub(crate) fn teleports(&self) -> i32 {
        self.teleports
    }

    pub(crate) fn set_teleports(&mut self, teleports: i32) {
        self.teleports = teleports;
    }

    pub(crate) fn is_despawned(&self) -> bool {
        self.despawned
    }

    pub(crate) fn set_despawned(&mut self, despawned: bool) {
        self.despawned = despawned;
    }

    /// Whether it takes input that the local player does not give.
    pub(crate) fn is_steered_by_another(&self, local: Option<PlayerId>) -> bool {
        let (player, controller) = (self.header.controlling_player(), self.header.controller());
        let steered = player.is_some() || controller == Controller::Bot;
        steered && self.schema.takes_input() && player != local
    }

    /// Whether this client predicts it only for being near.
    pub(crate) fn is_neighbour(&self, local: Option<PlayerId>) -> bool {
        self.mode == Mode::Predicted
            && self.schema.is_nearby()
            && self.header.controlling_player() != local
    }

    pub(crate) fn is_carried(&self) -> bool {
        self.header.attachment.is_some()
    }

    pub(crate) fn is_interpolated(&self) -> bool {
        self.mode == Mode::Remote && !self.schema.is_extrapolated()
    }

    /// Whether the library moves this node, and physics must not.
    pub(crate) fn is_driven(&self, node: usize) -> bool {
        self.mode == Mode::Remote
            || (self.is_carried() && self.schema.bodies.frame().contains(&node))
    }

    /// See [`Header::brings`].
    pub(crate) fn takes(&self, part: &Part, player: Option<PlayerId>) -> bool {
        self.header.brings(part, player) && !self.withheld.contains(&part.index)
    }

    pub(crate) fn set_withheld(&mut self, parts: Box<[usize]>) {
        self.withheld = parts;
    }

    /// The owner before, if scripts have yet to hear of the present one.
    pub(crate) fn take_owner_change(&mut self) -> Option<Option<PlayerId>> {
        let previous = std::mem::replace(&mut self.known_owner, self.header.owner);
        (previous != self.header.owner).then_some(previous)
    }

    /// In the world, as simulated.
    pub(crate) fn pose(&self, graph: &Graph) -> Pose {
        self.schema
            .bodies
            .object_pose(Pose::world(graph, self.anchor()))
    }

    pub(crate) fn velocity(&self, graph: &Graph) -> Velocity {
        self.node_velocity(graph, self.schema.bodies.anchor())
    }

    pub(crate) fn node_velocity(&self, graph: &Graph, node: usize) -> Velocity {
        match self.driven_motion(node) {
            Some(motion) => self.driven_velocities[motion],
            None => graph
                .try_get_node(self.nodes[node])
                .map(body::velocity)
                .unwrap_or_default(),
        }
    }

    pub(crate) fn set_node_velocity(&mut self, graph: &mut Graph, node: usize, velocity: Velocity) {
        if let Some(motion) = self.driven_motion(node) {
            self.driven_velocities[motion] = velocity;
        } else if let Ok(node) = graph.try_get_node_mut(self.nodes[node]) {
            body::set_velocity(node, velocity);
        }
    }

    fn driven_motion(&self, node: usize) -> Option<usize> {
        if !self.is_driven(node) {
            return None;
        }
        self.schema.pose_of(node).map(|pose| pose.motion)
    }

    /// Changes who moves the object, and hands each body to physics or takes it away, velocity included.
    pub(super) fn set_control(
        &mut self,
        header: Header,
        mode: Mode,
        graph: &mut Graph,
        physics: &mut Physics,
    ) {
        let schema = self.schema.clone();
        let velocities: Vec<_> = schema
            .poses()
            .map(|(part, _)| self.node_velocity(graph, part.node))
            .collect();
        let (was_predicted, was_interpolated) =
            (self.mode == Mode::Predicted, self.is_interpolated());
        let was_driven: Vec<_> = schema
            .poses()
            .map(|(part, _)| self.is_driven(part.node))
            .collect();
        if mode != self.mode {
            self.animate(graph, |playback, part, node| match mode {
                Mode::Authority => playback.own(node),
                Mode::Predicted => playback.predict(part, node),
                Mode::Remote => playback.follow(part, node),
            });
        }
        (self.header, self.mode) = (header, mode);
        self.write_switches(graph, physics);
        for (part, pose) in schema.poses() {
            if was_driven[pose.motion] != self.is_driven(part.node) {
                self.set_node_velocity(graph, part.node, velocities[pose.motion]);
            }
        }
        // A rollback cannot restore the time that a body has been at rest, so a predicted one stays awake.
        if was_predicted != (mode == Mode::Predicted) {
            for observed in schema.bodies.observed() {
                if let Ok(node) = graph.try_get_node_mut(self.nodes[observed.node]) {
                    body::set_can_sleep(node, was_predicted && observed.can_sleep);
                }
            }
        }
        if was_interpolated != self.is_interpolated() {
            for (part, field) in schema.fields() {
                if let Ok(node) = graph.try_get_node_mut(self.nodes[part.node]) {
                    field.set_timers_present(node, was_interpolated);
                }
            }
        }
    }

    /// Visits each animation player and state machine.
    pub(crate) fn animate(
        &mut self,
        graph: &mut Graph,
        mut visit: impl FnMut(&mut Playback, &Part, &mut Node),
    ) {
        for (index, playback) in &mut self.playbacks {
            let part = &self.schema.parts[*index];
            if let Ok(node) = graph.try_get_node_mut(self.nodes[part.node]) {
                visit(playback, part, node);
            }
        }
    }

    /// Moves the object into the next level, where its nodes have other handles.
    pub(super) fn transplant(&mut self, nodes: Vec<Handle<Node>>, origin: Origin) {
        self.nodes = nodes;
        self.header.origin = origin;
    }

    /// Reads every observed value into the state. Returns a mistake for each that cannot be sent.
    pub(crate) fn capture(&mut self, graph: &Graph) -> Vec<String> {
        let schema = self.schema.clone();
        let mut mistakes = Vec::new();
        for part in &schema.parts {
            if let Ok(node) = graph.try_get_node(self.nodes[part.node])
                && self.capture_part(part, node, graph).is_err()
            {
                mistakes.push(format!(
                    "{}: node `{}`: {} is NaN or out of range, and is not sent; fix the value, or make its precision coarser",
                    schema.name, node.name(), part.label,
                ));
            }
        }
        mistakes
    }

    /// The state that the nodes have now, read without regard to the one that is kept.
    pub(crate) fn read_state(&mut self, graph: &Graph) -> State {
        let kept = std::mem::replace(&mut self.observed, Observed::new(&self.schema));
        // A driven body's own type is not in its node.
        if let Some(switches) = self.schema.switches() {
            switches.copy(kept.state(), self.observed.state_mut());
        }
        self.capture(graph);
        std::mem::replace(&mut self.observed, kept).state().clone()
    }

    fn capture_part(&mut self, part: &Part, node: &Node, graph: &Graph) -> Result<(), Unsendable> {
        if part.lanes.is_empty() {
            return self.observed.capture_value(part, node);
        }
        match &part.kind {
            // A carried object's motion costs nothing on the wire: every peer places it from its carrier.
            _ if part.follows_carrier && self.is_carried() => {
                self.observed.capture_lanes(part, |_| Some(()))
            }
            PartKind::Pose(pose) => self
                .observed
                .capture_lanes(part, |lanes| pose.read(node, self.teleports, lanes)),
            PartKind::Velocity(observed) => {
                // A disabled body keeps its last velocity, by which others would carry it on.
                let velocity = match node.is_globally_enabled() || self.is_driven(part.node) {
                    true => self.node_velocity(graph, part.node),
                    false => Velocity::default(),
                };
                self.observed
                    .capture_lanes(part, |lanes| observed.read(velocity, lanes))
            }
            PartKind::Animation(_) | PartKind::Machine(_) => {
                let playback = self.playbacks.get_mut(&part.index).ok_or(Unsendable)?;
                self.observed
                    .capture_lanes(part, |lanes| playback.capture(part, node, lanes))
            }
            PartKind::Field(field) => self
                .observed
                .capture_lanes(part, |lanes| field.read_lanes(node, lanes)),
            PartKind::Character(_) => {
                let state = self.walker().ok_or(Unsendable)?.state;
                self.observed.capture_lanes(part, |lanes| {
                    lanes.copy_from_slice(&state.to_lanes());
                    Some(())
                })
            }
            PartKind::Custom(_) => Ok(()),
            PartKind::Switches => {
                self.capture_switches(graph);
                Ok(())
            }
        }
    }

    /// Notes the body types and sensor flags that are not what the library last set: a script did that.
    pub(super) fn capture_switches(&mut self, graph: &Graph) {
        let Self {
            schema,
            nodes,
            observed,
            mode,
            header,
            ..
        } = self;
        let Some(part) = schema.switches() else {
            return;
        };
        let carried = header.attachment.is_some();
        let node = |index: usize| graph.try_get_node(nodes[index]).ok();
        // Switches are never out of range.
        let _ = observed.capture_lanes(part, |lanes| {
            for observed in schema.bodies.observed() {
                let driven = *mode == Mode::Remote
                    || (carried && schema.bodies.frame().contains(&observed.node));
                if let Some(actual) = node(observed.node).and_then(body::body_type)
                    && !(driven && actual == DRIVEN)
                {
                    observed.set_body_type(lanes, actual);
                }
            }
            for collider in schema.bodies.colliders() {
                if let Some(actual) = node(collider.node).and_then(body::is_sensor)
                    && !(carried && actual)
                {
                    collider.set_sensor(lanes, actual);
                }
            }
            Some(())
        });
    }

    /// Gives each body and collider the type and flag that the state and the object's mode call for.
    pub(crate) fn write_switches(&self, graph: &mut Graph, physics: &mut Physics) {
        let Some(part) = self.schema.switches() else {
            return;
        };
        let lanes = &self.state().lanes[part.lanes.clone()];
        for observed in self.schema.bodies.observed() {
            let (handle, driven) = (self.nodes[observed.node], self.is_driven(observed.node));
            let wanted = if driven {
                DRIVEN
            } else {
                observed.body_type(lanes)
            };
            physics.set_driven(handle, driven);
            if let Ok(node) = graph.try_get_node_mut(handle)
                && body::body_type(node) != Some(wanted)
            {
                body::set_body_type(node, wanted);
            }
        }
        for collider in self.schema.bodies.colliders() {
            let wanted = collider.is_sensor(lanes) || self.is_carried();
            if let Ok(node) = graph.try_get_node_mut(self.nodes[collider.node])
                && body::is_sensor(node) != Some(wanted)
            {
                body::set_sensor(node, wanted);
            }
        }
    }

    /// Writes one part of the state to its node, exactly. An `Err` is a mistake to log.
    pub(crate) fn write(
        &mut self,
        part: &Part,
        graph: &mut Graph,
        physics: &mut Physics,
    ) -> Result<(), String> {
        let handle = self.nodes[part.node];
        let Ok(node) = graph.try_get_node_mut(handle) else {
            return Ok(());
        };
        let lanes = &self.observed.state().lanes[part.lanes.clone()];
        match &part.kind {
            PartKind::Pose(pose) => {
                self.teleports = PosePart::teleports(lanes);
                pose.write_scale(node, lanes, lanes, 1.0);
                let pose = pose.pose(lanes, Pose::local(node));
                physics.place(graph, handle, pose);
            }
            PartKind::Velocity(observed) => {
                self.set_node_velocity(graph, part.node, observed.velocity(lanes))
            }
            PartKind::Animation(_) | PartKind::Machine(_) => {
                if let Some(playback) = self.playbacks.get_mut(&part.index) {
                    playback.write(part, node, lanes);
                }
            }
            PartKind::Character(_) => self.set_character(graph, CharacterState::from_lanes(lanes)),
            PartKind::Switches => self.write_switches(graph, physics),
            PartKind::Field(_) | PartKind::Custom(_) => {
                if let Err(cause) = self.observed.write_script_data(part, node) {
                    return Err(format!(
                        "{}: cannot read {} from the network: {cause}",
                        self.schema.name, part.label
                    ));
                }
                if let PartKind::Field(field) = &part.kind
                    && !self.is_interpolated()
                {
                    field.set_timers_present(node, true);
                }
            }
        }
        Ok(())
    }
}
