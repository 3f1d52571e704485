//! Placing a node between two of the server's states, or carrying it forward from the newest.

use crate::{
    api::{NetId, Pose},
    physics::body::{self, Velocity},
    schema::{Part, PartKind, PosePart, Schema},
    sim::Object,
};
use fyrox::{
    core::{
        algebra::{UnitQuaternion, Vector3},
        pool::Handle,
    },
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};
use fyrox_naia_core::{
    session::Client,
    state::{Span, Track},
};

/// Interpolation runs on past the newest state for at most this long, to ride out a late packet.
pub(super) const OVERRUN_SECONDS: f32 = 0.1;
/// A body whose measured acceleration is within this share of gravity is falling freely.
const FREE_FALL_TOLERANCE: f32 = 0.2;

/// Poses travel in the space of a node's parent, and velocities in the world's. This turns one into
/// the other.
#[derive(Clone, Copy)]
pub(crate) struct ParentSpace {
    rotation: UnitQuaternion<f32>,
    scale: Vector3<f32>,
}

impl ParentSpace {
    pub(crate) fn of(graph: &Graph, node: Handle<Node>) -> Self {
        let parent = graph
            .try_get_node(node)
            .map(|node| node.parent())
            .unwrap_or_default();
        Self {
            rotation: Pose::world(graph, parent).rotation,
            scale: graph.global_scale(parent),
        }
    }

    fn vector_from_world(&self, vector: Vector3<f32>) -> Vector3<f32> {
        let divide = |part: f32, scale: f32| if scale == 0.0 { 0.0 } else { part / scale };
        (self.rotation.inverse() * vector).zip_map(&self.scale, divide)
    }

    pub(super) fn velocity_from_world(&self, velocity: Velocity) -> Velocity {
        Velocity {
            linear: self.vector_from_world(velocity.linear),
            angular: self.rotation.inverse() * velocity.angular,
        }
    }

    pub(crate) fn velocity_in_world(&self, velocity: Velocity) -> Velocity {
        Velocity {
            linear: self.rotation * velocity.linear.component_mul(&self.scale),
            angular: self.rotation * velocity.angular,
        }
    }
}

/// An object's two newest rows of lanes, and the seconds between them: zero if there is only one.
pub(super) struct Newest<'a> {
    pub(super) tick: f64,
    pub(super) lanes: &'a [i32],
    pub(super) earlier: &'a [i32],
    pub(super) seconds: f32,
}

impl<'a> Newest<'a> {
    pub(super) fn of(track: &'a Track, tick_seconds: f32) -> Self {
        let (tick, lanes) = track.newest();
        let span = track.around(f64::from(tick.0) - 0.5);
        Self {
            tick: tick.0.into(),
            lanes,
            earlier: span.from,
            seconds: span.ticks * tick_seconds,
        }
    }
}

/// Where the newest state says that a node is heading, in its parent's space.
#[derive(Clone, Copy)]
pub(super) struct Course {
    tick: f64,
    pose: Pose,
    velocity: Velocity,
    acceleration: Vector3<f32>,
    teleports: i32,
    /// How far it may be carried forward.
    limit_seconds: f32,
}

impl Course {
    pub(super) fn new(
        graph: &Graph,
        handle: Handle<Node>,
        schema: &Schema,
        (part, pose): (&Part, &PosePart),
        newest: &Newest,
    ) -> Self {
        let (node, space) = (&graph[handle], ParentSpace::of(graph, handle));
        let (now, before) = (
            &newest.lanes[part.lanes.clone()],
            &newest.earlier[part.lanes.clone()],
        );
        let has_earlier =
            newest.seconds > 0.0 && PosePart::teleports(now) == PosePart::teleports(before);
        let mut course = Self {
            tick: newest.tick,
            pose: pose.pose(now, Pose::local(node)),
            velocity: Velocity::default(),
            acceleration: Vector3::zeros(),
            teleports: PosePart::teleports(now),
            limit_seconds: pose.extrapolation_seconds.unwrap_or_default(),
        };
        // A static body keeps the velocity that it had, for when it is freed.
        if schema.is_static(part.node, newest.lanes) {
            return course;
        }
        let Some([earlier, velocity]) =
            observed_velocities(schema, pose, [newest.earlier, newest.lanes])
        else {
            if has_earlier {
                course.velocity = velocity_between(
                    &pose.pose(before, Pose::local(node)),
                    &course.pose,
                    newest.seconds,
                );
            }
            return course;
        };
        course.velocity = space.velocity_from_world(velocity);
        // Of all accelerations only free fall is steady enough to carry forward. With one state, a
        // body that rises or falls is taken to be in flight.
        let gravity = body::gravity(graph, node);
        let in_flight = if has_earlier {
            ((velocity.linear - earlier.linear) / newest.seconds - gravity).norm()
                < gravity.norm() * FREE_FALL_TOLERANCE
        } else {
            velocity.linear.y != 0.0
        };
        if in_flight {
            course.acceleration = space.vector_from_world(gravity);
        }
        course
    }

    /// Gives a limit to the course of a node that is not set to be extrapolated.
    pub(super) fn or_limit(mut self, seconds: f32) -> Self {
        if self.limit_seconds == 0.0 {
            self.limit_seconds = seconds;
        }
        self
    }

    /// The pose at `time`, in ticks.
    pub(super) fn at(&self, time: f64, tick_seconds: f32) -> Pose {
        let age = ((time - self.tick) as f32 * tick_seconds)
            .clamp(-self.limit_seconds, self.limit_seconds);
        Pose::new(
            self.pose.position + (self.velocity.linear + self.acceleration * (age / 2.0)) * age,
            UnitQuaternion::from_scaled_axis(self.velocity.angular * age) * self.pose.rotation,
        )
    }

    pub(super) fn tick(&self) -> f64 {
        self.tick
    }

    pub(super) fn velocity(&self) -> Velocity {
        self.velocity
    }

    pub(super) fn teleports(&self) -> i32 {
        self.teleports
    }
}

/// The track may be of a later life of the same id, and a server can give that any layout.
pub(super) fn track_of<'a>(core: &'a Client, id: NetId, object: &Object) -> Option<&'a Track> {
    let lanes = object.schema().layout.lanes.len();
    core.track(id.core())
        .filter(|track| track.newest().1.len() == lanes)
}

/// A part's lanes in the last state that a span of whole rows has got to.
pub(crate) fn reached<'a>(part: &Part, span: Span<'a>) -> &'a [i32] {
    let row = if span.fraction < 1.0 {
        span.from
    } else {
        span.to
    };
    &row[part.lanes.clone()]
}

/// A node's pose and velocity in its parent's space. What is not observed is taken from `shown`.
pub(crate) fn between(
    schema: &Schema,
    (part, pose): (&Part, &PosePart),
    span: Span,
    shown: Pose,
    space: ParentSpace,
    tick_seconds: f32,
) -> (Pose, Velocity) {
    let (from, to) = (&span.from[part.lanes.clone()], &span.to[part.lanes.clone()]);
    if span.ticks == 0.0 || PosePart::teleports(from) != PosePart::teleports(to) {
        return (pose.pose(reached(part, span), shown), Velocity::default());
    }
    let (from, to) = (pose.pose(from, shown), pose.pose(to, shown));
    let seconds = span.ticks * tick_seconds;
    let velocities = observed_velocities(schema, pose, [span.from, span.to]).unwrap_or_default();
    let [first, second] = velocities.map(|velocity| space.velocity_from_world(velocity).angular);
    let fraction = span.fraction.min(1.0 + OVERRUN_SECONDS / seconds);
    let placed = from.lerp_turning(&to, (first + second) * (seconds / 2.0), fraction);
    (placed, velocity_between(&from, &to, seconds))
}

/// The velocities in the world that go with a pose, in two rows of an object's lanes.
fn observed_velocities(
    schema: &Schema,
    pose: &PosePart,
    rows: [&[i32]; 2],
) -> Option<[Velocity; 2]> {
    schema.parts.iter().find_map(|part| match &part.kind {
        PartKind::Velocity(velocity) if velocity.motion == pose.motion && part.reaches(false) => {
            Some(rows.map(|lanes| velocity.velocity(&lanes[part.lanes.clone()])))
        }
        _ => None,
    })
}

fn velocity_between(from: &Pose, to: &Pose, seconds: f32) -> Velocity {
    let turn = (to.rotation * from.rotation.inverse()).scaled_axis();
    Velocity {
        linear: (to.position - from.position) / seconds,
        angular: turn / seconds,
    }
}
