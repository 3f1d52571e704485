//! The lanes of an object's first body. The core foretells its position from its velocity, and can send
//! it as its start alone while it flies freely, as a shell does.

use super::{Schema, part::PartKind};
use crate::physics::body;
use fyrox::{
    core::algebra::Vector3,
    scene::{graph::Graph, node::Node, rigidbody::RigidBodyType},
};
use fyrox_naia_core::state::{Body, Flier, Lane, LaneKind, Launch, Layout, MAX_LANES};

#[derive(Clone, Copy)]
pub(crate) struct BodyLanes {
    /// Among the object's nodes.
    pub(crate) node: usize,
    /// With a stride for a tick of one second.
    body: Body,
    /// In metres per second.
    velocity_precision: f32,
}

impl BodyLanes {
    pub(super) fn find(schema: &Schema) -> Option<Self> {
        let motion: Vec<_> = schema.parts.iter().filter(|it| it.is_motion()).collect();
        let [first, second, ref others @ ..] = motion[..] else {
            return None;
        };
        let (PartKind::Pose(pose), PartKind::Velocity(velocity)) = (&first.kind, &second.kind)
        else {
            return None;
        };
        let has_room = schema.layout.lanes.len() + Flier::LANES <= MAX_LANES;
        let body = Body {
            // After the count of teleports.
            position: first.lanes.start + 1,
            velocity: second.lanes.start,
            stride: velocity.precision / pose.precision,
            // Other objects seldom fly for long.
            flies: schema.is_extrapolated() && others.is_empty() && has_room,
        };
        (pose.position && second.slot.is_none() && second.reaches(true)).then_some(Self {
            node: first.node,
            body,
            velocity_precision: velocity.precision,
        })
    }

    pub(crate) fn flies(&self) -> bool {
        self.body.flies
    }

    pub(crate) fn body(&self, tick_seconds: f32) -> Body {
        let stride = self.body.stride * tick_seconds;
        Body {
            stride,
            ..self.body
        }
    }

    /// Makes the schema's layout the one that the core gets.
    pub(crate) fn add_to(&self, layout: &mut Layout, tick_seconds: f32) {
        let lane = Lane {
            kind: LaneKind::Discrete,
            owner_only: false,
        };
        if self.flies() {
            layout.lanes.extend([lane; Flier::LANES]);
        }
        layout.body = Some(self.body(tick_seconds));
    }

    /// How physics would move the body on. `None` if it is still, or spins.
    pub(crate) fn launch(&self, graph: &Graph, node: &Node, tick_seconds: f32) -> Option<Launch> {
        let fall = match body::body_type(node) {
            Some(RigidBodyType::Dynamic) => body::gravity(graph, node) * tick_seconds,
            _ => Vector3::zeros(),
        };
        let velocity = body::velocity(node);
        let is_still = |speed: f32| speed < self.velocity_precision / 2.0;
        if body::is_stuck(node)
            || is_still(velocity.linear.amax())
            || !is_still(velocity.angular.amax())
        {
            return None;
        }
        // In each substep, rapier adds the fall to the velocity before it moves the body.
        let lead = fall / (2 * body::substeps(graph, node)) as f32;
        let steps = |speed: f32| f64::from(speed) / f64::from(self.velocity_precision);
        Some(Launch {
            velocity: (velocity.linear + lead).map(steps).into(),
            fall: fall.map(steps).into(),
        })
    }
}
