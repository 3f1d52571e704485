//! Characters in a match. The lab's `brick` becomes one, its `post` a platform and its `shot` a crate.
//! The movement itself is tested beside its code, among plain shapes.

mod contact;
mod ground;
mod looking;
mod mistakes;
mod riding;
mod state;

use crate::lab::*;
use fyrox::scene::{
    Scene,
    base::BaseBuilder,
    collider::{ColliderBuilder, ColliderShape},
    graph::Graph,
    rigidbody::{RigidBodyBuilder, RigidBodyType},
    transform::TransformBuilder,
};
use fyrox_naia::{
    Authority, Character, NetworkIdentity, NetworkManager, ObservedRigidBody, Prediction, Stance,
    prelude::*,
    testkit::{Kit, KitBuilder},
};

/// The gap between a character and the ground, in metres.
const SKIN: f32 = 0.01;

#[net_script("c4a7ac7e-0000-4000-8000-000000000001")]
struct Hero {
    #[net(local)]
    look: Look,
    /// How far behind its eyes the camera is.
    #[net(local)]
    behind: f32,
    /// What it has begun and ceased to touch, as the server has it.
    #[net(local)]
    touches: Vec<String>,
}

impl Hero {
    fn note(&mut self, sign: char, collision: &Collision, ctx: &mut NetContext) {
        let name = ctx.graph()[collision.collider].name_owned();
        self.touches.push(format!("{sign}{name}"));
    }
}

#[net_script]
impl NetScript for Hero {
    fn input(&mut self, controls: &Controls, _: &mut NetContext) -> Walk {
        let right = controls.axis(KeyCode::KeyA, KeyCode::KeyD);
        let forward = controls.axis(KeyCode::KeyS, KeyCode::KeyW);
        let walk = self.look.walk(right, forward);
        walk.jump(controls.down(KeyCode::KeyJ))
            .crouch(controls.down(KeyCode::KeyC))
    }

    fn tick(&mut self, walk: &Walk, ctx: &mut NetContext) {
        ctx.walk(walk);
    }

    fn frame(&mut self, controls: &Controls, ctx: &mut NetContext) {
        if ctx.is_local() {
            let eyes = ctx.look(&mut self.look, controls.mouse_motion() * 0.01);
            ctx.place_camera(eyes, self.behind);
        }
    }

    fn on_collision(&mut self, collision: &Collision, ctx: &mut NetContext) {
        self.note('+', collision, ctx);
    }

    fn on_collision_end(&mut self, collision: &Collision, ctx: &mut NetContext) {
        self.note('-', collision, ctx);
    }
}

/// Moves a platform: by its velocity if its body takes one, and otherwise by its transform.
#[net_script("c4a7ac7e-0000-4000-8000-000000000002")]
struct Conveyor {
    #[net]
    velocity: Vector3<f32>,
    #[net]
    spin: f32,
}

#[net_script]
impl NetScript for Conveyor {
    fn tick(&mut self, ctx: &mut NetContext) -> GameResult {
        let (root, seconds) = (ctx.root(), ctx.dt());
        let body = ctx.graph()[root].cast::<fyrox::scene::rigidbody::RigidBody>();
        if body.unwrap().body_type() == RigidBodyType::KinematicVelocityBased {
            ctx.set_velocity(self.velocity);
            ctx.set_spin(Vector3::y() * self.spin);
            return Ok(());
        }
        ctx.move_by(self.velocity * seconds);
        ctx.turn(root, Vector3::y(), self.spin * seconds, ..)
    }
}

/// Who simulates an object.
type Control = (Authority, Prediction);

const SERVER: Control = (Authority::Server, Prediction::Off);
const PREDICTED: Control = (Authority::Server, Prediction::Controller);
const EVERYONE: Control = (Authority::Server, Prediction::Everyone);
const OWNER: Control = (Authority::Owner, Prediction::Off);
const CONTROLS: [Control; 4] = [SERVER, PREDICTED, EVERYONE, OWNER];

fn base(name: &str, position: [f32; 3]) -> BaseBuilder {
    let transform = TransformBuilder::new().with_local_position(position.into());
    BaseBuilder::new()
        .with_name(name)
        .with_local_transform(transform.build())
}

fn add(scene: &mut Scene, parent: Handle<Node>, node: Node) -> Handle<Node> {
    let handle = scene.graph.add_node(node);
    scene.graph.link_nodes(handle, parent);
    handle
}

fn collider(name: &str, shape: ColliderShape) -> Node {
    let collider = ColliderBuilder::new(base(name, [0.0; 3])).with_shape(shape);
    collider.with_friction(0.5).build_node()
}

/// Replaces a prefab by an observed body with one collider, and returns its root.
fn remake<'a>(
    scene: &'a mut Scene,
    name: &str,
    (authority, prediction): Control,
    body_type: RigidBodyType,
    shape: ColliderShape,
) -> &'a mut Node {
    let mut identity = NetworkIdentity::default();
    (*identity.authority, *identity.prediction) = (authority, prediction);
    let root = base(name, [0.0; 3])
        .with_script(identity)
        .with_script(ObservedRigidBody::default());
    let root = RigidBodyBuilder::new(root).with_body_type(body_type);
    scene.graph = Graph::default();
    let root = scene.graph.add_node(root.build_node());
    add(scene, root, collider(name, shape));
    &mut scene.graph[root]
}

/// The lab on a slow link with two clients, and a character of 1.8 m whose root is at its feet.
fn course(control: Control) -> KitBuilder {
    let hero = move |scene: &mut Scene| {
        let shape = ColliderShape::capsule(Vector3::y() * 0.4, Vector3::y() * 1.4, 0.4);
        let body_type = RigidBodyType::KinematicPositionBased;
        let root = remake(scene, "Hero", control, body_type, shape);
        root.add_script(Character::default());
        root.add_script(Hero::default());
    };
    let no_players = root(|manager: &mut NetworkManager| {
        let prefab = (*manager.player_prefab).take();
        assert!(manager.prefabs.contains(&prefab));
    });
    lab_of(game().script::<Hero>().script::<Conveyor>())
        .edit("data/brick.rgs", hero)
        .edit("data/lab.rgs", no_players)
        .conditions(LAG)
        .clients(2)
}

/// Facing this many radians from +Z towards +X.
fn facing(position: [f32; 3], radians: f32) -> Pose {
    Pose::new(position.into(), UnitQuaternion::new(Vector3::y() * radians))
}

/// Gives a peer's player a character, and lets it settle.
fn enter(kit: &mut Kit, peer: usize, pose: Pose) -> NetId {
    let player = kit[peer].player();
    let id = share(kit, "brick", Spawn::at(pose).owner(player));
    kit.run(1.0);
    id
}

fn stance(kit: &mut Kit, peer: usize, id: NetId) -> Stance {
    kit[peer].with(id, |ctx| ctx.stance().unwrap())
}

fn rollbacks(kit: &Kit, peer: usize) -> u64 {
    kit[peer].network.stats().rollbacks
}

/// Holds a key, and then lets things settle.
fn hold(kit: &mut Kit, peer: usize, key: KeyCode, seconds: f32) {
    kit[peer].press(key);
    kit.run(seconds);
    kit[peer].release(key);
    kit.run(1.0);
}
