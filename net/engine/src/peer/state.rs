//! What a peer is doing, with all that it needs only then.

use super::{
    dialer::Dialer,
    joining::{Joining, Target},
    loading::LevelLoad,
    probes::Probes,
    quest::Quest,
    watching::Watching,
};
use crate::{
    api::{PlayerId, Settings},
    client::ClientSide,
    server::ServerSide,
    sim::Sim,
    snapshot::Snapshot,
};
use fyrox_naia_core::{DisconnectReason, feed::Frame, socket::ServerSocket};
use fyrox_naia_io::quic::Fingerprint;
use std::time::Duration;

pub(super) enum State {
    Offline,
    Ended(DisconnectReason),
    /// A quick match waits for a lobby's answer.
    Seeking(Box<Quest>),
    /// For the first time, or after a lost connection.
    Joining(Box<Joining>),
    Opening(Box<Opening>),
    Serving(Box<Serving>),
    Connected(Box<Connected>),
    Watching(Box<Watching>),
}

/// A server that has yet to enter its first level.
pub(super) struct Opening {
    pub(super) socket: Box<dyn ServerSocket>,
    pub(super) fingerprint: Option<Fingerprint>,
    pub(super) player: Option<PlayerId>,
    pub(super) level: String,
    pub(super) load: Option<LevelLoad>,
    /// In place of the peer's own, for a quick match.
    pub(super) settings: Option<Settings>,
    /// On a successor, the match to carry on.
    pub(super) snapshot: Option<Snapshot>,
    /// See [`Serving::rivals`].
    pub(super) rivals: Option<Joining>,
}

pub(super) struct Serving {
    pub(super) server: ServerSide,
    pub(super) has_password: bool,
    pub(super) fingerprint: Option<Fingerprint>,
    pub(super) load: Option<LevelLoad>,
    /// A successor that has taken over still tries the old host and the other successors for a time,
    /// and steps down if one lets it in. So does a host whose successors have fallen silent.
    pub(super) rivals: Option<Joining>,
    pub(super) probes: Probes,
}

impl Serving {
    /// On a host, finds out who could succeed it, and whether one has already.
    pub(super) fn watch_successors(
        &mut self,
        sim: &Sim,
        dialer: &mut Dialer,
        settings: &Settings,
        now: Duration,
    ) {
        if let Some(candidates) = self.server.candidates() {
            self.probes.poll(candidates, dialer, settings, now);
        }
        if self.rivals.is_some() {
            return;
        }
        let silent = self.server.take_silent_successors();
        if !silent.is_empty() {
            let (seed, game) = (sim.random.seed(), &sim.catalog);
            self.rivals = Some(Joining::after_successors(
                &silent, seed, game, dialer, settings, now,
            ));
        }
        let earlier = self.rivals.as_ref().map(Joining::earlier_successors);
        self.server.set_earlier_successors(earlier);
    }
}

pub(super) struct Connected {
    pub(super) client: ClientSide,
    pub(super) target: Target,
    pub(super) load: Option<LevelLoad>,
    /// Whether the match on the screen is this connection's, and not that of one that was lost.
    pub(super) in_level: bool,
}

impl State {
    /// Whether scripts can run.
    pub(super) fn is_in_level(&self) -> bool {
        match self {
            Self::Serving(_) => true,
            Self::Connected(connected) => connected.in_level,
            Self::Watching(watching) => watching.in_level,
            _ => false,
        }
    }

    pub(super) fn server(&self) -> Option<&ServerSide> {
        match self {
            Self::Serving(serving) => Some(&serving.server),
            _ => None,
        }
    }

    pub(super) fn client(&self) -> Option<&ClientSide> {
        match self {
            Self::Connected(connected) => Some(&connected.client),
            Self::Watching(watching) => Some(&watching.link.as_ref()?.0),
            _ => None,
        }
    }

    /// A player's or a spectator's connection, and where it leads.
    pub(super) fn link(&mut self) -> Option<(&mut ClientSide, &Target)> {
        match self {
            Self::Connected(connected) => Some((&mut connected.client, &connected.target)),
            Self::Watching(watching) => watching.link.as_mut().map(|(client, to)| (client, &*to)),
            _ => None,
        }
    }

    /// See [`ServerSide::record`].
    pub(super) fn record(&mut self, wanted: bool) -> Vec<Frame> {
        match self {
            Self::Serving(serving) => serving.server.record(wanted),
            Self::Connected(connected) => connected.client.record(wanted),
            Self::Watching(watching) => watching.viewer.record(wanted),
            _ => Vec::new(),
        }
    }

    /// The level that is being loaded.
    pub(super) fn load(&mut self) -> Option<&mut Option<LevelLoad>> {
        match self {
            Self::Opening(opening) => Some(&mut opening.load),
            Self::Serving(serving) => Some(&mut serving.load),
            Self::Connected(connected) => Some(&mut connected.load),
            Self::Watching(watching) => Some(&mut watching.load),
            _ => None,
        }
    }

    pub(super) fn running_load(&self) -> Option<&LevelLoad> {
        match self {
            Self::Opening(opening) => opening.load.as_ref(),
            Self::Serving(serving) => serving.load.as_ref(),
            Self::Connected(connected) => connected.load.as_ref(),
            Self::Watching(watching) => watching.load.as_ref(),
            _ => None,
        }
    }

    /// The search for a server to join, if there is one.
    pub(super) fn joining(&mut self) -> Option<&mut Joining> {
        match self {
            Self::Joining(joining) => Some(joining),
            Self::Opening(opening) => opening.rivals.as_mut(),
            Self::Serving(serving) => serving.rivals.as_mut(),
            _ => None,
        }
    }

    /// Moves on to `next`, and tells whoever is at the other end.
    pub(super) fn close(&mut self, reason: &DisconnectReason, next: Self) {
        if let Some((client, _)) = self.link() {
            client.close(reason.clone());
        }
        match self {
            Self::Serving(serving) => serving.server.close(),
            Self::Joining(joining) if !joining.is_recovery() => joining.give_up(reason),
            _ => {}
        }
        *self = next;
    }
}
