//! Advances a peer: its connection, its level loading and its ticks.

use super::{
    Network, Opening, Side, Status, Surroundings,
    joining::{Joining, Progress, Standby},
    stage,
};
use crate::{
    DisconnectReason, ServerKey,
    protocol::Up,
    server::ServerSide,
    world::{LevelLoad, LoadedLevel},
};
use fyrox::core::pool::Handle;
use std::{net::SocketAddr, time::Duration};

/// How soon to step again while no tick clock runs.
const IDLE_STEP: Duration = Duration::from_millis(10);
/// After this much catching up, the rest of the program gets a turn.
const LONGEST_CATCH_UP: Duration = Duration::from_millis(250);
const MAX_TICK_RATE: u32 = 240;

impl Network {
    /// Receives, loads levels and runs every tick that is due, physics included. Call it at least
    /// once per tick; more often costs little.
    pub fn step(&mut self, at: &mut Surroundings, now: Duration) {
        self.step_up_to(u32::MAX, at, now);
    }

    /// As [`step`](Self::step), on a clock that runs meanwhile. A server that is behind receives before
    /// each tick: unread acknowledgements would make it repeat itself, and so fall further behind.
    pub(crate) fn step_by_clock(&mut self, at: &mut Surroundings, clock: impl Fn() -> Duration) {
        let deadline = clock() + LONGEST_CATCH_UP;
        loop {
            self.step_up_to(1, at, clock());
            let serving = matches!(self.side, Side::Server(_)) && self.in_level;
            if !serving || !self.until_next_tick(clock()).is_zero() || clock() >= deadline {
                break;
            }
        }
    }

    fn step_up_to(&mut self, server_ticks: u32, at: &mut Surroundings, now: Duration) {
        self.poll_joining(now);
        if let Some(standby) = &mut self.standby {
            standby.turn_away(now);
        }
        if let Side::Client(client, _) = &mut self.side {
            client.receive(now);
            if !self.in_level {
                client.look_for_offer();
            }
        }
        if let Err(reason) = self.poll_level(at, now) {
            self.end(reason);
        }
        let stage = stage(&mut self.world, at, self.scene, self.hud).filter(|_| self.in_level);
        match (&mut self.side, stage) {
            (Side::Server(server), Some(mut stage)) => {
                server.step(&mut stage, &mut self.tick_controls, now, server_ticks)
            }
            (Side::Client(client, _), Some(mut stage)) => {
                client.step(&mut stage, &mut self.tick_controls, self.diagnostics, now)
            }
            (Side::Client(client, _), None) => client.idle(now),
            _ => {}
        }
        if self.status() != Status::Playing {
            self.tick_controls.consume();
            self.frame_controls.consume();
        }
        self.notice_loss(now);
        if self.world.leaving {
            self.leave();
        }
        // A lost match stays on the screen while it may yet be found again.
        if matches!(
            self.side,
            Side::Idle(Status::Offline | Status::Connecting | Status::Ended(_))
        ) {
            self.clear(at);
        }
    }

    /// Places objects for the picture and runs [`NetScript::frame`](crate::NetScript::frame). Call it
    /// after [`step`](Self::step) and before each rendered frame; with no window, once per tick. It
    /// does nothing on a dedicated server.
    pub fn frame(&mut self, at: &mut Surroundings, now: Duration) {
        let seconds = now
            .saturating_sub(self.last_frame.replace(now).unwrap_or(now))
            .as_secs_f32();
        let playing = self.status() == Status::Playing && self.world.you.is_some();
        let Some(mut stage) = stage(&mut self.world, at, self.scene, self.hud).filter(|_| playing)
        else {
            return;
        };
        stage.world.frame_seconds = seconds;
        match &mut self.side {
            Side::Server(server) => stage.draw_between_ticks(server.core.tick_fraction(now)),
            Side::Client(client, _) => client.draw(&mut stage, self.diagnostics, now),
            Side::Idle(_) | Side::Opening(_) => {}
        }
        stage.finish_frame(&mut self.frame_controls);
    }

    /// How long the caller may sleep before the next [`step`](Self::step).
    pub fn until_next_tick(&self, now: Duration) -> Duration {
        match &self.side {
            Side::Server(server) => server.core.until_next_tick(now),
            Side::Client(client, _) if self.in_level => client.core.until_next_tick(now),
            _ => IDLE_STEP,
        }
    }

    fn poll_joining(&mut self, now: Duration) {
        let Some(joining) = &mut self.joining else {
            return;
        };
        let taken_over = matches!(self.side, Side::Server(_) | Side::Opening(_));
        match joining.poll(&mut *self.transport, &self.settings, now) {
            Progress::Waiting => {
                if matches!(&self.side, Side::Server(server) if joining.is_settled(server.online().next().is_some(), now))
                {
                    self.joining = None;
                }
            }
            Progress::Joined(client, target) => {
                let verb = if joining.is_recovery() {
                    "rejoined"
                } else {
                    "joined"
                };
                self.journal().event(format!(
                    "{verb} {} as player {}",
                    target.address, client.player
                ));
                self.close(&DisconnectReason::Left, Side::Client(client, target));
                (self.joining, self.standby) = (None, None);
            }
            Progress::TakeOver(handover, player) => {
                if let Some(Standby {
                    socket,
                    fingerprint,
                }) = self.standby.take()
                {
                    let address = socket
                        .local_addr()
                        .map(|address| format!(" on {address}"))
                        .unwrap_or_default();
                    self.journal()
                        .event(format!("taking over as host{address}"));
                    self.fingerprint = Some(fingerprint);
                    self.open(
                        handover.level.clone(),
                        Opening {
                            socket,
                            player: Some(player),
                            handover: Some(handover),
                        },
                    );
                }
            }
            Progress::Failed(_) if taken_over => self.joining = None,
            Progress::Failed(reason) => self.end(reason),
        }
        if let Side::Server(server) = &mut self.side {
            server.set_unsettled(self.joining.as_ref().map(Joining::betters));
        }
    }

    fn notice_loss(&mut self, now: Duration) {
        let Side::Client(client, target) = &mut self.side else {
            return;
        };
        let Some(cause) = client.ended.take() else {
            return;
        };
        match Joining::again(
            client,
            target.clone(),
            &cause,
            &self.game.name,
            &self.settings,
            now,
        ) {
            Some(joining) => {
                self.journal().event(format!("reconnecting: {cause}"));
                self.close(&cause, Side::Idle(Status::Reconnecting));
                self.joining = Some(joining);
            }
            None => self.end(cause),
        }
    }

    fn poll_level(&mut self, at: &mut Surroundings, now: Duration) -> Result<(), DisconnectReason> {
        if self.loading.is_none() {
            let wanted = match &mut self.side {
                Side::Server(server) => server.wanted_level.take(),
                Side::Client(client, _) => client.offer.as_ref().map(|offer| offer.path.clone()),
                Side::Idle(_) | Side::Opening(_) => self.wanted_level.take(),
            };
            self.loading = wanted.map(|path| LevelLoad::start(path, &self.resources));
        }
        let Some(load) = self
            .loading
            .take_if(|load| !load.is_loading() && !self.hold_loading)
        else {
            return Ok(());
        };
        let presents = self.settings.presents && self.role() != Some(super::Role::Server);
        let loaded = match load.finish(&self.game, presents, &mut self.world.journal) {
            Ok(loaded) => loaded,
            // A match that is under way outlives a script's mistake.
            Err(cause) if matches!(self.side, Side::Server(_)) => {
                self.journal().mistake(cause);
                return Ok(());
            }
            Err(cause) => return Err(DisconnectReason::Failed(cause)),
        };
        let mut side = std::mem::replace(&mut self.side, Side::Idle(Status::Loading));
        let mut result = Ok(());
        match side {
            Side::Opening(opening) => {
                side = Side::Server(self.start_server(at, opening, loaded, now))
            }
            Side::Server(ref mut server) => {
                if let Some(mut stage) = stage(&mut self.world, at, self.scene, self.hud) {
                    server.end_level(&mut stage, &loaded.level);
                }
                self.enter(at, loaded);
                if let Some(mut stage) = stage(&mut self.world, at, self.scene, self.hud) {
                    server.begin_level(&mut stage);
                }
            }
            Side::Client(ref mut client, _) => result = self.start_client(at, client, loaded),
            Side::Idle(_) => {}
        }
        self.side = side;
        result
    }

    fn start_server(
        &mut self,
        at: &mut Surroundings,
        opening: Opening,
        loaded: LoadedLevel,
        now: Duration,
    ) -> Box<ServerSide> {
        let Opening {
            socket,
            player,
            handover,
        } = opening;
        self.renew_world(true, player);
        let settings = match &handover {
            Some(handover) => self.settings.under(&handover.rules),
            None => self.settings.clone(),
        };
        let (world, manager) = (&mut self.world, &loaded.level.manager);
        world.limits = settings.limits.clone();
        let (tick_rate, send_rate) = match &handover {
            Some(handover) => {
                (world.tick, world.seed) = (handover.tick, handover.seed);
                (handover.tick_rate, handover.send_rate)
            }
            None => {
                world.seed = self.settings.seed.unwrap_or_else(|| fastrand::u64(..));
                (
                    *manager.tick_rate,
                    self.settings.send_rate.unwrap_or(*manager.send_rate),
                )
            }
        };
        world.tick_rate = tick_rate.clamp(1, MAX_TICK_RATE);
        self.enter(at, loaded);
        let mut server = Box::new(ServerSide::new(
            socket,
            &settings,
            &self.world,
            send_rate,
            now,
        ));
        server.set_unsettled(self.joining.as_ref().map(Joining::betters));
        match (stage(&mut self.world, at, self.scene, self.hud), handover) {
            (Some(mut stage), Some(handover)) => server.take_over(&mut stage, *handover),
            (Some(mut stage), None) => server.open(&mut stage, &self.settings),
            (None, _) => {}
        }
        server
    }

    fn start_client(
        &mut self,
        at: &mut Surroundings,
        client: &mut crate::client::ClientSide,
        loaded: LoadedLevel,
    ) -> Result<(), DisconnectReason> {
        let Some(offer) = client.offer.take() else {
            return Ok(());
        };
        if let Some(difference) = loaded.level.mismatch(&offer.manifest) {
            return Err(DisconnectReason::Mismatch(difference));
        }
        if !self.in_level {
            self.renew_world(false, Some(client.player));
            (self.world.seed, self.world.tick_rate) =
                (client.welcome.seed, client.core.tick_rate().max(1));
            self.world.limits = client.core.limits().clone();
            self.standby = self.stand_by(client);
        }
        self.world.tick = client.core.tick();
        self.enter(at, loaded);
        client.send(None, true, &Up::Loaded(offer.number));
        Ok(())
    }

    /// Listens on the interface that reaches the host. Behind address translation the host sees
    /// another address, at which nobody could reach this socket, so then it does not offer itself.
    fn stand_by(&mut self, client: &mut crate::client::ClientSide) -> Option<Standby> {
        let (seen_as, own) = (
            client.welcome.standby_on?,
            client.core.local_addr()?.ip().to_canonical(),
        );
        (self.settings.host_migration && seen_as.to_canonical() == own).then_some(())?;
        let key = ServerKey::generate().ok()?;
        let socket = self
            .transport
            .listen(SocketAddr::new(own, 0), &key, &self.settings)
            .ok()?;
        client.send(
            None,
            true,
            &Up::Standby {
                port: socket.local_addr()?.port(),
                fingerprint: key.fingerprint(),
            },
        );
        Some(Standby {
            socket,
            fingerprint: key.fingerprint(),
        })
    }

    fn enter(
        &mut self,
        at: &mut Surroundings,
        LoadedLevel {
            level,
            mut scene,
            hud,
        }: LoadedLevel,
    ) {
        self.world
            .enter(level, at.scenes.try_get(self.scene).ok(), &mut scene);
        self.clear(at);
        self.scene = at.scenes.add(scene);
        self.hud = hud.map(|hud| at.interfaces.add(hud)).unwrap_or_default();
        self.in_level = true;
    }

    fn clear(&mut self, at: &mut Surroundings) {
        let (scene, hud) = (
            std::mem::replace(&mut self.scene, Handle::NONE),
            std::mem::replace(&mut self.hud, Handle::NONE),
        );
        if at.scenes.try_get(scene).is_ok() {
            at.scenes.remove(scene);
        }
        if at.interfaces.try_get(hud).is_ok() {
            at.interfaces.remove(hud);
        }
    }
}
