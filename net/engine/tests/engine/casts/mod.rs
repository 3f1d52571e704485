//! Casts: what they find, hitboxes, and shots as the shooter saw them.

mod hitboxes;
mod queries;
mod shots;

use crate::lab::{self, *};
use fyrox::{
    core::math::curve::{Curve, CurveKey, CurveKeyKind},
    generic_animation::track::TrackBinding,
    scene::{
        Scene,
        animation::prelude::*,
        base::BaseBuilder,
        collider::{ColliderBuilder, ColliderShape},
        graph::Graph,
        pivot::PivotBuilder,
        rigidbody::{RigidBodyBuilder, RigidBodyType},
        transform::TransformBuilder,
    },
};
use fyrox_naia::{
    Hitbox, NetworkIdentity, ObservedAnimation, ObservedRigidBody,
    prelude::*,
    testkit::{Kit, KitBuilder, Peer},
};

/// The lab's prefab that these tests replace with a soldier.
const SOLDIER: &str = "post";
const HEAD_RADIUS: f32 = 0.12;
const EYE: Vector3<f32> = Vector3::new(0.0, 0.6, 0.0);

/// Walks and shoots as a test tells its player's machine to.
#[net_script("c0ffee00-0000-4000-8000-0000000000ca")]
struct Soldier {
    /// Along X, in metres per second.
    #[net(local)]
    walk: f32,
    /// The direction of the next shot: in its own space in a seat, and otherwise in the world.
    #[net(local)]
    aim: Option<[f32; 3]>,
    /// For each shot on this machine, the name of the collider that it hit.
    #[net(local)]
    hits: Vec<String>,
    #[net(local)]
    root: Handle<Node>,
}

type Orders = (f32, Option<[f32; 3]>);

#[net_script]
impl NetScript for Soldier {
    fn on_spawn(&mut self, ctx: &mut NetContext) {
        self.root = ctx.root();
    }

    fn input(&mut self, _: &Controls, _: &mut NetContext) -> Orders {
        (self.walk, self.aim.take())
    }

    fn tick(&mut self, &(walk, aim): &Orders, ctx: &mut NetContext) {
        if ctx.controller().is_some() && ctx.carrier().is_none() {
            ctx.set_velocity(Vector3::x() * walk);
        }
        if let Some(aim) = aim.filter(|_| !ctx.is_replaying()) {
            let eye = ctx.pose() * Pose::from(EYE);
            let seat = ctx.carrier().map_or(Default::default(), |_| eye.rotation);
            let shot = Cast::ray(eye.position, seat * Vector3::from(aim), 100.0);
            let hit = first_name(ctx, shot.from_shooter());
            self.hits.push(hit);
        }
    }
}

fn base(name: &str, position: [f32; 3]) -> BaseBuilder {
    let transform = TransformBuilder::new().with_local_position(position.into());
    let base = BaseBuilder::new().with_name(name);
    base.with_local_transform(transform.build())
}

fn add(graph: &mut Graph, parent: Handle<Node>, node: Node) -> Handle<Node> {
    let handle = graph.add_node(node);
    graph.link_nodes(handle, parent);
    handle
}

fn collider(base: BaseBuilder, shape: ColliderShape) -> Node {
    ColliderBuilder::new(base).with_shape(shape).build_node()
}

/// Adds a static body with one collider to a level.
fn add_static(scene: &mut Scene, position: [f32; 3], collider: Node) {
    let body = RigidBodyBuilder::new(base("Static", position));
    let body = body.with_body_type(RigidBodyType::Static).build_node();
    let root = scene.graph.get_root();
    let body = add(&mut scene.graph, root, body);
    add(&mut scene.graph, body, collider);
}

/// A weightless capsule. Inside it a head sways 0.2 m to each side, on a bone of a model that is
/// scaled and turned as imported ones are.
fn soldier(scene: &mut Scene) {
    scene.graph = Graph::default();
    let graph = &mut scene.graph;
    let root = base("Soldier", [0.0; 3])
        .with_script(NetworkIdentity::default())
        .with_script(ObservedRigidBody::default())
        .with_script(Soldier::default());
    let body = RigidBodyBuilder::new(root).with_gravity_scale(0.0);
    let root = graph.add_node(body.build_node());
    let capsule = ColliderShape::capsule_y(0.6, 0.4);
    add(graph, root, collider(base("Capsule", [0.0; 3]), capsule));
    let pivot = |name| PivotBuilder::new(base(name, [0.0; 3])).build_node();
    let model = add(graph, root, pivot("Model"));
    let rig = add(graph, model, pivot("Rig"));
    graph[rig]
        .local_transform_mut()
        .set_scale(Vector3::repeat(0.01))
        .set_pre_rotation(UnitQuaternion::new(
            Vector3::x() * -std::f32::consts::FRAC_PI_2,
        ));
    let neck = add(graph, rig, pivot("Neck"));
    let hitbox = |name, z| base(name, [0.0, 0.0, z]).with_script(Hitbox::default());
    let (head, chest) = (ColliderShape::ball(HEAD_RADIUS), ColliderShape::ball(0.3));
    add(graph, neck, collider(hitbox("Head", 60.0), head));
    add(graph, rig, collider(hitbox("Chest", 0.0), chest));

    let mut keys = TrackDataContainer::new(TrackValueKind::Vector3);
    let sway = [(0.0, -20.0), (0.4, 20.0), (0.8, -20.0)];
    let sway = sway.map(|(time, x)| CurveKey::new(time, x, CurveKeyKind::Linear));
    keys.curves_mut()[0] = Curve::from(sway.to_vec());
    let (mut clips, mut clip) = (AnimationContainer::new(), Animation::default());
    let track = Track::new(keys, ValueBinding::Position);
    clip.add_track_with_binding(TrackBinding::new(neck), track);
    clip.set_time_slice(0.0..0.8);
    clips.add(clip);
    let player = base("Clips", [0.0; 3]).with_script(ObservedAnimation::default());
    let player = AnimationPlayerBuilder::new(player).with_animations(clips);
    add(graph, root, player.build_node());
}

/// The lab, with soldiers.
fn range(edit: impl FnOnce(&mut Scene) + 'static) -> KitBuilder {
    lab_of(lab::game().script::<Soldier>()).edit("data/post.rgs", |scene| {
        soldier(scene);
        edit(scene);
    })
}

/// Empty for a miss.
fn first_name(ctx: &mut NetContext, cast: Cast) -> String {
    let hit = ctx.cast(&cast);
    hit.map_or_else(String::new, |hit| ctx.graph()[hit.collider].name_owned())
}

/// Where a peer's last frame has one of an object's nodes.
fn drawn(peer: &Peer, id: NetId, name: &str) -> Vector3<f32> {
    // A context would put the nodes back where they are simulated.
    let root = peer.script::<Soldier>(id).root;
    let scene = peer.scene();
    let mut handle = child(scene, root, name);
    let mut point = fyrox::core::algebra::Point3::origin();
    while let Ok(node) = scene.graph.try_get_node(handle) {
        point = node.local_transform().matrix().transform_point(&point);
        handle = node.parent();
    }
    point.coords
}

fn vector(x: f32, y: f32, z: f32) -> Vector3<f32> {
    Vector3::new(x, y, z)
}
