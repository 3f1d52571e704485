//! Plays the server's events: each on its object's timeline, and each object's in order.

use super::{ClientSide, Replica};
use crate::{
    Limits, NetId, Player, Tick,
    hooks::Notice,
    player::plain_text,
    protocol::{self, Down, Header},
    schema::State,
    world::{Mode, Stage, World},
};
use fyrox_naia_core::{pack, session::ClientEvent, state::Value};

pub(super) struct Event {
    tick: Tick,
    id: NetId,
    what: What,
    /// See [`held_bytes`].
    bytes: usize,
}

enum What {
    Spawn(Header, State),
    Header(Header),
    Slot(usize, Value),
    Message(Down),
    Despawn,
}

/// About the memory that an event takes while it waits to be played. Zero for those that never do.
pub(super) fn held_bytes(event: &ClientEvent) -> usize {
    fn of_value(value: &Value) -> usize {
        size_of::<Value>()
            + match value {
                Value::Bytes(bytes) => bytes.len(),
                Value::List(items) => items.iter().map(of_value).sum(),
                _ => 0,
            }
    }
    size_of::<Event>()
        + match event {
            ClientEvent::Spawn {
                info, lanes, slots, ..
            } => {
                info.header.len()
                    + size_of_val(&lanes[..])
                    + slots.iter().map(of_value).sum::<usize>()
            }
            ClientEvent::Info { info, .. } => info.header.len(),
            ClientEvent::Slot { value, .. } => of_value(value),
            ClientEvent::Message { message, .. } => message.bytes.len(),
            ClientEvent::Despawn { .. } => 0,
            _ => return 0,
        }
}

fn decode(event: ClientEvent, limits: &Limits) -> Result<Option<Event>, pack::PackError> {
    let bytes = held_bytes(&event);
    let (tick, id, what) = match event {
        ClientEvent::Spawn {
            tick,
            id,
            info,
            lanes,
            slots,
        } => (
            tick,
            id,
            What::Spawn(pack::decode(&info.header, limits)?, State { lanes, slots }),
        ),
        ClientEvent::Info { tick, id, info } => {
            (tick, id, What::Header(pack::decode(&info.header, limits)?))
        }
        ClientEvent::Slot {
            tick,
            id,
            index,
            value,
        } => (tick, id, What::Slot(index, value)),
        ClientEvent::Despawn { tick, id } => (tick, id, What::Despawn),
        ClientEvent::Message { tick, message } => (
            tick,
            message.object.unwrap_or(NetId::NONE.core()),
            What::Message(protocol::decode(&message.bytes, limits)?),
        ),
        _ => return Ok(None),
    };
    Ok(Some(Event {
        tick,
        id: NetId(id.0),
        what,
        bytes,
    }))
}

impl ClientSide {
    /// Before there is a world, only the offer of a level means anything, and it comes first.
    pub(crate) fn look_for_offer(&mut self) {
        if self.offer.is_none()
            && let Some(event) = self.inbox.pop_front()
        {
            self.held_bytes -= held_bytes(&event);
            match decode(event, self.core.limits()) {
                Ok(Some(Event {
                    what: What::Message(Down::Level(offer)),
                    ..
                })) => self.offer = Some(offer),
                _ => self.fail("the server did not begin with a level".to_owned()),
            }
        }
    }

    pub(super) fn play_events(&mut self, stage: &mut Stage, view_time: f64) {
        while self.offer.is_none()
            && let Some(event) = self.inbox.pop_front()
        {
            match decode(event, &stage.world.limits) {
                Ok(Some(event)) => self.schedule(stage, event),
                Ok(None) => {}
                Err(error) => self.fail(error.to_string()),
            }
        }
        while let Some(event) = self
            .timeline
            .pop_front_if(|event| f64::from(event.tick.0) <= view_time)
        {
            self.play(stage, event);
        }
        self.announce_changes(stage);
    }

    fn schedule(&mut self, stage: &mut Stage, event: Event) {
        let world = &*stage.world;
        let present = |header: &Header| {
            let schema = world.level.schema(header.origin);
            schema.is_some_and(|schema| {
                schema.is_extrapolated() || header.is_simulated_by(&schema.identity, world.you)
            })
        };
        let in_present = match &event.what {
            What::Spawn(header, _) | What::Header(header) if present(header) => true,
            _ => world
                .objects
                .get(&event.id)
                .is_some_and(|object| present(&object.header)),
        };
        let at_once = match &event.what {
            What::Message(Down::Call { rpc, .. }) => world
                .game
                .rpcs
                .get(usize::from(*rpc))
                .is_some_and(|rpc| rpc.at_once),
            What::Message(Down::Level(_)) => {
                self.catch_up(stage, |_| true);
                true
            }
            _ => event.id == NetId::NONE,
        };
        if !in_present && !at_once {
            return self.timeline.push_back(event);
        }
        // A call may overtake its object's state, but not its spawn.
        if in_present
            || self
                .timeline
                .iter()
                .any(|waiting| waiting.id == event.id && matches!(waiting.what, What::Spawn(..)))
        {
            let id = event.id;
            self.catch_up(stage, |waiting| waiting.id == id);
        }
        self.play(stage, event);
    }

    fn catch_up(&mut self, stage: &mut Stage, chosen: impl Fn(&Event) -> bool) {
        if self.timeline.iter().any(&chosen) {
            let (now, later) = std::mem::take(&mut self.timeline)
                .into_iter()
                .partition(chosen);
            self.timeline = later;
            now.into_iter().for_each(|event| self.play(stage, event));
        }
    }

    fn play(
        &mut self,
        stage: &mut Stage,
        Event {
            tick,
            id,
            what,
            bytes,
        }: Event,
    ) {
        self.held_bytes -= bytes;
        // One tick's changes are all in place before scripts hear of the first, as on the server.
        let same_batch = matches!(what, What::Slot(..) | What::Header(_))
            && self
                .replicas
                .get(&id)
                .is_some_and(|replica| replica.changed_tick == tick || !self.changed.contains(&id));
        if !same_batch {
            self.announce_changes(stage);
        }
        match what {
            What::Spawn(header, state) => {
                if self.spawn(stage, tick, id, header, state).is_none() {
                    self.fail(format!("object {id} does not fit this level"));
                }
            }
            What::Header(header) => self.change_header(stage, tick, id, header),
            What::Slot(index, value) => drop(self.change_slot(stage, tick, id, index, value)),
            What::Message(message) => self.read(stage, tick, id, message),
            What::Despawn => self.despawn(stage, id),
        }
    }

    pub(super) fn announce_changes(&mut self, stage: &mut Stage) {
        for id in std::mem::take(&mut self.changed) {
            stage.notice_changes(id, true);
        }
    }

    fn note_change(&mut self, id: NetId, tick: Tick) {
        self.replicas
            .entry(id)
            .and_modify(|replica| replica.changed_tick = tick);
        if !self.changed.contains(&id) {
            self.changed.push(id);
        }
    }

    fn spawn(
        &mut self,
        stage: &mut Stage,
        tick: Tick,
        id: NetId,
        header: Header,
        sent: State,
    ) -> Option<()> {
        let schema = stage.world.level.schema(header.origin)?.clone();
        let (mut state, slots) = (schema.blank_state(), sent.slots.clone());
        let room = stage.world.objects.len() < stage.world.limits.objects as usize;
        (schema.receive(&mut state, sent) && !id.is_provisional() && room).then_some(())?;
        let foreseen = self.confirm_spawn(stage, tick, id, &header);
        let replica = self.replicas.entry(id).or_default();
        *replica = Replica {
            slots,
            slots_tick: tick,
            history: std::mem::take(&mut replica.history),
            ..Default::default()
        };
        if foreseen {
            return Some(());
        }
        let trusted = header.trusts(stage.world.you);
        stage.create(id, header)?.state = state;
        stage.refresh_mode(id);
        stage.apply(id, |part| part.reaches(trusted));
        stage.start(id);
        stage.follow_carrier(id);
        stage.world.newborn.push_back(id);
        stage.greet_newborn();
        Some(())
    }

    fn change_header(&mut self, stage: &mut Stage, tick: Tick, id: NetId, mut header: Header) {
        let (Some(object), Some(replica)) =
            (stage.world.objects.get_mut(&id), self.replicas.get_mut(&id))
        else {
            return;
        };
        let (mode, root, old_pose) = (object.mode, object.root(), object.header.pose);
        // Its origin changes only with the level, and this peer has followed that itself.
        header.origin = object.header.origin;
        if let Some(pose) = header.pose.filter(|pose| Some(*pose) != old_pose) {
            stage
                .world
                .physics
                .place(&mut stage.scene.graph, root, pose);
        }
        stage.edit_header(id, |own| *own = header);
        let Some(object) = stage.world.objects.get_mut(&id) else {
            return;
        };
        replica.shown.wake();
        if object.mode != mode {
            replica.restart_prediction(object);
            object.rest_motions(&stage.scene.graph);
            if object.mode == Mode::Remote {
                replica.shown.resume_from(tick.max(stage.world.tick));
                let trusted = object.header.trusts(stage.world.you);
                stage.set_vanished(id, false);
                stage.apply(id, |part| {
                    part.is_script_data() && part.slot.is_some() && part.reaches(trusted)
                });
            }
        }
        self.note_change(id, tick);
    }

    fn change_slot(
        &mut self,
        stage: &mut Stage,
        tick: Tick,
        id: NetId,
        index: usize,
        value: Value,
    ) -> Option<()> {
        let (object, replica) = (
            stage.world.objects.get_mut(&id)?,
            self.replicas.get_mut(&id)?,
        );
        if object.mode == Mode::Predicted {
            replica.expect_slot(tick, index, value);
            return Some(());
        }
        replica.slots.get_mut(index)?.clone_from(&value);
        replica.slots_tick = tick;
        (object.mode == Mode::Remote).then_some(())?;
        let schema = object.schema.clone();
        replica.shown.before_slot(tick, &object.state);
        let part = schema.receive_slot(&mut object.state, index, value)?;
        if part.is_script_data() && part.reaches(object.header.trusts(stage.world.you)) {
            stage.apply(id, |part| part.slot == Some(index));
            self.note_change(id, tick);
        }
        Some(())
    }

    pub(super) fn despawn(&mut self, stage: &mut Stage, id: NetId) {
        let Some(object) = stage.world.objects.get_mut(&id) else {
            return;
        };
        object.despawned = true;
        *self.spent.entry(object.schema.name.clone()).or_default() += self.core.bytes_of(id.core());
        stage.notify(id, Notice::Despawning);
        stage.remove(id);
        self.replicas.remove(&id);
    }

    fn read(&mut self, stage: &mut Stage, tick: Tick, id: NetId, message: Down) {
        match message {
            Down::Level(offer) => {
                stage
                    .world
                    .select_provisional()
                    .into_iter()
                    .for_each(|id| self.despawn(stage, id));
                self.offer = Some(offer);
            }
            Down::Player {
                id,
                name,
                connected,
            } => {
                let name = plain_text(&name, stage.world.limits.name_chars as usize);
                stage.world.players.insert(
                    id,
                    Player {
                        id,
                        name,
                        connected,
                        payload: Vec::new(),
                    },
                );
                if stage.world.players.len() > usize::from(u16::MAX) {
                    self.fail("the server lists too many players".to_owned());
                }
            }
            Down::PlayerLeft(id) => drop(stage.world.players.remove(&id)),
            Down::Adopt { epoch, state, only } => drop(Self::adopt(stage, id, epoch, state, only)),
            Down::Successors(successors) => self.successors = successors,
            Down::Handover(handover) => self.handover = Some(handover),
            Down::Call { .. } | Down::Answer { .. } | Down::Effect { .. } => {
                stage.deliver(tick, id, &message)
            }
        }
    }
}

impl World {
    pub(super) fn select_provisional(&self) -> Vec<NetId> {
        self.objects
            .range(NetId::FIRST_PROVISIONAL..)
            .map(|(id, _)| *id)
            .collect()
    }
}
