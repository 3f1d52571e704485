//! Players joining, losing their connection, coming back and leaving.
//!
//! A player is *seated* when admitted, *online* while connected, has *loaded* when the level is ready
//! on that machine, and has *entered* once the level's scripts have heard `on_player_joined`.

use super::admission::{self, REASON_CHARS};
use crate::{
    api::{Controller, NetId, OwnerLeaves, Player, PlayerId, Settings, Spawn, plain_text},
    protocol::{Down, JoinInfo, Origin, Token, encode},
    script::{Notice, Scripts, Situation},
    sim::{Sim, Stage, authority, lifecycle, motion},
    snapshot::SavedPlayer,
};
use fyrox_naia_core::{
    DisconnectReason, Tick,
    session::{Haste, Message, Server, Stats},
};
use std::{
    collections::BTreeMap, net::SocketAddr, ops::RangeInclusive, task::Poll, time::Duration,
};

/// A player who has not loaded the level by then is removed, or a lobby could wait for ever.
const LOAD_DEADLINE: Duration = Duration::from_secs(120);
const PLACE_LOST: &str = "your place is no longer kept";
const ON_SERVER: Situation = Situation::Server { sender: None };

/// A player's place in the match.
#[derive(Default)]
struct Seat {
    token: Token,
    /// Connected over the network, which a host's own player never is.
    online: bool,
    /// Whether a message has come over this connection.
    heard: bool,
    loaded: bool,
    loading_since: Option<Duration>,
    /// When the player entered this level, and whether that player has entered any.
    entered: Option<Tick>,
    ever_entered: bool,
    away_since: Option<Duration>,
    /// Its connection's figures at the last tick, since the core forgets them when it ends.
    traffic: Stats,
}

impl Seat {
    fn hang_up(&mut self, departed: &mut Stats) {
        (self.online, self.loaded, self.loading_since) = (false, false, None);
        self.heard = false;
        let traffic = std::mem::take(&mut self.traffic);
        departed.bytes_in += traffic.bytes_in;
        departed.bytes_out += traffic.bytes_out;
        departed.inputs_used += traffic.inputs_used;
        departed.inputs_missed += traffic.inputs_missed;
        departed.updates_deferred += traffic.updates_deferred;
    }
}

pub(super) enum Admitted {
    Seated(PlayerId, Token),
    /// A script's `admit` waits for async work. The player has an id, but no seat.
    NotYet(Player),
    /// The scripts let a spectator in.
    Watching(Player),
}

pub(super) struct Roster {
    scripts: Scripts,
    seats: BTreeMap<PlayerId, Seat>,
    next_player: PlayerId,
    rejoin_time: Duration,
    /// Players who were let in and have no place to come back to: they lost the connection before they
    /// entered, or no snapshot had them when the host went. Until the time given, they may join anew.
    placeless: Vec<(RangeInclusive<PlayerId>, Duration)>,
    /// The totals of the connections that have ended.
    departed: Stats,
}

impl Roster {
    pub(super) const FIRST_PLAYER: PlayerId = PlayerId(1);

    pub(super) fn new(scripts: Scripts, rejoin_time: Duration) -> Self {
        Self {
            scripts,
            seats: BTreeMap::new(),
            next_player: Self::FIRST_PLAYER,
            rejoin_time,
            placeless: Vec::new(),
            departed: Stats::default(),
        }
    }

    /// The players who are connected over the network, in the order of their ids.
    pub(super) fn online(&self) -> impl Iterator<Item = PlayerId> {
        self.seats
            .iter()
            .filter(|(_, seat)| seat.online)
            .map(|(player, _)| *player)
    }

    pub(super) fn is_seated(&self, player: PlayerId) -> bool {
        self.seats.contains_key(&player)
    }

    /// Notes that a message has come from a player. False if that player has no seat.
    pub(super) fn hear_from(&mut self, player: PlayerId) -> bool {
        let Some(seat) = self.seats.get_mut(&player) else {
            return false;
        };
        seat.heard = true;
        true
    }

    /// Whether anyone has chosen this server. A connection alone does not show that, since a player
    /// who is looking for the match opens several and keeps one.
    pub(super) fn has_players(&self) -> bool {
        self.seats.values().any(|seat| seat.online && seat.heard)
    }

    /// Whether a player has a place here, and has not chosen this server.
    pub(super) fn is_away(&self, player: PlayerId) -> bool {
        let seat = self.seats.get(&player);
        seat.is_some_and(|seat| !(seat.online && seat.heard))
    }

    pub(super) fn has_loaded(&self, player: PlayerId) -> bool {
        self.seats.get(&player).is_some_and(|seat| seat.loaded)
    }

    /// The players who are connected, and have yet to load the level.
    pub(super) fn loading(&self) -> impl Iterator<Item = PlayerId> {
        self.seats
            .iter()
            .filter(|(_, seat)| seat.online && !seat.loaded)
            .map(|(player, _)| *player)
    }

    pub(super) fn all_have_loaded(&self) -> bool {
        self.loading().next().is_none()
    }

    pub(super) fn entered_at(&self, player: PlayerId) -> Option<Tick> {
        self.seats.get(&player)?.entered
    }

    pub(super) fn departed(&self) -> Stats {
        self.departed
    }

    /// Sends a reliable message that is about no object.
    pub(super) fn tell(&self, core: &mut Server, player: PlayerId, message: &Down) {
        self.tell_encoded(core, player, encode(message));
    }

    pub(super) fn tell_encoded(&self, core: &mut Server, player: PlayerId, bytes: Vec<u8>) {
        if let Err(error) = core.send(
            player.core(),
            Message {
                object: None,
                reliable: true,
                bytes,
            },
        ) && self.seats.get(&player).is_some_and(|seat| seat.online)
        {
            core.disconnect(
                player.core(),
                DisconnectReason::OverLimit(error.to_string()),
            );
        }
    }

    pub(super) fn broadcast(&self, core: &mut Server, message: &Down) {
        let bytes = encode(message);
        for player in self.online() {
            self.tell_encoded(core, player, bytes.clone());
        }
    }

    /// For a short message that is not worth a packet of its own.
    pub(super) fn broadcast_with_update(&self, core: &mut Server, message: &Down) {
        let message = Message {
            object: None,
            reliable: true,
            bytes: encode(message),
        };
        let is_online = |player: fyrox_naia_core::PlayerId| {
            (self.seats.get(&PlayerId(player.0))).is_some_and(|seat| seat.online)
        };
        // It fails only under a tiny limit on messages, and can be done without.
        let _ = core.send_to_each(is_online, &message, Haste::WithUpdate);
    }

    /// The host is the match's first player.
    pub(super) fn seat_host(&mut self, sim: &mut Sim, settings: &Settings) {
        let player = admission::new_player(
            sim,
            self.next_player,
            &settings.name,
            settings.payload.clone(),
        );
        self.seat(sim, player, Token::default());
        self.use_up_id();
    }

    fn use_up_id(&mut self) {
        self.next_player = PlayerId(self.next_player.0.wrapping_add(1));
    }

    /// Seats a player whom the server plays for, if there is room.
    pub(super) fn seat_computer(&mut self, core: &mut Server, sim: &mut Sim) {
        let (id, name) = (self.next_player, format!("Computer {}", self.next_player));
        let player = Player {
            computer: true,
            ..admission::new_player(sim, id, &name, Vec::new())
        };
        let Ok(token) = admission::check_room(sim, &player).and_then(|()| admission::new_token())
        else {
            return;
        };
        self.use_up_id();
        sim.log.event(format!("player {id} {name:?} joined"));
        self.broadcast(core, &entry(&player));
        self.seat(sim, player, token);
        self.confirm_load(id);
    }

    fn seat(&mut self, sim: &mut Sim, player: Player, token: Token) {
        self.seats.insert(
            player.id,
            Seat {
                token,
                ..Seat::default()
            },
        );
        sim.players.insert(player);
    }

    /// Seats a newcomer whom the scripts admit, or finds the seat of a player who is back.
    pub(super) fn admit(
        &mut self,
        stage: &mut Stage,
        info: JoinInfo,
        now: Duration,
        address: Option<SocketAddr>,
    ) -> Result<Admitted, DisconnectReason> {
        if let Some((player, token)) = info.resume {
            let seat = self
                .seats
                .get_mut(&player)
                .filter(|_| Some(player) != stage.sim.local.player());
            if let Some(seat) = seat.filter(|seat| admission::tokens_match(&seat.token, &token)) {
                // A rejoin can replace a connection that has not timed out here yet.
                seat.hang_up(&mut self.departed);
                stage.sim.players.set_origin(player, address, info.key);
                return Ok(Admitted::Seated(player, token));
            }
            let missed = self
                .placeless
                .iter()
                .any(|(ids, until)| ids.contains(&player) && now < *until);
            if !missed && info.copy_of != Some(stage.sim.random.seed()) {
                return Err(DisconnectReason::Refused(PLACE_LOST.to_owned()));
            }
        }
        let player = admission::newcomer(stage.sim, self.next_player, info, address);
        let admitted = self.consider(stage, player)?;
        self.use_up_id();
        Ok(admitted)
    }

    /// Seats a newcomer, if there is room and the scripts agree now.
    pub(super) fn consider(
        &mut self,
        stage: &mut Stage,
        player: Player,
    ) -> Result<Admitted, DisconnectReason> {
        let id = player.id;
        let verdict = match admission::check_room(stage.sim, &player) {
            Ok(()) => self
                .scripts
                .admit(stage, &player)
                .map_err(|reason| DisconnectReason::Refused(plain_text(&reason, REASON_CHARS))),
            Err(reason) => Poll::Ready(Err(reason)),
        };
        let Poll::Ready(verdict) = verdict else {
            return Ok(Admitted::NotYet(player));
        };
        stage.sim.tasks.end_checks(id);
        verdict?;
        if player.spectator {
            return Ok(Admitted::Watching(player));
        }
        let token = admission::new_token()?;
        self.seat(stage.sim, player, token);
        Ok(Admitted::Seated(id, token))
    }

    /// The connection is up: tells the player of the level and the others, and the others of the player.
    pub(super) fn bring_online(
        &mut self,
        core: &mut Server,
        sim: &mut Sim,
        id: PlayerId,
        offer: &Down,
    ) {
        let (Some(seat), Some(player)) = (self.seats.get(&id), sim.players.set_connected(id, true))
        else {
            return;
        };
        let verb = if seat.ever_entered {
            "rejoined"
        } else {
            "joined"
        };
        sim.log
            .event(format!("player {id} {:?} {verb}", player.name));
        self.broadcast(core, &entry(player));
        self.seats
            .entry(id)
            .and_modify(|seat| (seat.online, seat.away_since) = (true, None));
        self.tell(core, id, offer);
        self.tell(core, id, &Down::Pause(sim.clock.pause()));
        for player in sim.players.iter() {
            self.tell(core, id, &entry(player));
        }
    }

    /// Returns whether that is news.
    pub(super) fn confirm_load(&mut self, player: PlayerId) -> bool {
        self.seats
            .get_mut(&player)
            .is_some_and(|seat| !std::mem::replace(&mut seat.loaded, true))
    }

    /// Everyone on another machine has a new level to load, and all must enter it.
    pub(super) fn begin_level(&mut self, sim: &Sim) {
        for (player, seat) in &mut self.seats {
            (seat.loaded, seat.entered) = (sim.is_played_here(*player), None);
        }
    }

    /// A connection has ended. The place is kept if it was cut, and given up otherwise.
    pub(super) fn lose(
        &mut self,
        core: &mut Server,
        stage: &mut Stage,
        id: PlayerId,
        reason: &DisconnectReason,
        now: Duration,
    ) {
        let Some(seat) = self.seats.get_mut(&id) else {
            return;
        };
        // An attempt to rejoin that came to nothing does not give the place up.
        let cut_off = matches!(reason, DisconnectReason::TimedOut) || !seat.online;
        seat.hang_up(&mut self.departed);
        if !(cut_off && seat.ever_entered) {
            if cut_off {
                self.expect_anew(id..=id, now);
            }
            return self.remove(core, stage, id, &reason.to_string());
        }
        if seat.away_since.is_none()
            && let Some(player) = stage.sim.players.set_connected(id, false)
        {
            seat.away_since = Some(now);
            stage
                .sim
                .log
                .event(format!("player {id} {:?} lost the connection", player.name));
            self.broadcast(core, &entry(player));
        }
    }

    fn expect_anew(&mut self, ids: RangeInclusive<PlayerId>, now: Duration) {
        self.placeless.retain(|(_, until)| now < *until);
        self.placeless
            .push((ids, now.saturating_add(self.rejoin_time)));
    }

    pub(super) fn kick(
        &mut self,
        core: &mut Server,
        stage: &mut Stage,
        player: PlayerId,
        reason: &str,
    ) {
        if Some(player) != stage.sim.local.player() {
            let reason = DisconnectReason::Kicked(plain_text(reason, REASON_CHARS));
            self.remove(core, stage, player, &reason.to_string());
            core.disconnect(player.core(), reason);
        }
    }

    /// Gives a player's place up for good, and deals with that player's objects.
    pub(super) fn remove(&mut self, core: &mut Server, stage: &mut Stage, id: PlayerId, why: &str) {
        let Some(player) = self.unseat(stage, id) else {
            return;
        };
        log_gone(stage.sim, &player, why);
        core.forget_player(id.core());
        self.broadcast(core, &Down::PlayerLeft(id));
        for object in stage
            .sim
            .objects
            .find_living(|object| object.header().controller() == Controller::Player(id))
        {
            authority::edit_header(stage, object, |header| {
                header.set_controller(Controller::Owner)
            });
        }
        for owned in stage
            .sim
            .objects
            .find_living(|object| object.header().owner == Some(id))
        {
            match stage
                .sim
                .objects
                .get(owned)
                .map(|object| *object.schema().identity.owner_leaves)
            {
                Some(OwnerLeaves::ReturnToServer) => authority::set_owner(stage, owned, None),
                _ => drop(lifecycle::despawn(stage.sim, owned)),
            }
        }
    }

    /// The match ends, so the scripts hear of everyone's leaving. Nothing is sent.
    pub(super) fn unseat_all(&mut self, stage: &mut Stage) {
        while let Some(&id) = self.seats.keys().next_back() {
            if let Some(player) = self.unseat(stage, id) {
                log_gone(stage.sim, &player, "the match has ended");
            }
        }
    }

    /// Takes a player out of the match, and runs `on_player_left`.
    fn unseat(&mut self, stage: &mut Stage, id: PlayerId) -> Option<Player> {
        let mut seat = self.seats.remove(&id)?;
        let player = stage.sim.players.remove(id)?;
        seat.hang_up(&mut self.departed);
        if seat.ever_entered {
            self.scripts
                .notify_all(stage, NetId::NONE, ON_SERVER, Notice::PlayerLeft(&player));
        }
        Some(player)
    }

    /// Removes those who take too long to load, and gives up the places that have been kept long enough.
    pub(super) fn enforce_deadlines(
        &mut self,
        core: &mut Server,
        stage: &mut Stage,
        now: Duration,
    ) {
        let mut expired = Vec::new();
        for (&player, seat) in &mut self.seats {
            if let Some(traffic) = core.stats(player.core()).filter(|_| seat.online) {
                seat.traffic = traffic;
            }
            let loading = seat.online && !seat.loaded;
            seat.loading_since = loading.then(|| seat.loading_since.unwrap_or(now));
            if seat
                .loading_since
                .is_some_and(|since| now > since + LOAD_DEADLINE)
            {
                let cause = format!("the level took more than {LOAD_DEADLINE:?} to load");
                core.disconnect(player.core(), DisconnectReason::Kicked(cause));
            }
            if seat
                .away_since
                .is_some_and(|since| now >= since.saturating_add(self.rejoin_time))
            {
                expired.push(player);
            }
        }
        for player in expired {
            self.remove(core, stage, player, "did not come back in time");
            core.disconnect(
                player.core(),
                DisconnectReason::Refused(PLACE_LOST.to_owned()),
            );
        }
    }

    /// Spawns the players who have loaded, and runs `on_player_joined`. The objects before
    /// `first_of_level` outlived another level, and hear only of newcomers.
    pub(super) fn let_enter(&mut self, stage: &mut Stage, first_of_level: NetId) {
        for (&id, seat) in self
            .seats
            .iter_mut()
            .filter(|(_, seat)| seat.loaded && seat.entered.is_none())
        {
            let first = if seat.ever_entered {
                first_of_level
            } else {
                NetId::NONE
            };
            (seat.entered, seat.ever_entered) = (Some(stage.sim.clock.tick()), true);
            spawn_player(stage, id);
            self.scripts.announce_spawns(stage);
            if let Some(player) = stage.sim.players.get(id).cloned() {
                self.scripts
                    .notify_all(stage, first, ON_SERVER, Notice::PlayerJoined(&player));
            }
        }
    }

    /// Everyone for a snapshot, and the id that the next player gets.
    pub(super) fn save(&self, sim: &Sim) -> (Vec<SavedPlayer>, PlayerId) {
        let saved = |player: &Player| {
            let seat = self.seats.get(&player.id)?;
            Some(SavedPlayer {
                id: player.id,
                name: player.name.clone(),
                payload: player.payload.clone(),
                computer: player.computer,
                token: seat.token,
                entered: seat.entered.is_some(),
                ever_entered: seat.ever_entered,
            })
        };
        (
            sim.players.iter().filter_map(saved).collect(),
            self.next_player,
        )
    }

    /// Keeps a place for everyone in a snapshot. Only the new host and the computer are there yet.
    pub(super) fn restore(
        &mut self,
        sim: &Sim,
        players: &[SavedPlayer],
        next_player: PlayerId,
        now: Duration,
    ) {
        self.next_player = next_player;
        self.expect_anew(next_player..=PlayerId(u32::MAX), now);
        for saved in players {
            let is_here = sim.is_played_here(saved.id);
            let seat = Seat {
                token: saved.token,
                loaded: is_here,
                entered: saved.entered.then_some(sim.clock.tick()),
                ever_entered: saved.ever_entered,
                away_since: (!is_here).then_some(now),
                ..Seat::default()
            };
            self.seats.insert(saved.id, seat);
        }
    }
}

/// Gives a player the level's player prefab, unless one has outlived the level before.
fn spawn_player(stage: &mut Stage, player: PlayerId) {
    let Some(prefab) = stage.sim.level.player_prefab() else {
        return;
    };
    let outlived = stage.sim.objects.find_living(|object| {
        (object.header().owner, object.header().origin) == (Some(player), Origin::Prefab(prefab))
    });
    if !outlived.is_empty() {
        return;
    }
    let start = motion::free_spawn_point(stage.sim, &stage.scene.graph, NetId::NONE);
    if let Err(error) = lifecycle::spawn(stage, prefab, Spawn::at(start).owner(player)) {
        stage
            .sim
            .log
            .mistake(format!("cannot spawn the player prefab: {error}"));
    }
}

fn log_gone(sim: &mut Sim, Player { id, name, .. }: &Player, why: &str) {
    sim.log
        .event(format!("player {id} {name:?} is gone: {why}"));
}

fn entry(player: &Player) -> Down {
    Down::Player {
        id: player.id,
        name: player.name.clone(),
        connected: player.connected,
        computer: player.computer,
        ping_ms: player.ping_ms,
    }
}
