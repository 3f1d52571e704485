//! Keeping successors ready to take over as host, and taking over.

use super::{ServerSide, seats::Seat};
use crate::{
    Fingerprint, NetId, Player, PlayerId, Settings,
    hooks::Notice,
    protocol::{Down, HandedPlayer, Handover, Rules, Successor, encode},
    world::Stage,
};
use std::{net::SocketAddr, time::Duration};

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
    named: Vec<Successor>,
    /// Those who have been told of them.
    told: Vec<PlayerId>,
    /// When the next snapshot is wanted, and when the budget allows it.
    due: Duration,
    affordable: Duration,
    /// The last snapshot did not fit a message, so nobody can take over.
    too_large: bool,
    /// While this host may yet step down, the successors that rank before it. Its players keep the old
    /// host's successors until then.
    unsettled: Option<Vec<PlayerId>>,
}

impl Succession {
    pub(super) fn new(settings: &Settings) -> Self {
        Self {
            rules: settings.rules(),
            budget_bytes_per_second: settings.budget_bytes_per_second,
            ..Default::default()
        }
    }

    /// Returns the players who have yet to be told of the successors.
    fn name(&mut self, named: &[Successor], players: Vec<PlayerId>) -> Vec<PlayerId> {
        let mut told = std::mem::replace(&mut self.told, players.clone());
        if named != self.named {
            self.named = named.to_vec();
            told.clear();
        }
        players
            .into_iter()
            .filter(|player| !told.contains(player))
            .collect()
    }

    fn pace(&mut self, now: Duration, bytes: usize) {
        let bytes_per_second = f64::from(self.budget_bytes_per_second.max(1)) * BUDGET_SHARE;
        self.due = now + INTERVAL;
        self.affordable = now + Duration::from_secs_f64(bytes as f64 / bytes_per_second);
    }
}

impl ServerSide {
    /// The address is the one that the player connects from, never one that it names.
    pub(super) fn enlist(&mut self, player: PlayerId, port: u16, fingerprint: Fingerprint) {
        if let Some((seat, from)) = self
            .seats
            .get_mut(&player)
            .filter(|seat| seat.standby.is_none())
            .zip(self.core.peer_addr(player.core()))
        {
            seat.standby = Some(Successor {
                player,
                address: SocketAddr::new(from.ip().to_canonical(), port),
                fingerprint,
            });
        }
    }

    pub(crate) fn set_unsettled(&mut self, unsettled: Option<Vec<PlayerId>>) {
        if let Some(succession) = &mut self.succession {
            succession.unsettled = unsettled;
        }
    }

    /// Whether this host is trying to join that player. If each let the other in, both would step down.
    pub(super) fn defers_to(&self, player: PlayerId) -> bool {
        let betters = self
            .succession
            .as_ref()
            .and_then(|succession| succession.unsettled.as_ref());
        betters.is_some_and(|betters| betters.contains(&player))
    }

    pub(super) fn hand_over(&mut self, stage: &mut Stage) {
        let Some(succession) = self
            .succession
            .as_mut()
            .filter(|succession| succession.unsettled.is_none())
        else {
            return;
        };
        let mut candidates: Vec<_> = self
            .seats
            .values()
            .filter_map(|seat| seat.standby.clone())
            .collect();
        // A player on the host's own machine goes down with it, and nobody else can reach its loopback.
        candidates.sort_by_key(|successor| successor.address.ip().is_loopback());
        candidates.truncate(SUCCESSORS);
        let named = if succession.too_large {
            &[]
        } else {
            &candidates[..]
        };
        let loaded = self
            .seats
            .iter()
            .filter(|(_, seat)| seat.online && seat.loaded);
        let untold = succession.name(named, loaded.map(|(player, _)| *player).collect());
        // A newcomer's token must reach the successors at once, or it could not follow them.
        if !untold.is_empty() {
            succession.due = self.now;
        }
        if !candidates.is_empty() && self.now >= succession.due.max(succession.affordable) {
            self.send_snapshot(stage, &candidates);
        }
        for player in untold {
            self.tell(player, &Down::Successors(named.to_vec()));
        }
    }

    fn send_snapshot(&mut self, stage: &mut Stage, successors: &[Successor]) {
        let snapshot = encode(&Down::Handover(Box::new(self.snapshot(stage))));
        let too_large = stage.world.check_size(snapshot.len()).is_err();
        if let Some(succession) = &mut self.succession {
            succession.too_large = too_large;
            succession.pace(self.now, snapshot.len());
        }
        if too_large {
            return stage.world.journal.mistake(
                "the match is too large for host migration; raise `message_bytes`".to_owned(),
            );
        }
        for successor in successors {
            self.tell_encoded(successor.player, snapshot.clone());
        }
    }

    fn snapshot(&self, stage: &Stage) -> Handover {
        let world = &stage.world;
        let players = world
            .players
            .values()
            .zip(self.seats.values())
            .map(|(player, seat)| HandedPlayer {
                id: player.id,
                name: player.name.clone(),
                payload: player.payload.clone(),
                token: seat.token,
                greeted: seat.greeted.is_some(),
            });
        let objects = world.objects.iter().filter(|(_, object)| !object.despawned);
        Handover {
            host: world.you.unwrap_or_default(),
            rules: self
                .succession
                .as_ref()
                .map(|succession| succession.rules.clone())
                .unwrap_or_default(),
            tick: world.tick,
            tick_rate: world.tick_rate,
            send_rate: self.send_rate,
            seed: world.seed,
            level: world.level.path.clone(),
            next_object: world.next_id,
            next_player: self.next_player,
            players: players.collect(),
            objects: objects
                .map(|(id, object)| (*id, object.header.clone(), object.state.clone()))
                .collect(),
        }
    }

    /// Carries on the match of a host that has gone. The snapshot came from the network.
    pub(crate) fn take_over(&mut self, stage: &mut Stage, handover: Handover) {
        let world = &mut *stage.world;
        (self.next_player, self.level_number) = (handover.next_player, 1);
        world.next_id = handover.next_object.min(NetId::FIRST_PROVISIONAL);
        for HandedPlayer {
            id,
            name,
            payload,
            token,
            greeted,
        } in handover.players
        {
            let connected = Some(id) == world.you;
            let name = crate::player::plain_text(&name, world.limits.name_chars as usize);
            world.players.insert(
                id,
                Player {
                    id,
                    name,
                    connected,
                    payload,
                },
            );
            let away_since = (!connected).then_some(self.now);
            self.seats.insert(
                id,
                Seat {
                    token,
                    loaded: connected,
                    greeted: greeted.then_some(world.tick),
                    ever_greeted: greeted,
                    away_since,
                    ..Default::default()
                },
            );
        }
        for (id, header, state) in handover.objects {
            let fits = stage
                .world
                .level
                .schema(header.origin)
                .is_some_and(|schema| schema.fits(&state));
            if fits
                && id < stage.world.next_id
                && let Some(object) = stage.create(id, header)
            {
                object.state = state;
                stage.refresh_mode(id);
                stage.apply(id, |_| true);
                stage.start(id);
                stage.notice_changes(id, false);
            }
        }
        stage.follow_carriers();
        stage.notify_all(NetId::NONE, Notice::HostMigrated);
        self.unseat(stage, handover.host, "was the host");
    }
}
