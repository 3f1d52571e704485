//! Players joining, losing their connection, coming back and leaving.

use super::{ServerSide, calls::EarlyCalls};
use crate::{
    Controller, DisconnectReason, NetId, OwnerLeaves, Player, PlayerId, Settings, Spawn, Tick,
    hooks::Notice,
    player::plain_text,
    protocol::{
        Down, Hello, MAX_PAYLOAD_BYTES, Origin, Successor, Token, VERSION, Versioned, Welcome,
        encode,
    },
    world::{Stage, World},
};
use fyrox_naia_core::{
    pack,
    session::{JoinRequest, Stats},
};
use std::time::Duration;

const REASON_CHARS: usize = 200;
/// A player who has not loaded the level by then is removed, or a lobby could wait for ever.
const LOAD_DEADLINE: Duration = Duration::from_secs(120);

/// A player's place in the match.
#[derive(Default)]
pub(super) struct Seat {
    pub(super) token: Token,
    /// Connected over the network, which a host's own player never is.
    pub(super) online: bool,
    pub(super) loaded: bool,
    pub(super) loading_since: Option<Duration>,
    /// When this level's scripts heard of the player, and whether any level's have.
    pub(super) greeted: Option<Tick>,
    pub(super) ever_greeted: bool,
    pub(super) away_since: Option<Duration>,
    pub(super) standby: Option<Successor>,
    pub(super) early_calls: EarlyCalls,
    /// Its connection's figures at the last tick, since the core forgets them when it ends.
    pub(super) traffic: Stats,
}

impl Seat {
    fn hang_up(&mut self, departed: &mut Stats) {
        (self.online, self.loaded, self.standby) = (false, false, None);
        self.loading_since = None;
        let traffic = std::mem::take(&mut self.traffic);
        departed.bytes_in += traffic.bytes_in;
        departed.bytes_out += traffic.bytes_out;
        departed.inputs_used += traffic.inputs_used;
        departed.inputs_missed += traffic.inputs_missed;
        departed.updates_deferred += traffic.updates_deferred;
    }
}

impl ServerSide {
    pub(super) fn seat_host(&mut self, world: &mut World, settings: &Settings) {
        let player = self.new_player(world, &settings.name, settings.payload.clone());
        world.you = Some(player.id);
        self.seat(world, player, Token::default());
    }

    fn new_player(&self, world: &World, name: &str, payload: Vec<u8>) -> Player {
        let (id, name) = (
            self.next_player,
            plain_text(name, world.limits.name_chars as usize),
        );
        Player {
            id,
            name: if name.is_empty() {
                format!("Player {id}")
            } else {
                name
            },
            connected: true,
            payload,
        }
    }

    fn seat(&mut self, world: &mut World, player: Player, token: Token) {
        self.next_player = PlayerId(player.id.0.wrapping_add(1));
        self.seats.insert(
            player.id,
            Seat {
                token,
                ..Default::default()
            },
        );
        world.players.insert(player.id, player);
    }

    pub(super) fn consider(&mut self, stage: &mut Stage, request: JoinRequest, hello: &[u8]) {
        match self.admit(stage, hello) {
            Ok((player, token)) => {
                let standby_on = self
                    .succession
                    .as_ref()
                    .and(self.core.request_addr(request))
                    .map(|address| address.ip());
                self.core.accept(
                    request,
                    player.core(),
                    &encode(&Welcome {
                        token,
                        seed: stage.world.seed,
                        standby_on,
                    }),
                );
                // A rejoin can replace a connection that has not timed out here yet.
                if let Some(seat) = self.seats.get_mut(&player) {
                    seat.hang_up(&mut self.departed);
                }
            }
            Err(reason) => self.core.refuse(request, reason),
        }
    }

    fn admit(
        &mut self,
        stage: &mut Stage,
        hello: &[u8],
    ) -> Result<(PlayerId, Token), DisconnectReason> {
        let world = &mut *stage.world;
        let malformed = |error: pack::PackError| DisconnectReason::Malformed(error.to_string());
        let Versioned(version, hello) = pack::decode(hello, &world.limits).map_err(malformed)?;
        if version != VERSION {
            return Err(DisconnectReason::Mismatch(format!(
                "it speaks protocol {version}, and the server {VERSION}"
            )));
        }
        let hello: Hello = pack::decode(&hello, &world.limits).map_err(malformed)?;
        if hello.game != world.game.name {
            let theirs = plain_text(&hello.game, REASON_CHARS);
            return Err(DisconnectReason::Mismatch(format!(
                "it is {theirs:?}, and the server runs {:?}",
                world.game.name
            )));
        }
        if let Some((player, token)) = hello.resume {
            if self.defers_to(player) {
                return Err(DisconnectReason::Unreachable(
                    "this player would rather join you".to_owned(),
                ));
            }
            // Without an early exit, so that the time taken says nothing about the token.
            let matches = |seat: &Seat| {
                seat.token
                    .iter()
                    .zip(token.into_array())
                    .fold(0, |differ, (a, b)| differ | (a ^ b))
                    == 0
            };
            return match self.seats.get(&player).is_some_and(matches) && Some(player) != world.you {
                true => Ok((player, token)),
                false => Err(DisconnectReason::Refused(
                    "your place is no longer kept".to_owned(),
                )),
            };
        }
        if hello.payload.len() > MAX_PAYLOAD_BYTES {
            return Err(DisconnectReason::OverLimit(format!(
                "a join payload is at most {MAX_PAYLOAD_BYTES} bytes"
            )));
        }
        let most = world.limits.players.min(*world.level.manager.max_players);
        if world.players.len() >= most as usize {
            return Err(DisconnectReason::Refused(format!(
                "the game is full, with {most} players"
            )));
        }
        let player = self.new_player(world, &hello.name, hello.payload);
        let mut verdict = Ok(());
        for id in world.select(|object| !object.schema.scripts.is_empty()) {
            stage.run_scripts(id, |_, script, ctx| {
                verdict = verdict.clone().and_then(|()| script.admit(&player, ctx));
                Ok(())
            });
        }
        verdict.map_err(|reason| DisconnectReason::Refused(plain_text(&reason, REASON_CHARS)))?;
        let mut token = Token::default();
        getrandom::fill(&mut *token).map_err(|error| {
            DisconnectReason::Failed(format!("the server has no random numbers: {error}"))
        })?;
        let id = player.id;
        self.seat(stage.world, player, token);
        Ok((id, token))
    }

    /// The connection is up: tells the player of the level and the roster, and the others of the player.
    pub(super) fn introduce(&mut self, world: &mut World, id: PlayerId) {
        let (Some(seat), Some(player)) = (self.seats.get_mut(&id), world.players.get_mut(&id))
        else {
            return;
        };
        let verb = if seat.ever_greeted {
            "rejoined"
        } else {
            "joined"
        };
        (seat.away_since, player.connected) = (None, true);
        world
            .journal
            .event(format!("player {id} {:?} {verb}", player.name));
        self.broadcast(&roster_entry(&world.players[&id]));
        self.seats.entry(id).and_modify(|seat| seat.online = true);
        self.tell(id, &self.offer(world));
        for player in world.players.values() {
            self.tell(id, &roster_entry(player));
        }
    }

    pub(super) fn confirm_load(&mut self, stage: &mut Stage, player: PlayerId, level_number: u32) {
        let Some(seat) = self
            .seats
            .get_mut(&player)
            .filter(|seat| !seat.loaded && level_number == self.level_number)
        else {
            return;
        };
        seat.loaded = true;
        // A player who is back has a new world, and must adopt its objects anew.
        for object in stage
            .world
            .objects
            .values_mut()
            .filter(|object| object.header.owner == Some(player))
        {
            object.epoch += 1;
        }
    }

    pub(super) fn lose(&mut self, stage: &mut Stage, id: PlayerId, reason: &DisconnectReason) {
        let (Some(seat), Some(player)) =
            (self.seats.get_mut(&id), stage.world.players.get_mut(&id))
        else {
            return;
        };
        // An attempt to rejoin that came to nothing does not give the place up.
        let cut_off = matches!(reason, DisconnectReason::TimedOut) || !seat.online;
        seat.hang_up(&mut self.departed);
        if !(cut_off && seat.ever_greeted) {
            return self.unseat(stage, id, &reason.to_string());
        }
        if seat.away_since.is_none() {
            (seat.away_since, player.connected) = (Some(self.now), false);
            stage
                .world
                .journal
                .event(format!("player {id} {:?} lost the connection", player.name));
            self.broadcast(&roster_entry(player));
        }
    }

    pub(super) fn kick(&mut self, stage: &mut Stage, player: PlayerId, reason: &str) {
        if Some(player) != stage.world.you {
            let reason = DisconnectReason::Kicked(plain_text(reason, REASON_CHARS));
            self.unseat(stage, player, &reason.to_string());
            self.core.disconnect(player.core(), reason);
        }
    }

    pub(super) fn unseat(&mut self, stage: &mut Stage, id: PlayerId, why: &str) {
        let (Some(mut seat), Some(player)) =
            (self.seats.remove(&id), stage.world.players.remove(&id))
        else {
            return;
        };
        seat.hang_up(&mut self.departed);
        stage
            .world
            .journal
            .event(format!("player {id} {:?} is gone: {why}", player.name));
        self.broadcast(&Down::PlayerLeft(id));
        if seat.ever_greeted {
            stage.notify_all(NetId::NONE, Notice::PlayerLeft(&player));
        }
        for object in stage
            .world
            .select(|object| object.header.controller() == Controller::Player(id))
        {
            stage.edit_header(object, |header| header.set_controller(Controller::Owner));
        }
        for object in stage.world.select(|object| object.header.owner == Some(id)) {
            match *stage.world.objects[&object].schema.identity.owner_leaves {
                OwnerLeaves::Despawn => drop(stage.despawn(object)),
                OwnerLeaves::ReturnToServer => stage.set_owner(object, None),
            }
        }
    }

    /// Gives up the places that have been kept long enough, and brings in the players who have loaded.
    pub(super) fn tend_seats(&mut self, stage: &mut Stage) {
        for (player, seat) in &mut self.seats {
            if let Some(traffic) = self.core.stats(player.core()).filter(|_| seat.online) {
                seat.traffic = traffic;
            }
            let loading = seat.online && !seat.loaded;
            seat.loading_since = seat.loading_since.or(Some(self.now)).filter(|_| loading);
            if seat
                .loading_since
                .is_some_and(|since| self.now > since + LOAD_DEADLINE)
            {
                let cause = format!("the level took more than {LOAD_DEADLINE:?} to load");
                self.core
                    .disconnect(player.core(), DisconnectReason::Kicked(cause));
            }
        }
        let expired = |seat: &Seat| {
            seat.away_since
                .is_some_and(|since| self.now >= since.saturating_add(self.rejoin_time))
        };
        let gone: Vec<_> = self
            .seats
            .iter()
            .filter(|(_, seat)| expired(seat))
            .map(|(player, _)| *player)
            .collect();
        for player in gone {
            self.unseat(stage, player, "did not come back in time");
            self.core.disconnect(
                player.core(),
                DisconnectReason::Refused("your place is no longer kept".to_owned()),
            );
        }
        if self.is_paused() {
            return;
        }
        while let Some((&id, seat)) = self
            .seats
            .iter_mut()
            .find(|(_, seat)| seat.loaded && seat.greeted.is_none())
        {
            let first = if seat.ever_greeted {
                self.first_of_level
            } else {
                NetId::NONE
            };
            (seat.greeted, seat.ever_greeted) = (Some(stage.world.tick), true);
            Self::spawn_player(stage, id);
            if let Some(player) = stage.world.players.get(&id).cloned() {
                stage.notify_all(first, Notice::PlayerJoined(&player));
            }
            stage.greet_newborn();
            self.handle_early_calls(stage, id);
        }
    }

    pub(crate) fn greeted_at(&self, player: PlayerId) -> Option<Tick> {
        self.seats.get(&player)?.greeted
    }

    fn spawn_player(stage: &mut Stage, player: PlayerId) {
        let Some(prefab) = stage.world.level.player_prefab else {
            return;
        };
        let outlived = stage.world.select(|object| {
            object.header.owner == Some(player) && object.header.origin == Origin::Prefab(prefab)
        });
        if outlived.is_empty()
            && let Err(error) = stage.spawn(
                prefab,
                Spawn::at(stage.free_spawn_point(NetId::NONE)).owner(player),
            )
        {
            stage
                .world
                .journal
                .mistake(format!("cannot spawn the player prefab: {error}"));
        }
        stage.greet_newborn();
    }
}

fn roster_entry(player: &Player) -> Down {
    Down::Player {
        id: player.id,
        name: player.name.clone(),
        connected: player.connected,
    }
}
