//! The picture that the local player is acting on.
//!
//! Frames may be drawn between a press and the tick that reads it. The player aimed at the frame that
//! was on the screen at the press, so that one is held until the tick. Moving the mouse lets go of it,
//! since the aim then belongs to a newer frame.
//!
//! A client also keeps where it drew whatever moves. Its predicted casts meet things there, and note
//! the few that matter as sightings, which go to the server with the tick's input.

use super::{
    clock::Clock,
    motion,
    object::{Mode, Object},
    stage::Sim,
    targets,
};
use crate::{
    api::{ControlEvent, NetId, Pose},
    physics::queries,
    protocol::{SightReport, Sighting},
};
use fyrox::{fxhash::FxHashMap, graph::SceneGraph, scene::graph::Graph};
use fyrox_naia_core::Tick;
use std::cell::RefCell;

/// In seconds of an object's travel: how far from its last frame a client's cast may look for it.
/// A replay takes a predicted object back by up to 0.66 s.
const REMOTE_TRAVEL_SECONDS: f32 = 0.1;
const SIMULATED_TRAVEL_SECONDS: f32 = 0.7;

/// One frame. Times are in ticks.
#[derive(Default)]
struct Picture {
    /// When its interpolated objects are.
    view_time: f64,
    /// When its simulated and extrapolated ones are.
    present: f64,
    /// The objects' [poses](targets), one object after another, and where each one's begin.
    poses: Vec<Pose>,
    starts: FxHashMap<NetId, usize>,
}

#[derive(Default)]
pub(crate) struct Sight {
    latest: Picture,
    /// Whether there has been a press since `latest` was drawn, which no tick has read.
    pressed: bool,
    held: Option<Picture>,
    /// Of this tick's casts, which take their context by shared reference.
    sightings: RefCell<Vec<Sighting>>,
}

impl Sight {
    pub(crate) fn note_control(&mut self, event: &ControlEvent) {
        match event {
            ControlEvent::Key(_, true)
            | ControlEvent::Button(_, true)
            | ControlEvent::Clicked(_) => (self.pressed, self.held) = (true, None),
            ControlEvent::Pad(_, part, travel) if !part.is_stick() && *travel > 0.0 => {
                (self.pressed, self.held) = (true, None)
            }
            ControlEvent::Motion(_) | ControlEvent::Cursor(_) => self.release(),
            _ => {}
        }
    }

    /// Goes back to the latest frame.
    pub(crate) fn release(&mut self) {
        (self.pressed, self.held) = (false, None);
    }

    /// `fraction` is how far the frame is through the last tick.
    pub(super) fn begin_frame(&mut self, clock: &Clock, fraction: f32) {
        if std::mem::take(&mut self.pressed) {
            self.held = Some(std::mem::take(&mut self.latest));
        }
        self.latest.view_time = clock.view_time();
        self.latest.present = f64::from(clock.tick().0) - 1.0 + f64::from(fraction);
        self.latest.poses.clear();
        self.latest.starts.clear();
    }

    fn picture(&self) -> &Picture {
        self.held.as_ref().unwrap_or(&self.latest)
    }

    pub(crate) fn view_time(&self) -> f64 {
        self.picture().view_time
    }

    pub(super) fn present(&self) -> f64 {
        self.picture().present
    }

    /// One of an object's poses as it was drawn. `None` for an object that was at rest.
    pub(super) fn drawn(&self, id: NetId, place: usize) -> Option<Pose> {
        let picture = self.picture();
        picture.poses.get(picture.starts.get(&id)? + place).copied()
    }

    /// The object has gone or jumped, so it is no longer where it was drawn.
    pub(super) fn forget(&mut self, id: NetId) {
        for picture in self.held.iter_mut().chain([&mut self.latest]) {
            picture.starts.remove(&id);
        }
    }

    /// Has the server told where this pose was drawn, if there is room. An object's own pose aside,
    /// one is enough for each object.
    pub(super) fn note_sighting(&self, id: NetId, object: &Object, place: usize) {
        let mut sightings = self.sightings.borrow_mut();
        let is_own = |place| place == targets::own_place(object);
        let is_alike = |seen: &Sighting| seen.object == id && is_own(seen.place) == is_own(place);
        if let Some(pose) = self.drawn(id, place)
            && !sightings.iter().any(is_alike)
            && !id.is_provisional()
            && sightings.len() < SightReport::MAX_SIGHTINGS
        {
            sightings.push(Sighting::new(id, place, pose));
        }
    }

    /// What to send with a tick's input, once its scripts have run. Most ticks have nothing, so that
    /// an input that stays the same still repeats for free.
    pub(crate) fn take_report(&mut self, tick: Tick) -> Option<SightReport> {
        let sightings = self.sightings.take();
        let is_needed = self.pressed || self.held.is_some() || !sightings.is_empty();
        is_needed.then(|| SightReport::new(f64::from(tick.0) - self.present(), sightings))
    }
}

/// On a client, notes where the frame that is about to be shown has whatever moves.
pub(super) fn finish_frame(sim: &mut Sim, graph: &Graph) {
    if sim.local.is_server() {
        return;
    }
    let mut poses = std::mem::take(&mut sim.sight.latest.poses);
    for (id, object) in sim.objects.iter() {
        let matters = targets::own_place(object) > 0
            || object.mode() != Mode::Remote
            || !sim.attachments.carried_by(id).is_empty();
        if !matters || is_at_rest(object, graph) {
            continue;
        }
        sim.sight.latest.starts.insert(id, poses.len());
        for handle in targets::nodes(object) {
            // A body is never moved for the picture, but the nodes that hold its hitboxes are.
            poses.push(match graph.try_get_node(handle) {
                Ok(node) if queries::has_body(graph, node) => {
                    sim.smoothing.drawn_pose(graph, node.parent()) * Pose::local(node)
                }
                _ => queries::collider_pose(graph, handle),
            });
        }
        poses.push(motion::drawn_pose(sim, graph, object));
        let seconds = match object.mode() {
            Mode::Remote => REMOTE_TRAVEL_SECONDS,
            _ => SIMULATED_TRAVEL_SECONDS,
        };
        sim.targets.locate(id, object, graph, seconds);
    }
    sim.sight.latest.poses = poses;
}

fn is_at_rest(object: &Object, graph: &Graph) -> bool {
    object.is_interpolated()
        && !object.is_carried()
        && !object.schema().bodies.has_bodiless_colliders()
        && object.velocity(graph) == Default::default()
}
