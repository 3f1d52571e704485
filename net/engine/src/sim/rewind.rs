//! Casts against colliders where a player saw them.
//!
//! The server keeps each object's collider poses for the level's `max_rewind_ms`, and each input says
//! what moment its player was looking at. A cast tests the objects' primitive colliders at that moment
//! itself, and asks physics only about the rest, so nothing in the scene has to move.

use super::{clock::Clock, collider_history::ColliderHistory, object::Object, objects::Objects};
use crate::{
    api::{Cast, Hit, NetId, PlayerId, Pose},
    physics::queries::{self, Sweep},
};
use fyrox::{
    core::pool::Handle,
    fxhash::FxHashMap,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};
use std::collections::BTreeMap;

#[derive(Default)]
pub(crate) struct Rewind {
    histories: FxHashMap<NetId, ColliderHistory>,
    /// The tick that each remote player was looking at when giving this tick's input.
    view_times: BTreeMap<PlayerId, f64>,
}

impl Rewind {
    /// Notes where an object's colliders are after this tick. Call it only when the object has moved.
    pub(crate) fn record(
        &mut self,
        id: NetId,
        object: &Object,
        graph: &Graph,
        clock: &Clock,
        keep_seconds: f32,
    ) {
        let colliders = object.schema().bodies.colliders();
        if colliders.is_empty() {
            return;
        }
        let poses = colliders.iter().map(|collider| {
            let handle = object.nodes()[collider.node];
            let radius = graph
                .try_get_node(handle)
                .ok()
                .and_then(queries::collider_radius);
            (queries::collider_pose(graph, handle), radius.unwrap_or(0.0))
        });
        self.histories.entry(id).or_default().extend(
            clock.tick(),
            clock.ticks_in(keep_seconds),
            poses,
        );
    }

    pub(super) fn forget(&mut self, id: NetId) {
        self.histories.remove(&id);
    }

    /// The radius of a ball that has held the object's colliders lately, in metres.
    pub(crate) fn recent_reach(&self, id: NetId) -> f32 {
        let bounds = self.histories.get(&id).and_then(ColliderHistory::bounds);
        bounds.map_or(0.0, |bounds| bounds.radius)
    }

    pub(crate) fn set_view_times(&mut self, view_times: BTreeMap<PlayerId, f64>) {
        self.view_times = view_times;
    }

    /// `oldest` is the earliest tick that a player is believed to have seen.
    pub(crate) fn cast(
        &self,
        objects: &Objects,
        graph: &Graph,
        shooter: NetId,
        cast: &Cast,
        oldest: f64,
    ) -> Option<Hit> {
        let sweep = Sweep::new(
            cast.origin,
            cast.direction,
            cast.length,
            cast.shape.as_ref(),
        )?;
        let player = objects
            .get(shooter)
            .and_then(|object| object.header().controlling_player());
        let seen_at = player
            .and_then(|player| self.view_times.get(&player))
            .map(|time| time.max(oldest));
        let mut hits = Vec::new();
        for (id, object) in objects.iter() {
            let schema = object.schema();
            if id == shooter || object.is_despawned() || schema.bodies.colliders().is_empty() {
                continue;
            }
            // What the player extrapolates or predicts, the player sees in the present.
            let in_present = schema.is_extrapolated()
                || object.header().is_simulated_by(&schema.identity, player);
            let past = seen_at
                .filter(|_| !in_present)
                .and_then(|time| Some((self.histories.get(&id)?, time)));
            cast_at_object(graph, object, past, &sweep, &mut hits);
        }
        // Physics answers for the rest. It knows only where things were at its last step.
        hits.extend(sweep.first_in_scene(graph, |handle, is_primitive| {
            objects
                .at_node(graph, handle)
                .is_none_or(|id| id != shooter && !is_primitive)
        }));
        let (collider, distance) = hits.into_iter().min_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(Hit {
            object: objects.at_node(graph, collider),
            collider,
            distance,
            point: cast.origin + cast.direction * distance,
        })
    }
}

/// Adds each primitive collider that is hit, with its distance: where it is now, or at a past time.
fn cast_at_object(
    graph: &Graph,
    object: &Object,
    past: Option<(&ColliderHistory, f64)>,
    sweep: &Sweep,
    hits: &mut Vec<(Handle<Node>, f32)>,
) {
    if let Some((history, time)) = past
        && let Some(bounds) = history.bounds()
        && time < f64::from(bounds.tick.0)
        && sweep.misses_ball(bounds.centre, bounds.radius)
    {
        return;
    }
    for (index, collider) in object.schema().bodies.colliders().iter().enumerate() {
        let handle = object.nodes()[collider.node];
        let Some(target) = queries::Target::of(graph, handle) else {
            continue;
        };
        let rewound = past.and_then(|(history, time)| history.collider_at(index, time));
        let (from, to, fraction): (Pose, Pose, f32) = rewound.unwrap_or_else(|| {
            let now = queries::collider_pose(graph, handle);
            (now, now, 0.0)
        });
        // Most are nowhere near, and this is far cheaper than a shape and a rotation.
        if !sweep.misses_ball(from.position.lerp(&to.position, fraction), target.radius()) {
            let distance = sweep.distance_to(&target, from.lerp(&to, fraction));
            hits.extend(distance.map(|distance| (handle, distance)));
        }
    }
}
