//! Turns a peer's state into [`NetEvent`]s.
//!
//! Each subscriber remembers what it was last told, and is sent the difference. So the events are the
//! same on every role, and a client that comes back hears of who came and went meanwhile.

use super::state::State;
use crate::{
    api::{NetEvent, Player, PlayerId},
    sim::Sim,
};
use std::{
    collections::BTreeMap,
    mem,
    sync::mpsc::{self, Receiver, SyncSender, TrySendError},
    time::Duration,
};

/// In case nobody reads them.
const MAX_UNREAD: usize = 1024;
/// Well over the time between two pings, which is the longest that a working server is silent.
const SILENCE: Duration = Duration::from_millis(1500);

#[derive(Default)]
pub(super) struct Subscribers(Vec<Subscriber>);

struct Subscriber {
    sender: SyncSender<NetEvent>,
    has_hung_up: bool,
    phase: Option<NetEvent>,
    server_is_silent: bool,
    /// `None` until this match's players are known. Those who were there first have not "joined".
    players: Option<BTreeMap<PlayerId, Player>>,
    host: Option<PlayerId>,
}

impl Subscribers {
    pub(super) fn add(&mut self) -> Receiver<NetEvent> {
        let (sender, receiver) = mpsc::sync_channel(MAX_UNREAD);
        self.0.push(Subscriber {
            sender,
            has_hung_up: false,
            phase: None,
            server_is_silent: false,
            players: None,
            host: None,
        });
        receiver
    }

    /// Sends what has changed since the last call.
    pub(super) fn update(&mut self, state: &State, sim: &Sim) {
        for subscriber in &mut self.0 {
            subscriber.follow_phase(state, sim);
            subscriber.follow_silence(state);
            subscriber.follow_players(state, sim);
        }
        self.0.retain(|subscriber| !subscriber.has_hung_up);
    }
}

impl Subscriber {
    fn send(&mut self, event: NetEvent) {
        if let Err(TrySendError::Disconnected(_)) = self.sender.try_send(event) {
            self.has_hung_up = true;
        }
    }

    fn follow_phase(&mut self, state: &State, sim: &Sim) {
        if let Some(phase) = phase(state, sim)
            && self.phase.as_ref() != Some(&phase)
        {
            // A full queue loses other events, but the phase is sent again until there is room.
            match self.sender.try_send(phase.clone()) {
                Ok(()) => self.phase = Some(phase),
                Err(TrySendError::Full(_)) => {}
                Err(TrySendError::Disconnected(_)) => self.has_hung_up = true,
            }
        }
    }

    fn follow_silence(&mut self, state: &State) {
        let Some(client) = state.client() else {
            self.server_is_silent = false;
            return;
        };
        let is_silent = client.core().silence() >= SILENCE;
        match (
            mem::replace(&mut self.server_is_silent, is_silent),
            is_silent,
        ) {
            (false, true) => self.send(NetEvent::ServerSilent),
            (true, false) => self.send(NetEvent::ServerBack),
            _ => {}
        }
    }

    fn follow_players(&mut self, state: &State, sim: &Sim) {
        let host = match state {
            State::Ended(_) => {
                self.players = None;
                return;
            }
            State::Serving(_) => sim.local.player(),
            // The whole list comes in one tick, and has at least this client's own player.
            State::Connected(connected) if connected.in_level && sim.players.iter().len() > 0 => {
                connected.client.welcome().host
            }
            // Nobody joins or leaves by a seek, so a recording tells of neither.
            State::Watching(watching) if watching.is_showing(sim) => match &watching.link {
                Some((client, _)) => client.welcome().host,
                None => return,
            },
            _ => return,
        };
        let last_host = mem::replace(&mut self.host, host);
        let is_same = |known: &BTreeMap<_, _>| {
            known
                .values()
                .map(identity)
                .eq(sim.players.iter().map(identity))
        };
        if last_host == host && self.players.as_ref().is_some_and(is_same) {
            return;
        }
        let present = sim.players.iter().map(|player| (player.id, player.clone()));
        let Some(known) = self.players.replace(present.collect()) else {
            return;
        };
        for player in known.values() {
            if sim.players.get(player.id).map(identity) != Some(identity(player)) {
                self.send(NetEvent::PlayerLeft(player.clone()));
            }
        }
        for player in sim.players.iter() {
            if known.get(&player.id).map(identity) != Some(identity(player)) {
                self.send(NetEvent::PlayerJoined(player.clone()));
            }
        }
        if last_host != host
            && let Some(player) = host.and_then(|host| sim.players.get(host))
        {
            self.send(NetEvent::NewHost(player.clone()));
        }
    }
}

/// A server that has restarted gives the same ids to other players.
fn identity(player: &Player) -> (PlayerId, &str) {
    (player.id, &player.name)
}

/// `None` between two phases, and before the first.
fn phase(state: &State, sim: &Sim) -> Option<NetEvent> {
    let name = |path: &str| sim.catalog.level_name(path).to_owned();
    if let Some(load) = state.running_load() {
        return Some(NetEvent::Loading {
            level: name(load.path()),
            progress: load.progress(),
        });
    }
    let awaited = match state {
        State::Offline => return None,
        // A successor that is in the level already has nothing to load.
        State::Opening(opening) if opening.level == sim.level.path() => return None,
        State::Opening(opening) => {
            return Some(NetEvent::Loading {
                level: name(&opening.level),
                progress: 0.0,
            });
        }
        State::Ended(reason) => return Some(NetEvent::Ended(reason.clone())),
        State::Seeking(_) => {
            let address = "a quick match".to_owned();
            return Some(NetEvent::Connecting { address });
        }
        State::Joining(joining) => return joining.phase(),
        State::Watching(watching) if watching.is_showing(sim) => {
            let level = name(sim.level.path());
            return Some(NetEvent::Playing { level });
        }
        // Its server keeps it further behind than the match is old.
        State::Watching(watching)
            if watching.link.is_some() && watching.viewer.level().is_none() =>
        {
            let players = Vec::new();
            return Some(NetEvent::Waiting { players });
        }
        State::Watching(_) => return None,
        State::Serving(serving) => {
            // It works out who is awaited in its next tick.
            if sim.clock.is_waiting() && serving.server.awaited().is_empty() {
                return None;
            }
            serving.server.awaited()
        }
        State::Connected(connected) => {
            // Whether play stands still is known only once the players are.
            let has_arrived = connected.in_level && sim.players.iter().len() > 0;
            if !has_arrived || connected.client.offer().is_some() {
                return None;
            }
            connected.client.awaited()
        }
    };
    if !sim.clock.is_waiting() {
        return Some(NetEvent::Playing {
            level: name(sim.level.path()),
        });
    }
    // The server may have yet to hear that this peer is ready.
    let others = awaited.iter().filter(|id| Some(**id) != sim.local.player());
    let players: Vec<_> = others.copied().collect();
    let awaits_only_this_peer = players.is_empty() && !awaited.is_empty();
    (!awaits_only_this_peer).then_some(NetEvent::Waiting { players })
}
