//! Writes the lab's prefabs and levels, as the editor would save them.

use super::{Actor, Limb, Prop};
use fyrox::{
    asset::{io::FsResourceIo, manager::ResourceManager},
    core::{futures::executor::block_on, log::Log, task::TaskPool},
    engine::{Engine, EngineInitParams, SerializationContext},
    generic_animation::AnimationSignal,
    gui::{
        UserInterface, constructor::new_widget_constructor_container, text::TextBuilder,
        widget::WidgetBuilder,
    },
    resource::model::Model,
    scene::{
        Scene,
        animation::{absm::prelude::*, prelude::*},
        base::BaseBuilder,
        camera::CameraBuilder,
        collider::{ColliderBuilder, ColliderShape},
        dim2,
        graph::Graph,
        joint::{BallJoint, JointBuilder, JointParams},
        mesh::MeshBuilder,
        pivot::PivotBuilder,
        rigidbody::{RigidBodyBuilder, RigidBodyType},
        transform::TransformBuilder,
    },
};
use fyrox_naia::{prelude::*, *};
use std::{
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

/// The X of a sensor 2 m thick, and of a wall's near face. Both reach from -5 to 5 in Y.
pub(crate) const GATE: f32 = -3.0;
pub(crate) const WALL: f32 = -7.0;

pub(crate) fn folder() -> &'static Path {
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

fn write_files(resources: &ResourceManager) {
    let save = |name: &str, mut scene: Scene| {
        let (path, mut visitor) = (format!("data/{name}.rgs"), Visitor::new());
        scene.save("Scene", &mut visitor).unwrap();
        visitor.save_ascii_to_file(&path).unwrap();
        resources.update_or_load_registry();
        Some(block_on(resources.request::<Model>(path)).unwrap())
    };
    let mut actor = Actor::default();
    *actor.puff = save("puff", scene_of(pivot(base("Puff", [0.0; 3]))).0);
    *actor.parcel = save(
        "parcel",
        prop("Parcel", Prediction::Off, Smoothing::Interpolate),
    );
    *actor.dummy = save("dummy", dummy());
    *actor.shot = save(
        "shot",
        prop("Shot", Prediction::Controller, Smoothing::Extrapolate),
    );
    save("ball", single(&actor, false));
    save("disc", single(&actor, true));
    save("cart", jointed(&actor, false));
    save("sled", jointed(&actor, true));
    save("marker", marker(&actor));
    save("dancer", dancer(&actor));
    save("octopus", octopus(&actor));

    let mut manager = NetworkManager::default();
    *manager.prefabs = [&actor.puff, &actor.parcel, &actor.shot, &actor.dummy]
        .map(|prefab| (**prefab).clone())
        .to_vec();
    save("yard", yard(manager.clone()));

    let mut hud = UserInterface::new(Vector2::new(100.0, 100.0));
    TextBuilder::new(WidgetBuilder::new().with_name("Count")).build(&mut hud.build_ctx());
    hud.save(Path::new("data/hud.ui")).unwrap();
    resources.update_or_load_registry();
    *manager.hud = Some(block_on(resources.request("data/hud.ui")).unwrap());
    let (mut stage, root) = level(manager);
    add(
        &mut stage,
        root,
        CameraBuilder::new(base("Camera", [0.0; 3])).build_node(),
    );
    save("stage", stage);
}

fn base(name: &str, position: [f32; 3]) -> BaseBuilder {
    let transform = TransformBuilder::new().with_local_position(position.into());
    BaseBuilder::new()
        .with_name(name)
        .with_local_transform(transform.build())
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

fn subject(actor: &Actor) -> BaseBuilder {
    let mut identity = NetworkIdentity::default();
    (*identity.requestable, *identity.bare_on_server) = (true, true);
    base("Subject", [0.0; 3])
        .with_script(identity)
        .with_script(actor.clone())
}

/// A weightless body, so that it rests wherever it is stopped. `flat` makes it 2D.
fn body(base: BaseBuilder, flat: bool, mass: f32, turns: bool) -> Node {
    let base = base.with_script(ObservedRigidBody::default());
    if flat {
        let body = dim2::rigidbody::RigidBodyBuilder::new(base).with_rotation_locked(!turns);
        return body.with_mass(mass).with_gravity_scale(0.0).build_node();
    }
    let body = RigidBodyBuilder::new(base).with_locked_rotations(!turns);
    body.with_mass(mass).with_gravity_scale(0.0).build_node()
}

fn ball(flat: bool, radius: f32) -> Node {
    let base = base("Skin", [0.0; 3]);
    if flat {
        let shape = dim2::collider::ColliderShape::ball(radius);
        return dim2::collider::ColliderBuilder::new(base)
            .with_shape(shape)
            .build_node();
    }
    ColliderBuilder::new(base)
        .with_shape(ColliderShape::ball(radius))
        .build_node()
}

fn add_hand(scene: &mut Scene, parent: Handle<Node>) {
    // A mesh, so that it is a bare pivot in the set-ups with a dedicated server.
    let hand = MeshBuilder::new(base("Hand", [0.0, 2.0, 0.0])).build_node();
    let hand = add(scene, parent, hand);
    let root = scene.graph.get_root();
    scene.graph[root]
        .try_get_script_mut::<Actor>()
        .unwrap()
        .hand = hand;
}

fn single(actor: &Actor, flat: bool) -> Scene {
    let (mut scene, root) = scene_of(body(subject(actor), flat, 1.0, true));
    add(&mut scene, root, ball(flat, 0.5));
    add_hand(&mut scene, root);
    scene
}

/// A plain root over a body that pulls a light one, 1 m away.
fn jointed(actor: &Actor, flat: bool) -> Scene {
    let (mut scene, root) = scene_of(pivot(subject(actor)));
    let front = add(
        &mut scene,
        root,
        body(base("Front", [0.0; 3]), flat, 100.0, false),
    );
    let back = add(
        &mut scene,
        root,
        body(base("Back", [1.0, 0.0, 0.0]), flat, 0.1, false),
    );
    add(&mut scene, front, ball(flat, 0.5));
    add(&mut scene, back, ball(flat, 0.1));
    add_hand(&mut scene, front);
    let hitch = base("Hitch", [0.5, 0.0, 0.0]);
    let joint = if flat {
        let params = dim2::joint::JointParams::BallJoint(Default::default());
        let joint = dim2::joint::JointBuilder::new(hitch).with_params(params);
        joint
            .with_body1(front.transmute())
            .with_body2(back.transmute())
            .build_node()
    } else {
        let joint =
            JointBuilder::new(hitch).with_params(JointParams::BallJoint(BallJoint::default()));
        joint
            .with_body1(front.transmute())
            .with_body2(back.transmute())
            .build_node()
    };
    add(&mut scene, root, joint);
    scene
}

fn marker(actor: &Actor) -> Scene {
    let root = subject(actor).with_script(ObservedTransform::default());
    let (mut scene, root) = scene_of(pivot(root));
    add_hand(&mut scene, root);
    scene
}

/// A marker with two limbs, whose poses and scales are observed.
fn octopus(actor: &Actor) -> Scene {
    let mut scene = marker(actor);
    let root = scene.graph.get_root();
    for number in [1, 2] {
        let mut observed = ObservedTransform::default();
        *observed.scale = true;
        let limb = base(&format!("Limb {number}"), [number as f32, 0.0, 0.0])
            .with_script(observed)
            .with_script(Limb {
                number,
                raised: false,
            });
        add(&mut scene, root, pivot(limb));
    }
    scene
}

/// A marker with a machine that the rule `down` takes from Idle to Down, and `up` back. Its Wave is no
/// part of the machine: it waits to be enabled, plays once for 0.6 s, and has three signals.
fn dancer(actor: &Actor) -> Scene {
    let mut scene = marker(actor);
    let root = scene.graph.get_root();
    let (mut animations, mut machine) = (AnimationContainer::new(), Machine::new());
    let layer = &mut machine.layers_mut()[0];
    let [idle, down] = ["Idle", "Down"].map(|name| {
        let mut animation = Animation::default();
        animation.set_time_slice(0.0..1.0);
        let pose = layer.add_node(PoseNode::make_play_animation(animations.add(animation)));
        layer.add_state(State::new(name, pose))
    });
    layer.set_entry_state(idle);
    layer.add_transition(Transition::new("Fall", idle, down, 0.1, "down"));
    layer.add_transition(Transition::new("Rise", down, idle, 0.1, "up"));
    machine
        .set_parameter("down", Parameter::Rule(false))
        .set_parameter("up", Parameter::Rule(false))
        .set_parameter("blend", Parameter::Weight(0.0));
    let observed = |name| base(name, [0.0; 3]).with_script(ObservedAnimation::default());
    let player = AnimationPlayerBuilder::new(observed("Poses")).with_animations(animations);
    let player = add(&mut scene, root, player.build_node());
    let machine = AnimationBlendingStateMachineBuilder::new(base("Machine", [0.0; 3]))
        .with_machine(machine)
        .with_animation_player(player.transmute());
    add(&mut scene, root, machine.build_node());

    let (mut animations, mut wave) = (AnimationContainer::new(), Animation::default());
    wave.set_time_slice(0.0..0.6);
    wave.set_loop(false).set_enabled(false);
    for (name, time) in [("first", 0.11), ("second", 0.31), ("third", 0.51)] {
        wave.add_signal(AnimationSignal::new(Uuid::new_v4(), name, time));
    }
    animations.add(wave);
    let player = AnimationPlayerBuilder::new(observed("Wave")).with_animations(animations);
    add(&mut scene, root, player.build_node());
    scene
}

/// Persistent, so that it is there for the rest of a scenario whose level changes.
fn prop(name: &str, prediction: Prediction, smoothing: Smoothing) -> Scene {
    let (mut identity, mut observed) = (NetworkIdentity::default(), ObservedRigidBody::default());
    (*identity.prediction, *identity.persistent) = (prediction, true);
    *identity.owners_may_spawn = true;
    *observed.smoothing = smoothing;
    let root = base(name, [0.0; 3])
        .with_script(identity)
        .with_script(observed)
        .with_script(Prop::default());
    let (mut scene, root) = scene_of(
        RigidBodyBuilder::new(root)
            .with_gravity_scale(0.0)
            .build_node(),
    );
    add(&mut scene, root, ball(false, 0.25));
    scene
}

/// A prop with a hitbox inside its collider.
fn dummy() -> Scene {
    let mut scene = prop("Dummy", Prediction::Off, Smoothing::Interpolate);
    let root = scene.graph.get_root();
    let skin = scene.graph.find_by_name(root, "Skin").unwrap().0;
    scene.graph[skin]
        .as_collider_mut()
        .set_shape(ColliderShape::ball(0.5));
    let bone = add(&mut scene, root, pivot(base("Bone", [0.1, 0.0, 0.0])));
    let heart = ColliderBuilder::new(base("Heart", [0.0; 3]).with_script(Hitbox::default()));
    let heart = heart.with_shape(ColliderShape::ball(0.1));
    add(&mut scene, bone, heart.build_node());
    scene
}

fn level(manager: NetworkManager) -> (Scene, Handle<Node>) {
    let (mut scene, root) = scene_of(pivot(base("Level", [0.0; 3]).with_script(manager)));
    let start = base("Start", [30.0, 40.0, 0.0]).with_script(SpawnPoint::default());
    add(&mut scene, root, pivot(start));
    (scene, root)
}

/// The gate and the wall, in 3D and again in 2D.
fn yard(manager: NetworkManager) -> Scene {
    let (mut scene, root) = level(manager);
    let solid = RigidBodyBuilder::new(base("Scenery", [0.0; 3]));
    let solid = add(
        &mut scene,
        root,
        solid.with_body_type(RigidBodyType::Static).build_node(),
    );
    let flat = dim2::rigidbody::RigidBodyBuilder::new(base("Flat scenery", [0.0; 3]));
    let flat = add(
        &mut scene,
        root,
        flat.with_body_type(RigidBodyType::Static).build_node(),
    );
    for (name, x, sensor) in [("Gate", GATE, true), ("Wall", WALL - 1.0, false)] {
        let collider = ColliderBuilder::new(base(name, [x, 0.0, 0.0]))
            .with_shape(ColliderShape::cuboid(1.0, 5.0, 5.0))
            .with_sensor(sensor);
        add(&mut scene, solid, collider.build_node());
        let collider = dim2::collider::ColliderBuilder::new(base(name, [x, 0.0, 0.0]))
            .with_shape(dim2::collider::ColliderShape::cuboid(1.0, 5.0))
            .with_sensor(sensor);
        add(&mut scene, flat, collider.build_node());
    }
    scene
}
