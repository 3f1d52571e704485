//! Finds set-up mistakes in levels and prefabs without playing them.

pub use crate::schema::Mistake;

use crate::{
    api::{
        NetworkIdentity, NetworkManager, ObservedAnimation, ObservedFields, ObservedRigidBody,
        ObservedTransform, Prediction,
    },
    headless,
    schema::{self, active_nodes},
    script::Game,
    sim::load_error,
};
use fyrox::{
    asset::manager::ResourceManager,
    core::{futures::executor::block_on, pool::Handle},
    gui::UserInterface,
    resource::model::{Model, ModelResource},
    scene::{graph::Graph, node::Node},
};
use std::path::Path;

/// A field of one of a node's scripts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// As [`PickedField::path`](crate::PickedField::path) takes it.
    pub path: String,
    /// Its Rust type.
    pub type_name: String,
    /// Whether a tag in the code already observes it.
    pub tagged: bool,
    /// Whether its type can be sent.
    pub sendable: bool,
}

/// The fields of a node's scripts, with structs opened up.
pub fn fields(game: &Game, node: &Node) -> Vec<Field> {
    let found = schema::list_fields(&game.catalog().codecs, node).into_iter();
    let field = |found: schema::Found| Field {
        type_name: found.type_name.to_owned(),
        tagged: found.tag.is_some(),
        sendable: found.codec.is_some(),
        path: found.path,
    };
    found.map(field).collect()
}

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

/// The mistakes in every scene and interface under the working directory's `data/`, as lines that
/// start with the file's path.
pub fn folder(game: &Game) -> Vec<String> {
    match headless::engine(game) {
        Ok(engine) => registered_files(game, &engine.resource_manager),
        Err(error) => vec![format!("data: cannot start the engine: {error:?}")],
    }
}

pub(crate) fn registered_files(game: &Game, resources: &ResourceManager) -> Vec<String> {
    let mut paths: Vec<_> = resources
        .state()
        .resource_registry
        .lock()
        .inner()
        .values()
        .cloned()
        .collect();
    paths.sort();
    let mut lines = Vec::new();
    for (name, path) in game
        .levels()
        .filter(|(_, path)| !paths.iter().any(|known| known == Path::new(path)))
    {
        lines.push(format!("{path}: the level `{name}` does not exist"));
    }
    for path in &paths {
        let problems = match path.extension().and_then(|extension| extension.to_str()) {
            Some("rgs") => scene_file(game, path, resources),
            Some("ui") => {
                let interface = resources.request::<UserInterface>(path);
                let _ = block_on(interface.clone());
                load_error(&interface).into_iter().collect()
            }
            _ => Vec::new(),
        };
        lines.extend(
            problems
                .into_iter()
                .map(|problem| format!("{}: {problem}", path.display())),
        );
    }
    lines
}

fn scene_file(game: &Game, path: &Path, resources: &ResourceManager) -> Vec<String> {
    let model = resources.request::<Model>(path);
    let _ = block_on(model.clone());
    if let Some(cause) = load_error(&model) {
        return vec![cause];
    }
    // A copy, so that the file's lock is not held while the files that it names are read.
    let copy = model.data_ref().get_scene().clone();
    let graph = &copy.graph;
    let mut problems: Vec<_> = scene(game, graph, graph.get_root(), resources)
        .iter()
        .map(Mistake::to_string)
        .collect();
    let is_level = game.levels().any(|(_, level)| Path::new(level) == path);
    if is_level
        && !graph
            .linear_iter()
            .any(|node| node.has_script::<NetworkManager>())
    {
        problems.push("the level has no NetworkManager; add one to any of its nodes".to_owned());
    }
    for used in copy
        .collect_used_resources()
        .into_iter()
        .filter(|used| used.is_failed_to_load())
    {
        let what = resources.resource_path(&used).map_or_else(
            || used.resource_uuid().to_string(),
            |path| path.display().to_string(),
        );
        problems.push(format!("it uses {what}, which is missing or damaged"));
    }
    problems.sort();
    problems
}

/// The mistakes in the network objects of a scene, and in what should be part of one.
pub(crate) fn objects(game: &Game, graph: &Graph, root: Handle<Node>) -> Vec<Mistake> {
    let active = active_nodes(graph, root);
    let (mut mistakes, mut covered) = (Vec::new(), fyrox::fxhash::FxHashSet::default());
    for &handle in &active {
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
        ("ObservedTransform", node.has_script::<ObservedTransform>()),
        ("ObservedRigidBody", node.has_script::<ObservedRigidBody>()),
        ("ObservedAnimation", node.has_script::<ObservedAnimation>()),
        ("ObservedFields", node.has_script::<ObservedFields>()),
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
