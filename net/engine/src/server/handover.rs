//! Keeping successors ready to take over as host, and taking over.

use super::{ServerSide, seats::Seat};
use crate::{
    Fingerprint, NetId, Player, PlayerId,
    hooks::Notice,
    protocol::{Down, HandedPlayer, Handover, Successor, encode},
    world::Stage,
};
use std::{net::SocketAddr, time::Duration};

/// Two, so that the match survives losing the host and its first successor together.
const SUCCESSORS: usize = 2;
/// The most play that a migration loses, besides the snapshot's time on the way.
const INTERVAL: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(super) struct Succession {
    named: Vec<Successor>,
    /// Those who have been told of them.
    told: Vec<PlayerId>,
    next_snapshot: Duration,
    /// While this host may yet step down, its players keep the old host's successors.
    unsettled: bool,
}

impl ServerSide {
    /// The address is the one that the player connects from, never one that it names.
    pub(super) fn enlist(&mut self, player: PlayerId, port: u16, fingerprint: Fingerprint) {
        if let Some((seat, from)) = self
            .seats
            .get_mut(&player)
            .zip(self.core.peer_addr(player.core()))
        {
            seat.standby = Some(Successor {
                player,
                address: SocketAddr::new(from.ip().to_canonical(), port),
                fingerprint,
            });
        }
    }

    pub(crate) fn set_unsettled(&mut self, unsettled: bool) {
        if let Some(succession) = &mut self.succession {
            succession.unsettled = unsettled;
        }
    }

    pub(super) fn hand_over(&mut self, stage: &mut Stage) {
        let Some(succession) = self
            .succession
            .as_mut()
            .filter(|succession| !succession.unsettled)
        else {
            return;
        };
        let mut named: Vec<_> = self
            .seats
            .values()
            .filter_map(|seat| seat.standby.clone())
            .collect();
        // A player on the host's own machine goes down with it, and nobody else can reach its loopback.
        named.sort_by_key(|successor| successor.address.ip().is_loopback());
        named.truncate(SUCCESSORS);
        if named != succession.named {
            *succession = Succession {
                named: named.clone(),
                ..Default::default()
            };
        }
        let loaded = self
            .seats
            .iter()
            .filter(|(_, seat)| seat.online && seat.loaded)
            .map(|(player, _)| *player);
        let told = std::mem::replace(&mut succession.told, loaded.collect());
        let untold: Vec<_> = succession
            .told
            .iter()
            .copied()
            .filter(|player| !told.contains(player))
            .collect();
        // A newcomer's token must reach the successors at once, or it could not follow them.
        if !named.is_empty() && (self.now >= succession.next_snapshot || !untold.is_empty()) {
            succession.next_snapshot = self.now + INTERVAL;
            let snapshot = Down::Handover(Box::new(self.snapshot(stage)));
            match stage.world.check_size(encode(&snapshot).len()) {
                Ok(()) => named
                    .iter()
                    .for_each(|successor| self.tell(successor.player, &snapshot)),
                Err(_) => stage.world.journal.mistake(
                    "the match is too large for host migration; raise `message_bytes`".to_owned(),
                ),
            }
        }
        for player in untold {
            self.tell(player, &Down::Successors(named.clone()));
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
