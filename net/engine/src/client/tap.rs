//! Gives a feed what a client is sent.
//!
//! A client's own objects are ahead of the others, and partly guessed. So the feed takes the server's
//! events and lanes instead, all at the time of the interpolated objects.

use super::events::{Batch, What};
use crate::{
    api::NetId,
    feed::{Recipients, Tap},
    protocol::{Down, Header},
    schema::{Schema, State},
    sim::Sim,
};
use fyrox_naia_core::{
    Tick,
    feed::Frame,
    session::Client,
    state::{LaneKind, Span},
};
use std::collections::BTreeMap;

/// After a stall, tracks reach back about this far.
const CATCH_UP_SECONDS: f32 = 1.0;

pub(super) struct ClientTap {
    tap: Tap,
    objects: BTreeMap<NetId, (Header, State)>,
    /// The events that have been played early, or since the last frame.
    waiting: BTreeMap<Tick, Vec<(NetId, What)>>,
    /// The last tick that has been looked at.
    reached: Tick,
}

impl ClientTap {
    pub(super) fn new() -> Self {
        Self {
            tap: Tap::new(true),
            objects: BTreeMap::new(),
            waiting: BTreeMap::new(),
            reached: Tick(0),
        }
    }

    pub(super) fn hear(&mut self, batch: &Batch) {
        for event in batch {
            match &event.what {
                What::Message(Down::Marker(text)) => self.tap.mark(text),
                what if !self.tap.is_idle() && !self.tap.has_failed() => {
                    let waiting = self.waiting.entry(event.tick).or_default();
                    waiting.push((event.id, what.clone()));
                }
                _ => {}
            }
        }
    }

    pub(super) fn end_level(&mut self) {
        self.tap.stop();
    }

    /// Ends the frames that are due by `view_time`.
    pub(super) fn follow(&mut self, core: &Client, sim: &mut Sim, view_time: f64) {
        let now = Tick(view_time as u32);
        if self.tap.is_idle() && sim.objects.len() > 0 {
            self.cut(sim);
            self.reached = now - 1;
        }
        let first = (self.reached + 1).max(now - sim.clock.ticks_in(CATCH_UP_SECONDS));
        for tick in (first.0..=now.0).map(Tick) {
            if self.tap.is_due(sim, tick, core.send_rate()) {
                self.finish(core, sim, tick);
            }
            self.reached = tick;
        }
    }

    pub(super) fn take_frames(&mut self) -> Vec<Frame> {
        self.tap.take_frames()
    }

    fn cut(&mut self, sim: &Sim) {
        self.tap.cut(sim);
        self.waiting.clear();
        let known = sim.objects.iter().filter(|(id, _)| !id.is_provisional());
        let copies = known.map(|(id, object)| {
            let mut header = object.header().clone();
            header.set_ties(object.server_ties());
            (id, (header, object.state().clone()))
        });
        self.objects = copies.collect();
    }

    fn finish(&mut self, core: &Client, sim: &mut Sim, tick: Tick) {
        while let Some(due) = self.waiting.first_entry().filter(|it| *it.key() <= tick) {
            let (at, events) = due.remove_entry();
            for (id, what) in events {
                self.play(core, sim, at, id, what);
            }
        }
        for (id, (header, state)) in &mut self.objects {
            read_track(core, sim, (*id, header), tick, state);
            self.tap.put(sim, *id, header, state);
        }
        self.tap.finish(sim, tick);
    }

    fn play(&mut self, core: &Client, sim: &Sim, tick: Tick, id: NetId, what: What) {
        let known = self.objects.get_mut(&id);
        match (what, known) {
            (What::Spawn(header, sent), _) => {
                if let Some(schema) = sim.level.schema(header.origin) {
                    let mut state = schema.blank_state();
                    schema.receive(&mut state, sent);
                    self.objects.insert(id, (header, state));
                }
            }
            (What::Header(mut new), Some((header, _))) => {
                new.origin = header.origin;
                *header = new;
            }
            (What::Slot(index, value), Some((header, state))) => {
                if let Some(schema) = sim.level.schema(header.origin) {
                    schema.receive_slot(state, index, value);
                }
            }
            (What::Message(message), known) => {
                let origin = known.map(|(header, _)| header.origin);
                (self.tap).message(sim, (id, origin), Recipients::default(), &message);
            }
            (What::Despawn, Some((header, state))) => {
                read_track(core, sim, (id, header), tick, state);
                self.tap.despawn(sim, id, header, state);
                self.objects.remove(&id);
            }
            _ => {}
        }
    }
}

fn read_track(
    core: &Client,
    sim: &Sim,
    (id, header): (NetId, &Header),
    tick: Tick,
    state: &mut State,
) {
    if let (Some(schema), Some(track)) = (sim.level.schema(header.origin), core.track(id.core())) {
        let span = track.around(tick.0.into());
        let reached = if span.fraction < 1.0 {
            span.from
        } else {
            span.to
        };
        if schema.receive_lanes(state, reached) && 0.0 < span.fraction && span.fraction < 1.0 {
            blend_motion(schema, span, &mut state.lanes);
        }
    }
}

/// Fills in the poses and velocities of an update that was lost, unless there was a jump.
fn blend_motion(schema: &Schema, span: Span, lanes: &mut [i32]) {
    for part in (schema.parts.iter()).filter(|part| part.is_motion() && part.slot.is_none()) {
        let Some(kinds) = schema.layout.lanes.get(part.lanes.clone()) else {
            continue;
        };
        let pairs = |kind| {
            let indices = part
                .lanes
                .clone()
                .zip(kinds)
                .filter(move |(_, it)| it.kind == kind);
            indices.map(|(index, _)| (f64::from(span.from[index]), f64::from(span.to[index])))
        };
        // A quaternion and its negative are one rotation, with none halfway between them.
        let flips = pairs(LaneKind::Rotation)
            .map(|(from, to)| from * to)
            .sum::<f64>()
            < 0.0;
        if !flips && pairs(LaneKind::Discrete).all(|(from, to)| from == to) {
            for index in part.lanes.clone() {
                let (from, to) = (f64::from(span.from[index]), f64::from(span.to[index]));
                lanes[index] = (from + (to - from) * f64::from(span.fraction)).round() as i32;
            }
        }
    }
}
