//! Keeping successors ready to take over as host.
//!
//! A client that could host holds a socket open and says so. The host names the first two as its
//! successors to everyone, and sends those two a snapshot of the whole match twice a second.

use super::roster::Roster;
use crate::{
    api::{PlayerId, Settings},
    protocol::{Down, Successor, encode},
    sim::Stage,
    snapshot::{Rules, Snapshot},
};
use fyrox_naia_core::session::Server;
use fyrox_naia_io::quic::Fingerprint;
use std::{collections::BTreeMap, net::SocketAddr, time::Duration};

/// Two, so that the match survives losing the host and its first successor together.
const SUCCESSORS: usize = 2;
/// The most play that a migration loses, besides the snapshot's time on the way.
const INTERVAL: Duration = Duration::from_millis(500);
/// Snapshots take at most this share of a successor's bandwidth budget, so large ones come less often.
const BUDGET_SHARE: f64 = 0.5;

#[derive(Default)]
pub(super) struct Succession {
    rules: Rules,
    budget_bytes_per_second: u32,
    candidates: BTreeMap<PlayerId, Successor>,
    named: Vec<Successor>,
    /// The players who know the named successors.
    told: Vec<PlayerId>,
    /// When the next snapshot is wanted, and when the budget allows it.
    due: Duration,
    affordable: Duration,
    /// The last snapshot did not fit a message, so nobody can take over.
    too_large: bool,
    /// While this host may yet step down, the successors that rank before it. Its players keep the old
    /// host's successors until then.
    earlier_successors: Option<Vec<PlayerId>>,
}

impl Succession {
    pub(super) fn new(settings: &Settings, send_rate: u32) -> Self {
        Self {
            rules: Rules::new(settings, send_rate),
            budget_bytes_per_second: settings.budget_bytes_per_second,
            ..Self::default()
        }
    }

    /// The address is the one that the player connects from, never one that it names.
    pub(super) fn enlist(
        &mut self,
        core: &Server,
        player: PlayerId,
        port: u16,
        fingerprint: Fingerprint,
    ) {
        if let Some(from) = core.peer_addr(player.core()) {
            let address = SocketAddr::new(from.ip().to_canonical(), port);
            self.candidates.entry(player).or_insert(Successor {
                player,
                address,
                fingerprint,
            });
        }
    }

    /// A player's connection has ended or been replaced, and its standby socket with it.
    pub(super) fn forget(&mut self, player: PlayerId) {
        self.candidates.remove(&player);
        self.told.retain(|told| *told != player);
    }

    pub(super) fn set_earlier_successors(&mut self, earlier: Option<Vec<PlayerId>>) {
        self.earlier_successors = earlier;
    }

    /// Whether this host is trying to join that player. If each let the other in, both would step down.
    pub(super) fn defers_to(&self, player: PlayerId) -> bool {
        self.earlier_successors
            .iter()
            .flatten()
            .any(|earlier| *earlier == player)
    }

    /// Whether the match will go on when this host has gone.
    pub(super) fn has_successor(&self) -> bool {
        !self.named.is_empty()
    }

    /// Names the successors to those who do not know them, and sends a snapshot if one is due.
    pub(super) fn update(
        &mut self,
        core: &mut Server,
        stage: &mut Stage,
        roster: &Roster,
        next_level: Option<&String>,
        now: Duration,
    ) {
        if self.earlier_successors.is_some() {
            return;
        }
        self.candidates
            .retain(|player, _| roster.is_seated(*player));
        let mut chosen: Vec<_> = self.candidates.values().cloned().collect();
        // A player on the host's own machine goes down with it, and nobody else can reach its loopback.
        chosen.sort_by_key(|successor| successor.address.ip().is_loopback());
        chosen.truncate(SUCCESSORS);
        let named = if self.too_large {
            Vec::new()
        } else {
            chosen.clone()
        };
        let untold = self.name(
            named,
            roster
                .online()
                .filter(|player| roster.has_loaded(*player))
                .collect(),
        );
        // A newcomer's token must reach the successors at once, or it could not follow them.
        if !untold.is_empty() {
            self.due = now;
        }
        if !chosen.is_empty() && now >= self.due.max(self.affordable) {
            let (players, next_player) = roster.save(stage.sim);
            let snapshot = Snapshot::take(
                stage,
                self.rules.clone(),
                players,
                next_player,
                next_level.cloned(),
            );
            if let Some(message) = self.afford(stage, &snapshot, now) {
                for successor in &chosen {
                    roster.tell_encoded(core, successor.player, message.clone());
                }
            }
        }
        for player in untold {
            roster.tell(core, player, &Down::Successors(self.named.clone()));
        }
    }

    /// Returns those of `players` who have yet to be told of these successors.
    fn name(&mut self, named: Vec<Successor>, mut players: Vec<PlayerId>) -> Vec<PlayerId> {
        let told = std::mem::replace(&mut self.told, players.clone());
        if named == self.named {
            players.retain(|player| told.binary_search(player).is_err());
        }
        self.named = named;
        players
    }

    /// The snapshot as a message, if it fits one. The next must wait until this one is paid for.
    fn afford(&mut self, stage: &mut Stage, snapshot: &Snapshot, now: Duration) -> Option<Vec<u8>> {
        let message = encode(&Down::Snapshot(encode(snapshot).into()));
        let bytes_per_second = f64::from(self.budget_bytes_per_second.max(1)) * BUDGET_SHARE;
        self.due = now + INTERVAL;
        self.affordable = now + Duration::from_secs_f64(message.len() as f64 / bytes_per_second);
        self.too_large = stage.sim.local.check_size(message.len()).is_err();
        if self.too_large {
            stage.sim.log.mistake(
                "the match is too large for host migration; raise `message_bytes`".to_owned(),
            );
            return None;
        }
        Some(message)
    }
}
