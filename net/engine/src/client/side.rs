//! A client's connection, its ticks and its frames.

use super::{
    events::{Batch, Events, What},
    owned::send,
    replicas::{Replicas, draw_server_poses},
    tap::ClientTap,
};
use crate::{
    api::{ChatLine, Controls, Diagnostics, NetId, Player, PlayerId, TickTimes, plain_text},
    protocol::{Down, Inputs, LevelOffer, Origin, Successor, Up, Welcome, encode},
    script::Scripts,
    sim::{Group, Mode, Sim, Speech, Stage, picture},
    snapshot::HeldSnapshot,
    stopwatch::Stopwatch,
};
use fyrox_naia_core::{
    DisconnectReason, Tick,
    feed::Frame,
    parts,
    session::{Client, ClientEvent},
    socket::Conditions,
};
use serde_bytes::ByteBuf;
use std::{collections::BTreeMap, time::Duration};

pub(crate) struct ClientSide {
    core: Client,
    scripts: Scripts,
    player: PlayerId,
    welcome: Welcome,
    /// Why the connection has ended, or must.
    ended: Option<DisconnectReason>,
    /// The level to load. Nothing after it is played until it has been.
    offer: Option<LevelOffer>,
    awaited: Vec<PlayerId>,
    /// The newest list of successors and the newest snapshot, until they are taken.
    successors: Option<Vec<Successor>>,
    snapshot: Option<HeldSnapshot>,
    snapshot_parts: parts::Receiver,
    events: Events,
    replicas: Replicas,
    /// Kept from the first `take_sent_calls` on.
    sent_calls: Option<Vec<(NetId, bool, Up)>>,
    /// While this peer records.
    recorded: Option<ClientTap>,
    /// On a spectator, the pieces of frames that have yet to be taken.
    feed: Vec<(ByteBuf, bool, Tick)>,
}

impl ClientSide {
    pub(crate) fn new(
        core: Client,
        scripts: &Scripts,
        player: PlayerId,
        mut welcome: Welcome,
    ) -> Self {
        Self {
            core,
            scripts: scripts.clone(),
            player,
            successors: welcome.successors.take(),
            welcome,
            ended: None,
            offer: None,
            awaited: Vec::new(),
            snapshot: None,
            snapshot_parts: parts::Receiver::default(),
            events: Events::default(),
            replicas: Replicas::new(scripts.clone()),
            sent_calls: None,
            recorded: None,
            feed: Vec::new(),
        }
    }

    pub(crate) fn core(&self) -> &Client {
        &self.core
    }

    pub(crate) fn player(&self) -> PlayerId {
        self.player
    }

    pub(crate) fn welcome(&self) -> &Welcome {
        &self.welcome
    }

    /// The level that the server wants this client to load.
    pub(crate) fn offer(&self) -> Option<&LevelOffer> {
        self.offer.as_ref()
    }

    /// The successors and the snapshot, each if the host has sent one since the last call.
    pub(crate) fn take_succession(&mut self) -> (Option<Vec<Successor>>, Option<HeldSnapshot>) {
        (self.successors.take(), self.snapshot.take())
    }

    /// The first players for whom play stands still.
    pub(crate) fn awaited(&self) -> &[PlayerId] {
        &self.awaited
    }

    /// Why the connection has ended, once.
    pub(crate) fn take_end(&mut self) -> Option<DisconnectReason> {
        self.ended.take()
    }

    pub(crate) fn close(&mut self, reason: DisconnectReason) {
        self.core.disconnect(reason);
    }

    /// Sends a reliable message that is about no object.
    pub(crate) fn tell(&mut self, message: &Up) {
        send(&mut self.core, None, true, message);
    }

    /// Before there is a level, only the offer of one means anything, and it comes first.
    pub(crate) fn receive(&mut self, now: Duration, in_level: bool) {
        self.core.receive(now);
        while let Some(event) = self.core.poll_event() {
            if let ClientEvent::Disconnected { reason } = event {
                self.ended.get_or_insert(reason);
                continue;
            }
            match self.events.push(event, self.core.limits()) {
                Ok(Some((_, Down::Successors(successors)))) => self.successors = Some(successors),
                Ok(Some((tick, Down::Snapshot(changes)))) => self.read_snapshot(tick, &changes),
                Ok(Some((tick, Down::Inputs(inputs)))) => {
                    let inputs = inputs.unpack(self.core.limits()).unwrap_or_default();
                    self.replicas.receive_inputs(tick, inputs, self.core.tick())
                }
                Ok(Some((tick, Down::Feed(piece, is_last)))) if self.welcome.spectates => {
                    self.feed.push((piece, is_last, tick))
                }
                Ok(_) => {}
                Err(error) => self.fail(error.to_string()),
            }
        }
        if self.events.is_overfull(self.core.limits()) {
            let cause = "the server sent more than could be played (queue_bytes)".to_owned();
            self.ended.get_or_insert(DisconnectReason::OverLimit(cause));
        }
        if !in_level && self.offer.is_none() {
            match self.events.take_first_offer() {
                Ok(offer) => self.offer = offer,
                Err(cause) => self.fail(cause),
            }
        }
    }

    fn read_snapshot(&mut self, tick: Tick, changes: &[u8]) {
        let most_bytes = self.core.limits().message_bytes as usize;
        match self.snapshot_parts.read(changes, most_bytes) {
            Some(parts) => self.snapshot = Some(HeldSnapshot::new(parts.clone(), tick, &self.core)),
            None => self.fail("a snapshot cannot be read".to_owned()),
        }
    }

    /// The offered level is in place.
    pub(crate) fn begin_level(&mut self, sim: &mut Sim, other_data: Vec<usize>) {
        if let Some(offer) = self.offer.take() {
            sim.clock.set_tick(self.core.tick());
            self.replicas.restart_prediction();
            self.recorded.iter_mut().for_each(ClientTap::end_level);
            self.tell(&Up::Loaded {
                number: offer.number,
                other_data,
            });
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
        watch: &mut Stopwatch,
        diagnostics: Diagnostics,
        now: Duration,
    ) {
        picture::undraw(stage);
        self.play_events(stage, self.core.view_time(now));
        if self.offer.is_some() {
            return self.idle(now);
        }
        if let Some(tap) = &mut self.recorded {
            tap.follow(&self.core, stage.sim, self.core.view_time(now));
        }
        let mut times = TickTimes {
            receive: watch.lap(),
            ..TickTimes::default()
        };
        while let Some(tick) = self.core.next_tick(now) {
            if stage.sim.clock.is_waiting() {
                stage.sim.clock.set_tick(tick);
                self.send_input(stage.sim, tick, Inputs::new());
                continue;
            }
            self.replicas.reconcile(
                &mut self.core,
                stage,
                tick - 1,
                diagnostics.log_mispredictions,
            );
            times.rollback = watch.lap();
            stage.sim.clock.set_tick(tick);
            self.scripts.deliver_results(stage);
            let inputs = self.scripts.sample_local_inputs(stage, controls);
            times.scripts = watch.lap();
            self.replicas
                .run_tick(&mut self.core, stage, inputs.clone(), now);
            // After the tick, whose casts note what they saw.
            self.send_input(stage.sim, tick, inputs);
            times.physics = watch.lap();
            self.send_calls(stage);
            stage.sim.log.tick_took(std::mem::take(&mut times));
        }
        self.send_calls(stage);
        self.send_chat(stage.sim);
        self.core.flush(now);
    }

    fn send_chat(&mut self, sim: &mut Sim) {
        for speech in sim.chat.take_unsent() {
            if let Speech::Player(text) = speech
                && sim.local.check_size(text.len()).is_ok()
            {
                self.tell(&Up::Chat(text));
            }
        }
    }

    /// The server needs no input for an object that this client has authority over.
    fn send_input(&mut self, sim: &mut Sim, tick: Tick, mut sent: Inputs) {
        let wanted = |id: NetId| {
            !id.is_provisional()
                && sim
                    .objects
                    .get(id)
                    .is_some_and(|object| object.mode() != Mode::Authority)
        };
        sent.retain(|id, _| wanted(*id));
        if let Some(report) = sim.sight.take_report(tick).filter(|_| !sent.is_empty()) {
            report.add_to(&mut sent);
        }
        // Predicted objects are confirmed on every update only while input flows.
        if !sent.is_empty() || !sim.objects.group(Group::Predicted).is_empty() {
            self.core
                .send_input(tick, &encode(&sent), sim.sight.view_time());
        }
        sim.sight.release();
    }

    fn send_calls(&mut self, stage: &mut Stage) {
        let calls = stage.sim.calls.take(0);
        // First, so that the server's handler sees the fields that were set before the call.
        if !calls.is_empty() {
            self.replicas.report_owned(&mut self.core, stage);
        }
        for call in calls {
            send(
                &mut self.core,
                Some(call.object),
                call.reliable,
                &call.message,
            );
            if let Some(sent) = &mut self.sent_calls {
                sent.push((call.object, call.reliable, call.message));
            }
        }
    }

    /// Places every object for a frame.
    pub(crate) fn draw(&mut self, stage: &mut Stage, diagnostics: Diagnostics, now: Duration) {
        picture::undraw(stage);
        let fraction = self.core.tick_fraction(now);
        self.play_events(stage, self.core.view_time(now));
        stage.sim.clock.set_view_time(self.core.view_time(now));
        // A predicted object is drawn between its last two ticks, so that is the player's present.
        let present = f64::from(stage.sim.clock.tick().0) - 1.0 + f64::from(fraction);
        self.replicas.draw(&mut self.core, stage, present, fraction);
        stage.scene.drawing_context.clear_lines();
        if diagnostics.draw_server_poses {
            draw_server_poses(&self.core, stage);
        }
    }

    fn play_events(&mut self, stage: &mut Stage, view_time: f64) {
        let shown = stage.sim.clock.view_time();
        while self.offer.is_none() {
            // The timeline first: after a stall, its batches are older than all that has arrived.
            let Some(batches) = self
                .events
                .take_due(view_time)
                .map(|due| vec![due])
                .or_else(|| self.events.take_arrived(stage.sim))
            else {
                break;
            };
            for batch in batches {
                // Its callbacks read timers by its own tick, as they did on the server.
                stage.sim.clock.set_view_time(batch[0].tick.0.into());
                self.play(stage, batch);
            }
        }
        stage.sim.clock.set_view_time(shown);
    }

    fn play(&mut self, stage: &mut Stage, mut batch: Batch) {
        if let Some(tap) = &mut self.recorded {
            tap.hear(&batch);
        }
        let about_match: Vec<_> = batch
            .extract_if(.., |event| event.id == NetId::NONE)
            .collect();
        for event in about_match {
            if let What::Message(message) = event.what {
                self.read(stage.sim, message);
            }
        }
        if let Err(id) = self.replicas.play(&self.core, stage, batch) {
            self.fail(format!("object {id} does not fit this level"));
        }
        if self.offer.is_some() {
            self.replicas
                .drop_stand_ins(&self.core, stage, stage.sim.objects.provisional());
        }
    }

    fn read(&mut self, sim: &mut Sim, message: Down) {
        match message {
            Down::Level(offer) => {
                self.offer = Some(offer);
                // The server has loaded, and this client is awaited. Who else is comes next.
                self.awaited = vec![self.player];
            }
            Down::Player {
                id,
                name,
                connected,
                computer,
                ping_ms,
            } => {
                let name = plain_text(&name, sim.local.limits().name_chars as usize);
                sim.players.insert(Player {
                    connected,
                    computer,
                    ping_ms,
                    ..Player::new(id, name)
                });
                if sim.players.iter().len() > usize::from(u16::MAX) {
                    self.fail("the server lists too many players".to_owned());
                }
            }
            Down::Pings(pings) => sim.players.set_pings(&pings),
            Down::Chat(line) => sim.chat.push(line, true),
            Down::ChatNotice(text) => sim.chat.push(ChatLine::from_server(text), false),
            Down::PlayerLeft(id) => drop(sim.players.remove(id)),
            Down::Pause(pause) => {
                sim.clock.set_pause(pause);
                self.replicas.restart_prediction();
            }
            Down::Awaited(players) => self.awaited = players,
            Down::Successors(_)
            | Down::Snapshot(_)
            | Down::Call { .. }
            | Down::Answer { .. }
            | Down::Effect { .. }
            | Down::Adopt { .. }
            | Down::Animate { .. }
            | Down::Inputs(_)
            | Down::Marker(_)
            | Down::Feed(..)
            | Down::Despawning => {}
        }
    }

    /// See [`ServerSide::record`](crate::server::ServerSide::record).
    pub(crate) fn record(&mut self, wanted: bool) -> Vec<Frame> {
        self.recorded.take_if(|_| !wanted);
        match wanted {
            true => self
                .recorded
                .get_or_insert_with(ClientTap::new)
                .take_frames(),
            false => Vec::new(),
        }
    }

    /// On a spectator, the pieces of frames since the last call, each with whether it ends one, and the
    /// seconds since the server sent it.
    pub(crate) fn take_feed(&mut self, now: Duration) -> Vec<(ByteBuf, bool, f64)> {
        let (present, rate) = (self.core.server_time(now), self.core.tick_rate());
        let age = |tick: Tick| (present - f64::from(tick.0)) / f64::from(rate);
        let pieces = self.feed.drain(..);
        (pieces.map(|(piece, is_last, tick)| (piece, is_last, age(tick)))).collect()
    }

    pub(crate) fn set_conditions(&mut self, conditions: Conditions) {
        self.core.set_conditions(conditions);
    }

    /// How many rollbacks an object has caused.
    pub(crate) fn rollbacks_of(&self, id: NetId) -> u64 {
        self.replicas.rollbacks_of(id)
    }

    pub(crate) fn bytes_by_prefab(&self, sim: &Sim) -> BTreeMap<String, u64> {
        self.replicas.bytes_by_prefab(&self.core, sim)
    }

    /// The local player's last input, by the kind of object that it was for.
    pub(crate) fn last_inputs(&self, sim: &Sim) -> Vec<(Origin, Vec<ByteBuf>)> {
        let last = self.replicas.last_inputs().into_iter().flatten();
        last.filter_map(|(id, values)| {
            Some((sim.objects.get(*id)?.header().origin, values.clone()))
        })
        .collect()
    }

    /// What scripts have sent since the last call: the object, whether reliably, and the message.
    pub(crate) fn take_sent_calls(&mut self) -> Vec<(NetId, bool, Up)> {
        self.sent_calls.replace(Vec::new()).unwrap_or_default()
    }

    fn fail(&mut self, cause: String) {
        self.ended.get_or_insert(DisconnectReason::Malformed(cause));
    }
}
