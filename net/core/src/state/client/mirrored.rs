//! The client's copy of one object's lanes.

use super::track::{Confirmed, Track};
use crate::ids::Tick;
use crate::state::codec::model::BaselineLanes;
use crate::state::codec::record::Basis;
use crate::state::layout::Shape;
use std::sync::Arc;
use std::time::Duration;

pub(super) struct Mirrored {
    pub(super) state_bits: u64,
    pub(super) shape: Arc<Shape>,
    pub(super) spawned: Tick,
    /// Whether the mirror lists it as updated.
    pub(super) updated: bool,
    despawned_at: Option<Duration>,
    /// As they were sent, which later records build on.
    sent: Track,
    /// If it may be in [flight](crate::state::flight), what those lanes stand for.
    flown: Option<Box<Track>>,
}

impl Mirrored {
    pub(super) fn new(shape: Arc<Shape>, tick: Tick, lanes: &[i32], confirmed: &Confirmed) -> Self {
        let track = |lanes: &[i32]| Track::new(tick, lanes, confirmed.clone());
        Self {
            state_bits: 0,
            spawned: tick,
            updated: false,
            despawned_at: None,
            sent: track(lanes),
            flown: (shape.layout.flier()).map(|_| track(&shape.lanes_at(lanes, tick)).into()),
            shape,
        }
    }

    pub(super) fn track(&self) -> &Track {
        self.flown.as_deref().unwrap_or(&self.sent)
    }

    pub(super) fn despawned_at(&self) -> Option<Duration> {
        self.despawned_at
    }

    pub(super) fn despawn(&mut self, now: Duration) {
        self.despawned_at = Some(now);
        self.sent.freeze();
        self.flown.iter_mut().for_each(|flown| flown.freeze());
    }

    pub(super) fn is_flying(&self) -> bool {
        self.despawned_at.is_none() && self.shape.is_flying(self.sent.last().1)
    }

    /// `None` if they are no longer known.
    pub(super) fn baselines(&self, basis: Basis, tick: Tick) -> Option<BaselineLanes<'_>> {
        if basis.age == 0 {
            return Some(BaselineLanes {
                newer: &self.shape.zeros,
                older: &self.shape.zeros,
            });
        }
        let newer = tick - basis.age;
        Some(BaselineLanes {
            newer: self.sent.at(newer)?,
            older: self.sent.at(newer - basis.span)?,
        })
    }

    /// See [`Track::observe_baseline`].
    pub(super) fn observe_baseline(&mut self, tick: Tick, hold: u32) {
        self.sent.observe_baseline(tick, hold);
        if let Some(flown) = &mut self.flown {
            let rested = self
                .sent
                .at(tick)
                .is_some_and(|it| !self.shape.is_flying(it));
            flown.observe_baseline(tick, if rested { hold } else { 0 });
        }
    }

    /// See [`Track::insert`].
    pub(super) fn insert(&mut self, tick: Tick, lanes: &[i32], keep_ticks: u32) -> bool {
        if let Some(flown) = &mut self.flown {
            flown.insert(tick, &self.shape.lanes_at(lanes, tick), keep_ticks);
        }
        self.sent.insert(tick, lanes, keep_ticks)
    }

    /// The server's frame of `tick` has left it out, so it flies on.
    pub(super) fn fly_to(&mut self, tick: Tick, keep_ticks: u32) {
        let (sent_at, lanes) = self.sent.last();
        if let Some(flown) = self.flown.as_mut().filter(|_| sent_at < tick) {
            flown.observe_baseline(tick - keep_ticks, 0);
            flown.insert(tick, &self.shape.lanes_at(lanes, tick), keep_ticks);
        }
    }
}
