//! The lanes of an object that is sent as its start alone while it flies freely, as a shell does.

use super::{Schema, part::PartKind};
use crate::physics::body;
use fyrox::{
    core::algebra::Vector3,
    scene::{graph::Graph, node::Node, rigidbody::RigidBodyType},
};
use fyrox_naia_core::state::{Flight, Lane, LaneKind, Launch, Layout, MAX_LANES};

#[derive(Clone, Copy)]
pub(crate) struct FlightLanes {
    /// The body, among the object's nodes.
    pub(crate) node: usize,
    /// With a stride for a tick of one second.
    flight: Flight,
    /// In metres per second.
    velocity_precision: f32,
}

impl FlightLanes {
    /// Only for an object that is one extrapolated body. Others seldom fly for long.
    pub(super) fn find(schema: &Schema) -> Option<Self> {
        let motion: Vec<_> = schema.parts.iter().filter(|it| it.is_motion()).collect();
        let [first, second] = motion[..] else {
            return None;
        };
        let (PartKind::Pose(pose), PartKind::Velocity(velocity)) = (&first.kind, &second.kind)
        else {
            return None;
        };
        let has_room = schema.layout.lanes.len() + Flight::LANES <= MAX_LANES;
        if !(pose.position && schema.is_extrapolated() && schema.has_track() && has_room) {
            return None;
        }
        let flight = Flight {
            // After the count of teleports.
            position: first.lanes.start + 1,
            velocity: second.lanes.start,
            stride: velocity.precision / pose.precision,
        };
        Some(Self {
            node: first.node,
            flight,
            velocity_precision: velocity.precision,
        })
    }

    pub(crate) fn flight(&self, tick_seconds: f32) -> Flight {
        let stride = self.flight.stride * tick_seconds;
        Flight {
            stride,
            ..self.flight
        }
    }

    /// The layout that the core gets in place of the schema's.
    pub(crate) fn widen(&self, mut layout: Layout, tick_seconds: f32) -> Layout {
        let lane = Lane {
            kind: LaneKind::Discrete,
            owner_only: false,
        };
        layout.lanes.extend([lane; Flight::LANES]);
        layout.flight = Some(self.flight(tick_seconds));
        layout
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
