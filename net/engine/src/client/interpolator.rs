//! Places the objects that another peer simulates: interpolated between the two states around the
//! view time, or extrapolated from the newest to the player's present. An object that has come to rest
//! is left alone until the server says something new about it.

use super::course::{self, Course, Newest, OVERRUN_SECONDS, ParentSpace, track_of};
use crate::{
    api::{NetId, PlayerId, Pose},
    physics::{Physics, body::Velocity},
    schema::{CharacterState, Part, PartKind, PosePart, State},
    sim::{Object, Sim, Stage, playback::Moment},
    view::Offset,
};
use fyrox::{fxhash::FxHashMap, graph::SceneGraph, scene::graph::Graph};
use fyrox_naia_core::{
    Tick,
    session::Client,
    state::{Span, Track},
};
use std::collections::BTreeSet;

/// The longest that an object coasts after it is let go, while its state is on its way.
const COAST_SECONDS: f32 = 0.5;
/// A reliable part that moves has a state for every tick, so a silence this long means rest.
const RELIABLE_REST_TICKS: f64 = 8.0;

/// How one remote object is being shown.
#[derive(Default)]
struct Shown {
    /// This client simulated it until this tick. The states before it are older than the picture.
    resume: Option<Tick>,
    /// Its fields were predicted up to this tick, and must not go back to their values before it.
    fields_resume: Tick,
    /// The lanes before the last reliable state, and that state's tick.
    previous: Option<(Tick, Vec<i32>)>,
    /// It has been detached. Until this time, lanes with this count of teleports are from before it was attached.
    let_go: Option<(f64, i32)>,
    /// For each observed pose.
    nodes: Vec<ShownNode>,
}

#[derive(Clone, Default)]
struct ShownNode {
    course: Option<Course>,
    /// The time and the pose of the last frame, if that ran on past the newest state.
    guess: Option<(f64, Pose)>,
    /// The part of past corrections that the picture has yet to catch up with.
    error: Offset,
}

#[derive(Default)]
pub(super) struct Interpolator {
    objects: FxHashMap<NetId, Shown>,
    moving: BTreeSet<NetId>,
}

impl Interpolator {
    /// Begins to show a remote object; if this client simulated it until `resume`, from that tick on.
    pub(super) fn start(&mut self, id: NetId, object: &Object, resume: Option<Tick>) {
        let nodes = vec![ShownNode::default(); object.schema().poses().count()];
        self.objects.insert(
            id,
            Shown {
                resume,
                fields_resume: Tick(0),
                previous: None,
                let_go: None,
                nodes,
            },
        );
        self.moving.insert(id);
    }

    pub(super) fn hold_fields(&mut self, id: NetId, until: Tick) {
        if let Some(shown) = self.objects.get_mut(&id) {
            shown.fields_resume = until;
        }
    }

    pub(super) fn forget(&mut self, id: NetId) {
        self.objects.remove(&id);
        self.moving.remove(&id);
    }

    pub(super) fn wake(&mut self, id: NetId) {
        if self.objects.contains_key(&id) {
            self.moving.insert(id);
        }
    }

    pub(super) fn is_moving(&self, id: NetId) -> bool {
        self.moving.contains(&id)
    }

    /// An object has been detached at `tick`.
    pub(super) fn let_go(&mut self, sim: &Sim, id: NetId, tick: Tick) {
        if let (Some(shown), Some(object)) = (self.objects.get_mut(&id), sim.objects.get(id)) {
            let until = tick + sim.clock.ticks_in(COAST_SECONDS);
            shown.let_go = Some((until.0.into(), object.teleports()));
        }
    }

    /// Notes an object's state before the reliable changes of `tick`, to blend from.
    pub(super) fn before_slot(&mut self, id: NetId, tick: Tick, state: &State) {
        if let Some(shown) = self.objects.get_mut(&id)
            && shown
                .previous
                .as_ref()
                .is_none_or(|(known, _)| *known != tick)
        {
            shown.previous = Some((tick, state.lanes.clone()));
        }
        self.wake(id);
    }

    /// Places every object that moves. `present` is in ticks. Returns those whose fields changed.
    pub(super) fn place(&mut self, core: &Client, stage: &mut Stage, present: f64) -> Vec<NetId> {
        let (sim, mut changed) = (&mut *stage.sim, Vec::new());
        self.moving.retain(|id| {
            let (Some(object), Some(shown)) = (sim.objects.get_mut(*id), self.objects.get_mut(id))
            else {
                return false;
            };
            let Some(track) = track_of(core, *id, object) else {
                return false;
            };
            let mut placing = Placing {
                graph: &mut stage.scene.graph,
                physics: &mut sim.physics,
                object,
                shown,
                track,
                player: sim.local.player(),
                view_time: sim.clock.view_time(),
                present,
                tick_seconds: sim.clock.tick_seconds(),
                frame_seconds: sim.clock.frame_seconds(),
                still: true,
                coasting: false,
                fields_changed: false,
            };
            placing.place();
            if placing.fields_changed {
                changed.push(*id);
            }
            !placing.still
        });
        changed
    }

    /// Puts extrapolated bodies where they are at a tick, for predicted ones to run into.
    pub(super) fn place_obstacles(&self, stage: &mut Stage, tick: Tick) {
        let sim = &*stage.sim;
        for id in &self.moving {
            let (Some(object), Some(shown)) = (sim.objects.get(*id), self.objects.get(id)) else {
                continue;
            };
            let schema = object.schema();
            if !schema.is_extrapolated()
                || schema.bodies.colliders().is_empty()
                || object.is_carried()
            {
                continue;
            }
            for ((part, _), shown) in schema.poses().zip(&shown.nodes) {
                if let (Some(course), Ok(node)) = (
                    shown.course,
                    stage
                        .scene
                        .graph
                        .try_get_node_mut(object.nodes()[part.node]),
                ) {
                    course
                        .at(tick.0.into(), sim.clock.tick_seconds())
                        .set_local(node);
                }
            }
        }
    }
}

/// One object, while it is being placed for one frame.
struct Placing<'a> {
    graph: &'a mut Graph,
    physics: &'a mut Physics,
    object: &'a mut Object,
    shown: &'a mut Shown,
    track: &'a Track,
    player: Option<PlayerId>,
    view_time: f64,
    present: f64,
    tick_seconds: f32,
    frame_seconds: f32,
    /// Whether it will stay as it is until something new arrives.
    still: bool,
    coasting: bool,
    fields_changed: bool,
}

impl Placing<'_> {
    fn place(&mut self) {
        let (schema, track) = (self.object.schema().clone(), self.track);
        let time = if schema.is_extrapolated() {
            f64::from(track.newest().0.0)
        } else {
            self.view_time
        };
        // The newest state of an object at rest gets no newer, but the view time goes on.
        let reached = time.max(self.view_time);
        if self
            .shown
            .resume
            .is_some_and(|tick| reached < f64::from(tick.0))
        {
            self.still = false;
            return;
        }
        let resumed = self.shown.resume.take().is_some();
        let (current, previous) = (
            self.object.state().lanes.clone(),
            self.shown.previous.clone(),
        );
        let unreliable = track.around(time);
        // A reliable part has a state for every tick, and is shown one tick behind it. After the last,
        // it has no velocity.
        let arrived = |tick: &Tick| time > f64::from(tick.0) + 1.0;
        let reliable = match &previous {
            Some((tick, before)) if !schema.is_extrapolated() && !arrived(tick) => Span {
                from: before,
                to: &current,
                fraction: (time - f64::from(tick.0)).clamp(0.0, 1.0) as f32,
                ticks: 1.0,
            },
            _ => Span {
                from: &current,
                to: &current,
                fraction: 0.0,
                ticks: 0.0,
            },
        };
        self.still = track
            .at_rest_since()
            .is_some_and(|since| f64::from(since.0) < time)
            && previous.as_ref().is_none_or(|(tick, _)| arrived(tick));
        for part in schema.parts.iter().filter(|part| !part.lanes.is_empty()) {
            if self.object.takes(part, self.player) {
                self.place_part(
                    part,
                    if part.slot.is_some() {
                        reliable
                    } else {
                        unreliable
                    },
                    resumed,
                );
            }
        }
        self.place_animations(reliable, unreliable);
    }

    fn place_animations(&mut self, reliable: Span, unreliable: Span) {
        self.object.animate(self.graph, |playback, part, node| {
            let span = if part.slot.is_some() {
                reliable
            } else {
                unreliable
            };
            let seconds = span.ticks * self.tick_seconds;
            let moment = Moment {
                from: &span.from[part.lanes.clone()],
                to: &span.to[part.lanes.clone()],
                fraction: span.fraction.min(1.0 + OVERRUN_SECONDS / seconds),
                seconds,
            };
            playback.show(part, node, moment);
        });
    }

    /// `span` has whole rows of the object's lanes.
    fn place_part(&mut self, part: &Part, span: Span, resumed: bool) {
        let Ok(node) = self.graph.try_get_node_mut(self.object.nodes()[part.node]) else {
            return;
        };
        let (from, to) = (&span.from[part.lanes.clone()], &span.to[part.lanes.clone()]);
        let reached = course::reached(part, span);
        match &part.kind {
            PartKind::Pose(pose) => {
                pose.write_scale(node, from, to, span.fraction);
                self.place_pose(part, pose, span, resumed);
            }
            // It comes after its pose, and so replaces the velocity that was worked out from that.
            PartKind::Velocity(_) if self.coasting && part.follows_carrier => {}
            PartKind::Velocity(velocity) => {
                self.object
                    .set_node_velocity(self.graph, part.node, velocity.velocity(reached))
            }
            PartKind::Character(_) => {
                let state = CharacterState::between(from, to, span.fraction);
                self.object.set_character(self.graph, state);
            }
            PartKind::Field(_) if self.view_time < f64::from(self.shown.fields_resume.0) => {
                self.still = false
            }
            PartKind::Field(_) | PartKind::Switches => {
                let lanes = &mut self.object.observed_mut().state_mut().lanes[part.lanes.clone()];
                if part.slot.is_none() && lanes != reached {
                    lanes.copy_from_slice(reached);
                    self.fields_changed |=
                        self.object.write(part, self.graph, self.physics).is_ok();
                }
            }
            PartKind::Animation(_) | PartKind::Machine(_) | PartKind::Custom(_) => {}
        }
    }

    fn place_pose(&mut self, part: &Part, pose: &PosePart, span: Span, resumed: bool) {
        let handle = self.object.nodes()[part.node];
        let (shown, space) = (
            Pose::local(&self.graph[handle]),
            ParentSpace::of(self.graph, handle),
        );
        if self.coast(part, span, space) {
            return;
        }
        let (mut target, velocity) = match pose.extrapolation_seconds {
            Some(_) => self.extrapolate(part, pose),
            None => self.interpolate(part, pose, span, shown, space),
        };
        self.object
            .set_node_velocity(self.graph, part.node, space.velocity_in_world(velocity));
        let error = &mut self.shown.nodes[pose.motion].error;
        if resumed {
            error.absorb(&shown, &target);
        }
        error.fade(self.frame_seconds);
        if !error.is_zero() {
            (target, self.still) = (error.applied_to(target), false);
        }
        target.set_local(&mut self.graph[handle]);
    }

    /// The pose and the velocity, in the parent's space.
    fn interpolate(
        &mut self,
        part: &Part,
        pose: &PosePart,
        span: Span,
        shown: Pose,
        space: ParentSpace,
    ) -> (Pose, Velocity) {
        let teleports = |span| PosePart::teleports(course::reached(part, span));
        let schema = self.object.schema();
        let at =
            |span| course::between(schema, (part, pose), span, shown, space, self.tick_seconds);
        let (placed, node) = (at(span), &mut self.shown.nodes[pose.motion]);
        let guess = node.guess.take();
        if self.object.teleports() != teleports(span) {
            node.error = Offset::default();
        } else if let Some((time, guess)) = guess {
            node.error.absorb(&guess, &at(self.track.around(time)).0);
        }
        if span.fraction > 1.0 {
            node.guess = Some((self.view_time, placed.0));
        }
        self.object.set_teleports(teleports(span));
        placed
    }

    /// Carries a node on as its carrier left it, until its own lanes say where it is. False once they do.
    fn coast(&mut self, part: &Part, span: Span, space: ParentSpace) -> bool {
        let teleports = PosePart::teleports(course::reached(part, span));
        let is_stale = |(until, count)| count == teleports && self.view_time < until;
        if !(part.follows_carrier && self.shown.let_go.is_some_and(is_stale)) {
            return false;
        }
        let velocity = space.velocity_from_world(self.object.node_velocity(self.graph, part.node));
        let node = &mut self.graph[self.object.nodes()[part.node]];
        node.local_transform_mut()
            .offset(velocity.linear * self.frame_seconds);
        (self.still, self.coasting) = (false, true);
        true
    }

    /// The pose and the velocity, in the parent's space.
    fn extrapolate(&mut self, part: &Part, pose: &PosePart) -> (Pose, Velocity) {
        let handle = self.object.nodes()[part.node];
        let course = Course::new(
            self.graph,
            handle,
            self.object.schema(),
            (part, pose),
            &self.newest(part),
        );
        let target = course.at(self.present, self.tick_seconds);
        let shown = &mut self.shown.nodes[pose.motion];
        match shown.course.replace(course) {
            Some(old) if old.teleports() != course.teleports() => shown.error = Offset::default(),
            Some(old) if old.tick() != course.tick() => shown
                .error
                .absorb(&old.at(self.present, self.tick_seconds), &target),
            _ => {}
        }
        self.object.set_teleports(course.teleports());
        self.still &= course.velocity() == Velocity::default();
        (target, course.velocity())
    }

    fn newest(&self, part: &Part) -> Newest<'_> {
        let current = &self.object.state().lanes[..];
        let (tick, earlier, seconds) = match (part.slot, &self.shown.previous) {
            (None, _) => return Newest::of(self.track, self.tick_seconds),
            // Not by the track's newest tick, which stands still once nothing more is sent.
            (Some(_), Some((changed, before)))
                if self.view_time < f64::from(changed.0) + RELIABLE_REST_TICKS =>
            {
                (*changed, &before[..], self.tick_seconds)
            }
            (Some(_), _) => (self.track.newest().0, current, 0.0),
        };
        Newest {
            tick: tick.0.into(),
            lanes: current,
            earlier,
            seconds,
        }
    }
}
