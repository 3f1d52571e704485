//! A client's side of a match.

mod authority;
mod events;
mod prediction;
mod remote;

use crate::{
    Controls, Diagnostics, DisconnectReason, NetId, PlayerId, Tick, TickTimes,
    network::Stopwatch,
    protocol::{Handover, Inputs, LevelOffer, Origin, Successor, Up, Welcome, encode},
    world::{Mode, Stage},
};
use fyrox_naia_core::{
    session::{Client, ClientEvent, Message},
    state::Value,
};
use serde_bytes::ByteBuf;
use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

/// Events take about this many times more room in memory than on the wire.
const HELD_PER_QUEUED_BYTE: usize = 16;

/// What a client keeps beside each object.
#[derive(Default)]
struct Replica {
    /// The server's slots, and the tick of the newest.
    slots: Vec<Value>,
    slots_tick: Tick,
    /// The tick of the last change that was applied.
    changed_tick: Tick,
    shown: remote::Shown,
    history: prediction::History,
    sent: authority::Sent,
}

pub(crate) struct ClientSide {
    pub(crate) core: Client,
    pub(crate) player: PlayerId,
    pub(crate) welcome: Welcome,
    /// Why the connection has ended, or must.
    pub(crate) ended: Option<DisconnectReason>,
    /// The level to load. Nothing after it is played until it has been.
    pub(crate) offer: Option<LevelOffer>,
    pub(crate) successors: Vec<Successor>,
    pub(crate) handover: Option<Box<Handover>>,

    /// Received, and not yet looked at.
    inbox: VecDeque<ClientEvent>,
    /// Waiting for the interpolation timeline to reach their ticks.
    timeline: VecDeque<events::Event>,
    /// The memory that those two take.
    held_bytes: usize,
    /// Objects whose scripts have yet to hear of changes.
    changed: Vec<NetId>,
    replicas: BTreeMap<NetId, Replica>,
    inputs: BTreeMap<Tick, Inputs>,
    /// State bytes of the objects that have gone, by prefab.
    spent: BTreeMap<String, u64>,
}

impl ClientSide {
    pub(crate) fn new(core: Client, player: PlayerId, welcome: Welcome) -> Self {
        Self {
            core,
            player,
            welcome,
            ended: None,
            offer: None,
            successors: Vec::new(),
            handover: None,
            inbox: VecDeque::new(),
            timeline: VecDeque::new(),
            held_bytes: 0,
            changed: Vec::new(),
            replicas: BTreeMap::new(),
            inputs: BTreeMap::new(),
            spent: BTreeMap::new(),
        }
    }

    pub(crate) fn receive(&mut self, now: Duration) {
        self.core.receive(now);
        while let Some(event) = self.core.poll_event() {
            match event {
                ClientEvent::Disconnected { reason } => drop(self.ended.get_or_insert(reason)),
                event => {
                    self.held_bytes += events::held_bytes(&event);
                    self.inbox.push_back(event);
                }
            }
        }
        if self.held_bytes / HELD_PER_QUEUED_BYTE > self.core.limits().queue_bytes as usize {
            let cause = "the server sent more than could be played (queue_bytes)".to_owned();
            self.ended.get_or_insert(DisconnectReason::OverLimit(cause));
        }
    }

    /// Keeps the connection and its clock going while there is no level to play in.
    pub(crate) fn idle(&mut self, now: Duration) {
        while self.core.next_tick(now).is_some() {}
        self.core.flush(now);
    }

    /// Plays what has arrived, and runs every tick that is due.
    pub(crate) fn step(
        &mut self,
        stage: &mut Stage,
        controls: &mut Controls,
        diagnostics: Diagnostics,
        now: Duration,
    ) {
        let mut watch = Stopwatch::start();
        stage.undraw();
        self.play_events(stage, self.core.view_time(now));
        if self.offer.is_some() {
            return self.idle(now);
        }
        let mut times = TickTimes {
            receive: watch.lap(),
            ..Default::default()
        };
        while let Some(tick) = self.core.next_tick(now) {
            self.reconcile(stage, tick - 1, diagnostics);
            times.rollback = watch.lap();
            stage.world.tick = tick;
            let inputs = stage.sample_local_inputs(controls);
            self.send_input(stage, tick, &inputs);
            self.inputs.insert(tick, inputs);
            times.scripts = watch.lap();
            self.predict(stage, now);
            times.physics = watch.lap();
            self.send_owner_states(stage);
            stage.world.journal.tick_took(std::mem::take(&mut times));
        }
        for call in std::mem::take(&mut stage.world.calls) {
            self.send(Some(call.object), call.reliable, &call.message);
        }
        self.core.flush(now);
    }

    /// The server needs no input for an object that this client has authority over.
    fn send_input(&mut self, stage: &Stage, tick: Tick, inputs: &Inputs) {
        let wanted = |id: &NetId| {
            !id.is_provisional()
                && stage
                    .world
                    .objects
                    .get(id)
                    .is_some_and(|object| object.mode != Mode::Authority)
        };
        let sent: BTreeMap<_, _> = inputs.iter().filter(|(id, _)| wanted(id)).collect();
        // Predicted objects are confirmed on every update only while input flows.
        if !sent.is_empty()
            || stage
                .world
                .objects
                .values()
                .any(|object| object.mode == Mode::Predicted)
        {
            self.core
                .send_input(tick, &encode(&sent), stage.world.view_time);
        }
    }

    pub(crate) fn send(&mut self, object: Option<NetId>, reliable: bool, message: &Up) {
        // Its size was checked when it was queued. It fails only for an object that is gone, or a
        // connection that is ending.
        let _ = self.core.send(Message {
            object: object.map(NetId::core),
            reliable,
            bytes: encode(message),
        });
    }

    /// Places every object for a frame.
    pub(crate) fn draw(&mut self, stage: &mut Stage, diagnostics: Diagnostics, now: Duration) {
        stage.undraw();
        let (view_time, fraction) = (self.core.view_time(now), self.core.tick_fraction(now));
        self.play_events(stage, view_time);
        stage.world.view_time = view_time;
        // A predicted object is drawn between its last two ticks, so that is the player's present.
        self.place_remote_objects(
            stage,
            f64::from(stage.world.tick.0) - 1.0 + f64::from(fraction),
        );
        self.announce_changes(stage);
        stage.draw_between_ticks(fraction);
        stage.scene.drawing_context.clear_lines();
        if diagnostics.draw_server_poses {
            self.draw_server_poses(stage);
        }
    }

    pub(crate) fn bytes_by_prefab(&self, world: &crate::world::World) -> BTreeMap<String, u64> {
        let mut bytes = self.spent.clone();
        for (id, object) in &world.objects {
            *bytes.entry(object.schema.name.clone()).or_default() += self.core.bytes_of(id.core());
        }
        bytes
    }

    /// The local player's last input, by the kind of object that it was for.
    pub(crate) fn last_inputs(&self, world: &crate::world::World) -> Vec<(Origin, Vec<ByteBuf>)> {
        let last = self.inputs.values().next_back().into_iter().flatten();
        last.filter_map(|(id, values)| Some((world.objects.get(id)?.header.origin, values.clone())))
            .collect()
    }

    fn fail(&mut self, cause: String) {
        self.ended.get_or_insert(DisconnectReason::Malformed(cause));
    }
}
