//! Hands each tick's spawns, state, messages and despawns to the core, in that order.

use super::{interest, resting::Resting, roster::Roster};
use crate::{
    api::{NetId, PlayerId},
    protocol::{Down, encode},
    schema::{BodyLanes, Schema},
    sim::{Clock, Mode, Object, Stage, lifecycle, rewind},
};
use fyrox::{
    fxhash::{FxHashMap, FxHashSet},
    graph::SceneGraph,
    scene::graph::Graph,
};
use fyrox_naia_core::{
    session::{Haste, Message, Server, SessionError},
    state::{Flier, LayoutId, ObjectInfo},
};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub(super) struct Publisher {
    layouts: [BTreeMap<Vec<String>, LayoutId>; 2],
    /// The objects that the core has been told about.
    published: FxHashSet<NetId>,
    /// Every object is either captured on each tick, or resting.
    awake: BTreeSet<NetId>,
    resting: Resting,
    fliers: FxHashMap<NetId, Flier>,
    /// In this tick.
    changed: Vec<NetId>,
    /// They have heard `on_despawn`, and go once this tick's messages are out.
    finished: Vec<NetId>,
}

impl Publisher {
    pub(super) fn has_published(&self, id: NetId) -> bool {
        self.published.contains(&id)
    }

    pub(super) fn finish(&mut self, id: NetId) {
        self.finished.push(id);
    }

    pub(super) fn changed(&self) -> &[NetId] {
        &self.changed
    }

    pub(super) fn finished(&self) -> &[NetId] {
        &self.finished
    }

    /// Captures every object that may have changed, and gives the core what has.
    pub(super) fn publish_state(&mut self, core: &mut Server, stage: &mut Stage) {
        self.changed.clear();
        let touched = stage.sim.objects.take_touched();
        let mut woken: BTreeSet<_> = touched
            .iter()
            .copied()
            .filter(|id| self.has_published(*id) && !self.awake.contains(id))
            .collect();
        self.resting.wake(&stage.scene.graph, &mut woken);
        let mut awake = std::mem::take(&mut self.awake);
        awake.extend(woken.iter().chain(&touched));
        awake.retain(|id| self.publish_object(core, stage, *id, touched.contains(id)));
        self.awake = awake;
    }

    /// Returns whether the object stays awake.
    fn publish_object(
        &mut self,
        core: &mut Server,
        stage: &mut Stage,
        id: NetId,
        touched: bool,
    ) -> bool {
        let (sim, graph) = (&mut *stage.sim, &mut stage.scene.graph);
        let Some(object) = sim.objects.get_mut(id) else {
            return false;
        };
        let has_nodes = match graph.try_get_node_mut(object.root()) {
            Ok(root) => {
                sim.lifetimes.take_from(id, root, &sim.clock);
                true
            }
            Err(_) => false,
        };
        for mistake in object.capture(graph) {
            sim.log.mistake(mistake);
        }
        let is_driven = object.mode() == Mode::Remote || object.is_carried();
        if is_driven {
            // A script may have changed a body's type, which counts only once it is let go.
            object.write_switches(graph, &mut sim.physics);
        }
        let is_flying = self.fliers.get(&id).is_some_and(Flier::is_flying);
        let changed =
            touched || is_flying || object.is_carried() || object.observed().has_changed();
        if changed {
            self.changed.push(id);
            if let Err(error) = self.send_changes(core, (id, object), touched, graph, &sim.clock) {
                sim.log
                    .mistake(format!("{}: cannot be sent: {error}", object.schema().name));
            }
            core.set_position(id.core(), object.pose(graph).position.into());
        }
        // A dedicated server has no frames.
        if sim.local.player().is_some() {
            sim.smoothing
                .advance(id, object.teleports(), graph, sim.clock.tick_seconds());
        }
        if !has_nodes {
            lifecycle::despawn(sim, id);
            return true;
        }
        // Bones move hitboxes, whether or not anything that is observed shows it.
        if changed || object.schema().bodies.has_bodiless_colliders() {
            rewind::record(sim, graph, id);
            return true;
        }
        if is_driven || object.is_despawned() || !object.schema().is_only_physical() {
            return true;
        }
        self.resting.add(id, object, graph);
        sim.smoothing.stop(id);
        false
    }

    fn send_changes(
        &mut self,
        core: &mut Server,
        (id, object): (NetId, &mut Object),
        touched: bool,
        graph: &Graph,
        clock: &Clock,
    ) -> Result<(), SessionError> {
        let (schema, tick) = (object.schema().clone(), clock.tick());
        let sent_slots = &schema.layout.slots;
        let changed_slots: Vec<_> = object
            .observed()
            .changed_slots()
            .filter(|index| *index < sent_slots.len())
            .collect();
        for &stamp in &schema.stamp_lanes {
            let is_private = schema.layout.lanes[stamp].owner_only;
            let mut changed = changed_slots.iter();
            if changed.any(|index| is_private || !sent_slots[*index].owner_only) {
                object.observed_mut().state_mut().lanes[stamp] = tick.0.cast_signed();
            }
        }
        object.observed_mut().mark_sent();
        let state = object.state();
        let layout = (!self.has_published(id)).then(|| self.layout(core, &schema, clock));
        let mut lanes = &state.lanes[..schema.layout.lanes.len()];
        if let Some(body) = schema.body_lanes.filter(BodyLanes::flies) {
            let seconds = clock.tick_seconds();
            let node = graph.try_get_node(object.nodes()[body.node]).ok();
            let free = node.filter(|_| !object.is_driven(body.node));
            let launch = free.and_then(|node| body.launch(graph, node, seconds));
            let flier = self.fliers.entry(id).or_default();
            lanes = flier.lanes(&body.body(seconds), tick, lanes, launch);
        }
        if let Some(layout) = layout {
            let slots = state.slots[..sent_slots.len()].to_vec();
            core.spawn(
                id.core(),
                layout,
                info(object),
                interest::rule(&schema),
                lanes,
                slots,
            )?;
            self.published.insert(id);
            return Ok(());
        }
        if touched {
            core.set_info(id.core(), info(object));
        }
        core.set_lanes(id.core(), lanes);
        let mut result = Ok(());
        for index in changed_slots {
            result = result.and(core.set_slot(id.core(), index, state.slots[index].clone()));
        }
        result
    }

    fn layout(&mut self, core: &mut Server, schema: &Schema, clock: &Clock) -> LayoutId {
        // Whether an object is extrapolated, and so may fly, is no part of its description.
        let flies = schema.body_lanes.is_some_and(|it| it.flies());
        let layouts = &mut self.layouts[usize::from(flies)];
        if let Some(layout) = layouts.get(&schema.description) {
            return *layout;
        }
        let mut layout = schema.layout.clone();
        if let Some(body) = schema.body_lanes {
            body.add_to(&mut layout, clock.tick_seconds());
        }
        let layout = core.add_layout(layout);
        layouts.insert(schema.description.clone(), layout);
        layout
    }

    /// Sends the tick's messages, and then its despawns.
    pub(super) fn publish_events(&mut self, core: &mut Server, stage: &mut Stage, roster: &Roster) {
        let online: FxHashSet<_> = roster.online().collect();
        for outgoing in stage.sim.outbox.take() {
            let message = Message {
                object: Some(outgoing.object.core()),
                reliable: outgoing.reliable,
                bytes: outgoing.message.encode(),
            };
            let addressed = |player: fyrox_naia_core::PlayerId| {
                let player = PlayerId(player.0);
                outgoing.is_for(player) && online.contains(&player)
            };
            let haste = match outgoing.message {
                Down::Effect { .. } => Haste::Fleeting,
                Down::Despawning => Haste::WithUpdate,
                _ => Haste::Now,
            };
            // Its size was checked when it was queued. It fails only for an object that is gone.
            let _ = core.send_to_each(addressed, &message, haste);
        }
        for id in std::mem::take(&mut self.finished) {
            core.despawn(id.core());
            self.published.remove(&id);
            self.awake.remove(&id);
            self.fliers.remove(&id);
            lifecycle::remove(stage, id);
        }
    }
}

fn info(object: &Object) -> ObjectInfo {
    let header = object.header();
    ObjectInfo {
        owner: header.owner.map(PlayerId::core),
        controller: header.controlling_player().map(PlayerId::core),
        header: encode(header),
    }
}
