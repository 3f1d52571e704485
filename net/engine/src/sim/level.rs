//! What a level offers: its settings, prefabs, placed objects and spawn points.

use super::{bare, data_files::DataFiles, manifest, object::Object, spawn_points::SpawnPoints};
use crate::{
    api::{Chat, NetError, NetworkIdentity, NetworkManager},
    assets::{asset_path, load_error},
    protocol::{Manifest, Origin},
    schema::{Catalog, Schema, active_nodes, build::build, object_nodes},
};
use fyrox::{
    asset::manager::ResourceManager,
    core::{pool::Handle, uuid::Uuid},
    fxhash::{FxHashMap, FxHashSet},
    graph::SceneGraph,
    resource::model::ModelResource,
    scene::{camera::Camera, graph::Graph, node::Node, sound::Sound},
};
use fyrox_naia_core::feed;
use std::{collections::BTreeMap, rc::Rc};

struct ListedPrefab {
    resource: ModelResource,
    /// Its file's path, and that path's stem.
    file: String,
    name: String,
    /// `None` for an effect.
    schema: Option<Rc<Schema>>,
    /// On a dedicated server, what is instantiated in its place.
    bare: Option<ModelResource>,
}

struct Placed {
    schema: Rc<Schema>,
    nodes: Vec<Handle<Node>>,
    prefab: Option<Uuid>,
    marks: feed::Placed,
}

#[derive(Default)]
pub(crate) struct Level {
    path: String,
    manager: NetworkManager,
    chat: Option<Chat>,
    prefabs: Vec<ListedPrefab>,
    /// By the pool index of their roots.
    placed: BTreeMap<u32, Placed>,
    spawn_points: SpawnPoints,
    camera: Handle<Node>,
    manifest: Manifest,
    data: DataFiles,
    /// Its file is held so that it stays cached, for a quick rejoin.
    source: Option<(ModelResource, ResourceManager)>,
}

impl Level {
    /// Reads a copy of the level's scene. An `Err` is one line that names the file and the cause.
    pub(crate) fn new(
        catalog: &Catalog,
        path: String,
        source: ModelResource,
        graph: &Graph,
        resources: &ResourceManager,
    ) -> Result<Self, String> {
        let active = active_nodes(graph, graph.get_root());
        let manager = active
            .iter()
            .find_map(|node| graph[*node].try_get_script::<NetworkManager>());
        let Some(manager) = manager.cloned() else {
            return Err(format!(
                "the level {path} has no NetworkManager; add one to any enabled node"
            ));
        };
        let prefabs = list_prefabs(catalog, &path, &manager, resources)?;
        let roots = active
            .iter()
            .filter(|node| graph[**node].has_script::<NetworkIdentity>());
        let placed: BTreeMap<_, _> = with_marks(graph, roots.copied())
            .map(|(root, marks)| {
                (
                    root.index(),
                    read_placed(catalog, graph, root, marks, resources),
                )
            })
            .collect();
        let camera = active
            .iter()
            .find(|node| graph[**node].cast::<Camera>().is_some());
        let spawnable = prefabs.iter().filter(|prefab| prefab.schema.is_some());
        let spawnable: Vec<_> = spawnable
            .map(|prefab| (prefab.resource.clone(), prefab.file.clone()))
            .collect();
        Ok(Self {
            data: DataFiles::new(catalog, &path, graph, &spawnable),
            manifest: manifest::describe(
                catalog,
                prefabs
                    .iter()
                    .map(|prefab| (prefab.name.as_str(), prefab.schema.as_deref())),
                placed.iter().map(|(key, placed)| (*key, &*placed.schema)),
            ),
            spawn_points: SpawnPoints::new(graph, &active, *manager.spawn_clearance),
            chat: active
                .iter()
                .find_map(|node| graph[*node].try_get_script::<Chat>().cloned()),
            camera: camera.copied().unwrap_or_default(),
            source: Some((source, resources.clone())),
            path,
            manager,
            prefabs,
            placed,
        })
    }

    /// Readies the scene. Placed objects appear when the server says so, and those that it has
    /// despawned never do.
    pub(crate) fn prepare(&self, graph: &mut Graph, presents: bool) {
        for node in graph.linear_iter_mut() {
            silence(node, presents);
        }
        for placed in self.placed.values() {
            graph[placed.nodes[0]].set_enabled(false);
        }
        graph.update_hierarchical_data();
    }

    /// For a dedicated server: takes the looks from the objects that can do without.
    pub(crate) fn strip(&mut self, graph: &mut Graph) {
        let can_be_bare = |schema: &Schema| *schema.identity.bare_on_server;
        for prefab in &mut self.prefabs {
            if prefab.schema.as_deref().is_some_and(can_be_bare) {
                prefab.bare = Some(bare::prefab(&prefab.resource));
            }
        }
        let placed = self.placed.values().filter(|it| can_be_bare(&it.schema));
        bare::strip(graph, placed.flat_map(|it| it.nodes.iter().copied()));
    }

    /// Empty when there is no level.
    pub(crate) fn path(&self) -> &str {
        &self.path
    }

    pub(crate) fn manager(&self) -> &NetworkManager {
        &self.manager
    }

    pub(crate) fn chat(&self) -> Option<&Chat> {
        self.chat.as_ref()
    }

    pub(crate) fn max_rewind_seconds(&self) -> f32 {
        match *self.manager.max_rewind_ms {
            0 => 0.0,
            most => most.saturating_add(*self.manager.rewind_margin_ms) as f32 / 1000.0,
        }
    }

    pub(crate) fn spawn_points(&self) -> &SpawnPoints {
        &self.spawn_points
    }

    pub(crate) fn camera(&self) -> Handle<Node> {
        self.camera
    }

    pub(crate) fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    pub(crate) fn data(&self) -> &DataFiles {
        &self.data
    }

    /// The first thing in which the server's level differs from this one.
    pub(crate) fn mismatch(&self, theirs: &Manifest) -> Option<String> {
        manifest::mismatch(&self.path, &self.manifest, theirs)
    }

    /// Each listed prefab, with the path of its file.
    pub(crate) fn prefabs(&self) -> impl Iterator<Item = (&str, &ModelResource)> {
        self.prefabs
            .iter()
            .map(|prefab| (prefab.file.as_str(), &prefab.resource))
    }

    /// Of every network prefab and placed object.
    pub(crate) fn schemas(&self) -> impl Iterator<Item = &Schema> {
        let listed = self
            .prefabs
            .iter()
            .filter_map(|prefab| prefab.schema.as_deref());
        listed.chain(self.placed.values().map(|placed| &*placed.schema))
    }

    pub(crate) fn prefab(&self, index: u16) -> Option<&ModelResource> {
        Some(&self.prefabs.get(usize::from(index))?.resource)
    }

    pub(super) fn bare_prefab(&self, index: u16) -> Option<&ModelResource> {
        self.prefabs.get(usize::from(index))?.bare.as_ref()
    }

    /// The path of a listed prefab.
    pub(crate) fn file(&self, origin: Origin) -> Option<&str> {
        match origin {
            Origin::Prefab(index) => Some(&self.prefabs.get(usize::from(index))?.file),
            Origin::Placed(_) => None,
        }
    }

    /// The listed prefab at a path, or else one whose file has the same name.
    pub(crate) fn prefab_at(&self, path: &str) -> Option<u16> {
        let files = || self.prefabs.iter().map(|listed| asset_path(&listed.file));
        let is_namesake = |file: String| file.rsplit('/').next() == path.rsplit('/').next();
        let index = files().position(|file| file == path);
        Some(index.or_else(|| files().position(is_namesake))? as u16)
    }

    pub(crate) fn player_prefab(&self) -> Option<u16> {
        self.prefab_index(&self.manager.player_prefab).ok()
    }

    pub(crate) fn prefab_index(&self, prefab: &Option<ModelResource>) -> Result<u16, NetError> {
        let prefab = prefab.as_ref().ok_or(NetError::NoPrefab)?;
        if let Some(index) = self
            .prefabs
            .iter()
            .position(|listed| listed.resource == *prefab)
        {
            return Ok(index as u16);
        }
        let name = self
            .source
            .as_ref()
            .map(|(_, resources)| stem(resources, prefab));
        Err(NetError::UnlistedPrefab(name.unwrap_or_default()))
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

    pub(crate) fn placed_keys(&self) -> Vec<u32> {
        self.placed.keys().copied().collect()
    }

    /// A placed object's nodes, and the prefab that it is an instance of.
    pub(super) fn placed(&self, key: u32) -> Option<(&[Handle<Node>], Option<Uuid>)> {
        let placed = self.placed.get(&key)?;
        Some((&placed.nodes, placed.prefab))
    }

    /// What a recording knows a placed object by.
    pub(crate) fn marks(&self, key: u32) -> Option<feed::Placed> {
        Some(self.placed.get(&key)?.marks)
    }

    pub(crate) fn schema(&self, origin: Origin) -> Option<&Rc<Schema>> {
        match origin {
            Origin::Prefab(index) => self.prefabs.get(usize::from(index))?.schema.as_ref(),
            Origin::Placed(key) => Some(&self.placed.get(&key)?.schema),
        }
    }

    /// Where this level lists the prefab of an object from the level before.
    pub(crate) fn origin_for(&self, object: &Object) -> Option<Origin> {
        let index = self.prefabs.iter().position(|listed| {
            let description = listed.schema.as_ref().map(|schema| &schema.description);
            Some(listed.resource.resource_uuid()) == object.prefab()
                && description == Some(&object.schema().description)
        });
        index.map(|index| Origin::Prefab(index as u16))
    }
}

fn list_prefabs(
    catalog: &Catalog,
    level: &str,
    manager: &NetworkManager,
    resources: &ResourceManager,
) -> Result<Vec<ListedPrefab>, String> {
    let mut prefabs: Vec<ListedPrefab> = Vec::new();
    let listed = manager
        .prefabs
        .iter()
        .chain([&*manager.player_prefab])
        .flatten();
    for resource in listed.take(usize::from(u16::MAX)) {
        if prefabs.iter().any(|known| known.resource == *resource) {
            continue;
        }
        let file = match resources.resource_path(resource) {
            Some(path) => path.display().to_string(),
            None => format!("a prefab that {level} lists ({})", resource.resource_uuid()),
        };
        if let Some(cause) = load_error(resource) {
            return Err(format!("cannot load {file}: {cause}"));
        }
        let name = stem(resources, resource);
        let model = resource.data_ref();
        let graph = &model.get_scene().graph;
        let nodes = object_nodes(graph, graph.get_root());
        let networked = graph[graph.get_root()].has_script::<NetworkIdentity>();
        let schema = networked.then(|| Rc::new(build(catalog, graph, &nodes, name.clone()).0));
        prefabs.push(ListedPrefab {
            resource: resource.clone(),
            file,
            name,
            schema,
            bare: None,
        });
    }
    Ok(prefabs)
}

fn read_placed(
    catalog: &Catalog,
    graph: &Graph,
    root: Handle<Node>,
    marks: feed::Placed,
    resources: &ResourceManager,
) -> Placed {
    let node = &graph[root];
    let prefab = node.resource().filter(|_| node.is_resource_instance_root());
    let name = prefab
        .as_ref()
        .map_or_else(|| node.name_owned(), |prefab| stem(resources, prefab));
    let nodes = object_nodes(graph, root);
    Placed {
        schema: Rc::new(build(catalog, graph, &nodes, name).0),
        nodes,
        prefab: prefab.map(|prefab| prefab.resource_uuid()),
        marks,
    }
}

fn with_marks(
    graph: &Graph,
    roots: impl Iterator<Item = Handle<Node>>,
) -> impl Iterator<Item = (Handle<Node>, feed::Placed)> {
    let (mut ids, mut names) = (FxHashSet::default(), FxHashMap::<&str, usize>::default());
    roots.map(move |root| {
        let (name, mut id) = (
            graph[root].name(),
            graph[root].instance_id().0.as_u128() as u64,
        );
        // A node that was cloned in code has its original's id.
        while !ids.insert(id) {
            id = id.wrapping_add(1);
        }
        let count = names.entry(name).or_default();
        *count += 1;
        (root, feed::Placed::new(id, name, *count - 1))
    })
}

fn stem(resources: &ResourceManager, prefab: &ModelResource) -> String {
    let stem = resources
        .resource_path(prefab)
        .and_then(|path| Some(path.file_stem()?.to_string_lossy().into_owned()));
    stem.unwrap_or_else(|| prefab.resource_uuid().to_string())
}

/// Switches a sound off on a peer that shows nothing.
pub(super) fn silence(node: &mut Node, presents: bool) {
    match node.cast_mut::<Sound>().filter(|_| !presents) {
        Some(sound) if sound.children().is_empty() => _ = sound.set_enabled(false),
        // Disabling it would disable its children, which may be colliders.
        Some(sound) => sound.stop(),
        None => {}
    }
}
