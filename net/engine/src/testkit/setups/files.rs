//! Gives a level and a prefab the settings of a set-up, in memory.

use super::{
    notes::Witness,
    setup::{History, Origin, Setup},
};
use crate::{
    api::{
        Interest, NetworkIdentity, NetworkManager, ObservedAnimation, ObservedFields,
        ObservedRigidBody, ObservedTransform, Pose,
    },
    assets::asset_path,
    check,
    script::Game,
};
use fyrox::{
    core::{
        algebra::{UnitQuaternion, Vector3},
        futures::executor::block_on,
    },
    engine::Engine,
    graph::{NodeMapping, SceneGraph},
    resource::model::{Model, ModelResource, ModelResourceExtension},
    scene::{Scene, base::BaseBuilder, pivot::PivotBuilder},
};
use std::rc::Rc;

/// The group moves in X and Y and turns about Z, so that it suits 2D bodies too.
const GROUP_POSITION: Vector3<f32> = Vector3::new(15.0, -7.0, 0.0);
const GROUP_RADIANS: f32 = 0.7;
const GROUP_SCALE: f32 = 2.0;

/// A scene's resource, and its content as loaded.
struct File {
    resource: ModelResource,
    original: Scene,
}

impl File {
    fn load(assets: &Engine, path: &str) -> Self {
        let resource = block_on(assets.resource_manager.request::<Model>(asset_path(path)))
            .unwrap_or_else(|error| panic!("cannot load {path}: {error}"));
        let original = resource.data_ref().get_scene().clone();
        Self { resource, original }
    }

    fn edit(&self, edit: impl FnOnce(&mut Scene)) {
        let mut scene = self.original.clone();
        edit(&mut scene);
        *self.resource.data_ref() = Model::new(NodeMapping::UseHandles, scene);
    }
}

/// A scenario's files, which are read once for all of its set-ups.
pub(super) struct Files {
    assets: Rc<Engine>,
    level: File,
    prefabs: Vec<File>,
}

impl Files {
    pub(super) fn load(assets: Rc<Engine>, level: &str, prefabs: &[String]) -> Self {
        let load_prefab = |path: &String| {
            let file = File::load(&assets, path);
            let graph = &file.original.graph;
            assert!(
                graph[graph.get_root()].has_script::<NetworkIdentity>(),
                "{path} has no NetworkIdentity on its root"
            );
            file
        };
        Self {
            level: File::load(&assets, level),
            prefabs: prefabs.iter().map(load_prefab).collect(),
            assets,
        }
    }

    pub(super) fn assets(&self) -> Rc<Engine> {
        self.assets.clone()
    }

    /// Whether the level lists a prefab whose file has this stem.
    pub(super) fn lists(&self, stem: &str) -> bool {
        let nodes = self.level.original.graph.linear_iter();
        let managers = nodes.filter_map(|node| node.try_get_script::<NetworkManager>());
        let prefabs = managers.flat_map(|it| it.prefabs.iter().chain([&*it.player_prefab]));
        let mut paths = prefabs
            .flatten()
            .filter_map(|it| self.assets.resource_manager.resource_path(it));
        paths.any(|path| path.file_stem().is_some_and(|it| it == stem))
    }

    /// Returns the subject's prefab.
    pub(super) fn set_up(&self, game: &Game, setup: &Setup, start: Pose) -> ModelResource {
        for (index, prefab) in self.prefabs.iter().enumerate() {
            prefab.edit(|scene| {
                if index == setup.prefab {
                    set_up_prefab(scene, game, setup);
                }
            });
        }
        let prefab = &self.prefabs[setup.prefab].resource;
        self.level.edit(|scene| {
            list_prefab(scene, prefab);
            if setup.origin != Origin::Spawned {
                place(scene, prefab, start, setup.origin == Origin::InGroup);
            }
        });
        prefab.clone()
    }
}

fn set_up_prefab(scene: &mut Scene, game: &Game, setup: &Setup) {
    for node in scene.graph.linear_iter_mut() {
        let tagged = check::fields(game, node).iter().any(|field| field.tagged);
        if tagged && !node.has_script::<ObservedFields>() {
            node.add_script(ObservedFields::default());
        }
        if let Some(fields) = node.try_get_script_mut::<ObservedFields>() {
            *fields.delivery = setup.delivery;
        }
        if let Some(animation) = node.try_get_script_mut::<ObservedAnimation>() {
            *animation.delivery = setup.delivery;
        }
        if let Some(transform) = node.try_get_script_mut::<ObservedTransform>() {
            (*transform.delivery, *transform.smoothing) = (setup.delivery, setup.smoothing);
        }
        if let Some(body) = node.try_get_script_mut::<ObservedRigidBody>() {
            (*body.delivery, *body.smoothing) = (setup.delivery, setup.smoothing);
        }
    }
    let root = scene.graph.get_root();
    let root = &mut scene.graph[root];
    root.add_script(Witness::default());
    if let Some(identity) = root.try_get_script_mut::<NetworkIdentity>() {
        (*identity.prediction, *identity.authority) = (setup.prediction, setup.authority);
        *identity.persistent |= setup.history == History::LevelChange;
        *identity.interest = match setup.history {
            History::BackInInterest => Interest::Hook,
            _ => Interest::Everyone,
        };
    }
}

/// The level spawns nothing for its players, since play alone has fewer of them.
fn list_prefab(level: &mut Scene, prefab: &ModelResource) {
    for node in level.graph.linear_iter_mut() {
        if let Some(manager) = node.try_get_script_mut::<NetworkManager>() {
            let listed = (*manager.player_prefab).take().into_iter();
            let listed = listed.chain([prefab.clone()]).map(Some);
            manager.prefabs.extend(listed);
        }
    }
}

fn place(level: &mut Scene, prefab: &ModelResource, mut pose: Pose, in_group: bool) {
    let root = prefab.instantiate(level);
    let graph = &mut level.graph;
    let mut scale = **graph[root].local_transform().scale();
    if in_group {
        let turn = UnitQuaternion::from_scaled_axis(Vector3::z() * GROUP_RADIANS);
        let group = PivotBuilder::new(BaseBuilder::new().with_name("Group")).build_node();
        let group = graph.add_node(group);
        graph[group]
            .local_transform_mut()
            .set_position(GROUP_POSITION)
            .set_rotation(turn)
            .set_scale(Vector3::repeat(GROUP_SCALE));
        graph.link_nodes(root, group);
        pose = Pose::new(GROUP_POSITION, turn).inverse() * pose;
        pose.position /= GROUP_SCALE;
        scale /= GROUP_SCALE;
    }
    graph[root]
        .local_transform_mut()
        .set_position(pose.position)
        .set_rotation(pose.rotation)
        .set_scale(scale);
    graph.update_hierarchical_data();
}
