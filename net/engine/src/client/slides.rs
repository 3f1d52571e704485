//! Draws an object at a time of its own while it comes into the player's present, or leaves it.
//!
//! That time runs a little fast or slow until it is the leader's, and faster where the two are about
//! to touch. The object is drawn on its path at that time, so the nearer that is to the past, the less
//! of it is a guess. When news changes the path, the picture stays and the difference fades.

use super::{paths::Paths, sample::Sample};
use crate::{
    api::NetId,
    sim::{Mode, Object, Sim, Stage},
    view::Offset,
};
use fyrox::scene::graph::Graph;
use std::collections::BTreeMap;

/// The share by which a slide changes an object's speed on screen, unless it must hurry.
const GENTLE_RATE: f64 = 0.06;
/// The share by which a slide and a fading correction together do.
const STRIDE: f32 = 0.08;
/// A correction that this many seconds of that would not take up fades at the usual pace.
const STRIDE_SECONDS: f32 = 1.5;
/// A slow object may slide faster, until it is this much off its speed, in metres per second.
const UNSEEN_SPEED: f32 = 0.3;
const MAX_RATE: f64 = 0.5;
/// With less time to a touch, in seconds, being in the right place matters more than looking even.
const PRESSING_SECONDS: f32 = 0.5;
/// For an object that has changed hands, and is not a neighbour.
const HANDOVER_SECONDS: f32 = 0.5;

/// Whose time an object heads for.
#[derive(Clone, Copy)]
pub(super) enum Leader {
    Present,
    Past,
    Object(NetId),
}

#[derive(Clone, Copy)]
pub(super) struct Aim {
    pub(super) leader: Leader,
    /// How soon it should be there.
    pub(super) seconds: f32,
}

impl Aim {
    pub(super) const LEAVING: Self = Self {
        leader: Leader::Past,
        seconds: f32::INFINITY,
    };
}

/// The two ends of a slide in one frame, in ticks.
#[derive(Clone, Copy, Default)]
struct Times {
    past: f64,
    present: f64,
}

struct Slide {
    /// In ticks.
    time: f64,
    /// Where its path had it at that time, as far as was known in the last frame.
    sample: Sample,
    /// For each observed pose, the part of past corrections that the picture has yet to catch up with.
    errors: Vec<Offset>,
    /// Whether its time is its leader's.
    arrived: bool,
}

#[derive(Default)]
pub(super) struct Slides {
    slides: BTreeMap<NetId, Slide>,
    times: Times,
}

/// An extrapolated object is always in the present, and a carried one is where its carrier is.
pub(super) fn can_slide(object: &Object) -> bool {
    let schema = object.schema();
    schema.has_track()
        && !schema.is_extrapolated()
        && !object.is_carried()
        && schema.poses().next().is_some()
}

/// How long an unnoticed slide over `lag` seconds takes, for an object of this speed.
pub(super) fn gentle_seconds(lag: f32, speed: f32) -> f32 {
    lag / (GENTLE_RATE as f32).max(UNSEEN_SPEED / speed)
}

impl Slides {
    pub(super) fn forget(&mut self, id: NetId) {
        self.slides.remove(&id);
    }

    pub(super) fn contains(&self, id: NetId) -> bool {
        self.slides.contains_key(&id)
    }

    /// Whether a sliding object is drawn just as it would be if it were interpolated.
    pub(super) fn is_in_past(&self, id: NetId) -> Option<bool> {
        let slide = self.slides.get(&id)?;
        Some(slide.time <= self.times.past && slide.is_settled())
    }

    /// The time at which any object was last drawn, in ticks.
    pub(super) fn drawn_time(&self, id: NetId, object: &Object) -> f64 {
        match self.slides.get(&id) {
            Some(slide) => slide.time,
            None if object.is_interpolated() => self.times.past,
            None => self.times.present,
        }
    }

    /// Starts from where an object's nodes are, which its mode until now has put there.
    pub(super) fn begin(&mut self, sim: &Sim, graph: &Graph, id: NetId, mode: Mode) {
        let Some(object) = sim.objects.get(id).filter(|object| can_slide(object)) else {
            return;
        };
        self.slides.entry(id).or_insert_with(|| Slide {
            time: match mode {
                Mode::Remote => self.times.past,
                Mode::Predicted | Mode::Authority => sim.clock.tick().0.into(),
            },
            sample: Sample::of(object, graph),
            errors: vec![Offset::default(); object.schema().poses().count()],
            arrived: false,
        });
    }

    /// Call it before anything is drawn. `present` is in ticks.
    pub(super) fn begin_frame(&mut self, stage: &Stage, neighbours: &[(NetId, Aim)], present: f64) {
        let sim = &*stage.sim;
        for (id, _) in neighbours {
            if let Some(object) = sim
                .objects
                .get(*id)
                .filter(|it| it.mode() != Mode::Authority)
            {
                self.begin(sim, &stage.scene.graph, *id, object.mode());
            }
        }
        self.slides.retain(|id, slide| {
            let is_neighbour = neighbours.iter().any(|(other, _)| other == id);
            let goes_on = |object: &Object| {
                let is_home = match object.mode() {
                    Mode::Remote => slide.arrived && slide.time <= self.times.past,
                    Mode::Predicted => slide.arrived && !object.is_neighbour(sim.local.player()),
                    Mode::Authority => return false,
                };
                can_slide(object) && (is_neighbour || !(is_home && slide.is_settled()))
            };
            !sim.clock.is_waiting() && sim.objects.get(*id).is_some_and(goes_on)
        });
        self.times = Times {
            past: sim.clock.view_time().min(present),
            present,
        };
    }

    /// `neighbours` has each object after its leader.
    pub(super) fn draw(&mut self, stage: &mut Stage, paths: Paths, neighbours: &[(NetId, Aim)]) {
        let is_neighbour = |id: &NetId| neighbours.iter().any(|(other, _)| other == id);
        let mut aims = neighbours.to_vec();
        let others = self.slides.keys().filter(|id| !is_neighbour(id));
        aims.extend(others.map(|id| (*id, Aim::LEAVING)));
        for (id, mut aim) in aims {
            let (sim, graph) = (&mut *stage.sim, &mut stage.scene.graph);
            let Some(object) = sim.objects.get(id) else {
                continue;
            };
            if object.mode() == Mode::Predicted && !object.is_neighbour(sim.local.player()) {
                (aim.leader, aim.seconds) = (Leader::Present, 0.0);
            } else if !is_neighbour(&id) {
                aim.seconds = HANDOVER_SECONDS;
            }
            let target = match aim.leader {
                Leader::Present => self.times.present,
                Leader::Past => self.times.past,
                Leader::Object(leader) => self.leaders_time(sim, leader),
            };
            let Some(slide) = self.slides.get_mut(&id) else {
                continue;
            };
            let step = Step {
                path: &|time| paths.sample(sim, graph, id, time),
                times: self.times,
                target,
                seconds_left: aim.seconds,
                seconds: sim.clock.frame_seconds(),
                tick_seconds: sim.clock.tick_seconds(),
                radius: object.schema().bodies.radius().unwrap_or(1.0),
            };
            slide.advance(&step);
            sim.transfers.begin(id, object, graph);
            let parts: Vec<_> = object.schema().poses().map(|(part, _)| part.node).collect();
            for (index, node) in parts.into_iter().enumerate().rev() {
                let drawn = slide.errors[index].applied_to(slide.sample.poses[index]);
                sim.smoothing.draw_at(graph, object.nodes()[node], drawn);
            }
        }
    }

    fn leaders_time(&self, sim: &Sim, leader: NetId) -> f64 {
        let id = sim.attachments.carriers(leader).last().unwrap_or(leader);
        let object = sim.objects.get(id);
        object.map_or(self.times.past, |object| self.drawn_time(id, object))
    }
}

/// What one slide needs for one frame.
struct Step<'a> {
    path: &'a dyn Fn(f64) -> Option<Sample>,
    times: Times,
    /// The leader's time, and how soon it should be reached.
    target: f64,
    seconds_left: f32,
    /// Of this frame.
    seconds: f32,
    tick_seconds: f32,
    /// Of the object, in metres.
    radius: f32,
}

impl Slide {
    fn is_settled(&self) -> bool {
        const UNSEEN_METRES: f32 = 0.002;
        self.errors
            .iter()
            .all(|error| error.distance() < UNSEEN_METRES)
    }

    fn advance(&mut self, step: &Step) {
        let Some(before) = (step.path)(self.time) else {
            return;
        };
        let ticks = f64::from(step.seconds / step.tick_seconds);
        let (unhurried, leeway) = (self.time + ticks, ticks * self.rate(step, &before, ticks));
        let time = step.target.max(unhurried - leeway).min(unhurried + leeway);
        let time = time.max(step.times.past).min(step.times.present);
        let Some(now) = (step.path)(time) else {
            return;
        };
        let is_cut = now.teleports != self.sample.teleports || now.teleports != before.teleports;
        for (index, error) in self.errors.iter_mut().enumerate() {
            if is_cut {
                *error = Offset::default();
                continue;
            }
            error.absorb(&self.sample.poses[index], &before.poses[index]);
            let moved = now.poses[index].position - before.poses[index].position;
            let even = moved.norm() * (ticks / (time - self.time)) as f32;
            let can_keep_stride = error.distance() < even / step.seconds * STRIDE * STRIDE_SECONDS;
            if step.seconds_left > PRESSING_SECONDS && even.is_finite() && can_keep_stride {
                let lengths = [even * (1.0 - STRIDE), even * (1.0 + STRIDE)];
                error.fade_in_stride(step.seconds, moved, lengths);
            } else {
                error.fade(step.seconds);
            }
        }
        (self.time, self.sample, self.arrived) = (time, now, time == step.target);
    }

    /// The share by which its time may run fast or slow. `here` is its path at the time that it has.
    fn rate(&self, step: &Step, here: &Sample, ticks: f64) -> f64 {
        let gap = (step.target - self.time - ticks).abs();
        if gap <= ticks * GENTLE_RATE {
            return GENTLE_RATE;
        }
        let gap_seconds = gap as f32 * step.tick_seconds;
        let needed = f64::from(gap_seconds / step.seconds_left).clamp(GENTLE_RATE, MAX_RATE);
        let Some(there) = (step.path)(step.target).filter(|it| it.teleports == here.teleports)
        else {
            return needed;
        };
        let travel = here.poses.iter().zip(&there.poses).map(|(from, to)| {
            (to.position - from.position).norm() + from.degrees_to(to).to_radians() * step.radius
        });
        // A millimetre, so that the rate of an object at rest is finite.
        needed.max((UNSEEN_SPEED * gap_seconds / travel.fold(0.001, f32::max)).into())
    }
}
