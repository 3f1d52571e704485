//! Fills in reports and statistics.

use super::{Network, ObjectReport, PlayerReport, Report, Side, Stats};
use crate::{Audience, NetId, PlayerId, Pose, Tick, server::ServerSide};
use fyrox::{graph::SceneGraph, scene::SceneContainer};
use fyrox_naia_core::session;
use std::time::Duration;

impl Network {
    /// This peer's view of the match; `None` outside one.
    pub fn report(&self, scenes: &SceneContainer) -> Option<Report> {
        let (world, graph) = (&self.world, &scenes.try_get(self.scene).ok()?.graph);
        let players = world.players.values().filter(|player| player.connected);
        let objects = world
            .objects
            .iter()
            .filter(|(id, object)| !id.is_provisional() && !object.despawned)
            .map(|(id, object)| {
                let public = object
                    .schema
                    .fields()
                    .filter(|(part, _)| part.audience == Audience::Everyone);
                let fields = public.filter_map(|(part, field)| {
                    Some((
                        part.label.clone(),
                        field.print(graph.try_get_node(object.nodes[part.node]).ok()?)?,
                    ))
                });
                ObjectReport {
                    id: *id,
                    prefab: object.schema.name.clone(),
                    owner: object.header.owner,
                    position: Pose::world(graph, object.root()).position.into(),
                    fields: fields.collect(),
                }
            });
        Some(Report {
            role: self.role()?,
            level: self.level()?.to_owned(),
            tick: world.tick,
            you: world.you,
            players: players
                .map(|player| PlayerReport {
                    id: player.id,
                    name: player.name.clone(),
                })
                .collect(),
            objects: objects.collect(),
            stats: self.stats(),
        })
    }

    /// The name of the level that is being played, or its path if it has none.
    pub fn level(&self) -> Option<&str> {
        let path = Some(self.world.level.path.as_str()).filter(|path| !path.is_empty())?;
        Some(
            self.game
                .levels()
                .find(|(_, known)| *known == path)
                .map_or(path, |(name, _)| name),
        )
    }

    fn as_server(&self) -> Option<&ServerSide> {
        if let Side::Server(server) = &self.side {
            Some(server)
        } else {
            None
        }
    }

    /// On a server, when the level's scripts heard of a player.
    pub(crate) fn greeted_at(&self, player: PlayerId) -> Option<Tick> {
        self.as_server()?.greeted_at(player)
    }

    /// On a server, whether a player is sent an object.
    pub(crate) fn shows(&self, player: PlayerId, id: NetId) -> bool {
        self.as_server()
            .is_some_and(|server| server.core.sees(player.core(), id.core()))
    }

    pub(crate) fn has_published(&self, id: NetId) -> bool {
        self.as_server()
            .is_some_and(|server| server.has_published(id))
    }

    /// On a server, connections and packets refused, by cause.
    pub(crate) fn refusals(&self) -> Vec<(&'static str, u64)> {
        self.as_server()
            .map(|server| server.core.refusals())
            .unwrap_or_default()
    }

    /// Each connection's own figures.
    pub(crate) fn connections(&self) -> Vec<(PlayerId, session::Stats)> {
        match &self.side {
            Side::Server(server) => server
                .online()
                .filter_map(|player| Some((player, server.core.stats(player.core())?)))
                .collect(),
            Side::Client(client, _) => vec![(client.player, client.core.stats())],
            Side::Idle(_) | Side::Opening(_) => Vec::new(),
        }
    }

    /// This peer's measurements.
    pub fn stats(&self) -> Stats {
        let (links, counters) = (self.connections(), &self.world.counters);
        let mean = |of: fn(&session::Stats) -> f32| {
            links.iter().fold(0.0, |sum, (_, link)| sum + of(link)) / links.len().max(1) as f32
        };
        let past = match &self.side {
            Side::Server(server) => server.departed,
            _ => Default::default(),
        };
        let total = |of: fn(&session::Stats) -> u64| {
            links.iter().map(|(_, link)| of(link)).sum::<u64>() + of(&past)
        };
        fn ms(duration: Duration) -> f32 {
            duration.as_secs_f32() * 1000.0
        }
        let mut stats = Stats {
            rtt_ms: mean(|link| ms(link.rtt)),
            jitter_ms: mean(|link| ms(link.jitter)),
            loss_percent: mean(|link| link.loss * 100.0),
            interpolation_delay_ms: mean(|link| ms(link.interpolation_delay)),
            input_wait_ticks: mean(|link| link.input_wait_ticks),
            bytes_in: total(|link| link.bytes_in),
            bytes_out: total(|link| link.bytes_out),
            inputs_used: total(|link| link.inputs_used),
            inputs_missed: total(|link| link.inputs_missed),
            updates_deferred: total(|link| link.updates_deferred),
            rollbacks: counters.rollbacks,
            replayed_ticks: counters.replayed_ticks,
            last_correction_m: counters.last_correction_m,
            dropped_inputs: counters.dropped_inputs,
            dropped_states: counters.dropped_states,
            dropped_rpcs: counters.dropped_rpcs,
            effects: counters.effects,
            ..Default::default()
        };
        match &self.side {
            Side::Server(server) => {
                stats.refusals = server
                    .core
                    .refusals()
                    .into_iter()
                    .map(|(cause, count)| (cause.to_owned(), count))
                    .collect()
            }
            Side::Client(client, _) => stats.bytes_by_prefab = client.bytes_by_prefab(&self.world),
            Side::Idle(_) | Side::Opening(_) => {}
        }
        stats
    }
}
