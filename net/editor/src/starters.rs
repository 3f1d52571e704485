//! The nodes that Create > Network makes. Each works as it is, and is meant to be changed.

use fyrox::{
    core::{
        algebra::{Matrix4, UnitQuaternion, Vector3},
        color::Color,
        pool::Handle,
    },
    material::{Material, MaterialResource},
    scene::{
        base::BaseBuilder,
        camera::CameraBuilder,
        collider::{ColliderBuilder, ColliderShape},
        graph::Graph,
        light::{BaseLightBuilder, directional::DirectionalLightBuilder},
        mesh::{
            MeshBuilder,
            surface::{SurfaceBuilder, SurfaceData, SurfaceResource},
        },
        node::Node,
        pivot::PivotBuilder,
        rigidbody::{RigidBodyBuilder, RigidBodyType},
        sound::listener::ListenerBuilder,
        transform::TransformBuilder,
    },
};
use fyrox_naia::{
    BasicPlayer, Character, Facing, NetworkIdentity, NetworkManager, ObservedRigidBody, Prediction,
    SpawnPoint,
};

/// In metres.
const GROUND: Vector3<f32> = Vector3::new(40.0, 1.0, 40.0);
const CHARACTER_HEIGHT: f32 = 1.8;
const CHARACTER_RADIUS: f32 = 0.35;

/// Builds under the graph's root, and returns the top node.
pub(crate) type Starter = fn(&mut Graph) -> Handle<Node>;

/// A manager, a camera, a sun, ground and four spawn points.
pub(crate) fn level(graph: &mut Graph) -> Handle<Node> {
    let mut manager = NetworkManager::default();
    *manager.spawn_clearance = 2.0;
    let ears = ListenerBuilder::new(named("Listener")).build(graph);
    let camera = CameraBuilder::new(posed("Camera", [0.0, 9.0, -14.0], 0.55).with_child(ears));
    let sun =
        DirectionalLightBuilder::new(BaseLightBuilder::new(posed("Sun", [0.0, 10.0, 0.0], -0.6)));
    let ground = solid(
        graph,
        at("Ground", [0.0, -GROUND.y / 2.0, 0.0]),
        GROUND,
        Color::opaque(110, 130, 110),
    );
    let mut level = named("Level")
        .with_script(manager)
        .with_child(camera.build(graph))
        .with_child(sun.build(graph))
        .with_child(ground.with_body_type(RigidBodyType::Static).build(graph));
    for x in [1.5, -1.5, 4.5, -4.5] {
        let point = at("Spawn Point", [x, 0.1, 0.0]).with_script(SpawnPoint::default());
        level = level.with_child(PivotBuilder::new(point).build(graph));
    }
    PivotBuilder::new(level).build(graph).to_base()
}

pub(crate) fn spawn_point(graph: &mut Graph) -> Handle<Node> {
    let point = at("Spawn Point", [0.0, 0.1, -4.0]).with_script(SpawnPoint::default());
    PivotBuilder::new(point).build(graph).to_base()
}

/// A crate that players can push.
pub(crate) fn body(graph: &mut Graph) -> Handle<Node> {
    let base = networked(at("Body", [0.0, 0.5, 4.0]));
    let body = solid(
        graph,
        base,
        Vector3::repeat(1.0),
        Color::opaque(220, 160, 70),
    );
    body.with_mass(10.0).build(graph).to_base()
}

/// For a script of the game's to walk. Its origin is at its feet.
pub(crate) fn character(graph: &mut Graph) -> Handle<Node> {
    let (height, radius) = (CHARACTER_HEIGHT, CHARACTER_RADIUS);
    let capsule = ColliderShape::capsule(
        Vector3::y() * radius,
        Vector3::y() * (height - radius),
        radius,
    );
    let capsule = ColliderBuilder::new(named("Capsule"))
        .with_shape(capsule)
        .build(graph);
    let trunk = SurfaceData::make_cylinder(16, radius, height, true, &Matrix4::identity());
    let trunk = mesh(graph, named("Mesh"), trunk, Color::opaque(80, 150, 240));
    let visor = SurfaceData::make_cube(Matrix4::new_nonuniform_scaling(&Vector3::new(
        0.5, 0.2, 0.3,
    )));
    let visor = mesh(
        graph,
        at("Visor", [0.0, height - 0.3, radius]),
        visor,
        Color::WHITE,
    );
    let mut settings = Character::default();
    *settings.facing = Facing::Movement;
    let base = networked(named("Character")).with_script(settings);
    RigidBodyBuilder::new(base.with_child(capsule).with_child(trunk).with_child(visor))
        .with_body_type(RigidBodyType::KinematicPositionBased)
        .build(graph)
        .to_base()
}

/// A character that the keys move.
pub(crate) fn player(graph: &mut Graph) -> Handle<Node> {
    let root = character(graph);
    graph[root].set_name("Player");
    graph[root].add_script(BasicPlayer::default());
    root
}

fn named(name: &str) -> BaseBuilder {
    BaseBuilder::new().with_name(name)
}

fn at(name: &str, position: [f32; 3]) -> BaseBuilder {
    posed(name, position, 0.0)
}

/// `pitch` is in radians, downwards.
fn posed(name: &str, position: [f32; 3], pitch: f32) -> BaseBuilder {
    let transform = TransformBuilder::new()
        .with_local_position(position.into())
        .with_local_rotation(UnitQuaternion::new(Vector3::x() * pitch));
    named(name).with_local_transform(transform.build())
}

fn networked(base: BaseBuilder) -> BaseBuilder {
    let mut identity = NetworkIdentity::default();
    *identity.prediction = Prediction::Nearby;
    base.with_script(identity)
        .with_script(ObservedRigidBody::default())
}

fn solid(
    graph: &mut Graph,
    base: BaseBuilder,
    size: Vector3<f32>,
    color: Color,
) -> RigidBodyBuilder {
    let shape = ColliderShape::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0);
    let collider = ColliderBuilder::new(named("Collider"))
        .with_shape(shape)
        .with_friction(0.5);
    let cube = SurfaceData::make_cube(Matrix4::new_nonuniform_scaling(&size));
    let mesh = mesh(graph, named("Mesh"), cube, color);
    RigidBodyBuilder::new(base.with_child(collider.build(graph)).with_child(mesh))
}

fn mesh(graph: &mut Graph, base: BaseBuilder, data: SurfaceData, color: Color) -> Handle<Node> {
    let mut material = Material::standard();
    material.set_property("diffuseColor", color);
    let surface = SurfaceBuilder::new(SurfaceResource::new_embedded(data));
    let surface = surface
        .with_material(MaterialResource::new_embedded(material))
        .build();
    MeshBuilder::new(base)
        .with_surfaces(vec![surface])
        .build(graph)
        .to_base()
}
