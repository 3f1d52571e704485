//! Things that touch: `Prediction::Nearby`, platforms and predicted boarding. The lab's `brick` becomes
//! a dodgem, and its `post` a deck.

mod boarding;
mod neighbours;
mod platforms;

use crate::lab::*;
use fyrox::scene::{
    Scene,
    base::BaseBuilder,
    collider::{ColliderBuilder, ColliderShape},
    graph::Graph,
    rigidbody::{RigidBodyBuilder, RigidBodyType},
};
use fyrox_naia::{
    Authority, NetworkIdentity, NetworkManager, ObservedRigidBody, Prediction,
    prelude::*,
    testkit::{Kit, KitBuilder},
};

/// In metres per second.
const SPEED: f32 = 5.0;

/// Drives along its heading with W and S, and is otherwise left to physics.
#[net_script("4ea7b100-0000-4000-8000-000000000001")]
struct Dodgem {
    /// The ticks that this machine has run for it.
    #[net(local)]
    ticks: u32,
}

#[net_script]
impl NetScript for Dodgem {
    fn input(&mut self, controls: &Controls, _: &mut NetContext) -> Axis {
        controls.axis(KeyCode::KeyS, KeyCode::KeyW).into()
    }

    fn tick(&mut self, &throttle: &Axis, ctx: &mut NetContext) {
        self.ticks += 1;
        if *throttle != 0.0 {
            ctx.drive(ctx.pose().forward() * *throttle * SPEED, 30.0);
        }
    }
}

/// Moves a kinematic body by its transform.
#[net_script("4ea7b100-0000-4000-8000-000000000002")]
struct Deck {
    #[net]
    velocity: Vector3<f32>,
    #[net]
    rings: u32,
}

struct Ring;

#[net_script]
impl NetScript for Deck {
    fn tick(&mut self, ctx: &mut NetContext) {
        ctx.move_by(self.velocity * ctx.dt());
    }

    #[on_message]
    fn ring(&mut self, _: &Ring, _: &mut NetContext) {
        self.rings += 1;
    }
}

type Control = (Authority, Prediction);
const NEARBY: Control = (Authority::Server, Prediction::Nearby);

/// Replaces a prefab by a box that cannot turn, with a script.
fn remake<T: NetScript>(
    (authority, prediction): Control,
    body_type: RigidBodyType,
    [x, y, z]: [f32; 3],
) -> impl FnOnce(&mut Scene) {
    move |scene| {
        let mut identity = NetworkIdentity::default();
        (*identity.authority, *identity.prediction) = (authority, prediction);
        let root = BaseBuilder::new()
            .with_name("Box")
            .with_script(identity)
            .with_script(ObservedRigidBody::default())
            .with_script(T::default());
        let root = RigidBodyBuilder::new(root)
            .with_body_type(body_type)
            .with_locked_rotations(true);
        let collider = ColliderBuilder::new(BaseBuilder::new())
            .with_shape(ColliderShape::cuboid(x, y, z))
            .with_friction(0.6);
        scene.graph = Graph::default();
        let root = scene.graph.add_node(root.build_node());
        let collider = scene.graph.add_node(collider.build_node());
        scene.graph.link_nodes(collider, root);
    }
}

/// The lab with two clients on a slow link, who have no objects yet.
fn fair(dodgem: Control, deck: Control) -> KitBuilder {
    let kinematic = RigidBodyType::KinematicPositionBased;
    let no_players = root(|manager: &mut NetworkManager| *manager.player_prefab = None);
    lab_of(game().script::<Dodgem>().script::<Deck>())
        .edit(
            "data/brick.rgs",
            remake::<Dodgem>(dodgem, RigidBodyType::Dynamic, [0.5; 3]),
        )
        .edit("data/brick.rgs", with_actor)
        .edit(
            "data/post.rgs",
            remake::<Deck>(deck, kinematic, [5.0, 0.25, 5.0]),
        )
        .edit("data/lab.rgs", no_players)
        .conditions(LAG)
        .clients(2)
}

/// Gives a peer's player a dodgem that faces this many radians from +Z towards +X.
fn enter(kit: &mut Kit, peer: usize, position: Vector3<f32>, heading: f32) -> NetId {
    let (player, turn) = (
        kit[peer].player(),
        UnitQuaternion::new(Vector3::y() * heading),
    );
    share(
        kit,
        "brick",
        Spawn::at(Pose::new(position, turn)).owner(player),
    )
}

fn set_off(kit: &mut Kit, deck: NetId, velocity: Vector3<f32>) {
    kit[0].with_script(deck, |it: &mut Deck, _| it.velocity = velocity);
}

/// How far a peer's picture of an object moves in each of the next frames, in metres.
fn strides(kit: &mut Kit, peer: usize, id: NetId, frames: usize) -> Vec<f32> {
    let stride = |_| {
        let before = kit[peer].pose(id).position;
        kit.step();
        (kit[peer].pose(id).position - before).norm()
    };
    (0..frames).map(stride).collect()
}
