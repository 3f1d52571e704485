//! An object's bodies and colliders: which of them stand for the whole, and their switches as lanes.

use crate::{
    api::{Hitbox, Pose},
    physics::{body, queries},
};
use fyrox::{
    core::pool::Handle,
    scene::{graph::Graph, node::Node, rigidbody::RigidBodyType},
};

const BODY_TYPES: [RigidBodyType; 4] = [
    RigidBodyType::Dynamic,
    RigidBodyType::Static,
    RigidBodyType::KinematicPositionBased,
    RigidBodyType::KinematicVelocityBased,
];
/// A switch is two bits that say how it differs from the prefab's, so these lanes are mostly zero.
const SWITCHES_PER_LANE: usize = 16;

/// An observed body, as the prefab has it.
pub(crate) struct Body {
    pub(crate) node: usize,
    pub(crate) can_sleep: bool,
    body_type: RigidBodyType,
    switch: usize,
}

/// A collider, as the prefab has it.
pub(crate) struct Collider {
    pub(crate) node: usize,
    sensor: bool,
    switch: usize,
}

#[derive(Default)]
pub(crate) struct Bodies {
    observed: Vec<Body>,
    colliders: Vec<Collider>,
    hitboxes: Vec<usize>,
    has_bodiless_colliders: bool,
    frame: Vec<usize>,
    anchor: usize,
    anchor_to_root: Pose,
    radius: Option<f32>,
}

impl Bodies {
    /// `observed` lists the nodes whose pose is observed.
    pub(super) fn new(graph: &Graph, nodes: &[Handle<Node>], observed: &[usize]) -> Self {
        let mut bodies = Self {
            frame: vec![0],
            ..Self::default()
        };
        for (node, handle) in nodes.iter().enumerate() {
            let switch = bodies.observed.len() + bodies.colliders.len();
            if let Some(sensor) = body::is_sensor(&graph[*handle]) {
                let is_bodiless = !queries::has_body(graph, &graph[*handle]);
                bodies.has_bodiless_colliders |= is_bodiless;
                if is_bodiless && graph[*handle].has_script::<Hitbox>() {
                    bodies.hitboxes.push(node);
                    continue;
                }
                bodies.colliders.push(Collider {
                    node,
                    sensor,
                    switch,
                });
            } else if let Some(body_type) = body::body_type(&graph[*handle])
                && observed.contains(&node)
            {
                let can_sleep = body::can_sleep(&graph[*handle]);
                bodies.observed.push(Body {
                    node,
                    can_sleep,
                    body_type,
                    switch,
                });
            }
        }
        let centre = Pose::world(graph, nodes.first().copied().unwrap_or_default()).position;
        bodies.radius = bodies.colliders.iter().try_fold(0f32, |radius, collider| {
            let handle = nodes[collider.node];
            let arm = queries::collider_pose(graph, handle).position - centre;
            Some(radius.max(arm.norm() + queries::collider_radius(&graph[handle])?))
        });
        // A root that is neither a body nor observed stays behind when the bodies under it drive off.
        let outermost = outermost_bodies(graph, nodes);
        let is_dynamic =
            |node: &usize| body::body_type(&graph[nodes[*node]]) == Some(RigidBodyType::Dynamic);
        if !observed.contains(&0)
            && outermost.iter().all(is_dynamic)
            && let Some(&anchor) = outermost.iter().find(|node| observed.contains(node))
        {
            bodies.anchor = anchor;
            bodies.anchor_to_root =
                Pose::world(graph, nodes[anchor]).inverse() * Pose::world(graph, nodes[0]);
            bodies.frame = outermost;
        }
        bodies
    }

    pub(crate) fn observed(&self) -> &[Body] {
        &self.observed
    }

    /// Without the hitboxes.
    pub(crate) fn colliders(&self) -> &[Collider] {
        &self.colliders
    }

    pub(crate) fn hitboxes(&self) -> &[usize] {
        &self.hitboxes
    }

    /// Whether it has hitboxes, or other colliders that physics does not know of.
    pub(crate) fn has_bodiless_colliders(&self) -> bool {
        self.has_bodiless_colliders
    }

    /// Of a ball around the root that holds the colliders, in metres. `None` if one is not a primitive.
    pub(crate) fn radius(&self) -> Option<f32> {
        self.radius
    }

    /// Whether the prefab has a collider that is not a sensor.
    pub(crate) fn is_solid(&self) -> bool {
        self.colliders.iter().any(|collider| !collider.sensor)
    }

    /// Whether the prefab has an observed body of this type.
    pub(crate) fn has(&self, body_type: RigidBodyType) -> bool {
        self.observed.iter().any(|body| body.body_type == body_type)
    }

    /// Whether a step moves any of them with no script's help.
    pub(crate) fn moves_by_physics(&self) -> bool {
        self.has(RigidBodyType::Dynamic) || self.has(RigidBodyType::KinematicVelocityBased)
    }

    /// The nodes to move in order to move the whole object: the root, or the bodies under a plain one.
    pub(crate) fn frame(&self) -> &[usize] {
        &self.frame
    }

    /// The node of the frame whose pose and velocity are the object's.
    pub(crate) fn anchor(&self) -> usize {
        self.anchor
    }

    /// The object's pose when its anchor is at `anchor`: where the root would be, had it come along.
    pub(crate) fn object_pose(&self, anchor: Pose) -> Pose {
        if self.anchor == 0 {
            anchor
        } else {
            anchor * self.anchor_to_root
        }
    }

    pub(super) fn switch_lanes(&self) -> usize {
        (self.observed.len() + self.colliders.len()).div_ceil(SWITCHES_PER_LANE)
    }
}

impl Body {
    /// Its type where it is simulated.
    pub(crate) fn body_type(&self, lanes: &[i32]) -> RigidBodyType {
        BODY_TYPES[type_code(self.body_type) ^ read_switch(lanes, self.switch)]
    }

    pub(crate) fn set_body_type(&self, lanes: &mut [i32], body_type: RigidBodyType) {
        write_switch(
            lanes,
            self.switch,
            type_code(self.body_type) ^ type_code(body_type),
        );
    }
}

impl Collider {
    /// Whether it is a sensor while its object is not carried.
    pub(crate) fn is_sensor(&self, lanes: &[i32]) -> bool {
        self.sensor != (read_switch(lanes, self.switch) != 0)
    }

    pub(crate) fn set_sensor(&self, lanes: &mut [i32], sensor: bool) {
        write_switch(lanes, self.switch, usize::from(sensor != self.sensor));
    }
}

/// The bodies that are not beneath another.
fn outermost_bodies(graph: &Graph, nodes: &[Handle<Node>]) -> Vec<usize> {
    let is_body = |handle: Handle<Node>| body::body_type(&graph[handle]).is_some();
    let is_beneath_body = |mut handle: Handle<Node>| {
        while handle != nodes[0] {
            handle = graph[handle].parent();
            if is_body(handle) {
                return true;
            }
        }
        false
    };
    (0..nodes.len())
        .filter(|node| is_body(nodes[*node]) && !is_beneath_body(nodes[*node]))
        .collect()
}

fn type_code(body_type: RigidBodyType) -> usize {
    BODY_TYPES
        .iter()
        .position(|known| *known == body_type)
        .unwrap_or_default()
}

fn read_switch(lanes: &[i32], switch: usize) -> usize {
    let shift = 2 * (switch % SWITCHES_PER_LANE);
    (lanes[switch / SWITCHES_PER_LANE] >> shift & 3) as usize
}

fn write_switch(lanes: &mut [i32], switch: usize, bits: usize) {
    let shift = 2 * (switch % SWITCHES_PER_LANE);
    let lane = &mut lanes[switch / SWITCHES_PER_LANE];
    *lane = *lane & !(3 << shift) | (bits as i32) << shift;
}
