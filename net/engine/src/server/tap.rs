//! Gives a feed what the server publishes.

use super::publisher::Publisher;
use crate::{
    api::NetId,
    feed::{Recipients, Tap},
    sim::Sim,
};
use fyrox_naia_core::feed::Frame;

pub(super) struct ServerTap {
    tap: Tap,
    /// Since the last frame, with repeats.
    changed: Vec<NetId>,
}

impl ServerTap {
    pub(super) fn new(sees_all: bool) -> Self {
        Self {
            tap: Tap::new(sees_all),
            changed: Vec::new(),
        }
    }

    /// Call it once a tick's state is published, and before its messages and despawns are.
    pub(super) fn observe(&mut self, sim: &Sim, publisher: &Publisher) {
        if self.tap.is_idle() {
            self.tap.cut(sim);
            self.changed = sim.objects.find_all(|_| true);
        }
        self.changed.extend(publisher.changed());
        for outgoing in sim.outbox.iter() {
            if let Some([only, except]) = outgoing.only_and_except() {
                let object = sim.objects.get(outgoing.object);
                let about = (outgoing.object, object.map(|it| it.header().origin));
                let to = Recipients { only, except };
                self.tap.message(sim, about, to, &outgoing.message);
            }
        }
        for &id in publisher.finished() {
            if let Some(object) = sim.objects.get(id) {
                self.tap.despawn(sim, id, object.header(), object.state());
            }
        }
    }

    pub(super) fn mark(&mut self, text: &str) {
        self.tap.mark(text);
    }

    pub(super) fn end_tick(&mut self, sim: &mut Sim, send_rate: u32) {
        if self.tap.is_due(sim, sim.clock.tick(), send_rate) {
            self.finish(sim);
        } else if self.tap.has_failed() {
            self.changed.clear();
        }
    }

    pub(super) fn end_level(&mut self, sim: &mut Sim) {
        self.finish(sim);
        self.tap.stop();
    }

    pub(super) fn take_frames(&mut self) -> Vec<Frame> {
        self.tap.take_frames()
    }

    fn finish(&mut self, sim: &mut Sim) {
        self.changed.sort_unstable();
        self.changed.dedup();
        for id in self.changed.drain(..) {
            if let Some(object) = sim.objects.get(id) {
                self.tap.put(sim, id, object.header(), object.state());
            }
        }
        self.tap.finish(sim, sim.clock.tick());
    }
}
