//! What an instance tells the editor of its match.

use super::network::Network;
use crate::{
    api::{
        NetId, Pose,
        live::{self, Cost, Glimpse, Served},
        plain_text,
    },
    sim::Object,
};
use fyrox::{
    core::{algebra::Matrix4, math::aabb::AxisAlignedBoundingBox},
    graph::SceneGraph,
    scene::{SceneContainer, dim2::rectangle::Rectangle, graph::Graph, mesh::Mesh},
};
use std::{collections::BTreeMap, time::Duration};

const MOST_OBJECTS: usize = 300;
const VALUE_CHARS: usize = 120;
/// Rates are taken over this long, so that they can be read.
const RATE_PERIOD: Duration = Duration::from_secs(1);
/// Half the side of the box of an object that draws nothing, in metres.
const BARE_RADIUS: f32 = 0.25;

#[derive(Default)]
pub(crate) struct Glimpses {
    counted_at: Duration,
    /// Each object's total of bytes then, and its rate. The connection's are under no object's id.
    counts: BTreeMap<NetId, (u64, u64)>,
}

impl Glimpses {
    pub(crate) fn take(
        &mut self,
        network: &Network,
        scenes: &SceneContainer,
        now: Duration,
    ) -> Glimpse {
        let (sim, stats) = (network.sim(), network.stats());
        let mut ids = sim.objects.find_living(|_| true);
        ids.truncate(MOST_OBJECTS);
        let client = network.client();
        let seconds = now.saturating_sub(self.counted_at);
        if seconds >= RATE_PERIOD {
            let of_object = |id: &NetId| Some((*id, client?.core().bytes_of(id.core())));
            let totals = ids.iter().filter_map(of_object);
            let counts = totals
                .chain([(NetId::NONE, stats.bytes_in + stats.bytes_out)])
                .map(|(id, total)| {
                    let new =
                        total.saturating_sub(self.counts.get(&id).map_or(0, |(total, _)| *total));
                    (id, (total, (new as f64 / seconds.as_secs_f64()) as u64))
                });
            (self.counts, self.counted_at) = (counts.collect(), now);
        }
        let cost = |id, rollbacks| Cost {
            bytes_per_second: self.counts.get(&id).map_or(0, |(_, rate)| *rate),
            rollbacks,
        };
        let scene = (scenes.try_get(network.scene()).ok()).filter(|_| network.server().is_some());
        let describe =
            |id: &NetId| Some(object(network, *id, sim.objects.get(*id)?, &scene?.graph));
        Glimpse {
            served: scene.map(|_| Served {
                level: sim.level.path().to_owned(),
                players: (network
                    .players()
                    .map(|it| (it.id, it.name.clone(), it.ping_ms)))
                .collect(),
                objects: ids.iter().filter_map(describe).collect(),
                object_count: sim.objects.len(),
            }),
            player: network.local_player(),
            cost: cost(NetId::NONE, stats.rollbacks),
            objects: (ids
                .iter()
                .filter_map(|id| Some((*id, cost(*id, client?.rollbacks_of(*id))))))
            .collect(),
        }
    }
}

fn object(network: &Network, id: NetId, object: &Object, graph: &Graph) -> live::Object {
    let (schema, pose) = (object.schema(), object.pose(graph));
    let fields = schema.fields().filter_map(|(part, field)| {
        let value = field.print(graph.try_get_node(object.nodes()[part.node]).ok()?)?;
        Some((field.name.clone(), plain_text(&value, VALUE_CHARS)))
    });
    let (sim, bounds) = (network.sim(), bounds(object, graph, pose));
    let prefab = object
        .prefab()
        .and_then(|it| network.resources.uuid_to_resource_path(it));
    live::Object {
        id,
        name: schema.name.clone(),
        file: prefab.map_or(sim.level.path().to_owned(), |it| it.display().to_string()),
        owner: object.header().owner,
        authority: format!("{:?}", *schema.identity.authority),
        prediction: format!("{:?}", *schema.identity.prediction),
        fields: fields.collect(),
        pose,
        bounds: [bounds.min.into(), bounds.max.into()],
    }
}

/// Around what it draws, from `pose`.
fn bounds(object: &Object, graph: &Graph, pose: Pose) -> AxisAlignedBoundingBox {
    let mut bounds = AxisAlignedBoundingBox::default();
    for (handle, node) in
        (object.nodes().iter()).filter_map(|it| Some((*it, graph.try_get_node(*it).ok()?)))
    {
        if node.global_visibility()
            && (node.cast::<Mesh>().is_some() || node.cast::<Rectangle>().is_some())
        {
            let at = pose.inverse() * Pose::world(graph, handle);
            let scale = Matrix4::new_nonuniform_scaling(&graph.global_scale(handle));
            let matrix =
                Matrix4::new_translation(&at.position) * at.rotation.to_homogeneous() * scale;
            bounds.add_box(node.local_bounding_box().transform(&matrix));
        }
    }
    let is_drawn = bounds.min <= bounds.max && (bounds.max - bounds.min).norm().is_finite();
    if is_drawn {
        bounds
    } else {
        AxisAlignedBoundingBox::from_radius(BARE_RADIUS)
    }
}
