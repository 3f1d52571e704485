//! What is probably a slip, but leaves a level working.

use super::{mistakes::NETWORKED_ROOT, rubber_banding, tags};
use crate::{
    api::{NetworkIdentity, NetworkManager, ObservedRigidBody, ObservedTransform, SpawnPoint},
    schema::{Mistake, active_nodes, build::build, object_nodes},
    script::Game,
};
use fyrox::{
    core::{
        algebra::{Point3, Vector3},
        pool::Handle,
    },
    fxhash::FxHashSet,
    graph::SceneGraph,
    scene::{
        dim2,
        graph::Graph,
        node::Node,
        rigidbody::{RigidBody, RigidBodyType},
    },
};

/// Spawn points that are closer than this, in metres, were pasted and not moved.
const SAME_PLACE: f32 = 0.01;

/// What is probably a slip in a level or a prefab whose content starts at `root`, though it does not
/// stop the level from working. Later versions may find more. Disabled nodes are ignored.
pub fn warnings(game: &Game, graph: &Graph, root: Handle<Node>) -> Vec<Mistake> {
    let mut found = probable_slips(game, graph, root);
    let mut seen = FxHashSet::default();
    for handle in active_nodes(graph, root) {
        if graph[handle].has_script::<NetworkIdentity>() {
            let (schema, _) = build(
                game.catalog(),
                graph,
                &object_nodes(graph, handle),
                String::new(),
            );
            let rivals = schema.rival_handlers(game.catalog()).into_iter();
            let new = rivals.filter(|problem| seen.insert(problem.clone()));
            found.extend(new.map(|problem| Mistake::new(graph, handle, problem)));
        }
    }
    found.extend(rubber_banding::warnings(game, graph, root));
    found
}

/// The warnings that a match logs. It reports those about calls' handlers as it reads its objects.
pub(crate) fn probable_slips(game: &Game, graph: &Graph, root: Handle<Node>) -> Vec<Mistake> {
    let active = active_nodes(graph, root);
    let mut found = tags::unheeded(game, graph, &active);
    let in_objects = nodes_in_objects(graph, &active);
    let (inside, outside): (Vec<_>, Vec<_>) = active
        .iter()
        .filter(|node| is_unobserved_dynamic_body(&graph[**node]))
        .partition(|node| in_objects.contains(*node));
    found.extend(for_all(
        graph,
        &inside,
        "it is a dynamic body that is not observed, so each player sees it move differently; add an ObservedRigidBody",
    ));

    let has_manager = |node: &&Handle<Node>| graph[**node].has_script::<NetworkManager>();
    let Some(&manager) = active.iter().find(has_manager) else {
        return found;
    };
    found.extend(for_all(
        graph,
        &outside,
        "it is a dynamic body with no NetworkIdentity, so each player sees it move differently; make it networked, or static",
    ));
    found.extend(spawn_points(graph, &active, manager));
    // With objects inside it, this is a mistake.
    let objects = active
        .iter()
        .filter(|node| graph[**node].has_script::<NetworkIdentity>());
    if objects.eq([&root]) {
        found.push(Mistake::new(graph, root, NETWORKED_ROOT.to_owned()));
    }
    found
}

/// One warning for them all, since a level may have a thousand.
pub(super) fn for_all(graph: &Graph, nodes: &[Handle<Node>], problem: &str) -> Option<Mistake> {
    let (first, others) = nodes.split_first()?;
    let problem = match others.len() {
        0 => problem.to_owned(),
        count => format!("{problem} (and {count} more)"),
    };
    Some(Mistake::new(graph, *first, problem))
}

/// `active` has each parent before its children.
fn nodes_in_objects(graph: &Graph, active: &[Handle<Node>]) -> FxHashSet<Handle<Node>> {
    let mut inside = FxHashSet::default();
    for &handle in active {
        let node = &graph[handle];
        if node.has_script::<NetworkIdentity>() || inside.contains(&node.parent()) {
            inside.insert(handle);
        }
    }
    inside
}

fn is_unobserved_dynamic_body(node: &Node) -> bool {
    let in_3d = node.cast::<RigidBody>().map(RigidBody::body_type);
    let in_2d = node
        .cast::<dim2::rigidbody::RigidBody>()
        .map(|body| body.body_type());
    in_3d.or(in_2d) == Some(RigidBodyType::Dynamic)
        && !node.has_script::<ObservedRigidBody>()
        && !node.has_script::<ObservedTransform>()
}

fn spawn_points(graph: &Graph, active: &[Handle<Node>], manager: Handle<Node>) -> Vec<Mistake> {
    let points: Vec<_> = active
        .iter()
        .filter(|node| graph[**node].has_script::<SpawnPoint>())
        .map(|node| (*node, world_position(graph, *node)))
        .collect();
    let mut found = Vec::new();
    let settings = graph[manager].try_get_script::<NetworkManager>();
    if points.is_empty() && settings.is_some_and(|it| it.player_prefab.is_some()) {
        let problem = "the level has a player prefab but no spawn point, so players start at the origin; add a SpawnPoint to a node for each";
        found.push(Mistake::new(graph, manager, problem.to_owned()));
    }
    for (index, (node, position)) in points.iter().enumerate() {
        let mut earlier = points[..index].iter();
        if let Some((other, _)) = earlier.find(|(_, at)| (at - position).norm() < SAME_PLACE) {
            let other = graph[*other].name();
            let problem = format!("this spawn point is on top of `{other}`; move it, or remove it");
            found.push(Mistake::new(graph, *node, problem));
        }
    }
    found
}

/// From the local transforms, since Fyrox's global ones lag behind an edit.
fn world_position(graph: &Graph, mut handle: Handle<Node>) -> Vector3<f32> {
    let mut point = Point3::origin();
    while let Ok(node) = graph.try_get_node(handle) {
        point = node.local_transform().matrix().transform_point(&point);
        handle = node.parent();
    }
    point.coords
}
