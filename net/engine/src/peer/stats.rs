//! Fills in reports and statistics.

use super::state::State;
use crate::{
    api::{Audience, NetId, NetPath, ObjectReport, PlayerId, PlayerReport, Stats},
    sim::{Counters, Object, Sim},
};
use fyrox::{graph::SceneGraph, scene::graph::Graph};
use fyrox_naia_core::session;
use std::{collections::BTreeMap, time::Duration};

pub(super) fn players(sim: &Sim) -> Vec<PlayerReport> {
    let connected = sim.players.iter().filter(|player| player.connected);
    connected
        .map(|player| PlayerReport {
            id: player.id,
            name: player.name.clone(),
        })
        .collect()
}

pub(super) fn objects(sim: &Sim, graph: &Graph) -> Vec<ObjectReport> {
    let ids = sim
        .objects
        .find_living(|_| true)
        .into_iter()
        .filter(|id| !id.is_provisional());
    ids.filter_map(|id| Some(object(id, sim.objects.get(id)?, graph)))
        .collect()
}

fn object(id: NetId, object: &Object, graph: &Graph) -> ObjectReport {
    let mut fields = BTreeMap::new();
    for (part, field) in object.schema().fields() {
        if part.audience == Audience::Everyone
            && let Ok(node) = graph.try_get_node(object.nodes()[part.node])
        {
            fields.extend(field.print(node).map(|value| (part.label.clone(), value)));
        }
    }
    ObjectReport {
        id,
        prefab: object.schema().name.clone(),
        owner: object.header().owner,
        position: object.pose(graph).position.into(),
        fields,
    }
}

/// Each connection's own figures.
pub(super) fn connections(state: &State) -> Vec<(PlayerId, session::Stats)> {
    match state {
        State::Serving(serving) => serving.server.connections().collect(),
        state => Vec::from_iter(state.client().map(|it| (it.player(), it.core().stats()))),
    }
}

pub(super) fn stats(state: &State, sim: &Sim) -> Stats {
    let links: Vec<_> = connections(state)
        .into_iter()
        .map(|(_, link)| link)
        .collect();
    let past = state
        .server()
        .map(|server| server.departed())
        .unwrap_or_default();
    let mean = |of: fn(&session::Stats) -> f32| {
        links.iter().fold(0.0, |sum, link| sum + of(link)) / links.len().max(1) as f32
    };
    let total = |of: fn(&session::Stats) -> u64| links.iter().map(of).sum::<u64>() + of(&past);
    let Counters {
        dropped_inputs,
        dropped_states,
        dropped_rpcs,
        clipped_rewinds,
        effects,
        rollbacks,
        replayed_ticks,
        last_correction_m,
    } = sim.counters;
    let refusals = state
        .server()
        .into_iter()
        .flat_map(|server| server.core().refusals());
    let relayed = links.iter().filter(|link| link.relayed).count() as u32;
    let path = match relayed {
        0 => NetPath::Direct,
        _ => NetPath::Relayed,
    };
    Stats {
        path: links.first().and(Some(path)),
        relayed_players: state.server().map_or(0, |_| relayed),
        rtt_ms: mean(|link| ms(link.rtt)),
        jitter_ms: mean(|link| ms(link.jitter)),
        loss_percent: mean(|link| link.loss * 100.0),
        interpolation_delay_ms: mean(|link| ms(link.interpolation_delay)),
        input_wait_ticks: mean(|link| link.input_wait_ticks),
        bytes_in: total(|link| link.bytes_in),
        bytes_out: total(|link| link.bytes_out),
        inputs_used: total(|link| link.inputs_used),
        inputs_missed: total(|link| link.inputs_missed),
        clock_resyncs: total(|link| link.clock_resyncs),
        time_lost_ms: state
            .server()
            .map_or(0.0, |server| ms(server.core().time_lost())),
        updates_deferred: total(|link| link.updates_deferred),
        rollbacks,
        replayed_ticks,
        last_correction_m,
        dropped_inputs,
        dropped_states,
        dropped_rpcs,
        clipped_rewinds,
        effects,
        refusals: refusals
            .map(|(cause, count)| (cause.to_owned(), count))
            .collect(),
        bytes_by_prefab: state
            .client()
            .map(|client| client.bytes_by_prefab(sim))
            .unwrap_or_default(),
    }
}

fn ms(duration: Duration) -> f32 {
    duration.as_secs_f32() * 1000.0
}
