//! Settings under which a player's own object is corrected whenever it touches another.
//!
//! A player's object that is simulated on that player's machine is in the present. A solid body that
//! moves and is not predicted there is in the past, so the two meet where the server does not see them meet.

use super::warnings::for_all;
use crate::{
    api::{Authority, NetworkIdentity, NetworkManager, Prediction},
    schema::{Mistake, Schema, active_nodes, build::build, object_nodes},
    script::Game,
};
use fyrox::{
    core::pool::Handle,
    resource::model::ModelResource,
    scene::{graph::Graph, node::Node, rigidbody::RigidBodyType},
};

const ADVICE: &str =
    "so a player who pushes, meets or rides it will rubber-band; set its Prediction to Nearby";

/// Empty for a scene that is not a level.
pub(super) fn warnings(game: &Game, graph: &Graph, root: Handle<Node>) -> Vec<Mistake> {
    let active = active_nodes(graph, root);
    let manager = active
        .iter()
        .find_map(|node| Some((*node, graph[*node].try_get_script::<NetworkManager>()?)));
    let Some((manager_node, manager)) = manager else {
        return Vec::new();
    };
    let mut listed: Vec<&ModelResource> = Vec::new();
    for prefab in manager
        .prefabs
        .iter()
        .chain([&*manager.player_prefab])
        .flatten()
    {
        if !listed.contains(&prefab) {
            listed.push(prefab);
        }
    }
    let prefabs: Vec<_> = listed
        .into_iter()
        .filter_map(|it| prefab_schema(game, it))
        .collect();
    let placed: Vec<_> = active
        .iter()
        .filter(|node| graph[**node].has_script::<NetworkIdentity>())
        .map(|node| (*node, schema_at(game, graph, *node)))
        .collect();
    let mut all = prefabs
        .iter()
        .chain(placed.iter().map(|(_, schema)| schema));
    if !all.any(is_steered_in_present) {
        return Vec::new();
    }
    let mut found = Vec::new();
    for schema in prefabs.iter().filter(|schema| moves_in_past(schema)) {
        let name = &schema.name;
        let problem = format!(
            "the prefab `{name}` is a solid body that other players see in the past, {ADVICE}"
        );
        found.push(Mistake::new(graph, manager_node, problem));
    }
    let in_past = placed.iter().filter(|(_, schema)| moves_in_past(schema));
    let nodes: Vec<_> = in_past.map(|(node, _)| *node).collect();
    let problem = format!("it is a solid body that players see in the past, {ADVICE}");
    found.extend(for_all(graph, &nodes, &problem));
    found
}

fn schema_at(game: &Game, graph: &Graph, root: Handle<Node>) -> Schema {
    let nodes = object_nodes(graph, root);
    build(game.catalog(), graph, &nodes, graph[root].name_owned()).0
}

/// `None` for an effect, and for a file that has not loaded.
fn prefab_schema(game: &Game, prefab: &ModelResource) -> Option<Schema> {
    if !prefab.is_ok() {
        return None;
    }
    let prefab = prefab.data_ref();
    let graph = &prefab.get_scene().graph;
    let is_object = graph[graph.get_root()].has_script::<NetworkIdentity>();
    is_object.then(|| schema_at(game, graph, graph.get_root()))
}

/// The server never corrects an owner with authority, so such an object does not count.
fn is_steered_in_present(schema: &Schema) -> bool {
    schema.takes_input()
        && schema.bodies.is_solid()
        && *schema.identity.prediction != Prediction::Off
        && *schema.identity.authority == Authority::Server
}

fn moves_in_past(schema: &Schema) -> bool {
    let moving = [
        RigidBodyType::Dynamic,
        RigidBodyType::KinematicPositionBased,
        RigidBodyType::KinematicVelocityBased,
    ];
    let prediction = *schema.identity.prediction;
    matches!(prediction, Prediction::Off | Prediction::Controller)
        && !schema.is_extrapolated()
        && schema.bodies.is_solid()
        && moving.into_iter().any(|kind| schema.bodies.has(kind))
}
