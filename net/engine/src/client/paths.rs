//! Where an object is at any time from the interpolated past to the present: by the server's states
//! as far as they go, and from there by prediction, or else by its velocity.

use super::{
    course::{self, Course, Newest, ParentSpace, track_of},
    sample::Sample,
    saved_ticks::SavedTicks,
};
use crate::{api::NetId, schema::PosePart, sim::Sim};
use fyrox::{graph::SceneGraph, scene::graph::Graph};
use fyrox_naia_core::{Tick, session::Client};

/// As far as a replay goes.
const MAX_EXTRAPOLATION_SECONDS: f32 = 0.66;

/// What has been predicted of an object, and the newest tick for which the server's state is used instead.
pub(super) type Foreseen<'a> = (&'a SavedTicks, Tick);

#[derive(Clone, Copy)]
pub(super) struct Paths<'a> {
    pub(super) core: &'a Client,
    pub(super) foreseen: &'a dyn Fn(NetId) -> Option<Foreseen<'a>>,
}

impl Paths<'_> {
    /// `time` is in ticks. `None` for an object that leaves no track.
    pub(super) fn sample(&self, sim: &Sim, graph: &Graph, id: NetId, time: f64) -> Option<Sample> {
        let sent = |time| on_track(self.core, sim, graph, id, time);
        let foreseen = (self.foreseen)(id).filter(|(_, verified)| time > f64::from(verified.0));
        let Some((saved, verified)) = foreseen else {
            return sent(time);
        };
        let at = |tick: Tick| match saved.nearest(tick).and_then(|tick| saved.at(tick)) {
            Some(saved) if tick > verified => Some(saved.sample()),
            _ => sent(tick.0.into()),
        };
        let (mut from, to) = (at(Tick(time as u32))?, at(Tick(time.ceil() as u32))?);
        if from.teleports != to.teleports {
            return Some(to);
        }
        for (from, to) in from.poses.iter_mut().zip(&to.poses) {
            *from = from.lerp(to, time.fract() as f32);
        }
        Some(from)
    }
}

/// As [`Paths::sample`], without prediction.
pub(super) fn on_track(
    core: &Client,
    sim: &Sim,
    graph: &Graph,
    id: NetId,
    time: f64,
) -> Option<Sample> {
    let object = sim
        .objects
        .get(id)
        .filter(|it| it.schema().has_track() && !it.is_carried())?;
    let track = track_of(core, id, object)?;
    let (schema, tick_seconds) = (object.schema(), sim.clock.tick_seconds());
    let (newest, span) = (Newest::of(track, tick_seconds), track.around(time));
    let mut sample = Sample::of(object, graph);
    for ((part, pose), local) in schema.poses().zip(&mut sample.poses) {
        let handle = object.nodes()[part.node];
        graph.try_get_node(handle).ok()?;
        if time > newest.tick {
            let course = Course::new(graph, handle, schema, (part, pose), &newest);
            let course = course.or_limit(MAX_EXTRAPOLATION_SECONDS);
            (*local, sample.teleports) = (course.at(time, tick_seconds), course.teleports());
        } else {
            let space = ParentSpace::of(graph, handle);
            *local = course::between(schema, (part, pose), span, *local, space, tick_seconds).0;
            sample.teleports = PosePart::teleports(course::reached(part, span));
        }
    }
    Some(sample)
}
