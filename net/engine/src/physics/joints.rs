//! Gives each joint its anchors once, exactly.
//!
//! Fyrox takes new anchors whenever a joint's node moves, from wherever its bodies then are, so
//! that each teleport or rollback bends it. In 2D that cannot be switched off, and the anchors are
//! wrong for a body that is turned.

use super::{
    body::either,
    bridge::{Bridge, exact_matrix},
    frame::Frame,
    reflected,
};
use crate::api::Pose;
use fyrox::{
    core::{algebra::Matrix4, pool::Handle, visitor::prelude::*},
    graph::SceneGraph,
    scene::{
        base::{Property, PropertyValue},
        dim2,
        graph::Graph,
        joint::Joint,
        node::Node,
    },
};

type Joint2d = dim2::joint::Joint;

/// The anchors are also kept in this property of the node, which a copy takes to the next level.
const ANCHORS_PROPERTY: &str = "NetworkAnchors";

pub(super) struct TrackedJoint {
    handle: Handle<Node>,
    bodies: [Handle<Node>; 2],
    /// Each body's pose as seen from the joint. `None` keeps the anchors that its author saved.
    anchors: Option<[Pose; 2]>,
    /// The node's local pose when they were taken. Moving it takes new ones, except in an object.
    local: Option<Pose>,
    /// Whether rapier has the joint.
    exists: bool,
    /// The node's global transform when it was bound. `None` if it has to be bound again.
    bound_at: Option<Matrix4<f32>>,
}

impl TrackedJoint {
    pub(super) fn new(graph: &mut Graph, handle: Handle<Node>) -> Self {
        let node = &mut graph[handle];
        let mut joint = Self {
            handle,
            bodies: bodies_of(node),
            anchors: stored_anchors(node),
            local: Some(Pose::local(node)),
            exists: false,
            bound_at: None,
        };
        if joint.anchors.is_none() && !keeps_saved_anchors(node) {
            joint.take_anchors(graph);
        }
        joint
    }

    pub(super) fn handle(&self) -> Handle<Node> {
        self.handle
    }

    pub(super) fn bodies(&self) -> [Handle<Node>; 2] {
        self.bodies
    }

    /// From now on, moving the joint's node takes no new anchors.
    pub(super) fn fix_anchors(&mut self) {
        self.local = None;
    }

    /// Notes that rapier may have a new joint in place of this one.
    pub(super) fn forget(&mut self) {
        self.exists = false;
    }

    /// Notes that Fyrox may have taken anchors of its own.
    pub(super) fn inspect(&mut self, node: &Node) {
        /// Half of what Fyrox counts as a move.
        const STILL: f32 = 0.0005;
        if node.cast::<Joint2d>().is_some() {
            self.bound_at
                .take_if(|at| (node.global_transform() - *at).amax() > STILL);
        }
    }

    /// Call once Fyrox has synced the nodes. `exists` tells whether rapier has a body. Returns
    /// whether the joint has come, gone or changed, so that its bodies must wake.
    pub(super) fn sync(
        &mut self,
        bridge: &mut Bridge,
        graph: &mut Graph,
        exists: impl Fn(Handle<Node>) -> bool,
    ) -> bool {
        let Ok(node) = graph.try_get_node_mut(self.handle) else {
            return false;
        };
        let existed = self.exists;
        let (bodies, local) = (bodies_of(node), Pose::local(node));
        self.exists = node.is_globally_enabled() && bodies.into_iter().all(exists);
        self.inspect(node);
        let edited = bodies != self.bodies || self.local.is_some_and(|before| before != local);
        if bodies != self.bodies {
            // Fyrox would change the bodies behind the back of rapier's islands.
            bridge.remove(node);
        }
        if edited {
            self.bodies = bodies;
            self.local = self.local.and(Some(local));
            self.take_anchors(graph);
        }
        let changed = edited || self.exists != existed;
        if self.exists && (changed || self.bound_at.is_none()) {
            self.bind(bridge, graph);
        }
        changed
    }

    fn take_anchors(&mut self, graph: &mut Graph) {
        if !self.bodies.iter().all(|body| graph.is_valid_handle(*body)) {
            return;
        }
        let from_joint = Frame::of(graph, self.handle).pose().inverse();
        let anchors = self
            .bodies
            .map(|body| from_joint * Frame::of(graph, body).pose());
        self.anchors = Some(anchors);
        let properties = &mut graph[self.handle].properties;
        properties.retain(|property| property.name != ANCHORS_PROPERTY);
        properties.push(Property {
            name: ANCHORS_PROPERTY.to_owned(),
            value: PropertyValue::String(serde_json::json!(anchors).to_string()),
        });
    }

    fn bind(&mut self, bridge: &mut Bridge, graph: &mut Graph) {
        let handle = self.handle;
        // Fyrox has not created a joint that comes before its bodies in the pool.
        bridge.sync(graph, handle, &graph[handle]);
        if let Some(anchors) = self.anchors {
            set_rebinding(&mut graph[handle], true);
            bridge.write(&graph[handle], Pose::default());
            set_rebinding(&mut graph[handle], false);
            // Fyrox takes the anchors from the cached global transforms. With the joint at the
            // origin, its 2D formula is right too.
            let nodes = [handle, self.bodies[0], self.bodies[1]];
            let cached = nodes.map(|node| graph[node].global_transform());
            for (node, pose) in nodes.iter().zip([Pose::default(), anchors[0], anchors[1]]) {
                let node = &graph[*node];
                reflected::set_global_transform(node, exact_matrix(node, pose));
            }
            bridge.sync(graph, handle, &graph[handle]);
            for (node, matrix) in nodes.iter().zip(cached) {
                reflected::set_global_transform(&graph[*node], matrix);
            }
        }
        // A joint that is new, or has new anchors, has lost both of these.
        let node = &mut graph[handle];
        either!(node.cast_mut, Joint, Joint2d, |joint| {
            joint.set_contacts_enabled(joint.is_contacts_enabled());
            if *joint.motor_params() != Default::default() {
                joint.set_motor_params(joint.motor_params().clone());
            }
        });
        bridge.sync(graph, handle, &graph[handle]);
        self.bound_at = Some(graph[handle].global_transform());
    }

    /// Notes that the node has been placed, and may be put back before the next step.
    pub(super) fn placed(&mut self, node: &Node) {
        if node.cast::<Joint2d>().is_some() {
            self.bound_at = None;
        }
    }
}

fn bodies_of(node: &Node) -> [Handle<Node>; 2] {
    let bodies = either!(node.cast, Joint, Joint2d, |joint| {
        [joint.body1().to_base(), joint.body2().to_base()]
    });
    bodies.unwrap_or_default()
}

fn set_rebinding(node: &mut Node, enabled: bool) {
    if let Some(joint) = node.cast_mut::<Joint>() {
        joint.set_auto_rebinding(enabled);
    }
}

fn stored_anchors(node: &Node) -> Option<[Pose; 2]> {
    match &node.find_first_property_ref(ANCHORS_PROPERTY)?.value {
        PropertyValue::String(text) => serde_json::from_str(text).ok(),
        _ => None,
    }
}

/// Whether the joint's author has switched rebinding off, and its file holds anchors.
fn keeps_saved_anchors(node: &mut Node) -> bool {
    node.cast_mut::<Joint>().is_some_and(|joint| {
        !joint.is_auto_rebinding_enabled() && has_anchors(joint).unwrap_or(false)
    })
}

/// Fyrox shows a joint's anchors to nothing but a visitor.
fn has_anchors(joint: &mut Joint) -> Result<bool, VisitError> {
    let mut saved = Visitor::new();
    joint.visit("Joint", &mut saved)?;
    let mut loaded = Visitor::load_from_memory(&saved.save_binary_to_vec()?)?;
    let mut joint = loaded.enter_region("Joint")?;
    let mut anchors = joint.enter_region("LocalFrames")?;
    let mut is_some = 0u8;
    is_some.visit("IsSome", &mut anchors)?;
    Ok(is_some != 0)
}
