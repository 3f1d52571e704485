//! What keeps part of a level or a prefab from working.

use crate::{
    api::{
        Character, Hitbox, NetworkIdentity, NetworkManager, ObservedAnimation, ObservedFields,
        ObservedRigidBody, ObservedTransform, Prediction,
    },
    schema::{self, Mistake, active_nodes},
    script::Game,
};
use fyrox::{
    asset::manager::ResourceManager,
    core::pool::Handle,
    resource::model::ModelResource,
    scene::{graph::Graph, node::Node},
};

pub(super) const NETWORKED_ROOT: &str = "the level's root has a NetworkIdentity, which makes the whole level one object; remove it, and its observed components";

/// The mistakes in a level or a prefab whose content starts at `root`. Disabled nodes are ignored.
pub fn scene(
    game: &Game,
    graph: &Graph,
    root: Handle<Node>,
    resources: &ResourceManager,
) -> Vec<Mistake> {
    let mut mistakes = objects(game, graph, root);
    let active = active_nodes(graph, root);
    let mut managers = active
        .iter()
        .filter_map(|handle| Some((*handle, graph[*handle].try_get_script::<NetworkManager>()?)));
    let Some((node, manager)) = managers.next() else {
        return mistakes;
    };
    let mut add = |node, problem: String| mistakes.push(Mistake::new(graph, node, problem));
    for (second, _) in managers {
        add(
            second,
            "the level already has a NetworkManager; remove this one".to_owned(),
        );
    }
    if manager.prefabs.contains(&None) {
        add(
            node,
            "the NetworkManager's prefab list has an empty entry; assign a prefab or remove it"
                .to_owned(),
        );
    }
    if *manager.send_rate > *manager.tick_rate || *manager.send_rate == 0 {
        add(
            node,
            "the NetworkManager's send rate must be from 1 to its tick rate".to_owned(),
        );
    }
    let name = |prefab: &ModelResource| {
        resources
            .resource_path(prefab)
            .unwrap_or_default()
            .display()
            .to_string()
    };
    if let Some(prefab) = manager
        .player_prefab
        .as_ref()
        .filter(|prefab| is_networked(prefab) == Some(false))
    {
        add(
            node,
            format!(
                "the player prefab {} has no NetworkIdentity on its root; add one",
                name(prefab)
            ),
        );
    }

    let listed: Vec<_> = manager
        .prefabs
        .iter()
        .chain([&*manager.player_prefab])
        .flatten()
        .collect();
    let mut require_listed =
        |at: Handle<Node>, holder: String, named: Vec<(String, ModelResource)>| {
            for (field, prefab) in named
                .into_iter()
                .filter(|(_, prefab)| !listed.contains(&prefab))
            {
                add(
                    at,
                    format!(
                        "{holder}`{field}` names {}; add that to the prefabs of the NetworkManager",
                        name(&prefab)
                    ),
                );
            }
        };
    for &handle in &active {
        require_listed(handle, String::new(), named_prefabs(game, &graph[handle]));
    }
    for prefab in listed.iter().filter(|prefab| prefab.is_ok()) {
        let named = prefab
            .data_ref()
            .get_scene()
            .graph
            .linear_iter()
            .flat_map(|node| named_prefabs(game, node))
            .collect();
        require_listed(node, format!("in {}, ", name(prefab)), named);
    }
    mistakes
}

/// The mistakes in the network objects of a scene, and in what should be part of one.
pub(crate) fn objects(game: &Game, graph: &Graph, root: Handle<Node>) -> Vec<Mistake> {
    let active = active_nodes(graph, root);
    let (mut mistakes, mut covered) = (Vec::new(), fyrox::fxhash::FxHashSet::default());
    // An identity on a level's root puts every object inside another, through no fault of theirs.
    let is_level = active
        .iter()
        .any(|node| graph[*node].has_script::<NetworkManager>());
    let is_object = |node: &Handle<Node>| graph[*node].has_script::<NetworkIdentity>();
    let blames_root = is_level && is_object(&root) && active[1..].iter().any(is_object);
    for &handle in &active {
        if blames_root && handle == root {
            mistakes.push(Mistake::new(graph, root, NETWORKED_ROOT.to_owned()));
            continue;
        }
        let node = &graph[handle];
        let mut add =
            |problem: &str| mistakes.push(Mistake::new(graph, handle, problem.to_owned()));
        if node.has_script::<NetworkIdentity>() {
            if covered.contains(&node.parent()) {
                add(
                    "it has a NetworkIdentity inside another object; move it out or spawn it from a prefab of its own, and attach it",
                );
            }
            let nodes = schema::object_nodes(graph, handle);
            let (schema, found) =
                schema::build::build(game.catalog(), graph, &nodes, String::new());
            if *schema.identity.prediction != Prediction::Off
                && schema
                    .parts
                    .iter()
                    .all(|part| matches!(part.kind, schema::PartKind::Switches))
            {
                add(
                    "it is predicted, but nothing of it is observed; add an ObservedRigidBody or an ObservedTransform",
                );
            }
            mistakes.extend(found);
            covered.extend(nodes);
        } else if !covered.contains(&handle)
            && let Some(component) = network_component(game, node)
        {
            add(&format!(
                "its {component} is not part of a network object; add a NetworkIdentity to it or to a node above it"
            ));
        }
    }
    mistakes
}

fn network_component(game: &Game, node: &Node) -> Option<&'static str> {
    let observed = [
        ("Character", node.has_script::<Character>()),
        ("ObservedTransform", node.has_script::<ObservedTransform>()),
        ("ObservedRigidBody", node.has_script::<ObservedRigidBody>()),
        ("ObservedAnimation", node.has_script::<ObservedAnimation>()),
        ("ObservedFields", node.has_script::<ObservedFields>()),
        ("Hitbox", node.has_script::<Hitbox>()),
    ];
    let scripts = node.scripts().filter_map(|script| {
        Some(game.catalog().scripts[game.catalog().script_index(script.id())?].name)
    });
    observed
        .into_iter()
        .filter_map(|(name, present)| present.then_some(name))
        .chain(scripts)
        .next()
}

fn is_networked(prefab: &ModelResource) -> Option<bool> {
    let model = prefab.is_ok().then(|| prefab.data_ref())?;
    let graph = &model.get_scene().graph;
    Some(graph[graph.get_root()].has_script::<NetworkIdentity>())
}

/// The prefabs in the fields of a node's network scripts.
fn named_prefabs(game: &Game, node: &Node) -> Vec<(String, ModelResource)> {
    let mut named = Vec::new();
    for script in node.scripts() {
        let Some(kind) = game
            .catalog()
            .script_index(script.id())
            .map(|index| game.catalog().scripts[index])
        else {
            continue;
        };
        fyrox::core::reflect::Reflect::fields_ref(script, &mut |fields| {
            for field in fields {
                field
                    .value
                    .field_value_as_reflect()
                    .downcast_ref::<Option<ModelResource>>(&mut |prefab| {
                        named.extend(
                            prefab
                                .cloned()
                                .flatten()
                                .map(|prefab| (format!("{}.{}", kind.name, field.name), prefab)),
                        );
                    });
            }
        });
    }
    named
}
