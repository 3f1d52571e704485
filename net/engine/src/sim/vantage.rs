//! Where a shooter saw things.
//!
//! A predicting client knows: it has the picture. The server looks up the moment that the client names
//! in its history. That is not quite the picture, which also has the client's wrong guesses, fading
//! corrections and its own phase of each animation. So the client states where it drew the few things
//! that matter to a shot, and the server believes that as far as the thing's own recent speed explains
//! it, and never through scenery.

use super::{casting, object::Object, rewind::View, stage::Sim, targets};
use crate::api::{Cast, Mount, NetId, PlayerId, Pose, Prediction};
use fyrox::{
    core::algebra::{UnitQuaternion, Vector3},
    scene::graph::Graph,
};

/// In metres and in radians: how far off any picture may be, and one that was predicted or extrapolated.
const SLACK: f32 = 0.05;
const GUESS_SLACK: f32 = 0.25;
/// A picture may also be off by this much of a thing's travel. Interpolation runs on for this long
/// past a late state, and a correction fades in about the same time.
const SLACK_SECONDS: f32 = 0.1;

#[derive(Clone, Copy)]
enum Source<'a> {
    Now,
    Picture,
    History(&'a View),
}

/// One cast's view of the match.
pub(super) struct Vantage<'a> {
    sim: &'a Sim,
    graph: &'a Graph,
    cast: &'a Cast,
    shooter: NetId,
    player: Option<PlayerId>,
    source: Source<'a>,
}

/// How a sighting changes one object's poses.
#[derive(Clone, Copy, Default)]
pub(super) struct Correction {
    place: usize,
    /// All of them move, and only the sighted one turns.
    shift: Vector3<f32>,
    turn: UnitQuaternion<f32>,
}

impl Correction {
    pub(super) fn apply(&self, place: usize, mut pose: Pose) -> Pose {
        pose.position += self.shift;
        if place == self.place {
            pose.rotation = self.turn * pose.rotation;
        }
        pose
    }
}

impl<'a> Vantage<'a> {
    /// `predicting` says that this is a client's first run of a tick, which the server will run too.
    pub(super) fn new(
        sim: &'a Sim,
        graph: &'a Graph,
        cast: &'a Cast,
        shooter: NetId,
        predicting: bool,
    ) -> Self {
        let object = sim.objects.get(shooter);
        let player = object.and_then(|object| object.header().controlling_player());
        let source = match player.filter(|_| cast.rewinds) {
            Some(_) if predicting && sim.level.max_rewind_seconds() > 0.0 => Source::Picture,
            Some(player) => sim
                .rewind
                .view_for_cast(player)
                .map_or(Source::Now, Source::History),
            None => Source::Now,
        };
        Self {
            sim,
            graph,
            cast,
            shooter,
            player,
            source,
        }
    }

    /// The motion that takes the cast to where the player saw its start.
    ///
    pub(super) fn shift_of_start(&self) -> Pose {
        let (shift, start) = (self.shift_of_base(), self.cast.start);
        if self.cast.keeps_direction {
            Pose::from((shift * start).position - start.position)
        } else {
            shift
        }
    }

    /// A seat takes it along as one rigid thing. What the player steers only displaces it, since its
    /// direction comes from this tick's input, which is newer than any picture.
    fn shift_of_base(&self) -> Pose {
        let (sim, base) = (self.sim, self.base_of(self.shooter));
        let Some(object) = sim.objects.get(base) else {
            return Pose::default();
        };
        let is_seat = base != self.shooter && !self.is_steered(object);
        let moves = match self.cast.mount {
            Mount::World => false,
            Mount::Seat => is_seat,
            Mount::Shooter => true,
        };
        if !moves || matches!(self.source, Source::Now) {
            return Pose::default();
        }
        // A script may have moved the base in this tick, and its riders follow only after physics.
        let now = sim
            .targets
            .seat_of(self.shooter)
            .filter(|_| base != self.shooter);
        let now = now.unwrap_or_else(|| object.pose(self.graph));
        let shift_to = |seen: Pose| {
            if is_seat {
                seen * now.inverse()
            } else {
                Pose::from(seen.position - now.position)
            }
        };
        let place = targets::own_place(object);
        self.note_sighting(base, place);
        let seen = self.pose(base, object, place);
        let Some(correction) = self.bounded_sighting(base, object, |sighted| sighted == place)
        else {
            return shift_to(seen);
        };
        let (by_time, mut by_sighting) = (shift_to(seen), shift_to(correction.apply(place, seen)));
        let [from, to] = [by_time, by_sighting].map(|shift| (shift * self.cast.start).position);
        by_sighting.position += from + self.clear_part(from, to - from) - to;
        by_sighting
    }

    /// One of an object's [poses](targets), before any [`correction`](Self::correction).
    pub(super) fn pose(&self, id: NetId, object: &Object, place: usize) -> Pose {
        let seen = match self.source {
            Source::Now => None,
            Source::Picture => self.sim.sight.drawn(id, place),
            Source::History(view) if self.is_in_present(id) => self.at(id, place, view.present),
            Source::History(view) => self.at(id, place, view.past),
        };
        seen.unwrap_or_else(|| targets::pose(object, self.graph, place))
    }

    /// What the client's sighting of a target changes, as far as it is believed.
    pub(super) fn correction(&self, id: NetId, object: &Object) -> Correction {
        let is_shape = |place| place < targets::own_place(object);
        let Some(mut correction) = self.bounded_sighting(id, object, is_shape) else {
            return Correction::default();
        };
        let from = self.pose(id, object, correction.place).position;
        correction.shift = self.clear_part(from, correction.shift);
        correction
    }

    /// The objects that the client has stated poses of.
    pub(super) fn sighted(&self) -> impl Iterator<Item = NetId> {
        let sightings = match self.source {
            Source::History(view) => &view.sightings[..],
            _ => &[],
        };
        sightings.iter().map(|sighting| sighting.object)
    }

    /// On a predicting client, has the server told where this pose was drawn.
    pub(super) fn note_sighting(&self, id: NetId, place: usize) {
        if let (Source::Picture, Some(object)) = (self.source, self.sim.objects.get(id)) {
            self.sim.sight.note_sighting(id, object, place);
        }
    }

    fn bounded_sighting(
        &self,
        id: NetId,
        object: &Object,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Option<Correction> {
        let Source::History(view) = self.source else {
            return None;
        };
        let mut sightings = view.sightings.iter();
        let sighting = sightings.find(|seen| seen.object == id && is_wanted(seen.place))?;
        let (place, stated) = (sighting.place, sighting.pose()?);
        let by_time = self.pose(id, object, place);
        let base = self.sim.objects.get(self.base_of(id))?;
        let clock = &self.sim.clock;
        let (known, slack, seconds) = if self.is_steered(base) {
            (by_time, GUESS_SLACK, SLACK_SECONDS)
        } else if may_be_guessed(base) {
            // The client guessed onwards from a state that is no older than its view of the past.
            let ticks = f64::from(clock.tick().0) - view.past;
            let then = self.at(id, place, view.past).unwrap_or(by_time);
            let seconds = SLACK_SECONDS + ticks as f32 * clock.tick_seconds();
            (then, GUESS_SLACK, seconds)
        } else {
            (by_time, SLACK, SLACK_SECONDS)
        };
        let history = self.sim.rewind.history(id);
        let since = clock.tick() - clock.ticks_in(self.sim.level.max_rewind_seconds());
        let (speed, spin) = history.map_or((0.0, 0.0), |history| history.fastest(place, since));
        let ticks = seconds / clock.tick_seconds();
        let travel = (stated.position - known.position).cap_magnitude(slack + speed * ticks);
        let turn = (stated.rotation * known.rotation.inverse()).scaled_axis();
        let turn = UnitQuaternion::new(turn.cap_magnitude(slack + spin * ticks));
        let believed = Pose::new(known.position + travel, turn * known.rotation);
        believed.is_finite().then(|| Correction {
            place,
            shift: believed.position - by_time.position,
            turn: believed.rotation * by_time.rotation.inverse(),
        })
    }

    /// As much of a move as scenery allows, but for the slack that every picture has.
    fn clear_part(&self, from: Vector3<f32>, travel: Vector3<f32>) -> Vector3<f32> {
        if travel.norm() <= SLACK {
            return travel;
        }
        let mut path = Cast::ray(from, travel, travel.norm());
        path.is_2d = self.cast.is_2d;
        match casting::distance_to_scenery(self.sim, self.graph, &path) {
            Some(distance) => travel.cap_magnitude((distance - SLACK).max(0.0)),
            None => travel,
        }
    }

    fn at(&self, id: NetId, place: usize, time: f64) -> Option<Pose> {
        self.sim.rewind.history(id)?.pose_at(place, time)
    }

    /// The object's outermost carrier, or else the object. It is drawn at that one's time.
    fn base_of(&self, id: NetId) -> NetId {
        self.sim.attachments.carriers(id).last().unwrap_or(id)
    }

    fn is_in_present(&self, id: NetId) -> bool {
        let base = self.sim.objects.get(self.base_of(id));
        base.is_some_and(|base| base.schema().is_extrapolated() || self.is_simulated(base))
    }

    fn is_simulated(&self, object: &Object) -> bool {
        let is_host = self.sim.local.is_server() && self.player == self.sim.local.player();
        is_host || (object.header()).is_simulated_by(&object.schema().identity, self.player)
    }

    /// Whether the player's machine moves it by the player's own input.
    fn is_steered(&self, object: &Object) -> bool {
        object.header().controlling_player() == self.player && self.is_simulated(object)
    }
}

/// Whether a player who does not control it may be shown a guess at its present.
fn may_be_guessed(object: &Object) -> bool {
    let schema = object.schema();
    let prediction = *schema.identity.prediction;
    schema.is_extrapolated() || !matches!(prediction, Prediction::Off | Prediction::Controller)
}
