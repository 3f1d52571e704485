//! One level's physics, stepped by the library in place of Fyrox.
//!
//! A step lets Fyrox pass the nodes' changes to rapier, writes each pose that has changed again
//! exactly, steps rapier, and moves the nodes after their bodies. Fyrox tells nobody when a node
//! moves or a body wakes, so each step looks at every body, though at no other node.

use super::{bridge::Bridge, collider_shapes::ColliderShapes, frame::Frame, registry::Registry};
use crate::api::Pose;
use fyrox::{
    core::{algebra::Vector2, pool::Handle},
    graph::SceneGraph,
    scene::{
        graph::{Graph, GraphUpdateSwitches},
        node::Node,
    },
};

/// The default is for a peer that has no level yet.
#[derive(Default)]
pub(crate) struct Physics {
    bridge: Box<Bridge>,
    registry: Registry,
    shapes: ColliderShapes,
}

impl Physics {
    /// Takes over a level's freshly loaded graph.
    pub(crate) fn new(graph: &mut Graph) -> Self {
        *graph.physics.enabled = false;
        *graph.physics2d.enabled = false;
        Self {
            bridge: Box::default(),
            registry: Registry::new(graph),
            shapes: ColliderShapes::default(),
        }
    }

    pub(crate) fn shapes(&mut self) -> &mut ColliderShapes {
        &mut self.shapes
    }

    /// Takes in an object's nodes, root first, that were just instantiated, enabled or copied.
    /// Joints that have no anchors yet take them from how the nodes stand now.
    pub(crate) fn admit(&mut self, graph: &mut Graph, nodes: &[Handle<Node>]) {
        self.registry.catch_up(graph);
        self.registry.admit(nodes);
        if let Some(root) = nodes.first() {
            graph.update_hierarchical_data_for_descendants(*root);
        }
    }

    /// Sets any node's local pose so that physics follows exactly, for the bodies beneath it too.
    /// It gives them no velocity. A kinematic body that is moved on from there has that of the move.
    pub(crate) fn place(&mut self, graph: &mut Graph, node: Handle<Node>, local: Pose) {
        self.registry.catch_up(graph);
        let Ok(placed) = graph.try_get_node_mut(node) else {
            return;
        };
        local.set_local(placed);
        let parent = placed.parent();
        let parent = Frame::of(graph, parent);
        graph.update_hierarchical_data_for_descendants(node);
        self.bridge.lend(graph, |bridge, graph| {
            self.registry.place(bridge, graph, node, &parent);
        });
    }

    /// Lets the next step give a driven body the velocity of its last [`place`](Self::place), as a
    /// move that took this many steps.
    pub(crate) fn count_as_move(&mut self, node: Handle<Node>, steps: i64) {
        self.registry.count_as_move(node, steps);
    }

    /// The library moves a driven body by writing its local transform, so a step leaves that alone.
    pub(crate) fn set_driven(&mut self, node: Handle<Node>, driven: bool) {
        self.registry.set_driven(node, driven);
    }

    /// One step of the 3D and the 2D world.
    pub(crate) fn step(&mut self, graph: &mut Graph, seconds: f32) {
        let registry = &mut self.registry;
        registry.catch_up(graph);
        self.bridge
            .lend(graph, |bridge, graph| registry.inspect(bridge, graph));
        let switches = GraphUpdateSwitches {
            physics: false,
            physics2d: false,
            node_overrides: Some(registry.sounds()),
            delete_dead_nodes: false,
            ..Default::default()
        };
        graph.update(Vector2::repeat(1.0), 0.0, switches);

        let gravity = *graph.physics.gravity;
        let length_unit = graph.physics.integration_parameters.length_unit;
        self.bridge.lend(graph, |bridge, graph| {
            let intruders = registry.write_bodies(bridge, graph, gravity, seconds);
            registry.sync_joints(bridge, graph);
            registry.wake(bridge, graph);
            bridge.set_running(true);
            bridge.step(seconds);
            registry.read_bodies(bridge, graph, seconds, length_unit);
            bridge.set_running(false);
            registry.wake_touched(bridge, graph, &intruders);
        });
    }

    /// The bodies that a step may move, by pool index.
    pub(crate) fn simulated_bodies(&mut self, graph: &Graph) -> Vec<Handle<Node>> {
        self.registry.simulated_bodies(graph)
    }
}
