//! Exact physics. This file builds the bodies that its tests share, and measures them in rapier.

mod bare_fyrox;
mod joints;
mod rotations;
mod sleeping;

use crate::lab;
use fyrox::scene::{
    Scene,
    base::BaseBuilder,
    collider::{BitMask, ColliderBuilder, ColliderShape, InteractionGroups},
    dim2,
    graph::{Graph, physics::RayCastOptions},
    pivot::PivotBuilder,
    rigidbody::{RigidBodyBuilder, RigidBodyType},
    transform::TransformBuilder,
};
use fyrox_naia::{
    NetworkIdentity, NetworkManager, ObservedRigidBody, Prediction, prelude::*, testkit::KitBuilder,
};
use std::f32::consts::PI;

const TOLERANCE_DEGREES: f32 = 0.05;
/// How far from its body's origin a marker is, along X and along Y.
const MARKER_METRES: f32 = 10.0;
const MARKER_RADIUS: f32 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Space {
    Solid,
    Flat,
}

const SPACES: [Space; 2] = [Space::Solid, Space::Flat];

/// The lab with no players' objects, and with this in place of the prefab `post`.
fn lab_with(prefab: impl FnOnce(&mut Graph) + 'static) -> KitBuilder {
    let no_players = || lab::root(|manager: &mut NetworkManager| *manager.player_prefab = None);
    lab::lab()
        .edit("data/post.rgs", |scene: &mut Scene| {
            scene.graph = Graph::default();
            prefab(&mut scene.graph);
        })
        .edit("data/lab.rgs", no_players())
        .edit("data/annex.rgs", no_players())
}

fn base(name: &str, pose: impl Into<Pose>) -> BaseBuilder {
    let pose = pose.into();
    let transform = TransformBuilder::new()
        .with_local_position(pose.position)
        .with_local_rotation(pose.rotation)
        .build();
    BaseBuilder::new()
        .with_name(name)
        .with_local_transform(transform)
}

/// With no parent, it goes under the root, or becomes the root of an empty graph.
fn add(graph: &mut Graph, parent: Handle<Node>, node: Node) -> Handle<Node> {
    let handle = graph.add_node(node);
    if parent.is_some() {
        graph.link_nodes(handle, parent);
    }
    handle
}

fn pivot(base: BaseBuilder) -> Node {
    PivotBuilder::new(base).build_node()
}

fn identity(prediction: Prediction) -> NetworkIdentity {
    let mut identity = NetworkIdentity::default();
    *identity.prediction = prediction;
    *identity.persistent = true;
    identity
}

/// Sent finely enough that the wire's rounding is well within the tolerance.
fn observed() -> ObservedRigidBody {
    let mut observed = ObservedRigidBody::default();
    *observed.rotation_precision = 0.01;
    observed
}

fn body(space: Space, base: BaseBuilder, body_type: RigidBodyType, gravity: f32) -> Node {
    match space {
        Space::Solid => RigidBodyBuilder::new(base)
            .with_body_type(body_type)
            .with_gravity_scale(gravity)
            .build_node(),
        Space::Flat => dim2::rigidbody::RigidBodyBuilder::new(base)
            .with_body_type(body_type)
            .with_gravity_scale(gravity)
            .build_node(),
    }
}

/// A cube or a square of 1 m.
fn block(space: Space) -> Node {
    let base = BaseBuilder::new();
    match space {
        Space::Solid => ColliderBuilder::new(base)
            .with_shape(ColliderShape::cuboid(0.5, 0.5, 0.5))
            .with_friction(0.5)
            .build_node(),
        Space::Flat => dim2::collider::ColliderBuilder::new(base)
            .with_shape(dim2::collider::ColliderShape::cuboid(0.5, 0.5))
            .with_friction(0.5)
            .build_node(),
    }
}

/// Adds a weightless body with a block, and two markers by which casts can tell how rapier has it.
fn add_marked(
    graph: &mut Graph,
    parent: Handle<Node>,
    space: Space,
    base: BaseBuilder,
    body_type: RigidBodyType,
) -> Handle<Node> {
    let handle = add(graph, parent, body(space, base, body_type, 0.0));
    add(graph, handle, block(space));
    for axis in [Vector3::x(), Vector3::y()] {
        let base = self::base("Marker", axis * MARKER_METRES);
        let marker = match space {
            Space::Solid => ColliderBuilder::new(base)
                .with_shape(ColliderShape::ball(MARKER_RADIUS))
                .with_density(Some(0.0))
                .with_sensor(true)
                .build_node(),
            Space::Flat => dim2::collider::ColliderBuilder::new(base)
                .with_shape(dim2::collider::ColliderShape::ball(MARKER_RADIUS))
                .with_density(Some(0.0))
                .with_sensor(true)
                .build_node(),
        };
        add(graph, handle, marker);
    }
    handle
}

/// How far a ray of 1 m goes.
fn ray(graph: &Graph, space: Space, from: Vector3<f32>, along: Vector3<f32>) -> Option<f32> {
    let groups = InteractionGroups::new(BitMask(u32::MAX), BitMask(u32::MAX));
    if space == Space::Flat {
        let mut hits = Vec::new();
        let options = dim2::physics::RayCastOptions {
            ray_origin: from.xy().into(),
            ray_direction: along.xy(),
            max_len: 1.0,
            groups,
            sort_results: true,
        };
        graph.physics2d.cast_ray(options, &mut hits);
        return hits.first().map(|hit| hit.toi);
    }
    let mut hits = Vec::new();
    let options = RayCastOptions {
        ray_origin: from.into(),
        ray_direction: along,
        max_len: 1.0,
        groups,
        sort_results: true,
    };
    graph.physics.cast_ray(options, &mut hits);
    hits.first().map(|hit| hit.toi)
}

/// Whether rapier has a marked body at this pose, within the tolerance.
fn rapier_has(graph: &Graph, space: Space, pose: Pose) -> bool {
    let slack = MARKER_METRES * TOLERANCE_DEGREES.to_radians();
    let axes = [Vector3::x(), Vector3::y(), Vector3::z()];
    let directions = &axes[..if space == Space::Flat { 2 } else { 3 }];
    axes[..2].iter().all(|axis| {
        let centre = pose.position + pose.rotation * (axis * MARKER_METRES);
        directions.iter().all(|along| {
            ray(graph, space, centre - along * 0.5, *along)
                .is_some_and(|metres| (metres + MARKER_RADIUS - 0.5).abs() < slack)
        })
    })
}

fn degrees(a: UnitQuaternion<f32>, b: UnitQuaternion<f32>) -> f32 {
    (2.0 * (a * b.inverse()).imag().norm().min(1.0).asin()).to_degrees()
}

#[track_caller]
fn assert_pose(found: Pose, wanted: Pose, what: &str) {
    let (metres, degrees) = (
        (found.position - wanted.position).norm(),
        degrees(found.rotation, wanted.rotation),
    );
    assert!(
        metres < 0.005 && degrees < TOLERANCE_DEGREES,
        "{what}: {metres} m and {degrees} degrees from {wanted:?}"
    );
}

/// Two in five are half turns, and as many are within 0.1 to 0.000001 radians of one.
fn hard_rotation(random: &mut fastrand::Rng, space: Space) -> UnitQuaternion<f32> {
    let mut axis = Vector3::from_fn(|_, _| random.f32() - 0.5).normalize();
    if random.u8(..3) == 0 {
        axis = Vector3::ith(random.usize(..3), 1.0);
    }
    if space == Space::Flat {
        axis = Vector3::z();
    }
    let angle = match random.u8(..5) {
        0 | 1 => PI,
        2 | 3 => PI - 0.1f32.powf(1.0 + 5.0 * random.f32()),
        _ => PI * random.f32(),
    };
    let sign = if random.bool() { 1.0 } else { -1.0 };
    UnitQuaternion::new(axis * angle * sign)
}

fn named(graph: &Graph, name: &str) -> Handle<Node> {
    graph.find_by_name_from_root(name).unwrap().0
}
