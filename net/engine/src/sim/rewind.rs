//! The server's memory of where objects have been, and of what each player was looking at.

use super::{collider_history::ColliderHistory, stage::Sim, targets};
use crate::{
    api::{NetId, PlayerId},
    protocol::{SightReport, Sighting},
};
use fyrox::{fxhash::FxHashMap, scene::graph::Graph};
use std::{cell::Cell, collections::BTreeMap};

/// What a player was looking at when giving this tick's input. Times are in ticks.
pub(super) struct View {
    /// When interpolated objects were drawn.
    pub(super) past: f64,
    /// When predicted and extrapolated ones were.
    pub(super) present: f64,
    /// As the client states them, unchecked.
    pub(super) sightings: Vec<Sighting>,
    /// Whether the player was looking further back than the level allows.
    clipped: bool,
}

#[derive(Default)]
pub(crate) struct Rewind {
    histories: FxHashMap<NetId, ColliderHistory>,
    views: BTreeMap<PlayerId, View>,
    /// Casts with a clipped view that are yet to be added to the counters.
    clipped_casts: Cell<u64>,
}

impl Rewind {
    pub(super) fn forget(&mut self, id: NetId) {
        self.histories.remove(&id);
    }

    pub(super) fn history(&self, id: NetId) -> Option<&ColliderHistory> {
        self.histories.get(&id)
    }

    /// The radius of a ball that has held the object's colliders lately, in metres.
    pub(crate) fn recent_reach(&self, id: NetId) -> f32 {
        let bounds = self.histories.get(&id).and_then(ColliderHistory::bounds);
        bounds.map_or(0.0, |bounds| bounds.radius)
    }

    /// The view for one cast, which is counted if that is clipped.
    pub(super) fn view_for_cast(&self, player: PlayerId) -> Option<&View> {
        let view = self.views.get(&player)?;
        self.clipped_casts
            .update(|count| count + u64::from(view.clipped));
        Some(view)
    }
}

/// Notes an object's poses after this tick. Call it only when they may have changed.
pub(crate) fn record(sim: &mut Sim, graph: &Graph, id: NetId) {
    let Some(object) = sim.objects.get(id) else {
        return;
    };
    let can_be_seat_or_shooter =
        || object.schema().takes_input() || !sim.attachments.carried_by(id).is_empty();
    if targets::own_place(object) == 0 && !can_be_seat_or_shooter() {
        return;
    }
    let history = sim.rewind.histories.entry(id).or_default();
    history.extend(
        sim.clock.tick(),
        sim.clock.ticks_in(sim.level.max_rewind_seconds()),
        targets::shapes(object, graph),
        object.pose(graph),
    );
    if let Some(bounds) = history.bounds() {
        // A cast from `on_collision` comes after the next step of physics.
        let step = object.velocity(graph).linear.norm() * sim.clock.tick_seconds();
        sim.targets.set(id, bounds, step);
    }
}

/// Takes this tick's views: each remote player's view time, and what else the input says of it.
pub(crate) fn set_views(sim: &mut Sim, stated: Vec<(PlayerId, f64, Option<SightReport>)>) {
    count_clipped(sim);
    // A host draws everything between its last two ticks.
    let drawn = sim.sight.present();
    sim.sight.release();
    sim.rewind.views.clear();
    let (tick, seconds) = (sim.clock.tick().0.into(), sim.level.max_rewind_seconds());
    if seconds == 0.0 {
        return;
    }
    let oldest = tick - f64::from(seconds) * f64::from(sim.clock.tick_rate());
    for (player, time, report) in stated {
        let clipped = time < oldest;
        let past = time.max(oldest).min(tick);
        let present = report
            .as_ref()
            .map_or(tick, |report| tick - report.present_lag());
        let sightings = report.filter(|_| !clipped).map(SightReport::into_sightings);
        let view = View {
            past,
            present: present.max(past),
            sightings: sightings.unwrap_or_default(),
            clipped,
        };
        sim.rewind.views.insert(player, view);
    }
    if let Some(player) = sim.local.player().filter(|_| drawn >= oldest) {
        let view = View {
            past: drawn,
            present: drawn,
            sightings: Vec::new(),
            clipped: false,
        };
        sim.rewind.views.insert(player, view);
    }
}

fn count_clipped(sim: &mut Sim) {
    let count = sim.rewind.clipped_casts.take();
    if count > 0 && sim.counters.clipped_rewinds == 0 {
        let ms = (sim.level.max_rewind_seconds() * 1000.0).round();
        sim.log.warning(format!(
            "a cast could not be rewound to what its player saw, over {ms} ms ago, so that player must aim ahead; \
             raise Max Rewind or Rewind Margin in the NetworkManager (the stat clipped_rewinds counts such casts)"
        ));
    }
    sim.counters.clipped_rewinds += count;
}
