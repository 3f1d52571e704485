//! Writes the lab's prefabs and levels, as the editor would save them.

use super::{Blob, Director, Probe, Shot};
use fyrox::{
    asset::{io::FsResourceIo, manager::ResourceManager},
    core::{futures::executor::block_on, log::Log, task::TaskPool},
    engine::{Engine, EngineInitParams, SerializationContext},
    gui::constructor::new_widget_constructor_container,
    resource::model::{Model, ModelResource, ModelResourceExtension},
    scene::{
        Scene,
        animation::{absm::prelude::*, prelude::*},
        base::BaseBuilder,
        collider::{ColliderBuilder, ColliderShape},
        dim2,
        graph::Graph,
        joint::{BallJoint, JointBuilder, JointParams},
        pivot::PivotBuilder,
        rigidbody::{RigidBodyBuilder, RigidBodyType},
        sound::SoundBuilder,
        transform::TransformBuilder,
    },
};
use fyrox_naia::{prelude::*, *};
use std::{
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

pub(super) fn folder() -> &'static Path {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    FOLDER.get_or_init(|| {
        // Beside the program, so that it goes with the build folder.
        let folder = std::env::current_exe().unwrap().with_extension("lab");
        let _ = std::fs::remove_dir_all(&folder);
        std::fs::create_dir_all(folder.join("data")).unwrap();
        std::env::set_current_dir(&folder).unwrap();
        Log::set_log_info(false);
        write_files(&engine().resource_manager);
        folder
    })
}

fn engine() -> Engine {
    let tasks = Arc::new(TaskPool::new());
    let mut engine = Engine::new(EngineInitParams {
        graphics_context_params: Default::default(),
        resource_manager: ResourceManager::new(Arc::new(FsResourceIo), tasks.clone()),
        serialization_context: Arc::new(SerializationContext::new()),
        widget_constructors: Arc::new(new_widget_constructor_container()),
        dyn_type_constructors: Default::default(),
        task_pool: tasks,
    })
    .unwrap();
    engine.add_plugin(NetworkPlugin::new(super::game()));
    engine
}

fn base(name: &str, position: [f32; 3]) -> BaseBuilder {
    let transform = TransformBuilder::new()
        .with_local_position(position.into())
        .build();
    BaseBuilder::new()
        .with_name(name)
        .with_local_transform(transform)
}

fn object(name: &str) -> BaseBuilder {
    base(name, [0.0; 3]).with_script(NetworkIdentity::default())
}

fn pivot(base: BaseBuilder) -> Node {
    PivotBuilder::new(base).build_node()
}

fn scene_of(root: Node) -> (Scene, Handle<Node>) {
    let mut scene = Scene::new();
    scene.set_skybox(None);
    scene.graph = Graph::default();
    let root = scene.graph.add_node(root);
    (scene, root)
}

fn add(scene: &mut Scene, parent: Handle<Node>, node: Node) -> Handle<Node> {
    let handle = scene.graph.add_node(node);
    scene.graph.link_nodes(handle, parent);
    handle
}

fn add_box(scene: &mut Scene, body: Handle<Node>, half: [f32; 3]) {
    let shape = ColliderShape::cuboid(half[0], half[1], half[2]);
    add(
        scene,
        body,
        ColliderBuilder::new(base("Collider", [0.0; 3]))
            .with_shape(shape)
            .with_friction(0.5)
            .build_node(),
    );
}

/// Adds an empty node to a scene's root.
pub(crate) fn add_node(scene: &mut Scene, name: &str, position: [f32; 3]) -> Handle<Node> {
    add(scene, scene.graph.get_root(), pivot(base(name, position)))
}

/// Adds a static cube of 2 m, whose collider has this name.
pub(crate) fn add_scenery(scene: &mut Scene, name: &str, position: [f32; 3], sensor: bool) {
    let body =
        RigidBodyBuilder::new(base("Scenery", position)).with_body_type(RigidBodyType::Static);
    let body = add(scene, scene.graph.get_root(), body.build_node());
    let collider = ColliderBuilder::new(base(name, [0.0; 3]))
        .with_shape(ColliderShape::cuboid(1.0, 1.0, 1.0))
        .with_sensor(sensor);
    add(scene, body, collider.build_node());
}

fn body(base: BaseBuilder) -> RigidBodyBuilder {
    RigidBodyBuilder::new(base.with_script(ObservedRigidBody::default()))
}

fn write_files(resources: &ResourceManager) {
    let save = |name: &str, mut scene: Scene| {
        let (path, mut visitor) = (format!("data/{name}.rgs"), Visitor::new());
        scene.save("Scene", &mut visitor).unwrap();
        visitor.save_ascii_to_file(&path).unwrap();
        resources.update_or_load_registry();
        Some(block_on(resources.request::<Model>(path)).unwrap())
    };
    let puff = save(
        "puff",
        scene_of(SoundBuilder::new(base("Puff", [0.0; 3])).build_node()).0,
    );
    let shot = save("shot", shot());
    let mut probe = Probe::default();
    (*probe.shot, *probe.puff) = (shot.clone(), puff.clone());
    let thing = save("thing", thing(probe.clone()));
    let mut prefabs = vec![
        puff,
        shot,
        thing.clone(),
        save("brick", brick(probe.clone())),
    ];
    prefabs.extend([
        save("disc", disc()),
        save("dancer", dancer()),
        save("cart", cart(probe)),
    ]);
    prefabs.push(save(
        "post",
        scene_of(pivot(object("Post").with_script(Probe::default()))).0,
    ));
    save("stray", scene_of(pivot(object("Stray"))).0);
    save("lab", level(&prefabs, &thing, 2));
    save("annex", level(&prefabs, &thing, 1));
}

fn thing(probe: Probe) -> Scene {
    let (mut transform, mut fields) = (ObservedTransform::default(), ObservedFields::default());
    *transform.scale = true;
    fields.fields.push(PickedField::new("Probe.picked"));
    let root = object("Thing")
        .with_script(transform)
        .with_script(fields)
        .with_script(probe)
        .with_script(Blob::default());
    let (mut scene, root) = scene_of(pivot(root));
    add(
        &mut scene,
        root,
        pivot(base("Turret", [0.0, 2.0, 0.0]).with_script(ObservedTransform::default())),
    );
    scene
}

fn brick(probe: Probe) -> Scene {
    let (mut scene, root) = scene_of(
        body(object("Brick").with_script(probe))
            .with_locked_rotations(true)
            .build_node(),
    );
    add_box(&mut scene, root, [0.5; 3]);
    add(&mut scene, root, pivot(base("Visual", [0.0; 3])));
    scene
}

fn shot() -> Scene {
    let (mut identity, mut observed) = (NetworkIdentity::default(), ObservedRigidBody::default());
    (*identity.prediction, *observed.smoothing) = (Prediction::Controller, Smoothing::Extrapolate);
    let root = base("Shot", [0.0; 3])
        .with_script(identity)
        .with_script(observed)
        .with_script(Shot {});
    let (mut scene, root) = scene_of(
        RigidBodyBuilder::new(root)
            .with_gravity_scale(0.0)
            .build_node(),
    );
    add_box(&mut scene, root, [0.25; 3]);
    scene
}

fn disc() -> Scene {
    let root = object("Disc").with_script(ObservedRigidBody::default());
    let (mut scene, root) = scene_of(
        dim2::rigidbody::RigidBodyBuilder::new(root)
            .with_gravity_scale(0.0)
            .build_node(),
    );
    add(
        &mut scene,
        root,
        dim2::collider::ColliderBuilder::new(base("Collider", [0.0; 3])).build_node(),
    );
    scene
}

fn dancer() -> Scene {
    let (mut scene, root) = scene_of(pivot(object("Dancer")));
    let (mut animations, mut animation) = (AnimationContainer::new(), Animation::default());
    animation.set_time_slice(0.0..1.0);
    let dance = animations.add(animation);
    let player = base("Player", [0.0; 3]).with_script(ObservedAnimation::default());
    let player = add(
        &mut scene,
        root,
        AnimationPlayerBuilder::new(player)
            .with_animations(animations)
            .build_node(),
    );
    let mut machine = Machine::new();
    let layer = &mut machine.layers_mut()[0];
    let pose = layer.add_node(PoseNode::make_play_animation(dance));
    layer.add_state(State::new("Dance", pose));
    machine
        .set_parameter("blend", Parameter::Weight(0.0))
        .set_parameter("jump", Parameter::Rule(false));
    let machine =
        AnimationBlendingStateMachineBuilder::new(base("Machine", [0.0; 3])).with_machine(machine);
    add(
        &mut scene,
        root,
        machine
            .with_animation_player(player.transmute())
            .build_node(),
    );
    scene
}

/// Two bricks, 2 m apart, with a joint half-way. The front one is steered.
fn cart(probe: Probe) -> Scene {
    let (mut scene, root) = scene_of(pivot(object("Cart")));
    let [front, back] = [("Front", 1.0), ("Back", -1.0)].map(|(name, x)| {
        let part = add(
            &mut scene,
            root,
            body(base(name, [x, 0.0, 0.0])).build_node(),
        );
        add_box(&mut scene, part, [0.5; 3]);
        part
    });
    scene.graph[front].add_script(probe);
    let joint = JointBuilder::new(base("Hitch", [-1.0, 0.0, 0.0]))
        .with_params(JointParams::BallJoint(BallJoint::default()));
    add(
        &mut scene,
        front,
        joint
            .with_body1(front.transmute())
            .with_body2(back.transmute())
            .build_node(),
    );
    scene
}

fn level(prefabs: &[Option<ModelResource>], thing: &Option<ModelResource>, placed: usize) -> Scene {
    let mut manager = NetworkManager::default();
    (*manager.prefabs, *manager.player_prefab) = (prefabs.to_vec(), thing.clone());
    let (mut scene, root) = scene_of(pivot(base("Level", [0.0; 3]).with_script(manager)));
    add(
        &mut scene,
        root,
        pivot(object("Director").with_script(Director::default())),
    );
    let ground = RigidBodyBuilder::new(base("Ground", [0.0, -1.0, 0.0]))
        .with_body_type(RigidBodyType::Static);
    let ground = add(&mut scene, root, ground.build_node());
    add_box(&mut scene, ground, [500.0, 1.0, 500.0]);
    for z in [100.0, 140.0, 180.0, 220.0] {
        add(
            &mut scene,
            root,
            pivot(base("Start", [0.0, 0.0, z]).with_script(SpawnPoint::default())),
        );
    }
    // One more, which is disabled.
    for index in 0..=placed {
        let position = Vector3::new(10.0 * index as f32, 0.0, -50.0);
        let instance = thing.as_ref().unwrap().instantiate(&mut scene);
        scene.graph[instance]
            .local_transform_mut()
            .set_position(position);
        scene.graph[instance].set_enabled(index < placed);
    }
    scene
}
