use crate::lab::*;
use fyrox::scene::{
    Scene,
    base::BaseBuilder,
    collider::{ColliderBuilder, ColliderShape},
    graph::Graph,
    rigidbody::{RigidBodyBuilder, RigidBodyType},
};
use fyrox_naia::{Character, NetworkIdentity, ObservedRigidBody};

/// Adds a collider to the body with this name.
fn add_collider(scene: &mut Scene, body: &str, name: &str, shape: ColliderShape, at: [f32; 3]) {
    let (body, _) = scene.graph.find_by_name_from_root(body).unwrap();
    let collider = ColliderBuilder::new(BaseBuilder::new().with_name(name)).with_shape(shape);
    let mut collider = collider.build_node();
    collider.local_transform_mut().set_position(at.into());
    let collider = scene.graph.add_node(collider);
    scene.graph.link_nodes(collider, body);
}

/// Its root is in the middle of its capsule.
fn make_character(scene: &mut Scene) {
    let actor = scene.graph[scene.graph.get_root()].try_get_script::<Actor>();
    let mut actor = actor.unwrap().clone();
    actor.hand = Handle::NONE;
    let root = BaseBuilder::new()
        .with_name("Subject")
        .with_script(NetworkIdentity::default())
        .with_script(ObservedRigidBody::default())
        .with_script(Character::default())
        .with_script(actor);
    let root = RigidBodyBuilder::new(root).with_body_type(RigidBodyType::KinematicPositionBased);
    scene.graph = Graph::default();
    scene.graph.add_node(root.build_node());
    let shape = ColliderShape::capsule_y(0.5, 0.4);
    add_collider(scene, "Subject", "Capsule", shape, [0.0; 3]);
}

/// A floor, and a low roof before the wall.
fn furnish(scene: &mut Scene) {
    for (name, half, at) in [
        ("Floor", [50.0, 1.0, 50.0], [0.0, -1.0, 0.0]),
        ("Roof", [0.5, 0.1, 5.0], [WALL + 0.5, 1.4, 0.0]),
    ] {
        let shape = ColliderShape::cuboid(half[0], half[1], half[2]);
        add_collider(scene, "Scenery", name, shape, at);
    }
}

#[track_caller]
fn assert_stands(run: &mut Run, feet: [f32; 2], crouching: bool) {
    everywhere(run, "the subject stands in its place", |_, ctx| {
        let (stance, at) = (ctx.stance().unwrap(), ctx.pose().position);
        let off = at.xy() - Vector2::new(feet[0], feet[1] + 0.91);
        off.norm() < 0.02 && stance.grounded && stance.crouching == crouching
    });
}

#[test]
fn a_character_walks_crouches_jumps_and_is_knocked_back() {
    let scenario = scenario(&["ball"]).at(pose(1.0, 0.91, 0.0)).kit(|kit| {
        kit.root(folder())
            .edit("data/ball.rgs", make_character)
            .edit("data/yard.rgs", furnish)
    });
    // The secret is 1 while it crawls to the wall, and 2 until it has jumped.
    hook(Callback::Tick, |actor, ctx| {
        let walk = match actor.secret {
            1 => Walk::towards(-Vector3::x()).crouch(true),
            secret => Walk::default().jump(secret == 2),
        };
        let has_arrived = ctx.pose().position.x < WALL + 0.42 && ctx.velocity().norm() < 0.1;
        if has_arrived || !ctx.stance().unwrap().grounded {
            actor.secret = 0;
        }
        ctx.walk(&walk);
        Ok(())
    });
    scenario.check(|run| {
        assert_stands(run, [1.0, 0.0], false);
        in_tick(run, |actor, _| {
            actor.secret = 2;
            Ok(())
        });
        run.rest();
        in_tick(run, |actor, _| {
            actor.secret = 1;
            Ok(())
        });
        run.rest();
        // It has let go of the crouch, but has no room to stand.
        assert_stands(run, [WALL + 0.41, 0.0], true);
        run.on_server(|ctx| ctx.teleport(pose(5.0, 0.91, 0.0)));
        run.rest();
        run.on_server(|ctx| ctx.knock_back(Vector3::x() * 6.0, 1.0));
        run.rest();
        assert_stands(run, [6.45, 0.0], false);
    });
}
