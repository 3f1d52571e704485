//! Loading a level, and what it offers: its settings, prefabs and placed objects.

use super::{Journal, Stage, World};
use crate::{
    Game, NetError, NetworkIdentity, NetworkManager, Pose, SpawnPoint, check,
    protocol::{Manifest, Origin},
    schema::{self, Schema, object_nodes},
};
use fyrox::{
    asset::{Resource, TypedResourceData, manager::ResourceManager, state::ResourceState},
    core::{pool::Handle, uuid::Uuid},
    graph::SceneGraph,
    gui::UserInterface,
    resource::model::{Model, ModelResource},
    scene::{Scene, camera::Camera, graph::Graph, node::Node, sound::Sound},
};
use std::{collections::BTreeMap, path::Path, rc::Rc};

pub(crate) struct ListedPrefab {
    pub(crate) resource: ModelResource,
    pub(crate) name: String,
    /// `None` for an effect.
    pub(crate) schema: Option<Rc<Schema>>,
}

pub(crate) struct Placed {
    pub(crate) schema: Rc<Schema>,
    pub(crate) nodes: Vec<Handle<Node>>,
    pub(crate) prefab: Option<Uuid>,
}

#[derive(Default)]
pub(crate) struct Level {
    pub(crate) path: String,
    pub(crate) manager: NetworkManager,
    pub(crate) max_rewind_seconds: f32,
    pub(crate) prefabs: Vec<ListedPrefab>,
    pub(crate) player_prefab: Option<u16>,
    pub(crate) placed: BTreeMap<u32, Placed>,
    pub(crate) spawn_points: Vec<Handle<Node>>,
    /// Half the least distance between two spawn points, in metres: how much room the level's
    /// maker gives a player.
    pub(crate) spawn_spacing: f32,
    pub(crate) camera: Handle<Node>,
    pub(crate) manifest: Manifest,
    /// Kept so that the level stays cached, for a quick rejoin.
    _source: Option<ModelResource>,
    resources: Option<ResourceManager>,
}

/// A level on its way from the disk.
pub(crate) struct LevelLoad {
    path: String,
    model: Result<ModelResource, String>,
    resources: ResourceManager,
}

pub(crate) struct LoadedLevel {
    pub(crate) level: Level,
    pub(crate) scene: Scene,
    pub(crate) hud: Option<UserInterface>,
}

impl LevelLoad {
    /// Only a scene in the registry is opened, since a client gets this path from the network.
    pub(crate) fn start(path: String, resources: &ResourceManager) -> Self {
        let registry = resources.state().resource_registry.clone();
        let known = path.ends_with(".rgs") && registry.lock().is_registered(Path::new(&path));
        let model = match known {
            true => Ok(resources.request::<Model>(&path)),
            false => Err(format!(
                "cannot load the level {path:?}: there is no such scene under data/"
            )),
        };
        Self {
            path,
            model,
            resources: resources.clone(),
        }
    }

    pub(crate) fn is_loading(&self) -> bool {
        self.model.as_ref().is_ok_and(|model| model.is_loading())
    }

    /// An `Err` is one line that names the file and the cause.
    pub(crate) fn finish(
        self,
        game: &Game,
        presents: bool,
        journal: &mut Journal,
    ) -> Result<LoadedLevel, String> {
        let (path, model, resources) = (self.path, self.model?, self.resources);
        loaded(&model, &path)?;
        let mut scene = model.data_ref().get_scene().clone();
        let (graph, root) = (&scene.graph, scene.graph.get_root());
        let active = check::active_nodes(graph, root);
        let manager = active
            .iter()
            .find_map(|handle| graph[*handle].try_get_script::<NetworkManager>())
            .cloned();
        let manager = manager.ok_or(format!(
            "the level {path} has no NetworkManager; add one to any of its nodes"
        ))?;
        let mut level = Level {
            max_rewind_seconds: *manager.max_rewind_ms as f32 / 1000.0,
            spawn_points: active
                .iter()
                .copied()
                .filter(|handle| graph[*handle].has_script::<SpawnPoint>())
                .collect(),
            camera: active
                .iter()
                .copied()
                .find(|handle| graph[*handle].cast::<Camera>().is_some())
                .unwrap_or_default(),
            path,
            manager,
            _source: Some(model),
            ..Default::default()
        };
        level.spawn_spacing = spacing(graph, &level.spawn_points);
        level.list_prefabs(game, &resources, journal)?;
        for mistake in check::scene(game, graph, root, &resources) {
            journal.mistake(format!("{}: {mistake}", level.path));
        }
        for &root in active
            .iter()
            .filter(|handle| graph[**handle].has_script::<NetworkIdentity>())
        {
            let prefab = graph[root]
                .resource()
                .filter(|_| graph[root].is_resource_instance_root());
            let name = prefab.as_ref().map_or_else(
                || graph[root].name_owned(),
                |prefab| stem(&resources, prefab),
            );
            let nodes = object_nodes(graph, root);
            let schema = Rc::new(schema::build(game, graph, &nodes, name).0);
            level.placed.insert(
                root.index(),
                Placed {
                    schema,
                    nodes,
                    prefab: prefab.map(|prefab| prefab.resource_uuid()),
                },
            );
        }
        level.manifest = level.describe(game);

        let hud = level.manager.hud.as_ref().map(|hud| {
            loaded(hud, &format!("the interface of {}", level.path))?;
            Ok::<_, String>(presents.then(|| hud.data_ref().clone()))
        });
        let hud = hud.transpose()?.flatten();
        let graph = &mut scene.graph;
        graph
            .linear_iter_mut()
            .for_each(|node| silence(node, presents));
        // They appear when the server says so, and those that it has despawned never do.
        for placed in level.placed.values() {
            graph[placed.nodes[0]].set_enabled(false);
        }
        graph.update_hierarchical_data();
        level.resources = Some(resources);
        Ok(LoadedLevel { level, scene, hud })
    }
}

/// Why a resource cannot be used, in one line.
pub(crate) fn load_error<T: TypedResourceData>(resource: &Resource<T>) -> Option<String> {
    match &resource.header().state {
        ResourceState::Ok { .. } => None,
        ResourceState::LoadError { error, .. } => Some(
            error
                .to_string()
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" "),
        ),
        _ => Some("it is missing".to_owned()),
    }
}

fn loaded<T: TypedResourceData>(resource: &Resource<T>, what: &str) -> Result<(), String> {
    load_error(resource).map_or(Ok(()), |cause| Err(format!("cannot load {what}: {cause}")))
}

fn stem(resources: &ResourceManager, prefab: &ModelResource) -> String {
    let stem = resources
        .resource_path(prefab)
        .and_then(|path| Some(path.file_stem()?.to_string_lossy().into_owned()));
    stem.unwrap_or_else(|| prefab.resource_uuid().to_string())
}

fn spacing(graph: &Graph, points: &[Handle<Node>]) -> f32 {
    let positions: Vec<_> = points
        .iter()
        .map(|point| Pose::world(graph, *point).position)
        .collect();
    let pairs = positions
        .iter()
        .enumerate()
        .flat_map(|(index, a)| positions[..index].iter().map(move |b| (a - b).norm()));
    pairs.fold(f32::MAX, f32::min) / 2.0
}

pub(super) fn silence(node: &mut Node, presents: bool) {
    if !presents && node.cast::<Sound>().is_some() {
        node.set_enabled(false);
    }
}

impl Level {
    fn list_prefabs(
        &mut self,
        game: &Game,
        resources: &ResourceManager,
        journal: &mut Journal,
    ) -> Result<(), String> {
        let listed = self
            .manager
            .prefabs
            .iter()
            .chain([&*self.manager.player_prefab])
            .flatten();
        for resource in listed.take(usize::from(u16::MAX)) {
            if self.prefabs.iter().any(|known| known.resource == *resource) {
                continue;
            }
            let file = resources
                .resource_path(resource)
                .map(|path| path.display().to_string());
            let file = file.unwrap_or_else(|| {
                format!(
                    "a prefab that {} lists ({})",
                    self.path,
                    resource.resource_uuid()
                )
            });
            loaded(resource, &file)?;
            let name = stem(resources, resource);
            let model = resource.data_ref();
            let graph = &model.get_scene().graph;
            for mistake in check::objects(game, graph, graph.get_root()) {
                journal.mistake(format!("{file}: {mistake}"));
            }
            let nodes = object_nodes(graph, graph.get_root());
            let networked = graph[graph.get_root()].has_script::<NetworkIdentity>();
            let schema =
                networked.then(|| Rc::new(schema::build(game, graph, &nodes, name.clone()).0));
            self.prefabs.push(ListedPrefab {
                resource: resource.clone(),
                name,
                schema,
            });
        }
        self.player_prefab = self.prefab_index(&self.manager.player_prefab).ok();
        Ok(())
    }

    fn describe(&self, game: &Game) -> Manifest {
        let scripts = game.scripts.iter().enumerate().map(|(index, kind)| {
            let rpcs = game
                .rpcs
                .iter()
                .filter(|rpc| rpc.script == index)
                .map(|rpc| format!("{:?} RPC {}", rpc.kind, rpc.name));
            (
                format!("script {}", kind.name),
                kind.input
                    .map(|describe| format!("input {}", describe()))
                    .into_iter()
                    .chain(rpcs)
                    .collect(),
            )
        });
        let prefabs = self.prefabs.iter().map(|prefab| {
            (
                format!("prefab {}", prefab.name),
                prefab
                    .schema
                    .as_ref()
                    .map(|schema| schema.description.clone())
                    .unwrap_or_default(),
            )
        });
        // Grouped by shape, so that ten thousand crates are one entry.
        let mut shapes: BTreeMap<&[String], (usize, u32)> = BTreeMap::new();
        for (key, placed) in &self.placed {
            let (count, checksum) = shapes.entry(&placed.schema.description).or_default();
            (*count, *checksum) = (*count + 1, checksum.wrapping_mul(31).wrapping_add(*key));
        }
        let placed = shapes.into_iter().map(|(shape, (count, checksum))| {
            (
                "objects placed in the level".to_owned(),
                [shape, &[format!("{count} of them, checksum {checksum}")]].concat(),
            )
        });
        scripts.chain(prefabs).chain(placed).collect()
    }

    /// The first thing in which the server's level differs from this one.
    pub(crate) fn mismatch(&self, theirs: &Manifest) -> Option<String> {
        fn first_difference<'a, T: PartialEq>(
            a: &'a [T],
            b: &'a [T],
        ) -> Option<(Option<&'a T>, Option<&'a T>)> {
            (0..a.len().max(b.len()))
                .map(|index| (a.get(index), b.get(index)))
                .find(|(a, b)| a != b)
        }
        let quoted =
            |text: Option<&String>| text.map_or("nothing".to_owned(), |text| format!("{text:?}"));
        let (what, ours, theirs) = match first_difference(&self.manifest, theirs)? {
            (Some(ours), Some(theirs)) if ours.0 == theirs.0 => {
                let (a, b) = first_difference(&ours.1, &theirs.1)?;
                (&ours.0, a, b)
            }
            (ours, theirs) => (
                &self.path,
                ours.map(|entry| &entry.0),
                theirs.map(|entry| &entry.0),
            ),
        };
        Some(format!(
            "in {what}, this build has {} where the server has {}",
            quoted(ours),
            quoted(theirs)
        ))
    }

    pub(crate) fn prefab_index(&self, prefab: &Option<ModelResource>) -> Result<u16, NetError> {
        let prefab = prefab.as_ref().ok_or(NetError::NoPrefab)?;
        let index = self
            .prefabs
            .iter()
            .position(|listed| listed.resource == *prefab)
            .map(|index| index as u16);
        index.ok_or_else(|| {
            NetError::UnlistedPrefab(
                self.resources
                    .as_ref()
                    .map(|resources| stem(resources, prefab))
                    .unwrap_or_default(),
            )
        })
    }

    pub(crate) fn spawnable(&self, index: u16) -> Result<Rc<Schema>, NetError> {
        let prefab = self
            .prefabs
            .get(usize::from(index))
            .ok_or(NetError::NoPrefab)?;
        prefab
            .schema
            .clone()
            .ok_or_else(|| NetError::NoIdentity(prefab.name.clone()))
    }

    pub(crate) fn schema(&self, origin: Origin) -> Option<&Rc<Schema>> {
        match origin {
            Origin::Prefab(index) => self.prefabs.get(usize::from(index))?.schema.as_ref(),
            Origin::Placed(key) => Some(&self.placed.get(&key)?.schema),
        }
    }

    /// Where this level lists the prefab of an object from the level before.
    pub(crate) fn origin_for(&self, object: &super::Object) -> Option<Origin> {
        let index = self.prefabs.iter().position(|listed| {
            Some(listed.resource.resource_uuid()) == object.prefab
                && listed
                    .schema
                    .as_ref()
                    .is_some_and(|schema| schema.description == object.schema.description)
        });
        index.map(|index| Origin::Prefab(index as u16))
    }
}

impl World {
    /// Moves into a level. The objects that still exist are copied over from the scene before.
    pub(crate) fn enter(&mut self, level: Level, old: Option<&Scene>, scene: &mut Scene) {
        self.roots.clear();
        self.drawn.clear();
        self.physics = crate::physics::Physics::new(&mut scene.graph);
        self.objects.retain(|id, object| {
            let (Some(old), Some(origin)) = (old.map(|old| &old.graph), level.origin_for(object))
            else {
                return false;
            };
            if old.try_get_node(object.root()).is_err() {
                return false;
            }
            let graph = &mut scene.graph;
            let (root, copies) = old.copy_node(
                object.root(),
                graph,
                false,
                &mut |_, _| true,
                &mut |_, _| {},
                &mut |_, _, _| {},
            );
            let pose = Pose::world(old, object.root());
            object
                .nodes
                .iter_mut()
                .for_each(|node| _ = copies.map(node));
            self.physics.admit(graph, &object.nodes);
            self.physics.place(graph, root, pose);
            for (part, _) in object.schema.poses() {
                let driven = object.is_driven(part.node);
                self.physics.set_driven(object.nodes[part.node], driven);
            }
            object.changed_header |= std::mem::replace(&mut object.header.origin, origin) != origin;
            object.touching.clear();
            self.roots.insert(root, *id);
            true
        });
        self.level = level;
    }
}

impl Stage<'_> {
    /// On the server, brings the level's placed objects to life.
    pub(crate) fn spawn_placed(&mut self) {
        for key in self.world.level.placed.keys().copied().collect::<Vec<_>>() {
            let id = self.world.next_id;
            self.world.next_id = crate::NetId(id.0 + 1);
            if self
                .create(id, crate::protocol::Header::new(Origin::Placed(key)))
                .is_some()
            {
                self.start(id);
                self.world.newborn.push_back(id);
            }
        }
        self.greet_newborn();
    }
}
