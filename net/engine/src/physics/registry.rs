//! A graph's bodies, joints and sounds, and the passes that a step makes over them.

use super::{
    ballast, body,
    bridge::Bridge,
    frame::{Frame, ParentFrames},
    joints::TrackedJoint,
    sleep::{self, Rest},
    tracked::Tracked,
};
use fyrox::{
    core::{algebra::Vector3, pool::Handle},
    fxhash::FxHashSet,
    graph::SceneGraph,
    scene::{
        graph::{Graph, event::GraphEvent},
        node::Node,
        rigidbody::RigidBodyType,
        sound::Sound,
    },
};
use std::{
    collections::BTreeMap,
    mem,
    sync::mpsc::{Receiver, channel},
};

/// Orders handles by pool index.
type Key = (u32, u32);

fn key(handle: Handle<Node>) -> Key {
    (handle.index(), handle.generation())
}

#[derive(Default)]
pub(super) struct Registry {
    events: Option<Receiver<GraphEvent>>,
    bodies: BTreeMap<Key, Tracked>,
    joints: BTreeMap<Key, TrackedJoint>,
    sounds: FxHashSet<Handle<Node>>,
    /// New colliders and joints, which need the graph to be mutable to be taken in.
    arrivals: Vec<Handle<Node>>,
    /// Calls of `set_driven` for bodies that are too new to be known.
    early_driven: Vec<(Handle<Node>, bool)>,
    /// Bodies to wake for the next step.
    to_wake: Vec<Handle<Node>>,
    /// A static 3D body and a static 2D one.
    ground: [Handle<Node>; 2],
    /// The 3D world's, as of the last step.
    gravity: Vector3<f32>,
    /// Whether the last step left any body asleep, or nearly so.
    any_drowsy: bool,
}

impl Registry {
    pub(super) fn new(graph: &mut Graph) -> Self {
        let ground = ballast::add(graph);
        let (sender, events) = channel();
        graph.event_broadcaster.subscribe(sender);
        let mut registry = Self {
            events: Some(events),
            ground,
            ..Default::default()
        };
        for (handle, node) in graph.pair_iter() {
            registry.add(handle, node);
        }
        registry.catch_up(graph);
        registry
    }

    fn add(&mut self, handle: Handle<Node>, node: &Node) {
        if let Some(body_type) = body::body_type(node) {
            self.bodies
                .insert(key(handle), Tracked::new(handle, body_type));
        } else if body::is_physical(node) {
            self.arrivals.push(handle);
        } else if node.cast::<Sound>().is_some() {
            self.sounds.insert(handle);
        }
    }

    fn read_events(&mut self, graph: &Graph) {
        while let Some(Ok(event)) = self.events.as_ref().map(Receiver::try_recv) {
            match event {
                GraphEvent::Added(handle) => {
                    if let Ok(node) = graph.try_get_node(handle) {
                        self.add(handle, node);
                    }
                }
                GraphEvent::Removed(handle) => {
                    self.bodies.remove(&key(handle));
                    self.sounds.remove(&handle);
                    if let Some(joint) = self.joints.remove(&key(handle)) {
                        self.to_wake.extend(joint.bodies());
                    }
                }
            }
        }
        for (handle, driven) in self.early_driven.drain(..) {
            if let Some(body) = self.bodies.get_mut(&key(handle)) {
                body.set_driven(driven);
            }
        }
    }

    /// Takes in the nodes that have been added, and drops those that have been removed.
    pub(super) fn catch_up(&mut self, graph: &mut Graph) {
        self.read_events(graph);
        for handle in self.arrivals.drain(..) {
            match graph.try_get_node_mut(handle) {
                Ok(node) if body::is_joint(node) => {
                    self.joints
                        .insert(key(handle), TrackedJoint::new(graph, handle));
                }
                Ok(node) => sleep::clear_density_flag(node),
                Err(_) => {}
            }
        }
    }

    pub(super) fn admit(&mut self, nodes: &[Handle<Node>]) {
        for handle in nodes {
            if let Some(body) = self.bodies.get_mut(&key(*handle)) {
                body.forget();
            } else if let Some(joint) = self.joints.get_mut(&key(*handle)) {
                joint.fix_anchors();
            }
        }
    }

    pub(super) fn set_driven(&mut self, handle: Handle<Node>, driven: bool) {
        match self.bodies.get_mut(&key(handle)) {
            Some(body) => body.set_driven(driven),
            None => self.early_driven.push((handle, driven)),
        }
    }

    pub(super) fn count_as_move(&mut self, handle: Handle<Node>, steps: i64) {
        if let Some(body) = self.bodies.get_mut(&key(handle)) {
            body.count_as_move(steps);
        }
    }

    /// Fyrox destroys the sounds that an update leaves out.
    pub(super) fn sounds(&self) -> FxHashSet<Handle<Node>> {
        self.sounds.clone()
    }

    pub(super) fn simulated_bodies(&mut self, graph: &Graph) -> Vec<Handle<Node>> {
        self.read_events(graph);
        let moves = |handle: &Handle<Node>| {
            let body_type = graph.try_get_node(*handle).ok().and_then(body::body_type);
            body_type.is_some_and(|body_type| body_type != RigidBodyType::Static)
        };
        let undriven = self.bodies.values().filter(|body| !body.is_driven());
        undriven.map(Tracked::handle).filter(moves).collect()
    }

    /// Writes the bodies at and beneath a node that has just been placed.
    pub(super) fn place(
        &mut self,
        bridge: &mut Bridge,
        graph: &Graph,
        handle: Handle<Node>,
        parent: &Frame,
    ) {
        let node = &graph[handle];
        let frame = parent.child(node);
        if let Some(body) = self.bodies.get_mut(&key(handle)) {
            body.place(bridge, node, &frame);
        } else if let Some(joint) = self.joints.get_mut(&key(handle)) {
            joint.placed(node);
        }
        for child in node.children() {
            self.place(bridge, graph, *child, &frame);
        }
    }

    /// Before Fyrox syncs the nodes: notes what has happened to them since the last step.
    pub(super) fn inspect(&mut self, bridge: &mut Bridge, graph: &mut Graph) {
        for body in self.bodies.values_mut() {
            let Ok(node) = graph.try_get_node_mut(body.handle()) else {
                continue;
            };
            if !body.inspect(node) {
                continue;
            }
            body.forget();
            for child in node.children().to_vec() {
                if body::is_sensor(&graph[child]).is_some() {
                    bridge.remove(&mut graph[child]);
                }
            }
            bridge.remove(&mut graph[body.handle()]);
        }
        for joint in self.joints.values_mut() {
            if let Ok(node) = graph.try_get_node(joint.handle()) {
                joint.inspect(node);
            }
            let exists = |body| self.bodies.get(&key(body)).is_some_and(Tracked::exists);
            if !joint.bodies().into_iter().all(exists) {
                joint.forget();
            }
        }
    }

    /// Writes the bodies that are new or have been moved. Returns those of them that are not
    /// dynamic, if there is any sleeper that they could have been moved into.
    pub(super) fn write_bodies(
        &mut self,
        bridge: &mut Bridge,
        graph: &mut Graph,
        gravity: Vector3<f32>,
        seconds: f32,
    ) -> Vec<Handle<Node>> {
        let gravity_changed = mem::replace(&mut self.gravity, gravity) != gravity;
        let mut parents = ParentFrames::default();
        let (mut intruders, mut sweeping) = (Vec::new(), Vec::new());
        for body in self.bodies.values_mut() {
            let handle = body.handle();
            let node = graph.try_get_node(handle).ok();
            let Some(node) = node.filter(|node| node.is_globally_enabled()) else {
                body.forget();
                continue;
            };
            if !body.exists() {
                // Fyrox has not created the colliders that come before their body in the pool.
                for child in node.children() {
                    if body::is_sensor(&graph[*child]).is_some() {
                        bridge.sync(graph, *child, &graph[*child]);
                    }
                }
            }
            let mut moved = false;
            if body.has_moved(node) {
                let frame = parents.get(graph, node.parent()).child(node);
                moved = body.write(bridge, node, &frame, seconds);
                sweeping.extend(body.sweep().map(|way| (handle, way)));
            }
            if moved && self.any_drowsy && !body.is_dynamic() {
                intruders.push(handle);
            }
            let rest = body.rest();
            if rest.is_drowsy() && (moved || gravity_changed || rest.is_disturbed(node)) {
                self.to_wake.push(handle);
            }
        }
        for (handle, (from, to)) in sweeping {
            bridge.sweep(graph, handle, from, to);
        }
        intruders
    }

    pub(super) fn sync_joints(&mut self, bridge: &mut Bridge, graph: &mut Graph) {
        let exists = |body| self.bodies.get(&key(body)).is_some_and(Tracked::exists);
        for joint in self.joints.values_mut() {
            let before = joint.bodies();
            if joint.sync(bridge, graph, exists) {
                self.to_wake.extend(before);
                self.to_wake.extend(joint.bodies());
            }
        }
    }

    pub(super) fn wake(&mut self, bridge: &mut Bridge, graph: &Graph) {
        self.to_wake.sort_by_key(|handle| key(*handle));
        self.to_wake.dedup();
        for handle in self.to_wake.drain(..) {
            if let Some(body) = self.bodies.get_mut(&key(handle))
                && body.exists()
            {
                *body.rest() = Rest::default();
                sleep::wake_now(bridge, graph, handle, self.ground);
            }
        }
    }

    /// Moves the nodes to where the step has left their bodies.
    ///
    /// A kinematic body under another body is carried by it, so it is placed under its parent as
    /// that stood before the step. A dynamic one goes its own way, so it is placed after its parent.
    pub(super) fn read_bodies(
        &mut self,
        bridge: &mut Bridge,
        graph: &mut Graph,
        seconds: f32,
        length_unit: f32,
    ) {
        let mut parents = ParentFrames::default();
        let (mut outermost, mut carried, mut nested) = (Vec::new(), Vec::new(), Vec::new());
        self.any_drowsy = false;
        for body in self.bodies.values_mut().filter(|body| body.is_simulated()) {
            let node = &mut graph[body.handle()];
            let moved = body.read(bridge, node, seconds);
            if body.is_dynamic() {
                body.rest().advance(node, seconds, length_unit);
                self.any_drowsy |= body.rest().is_drowsy();
            }
            let parent = node.parent();
            let frame = parents.get(graph, parent);
            match frame.bodies() {
                0 if moved => outermost.push((parent, body)),
                0 => {}
                depth if body.is_dynamic() => nested.push((depth, moved, parent, body)),
                _ if moved => carried.push((*frame, body)),
                _ => {}
            }
        }
        for (frame, body) in carried {
            body.follow(&mut graph[body.handle()], &frame);
        }
        for (parent, body) in outermost {
            let frame = parents.get(graph, parent);
            body.follow(&mut graph[body.handle()], frame);
        }
        nested.sort_by_key(|(depth, ..)| *depth);
        let mut parents = ParentFrames::default();
        for (_, moved, parent, body) in nested {
            let frame = parents.get(graph, parent);
            let node = &mut graph[body.handle()];
            if moved || body.is_displaced(node, frame) {
                body.follow(node, frame);
            }
        }
    }

    /// To rapier, a body that is put somewhere stands still, and what it touches may sleep on.
    pub(super) fn wake_touched(
        &mut self,
        bridge: &Bridge,
        graph: &Graph,
        intruders: &[Handle<Node>],
    ) {
        let mut touched = Vec::new();
        for intruder in intruders {
            for child in graph[*intruder].children() {
                if body::is_sensor(&graph[*child]) == Some(false) {
                    bridge.touching(&graph[*child], &mut touched);
                }
            }
        }
        for collider in touched {
            let parent = graph.try_get_node(collider).map(|node| node.parent());
            if let Ok(parent) = parent
                && let Some(body) = self.bodies.get_mut(&key(parent))
                && body.rest().is_drowsy()
            {
                self.to_wake.push(parent);
            }
        }
    }
}
