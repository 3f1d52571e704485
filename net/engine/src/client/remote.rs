//! Places the objects that another peer simulates: interpolated, or extrapolated to the present.

use super::ClientSide;
use crate::{
    Pose, Tick,
    schema::{Part, PartKind, PosePart, State},
    world::{
        Mode, Object, Stage,
        body::{self, Velocity},
    },
};
use fyrox::{
    core::{
        algebra::{Matrix4, UnitQuaternion, Vector3},
        color::Color,
        math::aabb::AxisAlignedBoundingBox,
    },
    graph::SceneGraph,
    scene::graph::Graph,
};
use fyrox_naia_core::state::Track;

/// How a remote object is being shown.
#[derive(Default)]
pub(super) struct Shown {
    /// Placed where it rests, so there is nothing to do until it moves.
    settled: Option<Tick>,
    /// This client simulated it until this tick. The states before it are older than the picture.
    resume: Option<Tick>,
    /// The lanes before the last reliable state, and that state's tick.
    previous: Option<(Tick, Vec<i32>)>,
    /// For each motion.
    courses: Vec<Option<Course>>,
}

impl Shown {
    pub(super) fn wake(&mut self) {
        self.settled = None;
    }

    pub(super) fn resume_from(&mut self, tick: Tick) {
        *self = Self {
            resume: Some(tick),
            ..Self::default()
        };
    }

    pub(super) fn before_slot(&mut self, tick: Tick, state: &State) {
        if self
            .previous
            .as_ref()
            .is_none_or(|(known, _)| *known != tick)
        {
            self.previous = Some((tick, state.lanes.clone()));
        }
        self.wake();
    }
}

/// Where the newest state says that a node is heading.
#[derive(Clone, Copy)]
struct Course {
    tick: f64,
    pose: Pose,
    velocity: Velocity,
    acceleration: Vector3<f32>,
    cuts: i32,
}

impl Course {
    fn at(&self, time: f64, tick_seconds: f32, limit_seconds: f32) -> Pose {
        let age = ((time - self.tick) as f32 * tick_seconds).clamp(-limit_seconds, limit_seconds);
        Pose::new(
            self.pose.position + (self.velocity.linear + self.acceleration * (age / 2.0)) * age,
            UnitQuaternion::from_scaled_axis(self.velocity.angular * age) * self.pose.rotation,
        )
    }
}

/// Two states of one part, and how far the moment is from the first to the second.
#[derive(Clone, Copy)]
struct Between<'a> {
    from: &'a [i32],
    to: &'a [i32],
    fraction: f32,
    ticks: f32,
}

impl<'a> Between<'a> {
    fn reached(&self) -> &'a [i32] {
        if self.fraction < 1.0 {
            self.from
        } else {
            self.to
        }
    }
}

/// Interpolation runs on past the newest state for at most this long, to ride out a late packet.
const OVERRUN_SECONDS: f32 = 0.1;

struct Placing<'a> {
    graph: &'a mut Graph,
    object: &'a mut Object,
    shown: &'a mut Shown,
    track: &'a Track,
    tick_seconds: f32,
}

impl ClientSide {
    pub(super) fn place_remote_objects(&mut self, stage: &mut Stage, present: f64) {
        let world = &mut *stage.world;
        let tick_seconds = world.tick_seconds();
        for (id, object) in world
            .objects
            .iter_mut()
            .filter(|(_, object)| object.mode == Mode::Remote)
        {
            let (Some(replica), Some(track)) =
                (self.replicas.get_mut(id), self.core.track(id.core()))
            else {
                continue;
            };
            let resting = track.at_rest_since();
            if (resting.is_some() && resting == replica.shown.settled) || !fits(track, object) {
                continue;
            }
            let trusted = object.header.trusts(world.you);
            let mut placing = Placing {
                graph: &mut stage.scene.graph,
                object,
                shown: &mut replica.shown,
                track,
                tick_seconds,
            };
            if placing.place(world.view_time, present, world.frame_seconds, trusted) {
                self.changed.push(*id);
            }
        }
    }

    /// Puts extrapolated bodies where they are at a tick, for predicted ones to run into.
    pub(super) fn place_obstacles(&self, stage: &mut Stage, tick: Tick) {
        let tick_seconds = stage.world.tick_seconds();
        let obstacles = stage
            .world
            .objects
            .iter()
            .filter(|(_, object)| object.mode == Mode::Remote && !object.is_carried());
        for (id, object) in obstacles.filter(|(_, object)| {
            !object.schema.colliders.is_empty() && object.schema.is_extrapolated()
        }) {
            let courses = self
                .replicas
                .get(id)
                .map(|replica| &replica.shown.courses[..])
                .unwrap_or_default();
            for ((part, pose), course) in object.schema.poses().zip(courses) {
                let node = stage.scene.graph.try_get_node_mut(object.nodes[part.node]);
                if let (Some(course), Some(limit), Ok(node)) =
                    (course, pose.extrapolation_seconds, node)
                {
                    course
                        .at(tick.0.into(), tick_seconds, limit)
                        .set_local(node);
                }
            }
        }
    }

    pub(super) fn draw_server_poses(&self, stage: &mut Stage) {
        let marker = AxisAlignedBoundingBox::from_radius(1.0);
        for (id, object) in &stage.world.objects {
            let Some(track) = self
                .core
                .track(id.core())
                .filter(|track| fits(track, object))
            else {
                continue;
            };
            let Some((part, pose)) = object
                .schema
                .poses()
                .find(|(part, _)| part.node == 0 && part.slot.is_none())
            else {
                continue;
            };
            let graph = &stage.scene.graph;
            let Ok(root) = graph.try_get_node(object.root()) else {
                continue;
            };
            let theirs = Pose::world(graph, root.parent())
                * pose.pose(&track.newest().1[part.lanes.clone()], Pose::local(root));
            let shown = Pose::world(graph, object.root()) * object.drawn_offset;
            for (pose, color) in [(theirs, Color::RED), (shown, Color::GREEN)] {
                let matrix =
                    Matrix4::new_translation(&pose.position) * pose.rotation.to_homogeneous();
                // Large enough to show around a vehicle.
                stage
                    .scene
                    .drawing_context
                    .draw_oob(&marker, matrix.prepend_scaling(2.5), color);
            }
        }
    }
}

/// The track may be of a later life of the same id, and a server can give that any layout.
pub(super) fn fits(track: &Track, object: &Object) -> bool {
    track.newest().1.len() == object.schema.layout.lanes.len()
}

impl Placing<'_> {
    /// Returns whether a script's field changed.
    fn place(&mut self, view_time: f64, present: f64, frame_seconds: f32, trusted: bool) -> bool {
        let (schema, track) = (self.object.schema.clone(), self.track);
        let newest = f64::from(track.newest().0.0);
        let time = if schema.is_extrapolated() {
            newest
        } else {
            view_time
        };
        if self
            .shown
            .resume
            .is_some_and(|tick| time < f64::from(tick.0))
        {
            return false;
        }
        let resumed = self.shown.resume.take().is_some();
        let span = track.around(time);
        let (current, previous) = (self.object.state.lanes.clone(), self.shown.previous.clone());
        let mut fields_changed = false;
        let mut still = previous
            .as_ref()
            .is_none_or(|(tick, _)| time > f64::from(tick.0) + 1.0);
        for part in schema
            .parts
            .iter()
            .filter(|part| part.reaches(trusted) && !part.lanes.is_empty())
        {
            let lanes = part.lanes.clone();
            // A reliable part has a state for every tick, and is shown one tick behind it.
            let between = match (part.slot, &previous) {
                (None, _) => Between {
                    from: &span.from[lanes.clone()],
                    to: &span.to[lanes],
                    fraction: span.fraction,
                    ticks: span.ticks,
                },
                (Some(_), Some((tick, before))) if !schema.is_extrapolated() => {
                    let fraction = (time - f64::from(tick.0)).clamp(0.0, 1.0) as f32;
                    Between {
                        from: &before[lanes.clone()],
                        to: &current[lanes],
                        fraction,
                        ticks: 1.0,
                    }
                }
                (Some(_), _) => Between {
                    from: &current[lanes.clone()],
                    to: &current[lanes],
                    fraction: 0.0,
                    ticks: 0.0,
                },
            };
            if part.is_root_motion() && self.object.is_carried() {
                continue;
            }
            let Ok(node) = self.graph.try_get_node_mut(self.object.nodes[part.node]) else {
                continue;
            };
            match &part.kind {
                PartKind::Pose(pose) => {
                    let shown = Pose::local(node);
                    pose.write_scale(node, between.from, between.to, between.fraction);
                    let mut target = match pose.extrapolation_seconds {
                        Some(limit) => self.extrapolate(part, pose, shown, present, limit),
                        None => self.interpolate(pose, between, shown),
                    };
                    let error = &mut self.object.motions[pose.motion].error;
                    if resumed {
                        error.absorb(&shown, &target);
                    }
                    error.fade(frame_seconds);
                    if !error.is_zero() {
                        (target, still) = (error.applied_to(target), false);
                    }
                    target.set_local(&mut self.graph[self.object.nodes[part.node]]);
                }
                PartKind::Velocity(velocity) => {
                    self.object.motions[velocity.motion].velocity =
                        velocity.velocity(between.reached())
                }
                PartKind::Animation(animation) => {
                    animation.write(node, between.from, between.to, between.fraction)
                }
                PartKind::Machine(machine) => {
                    machine.write(node, between.from, between.to, between.fraction)
                }
                PartKind::Field(field)
                    if part.slot.is_none() && current[part.lanes.clone()] != *between.reached() =>
                {
                    self.object.state.lanes[part.lanes.clone()].copy_from_slice(between.reached());
                    fields_changed |= field.write_lanes(node, between.reached()).is_some();
                }
                PartKind::Field(_) | PartKind::Custom(_) => {}
            }
        }
        self.shown.settled = track
            .at_rest_since()
            .filter(|since| still && f64::from(since.0) < time && !schema.is_extrapolated());
        fields_changed
    }

    fn interpolate(&mut self, part: &PosePart, between: Between, shown: Pose) -> Pose {
        self.object.cuts = PosePart::cuts(between.reached());
        if between.ticks == 0.0 || PosePart::cuts(between.from) != PosePart::cuts(between.to) {
            return part.pose(between.reached(), shown);
        }
        let (from, to) = (part.pose(between.from, shown), part.pose(between.to, shown));
        let seconds = between.ticks * self.tick_seconds;
        // A velocity part, where there is one, comes next and has the last word.
        self.object.motions[part.motion].velocity = velocity_between(&from, &to, seconds);
        from.lerp(&to, between.fraction.min(1.0 + OVERRUN_SECONDS / seconds))
    }

    fn extrapolate(
        &mut self,
        part: &Part,
        pose: &PosePart,
        shown: Pose,
        present: f64,
        limit: f32,
    ) -> Pose {
        let course = self.newest_course(part, pose, shown);
        let target = course.at(present, self.tick_seconds, limit);
        self.shown.courses.resize(self.object.motions.len(), None);
        let motion = &mut self.object.motions[pose.motion];
        match self.shown.courses[pose.motion].replace(course) {
            Some(old) if old.cuts != course.cuts => motion.error = Default::default(),
            Some(old) if old.tick != course.tick => motion
                .error
                .absorb(&old.at(present, self.tick_seconds, limit), &target),
            _ => {}
        }
        (motion.velocity, self.object.cuts) = (course.velocity, course.cuts);
        target
    }

    fn newest_course(&self, part: &Part, pose: &PosePart, shown: Pose) -> Course {
        let (newest_tick, newest) = self.track.newest();
        let (tick, newest, earlier, ticks) = match (part.slot, &self.shown.previous) {
            (None, _) => {
                let span = self.track.around(f64::from(newest_tick.0) - 0.5);
                (newest_tick, newest, span.from, span.ticks)
            }
            // A reliable part that moves has a state for every tick, so silence means rest.
            (Some(_), Some((tick, before))) if newest_tick.since(*tick) < 8 => {
                (*tick, &self.object.state.lanes[..], &before[..], 1.0)
            }
            (Some(_), _) => (
                newest_tick,
                &self.object.state.lanes[..],
                &self.object.state.lanes[..],
                0.0,
            ),
        };
        let (now, before) = (&newest[part.lanes.clone()], &earlier[part.lanes.clone()]);
        let seconds = (ticks > 0.0 && PosePart::cuts(now) == PosePart::cuts(before))
            .then_some(ticks * self.tick_seconds);
        let mut course = Course {
            tick: tick.0.into(),
            pose: pose.pose(now, shown),
            velocity: Velocity::default(),
            acceleration: Vector3::zeros(),
            cuts: PosePart::cuts(now),
        };
        let observed = self
            .object
            .schema
            .parts
            .iter()
            .find_map(|other| match &other.kind {
                PartKind::Velocity(velocity) if velocity.motion == pose.motion => Some(
                    [newest, earlier].map(|lanes| velocity.velocity(&lanes[other.lanes.clone()])),
                ),
                _ => None,
            });
        match (observed, seconds) {
            (Some([velocity, earlier]), _) => {
                course.velocity = velocity;
                // Of all accelerations only free fall is steady enough to carry forward. With one
                // state, a moving body is taken to be in flight.
                let gravity = body::gravity(self.graph, &self.graph[self.object.nodes[part.node]]);
                let measured = seconds.map(|seconds| (velocity.linear - earlier.linear) / seconds);
                if measured.map_or(velocity.linear.y != 0.0, |measured| {
                    (measured - gravity).norm() < gravity.norm() * 0.2
                }) {
                    course.acceleration = gravity;
                }
            }
            (None, Some(seconds)) => {
                course.velocity = velocity_between(&pose.pose(before, shown), &course.pose, seconds)
            }
            (None, None) => {}
        }
        course
    }
}

fn velocity_between(from: &Pose, to: &Pose, seconds: f32) -> Velocity {
    let turn = (to.rotation * from.rotation.inverse()).scaled_axis();
    Velocity {
        linear: (to.position - from.position) / seconds,
        angular: turn / seconds,
    }
}
