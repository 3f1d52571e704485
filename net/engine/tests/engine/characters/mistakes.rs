//! A character that is set up wrongly.

use super::*;
use fyrox::scene::{collider::Collider, rigidbody::RigidBody};
use fyrox_naia::check;

fn hero(graph: &mut Graph) -> &mut Node {
    let root = graph.get_root();
    &mut graph[root]
}

fn capsule(graph: &mut Graph) -> &mut Collider {
    let capsule = hero(graph).children()[0];
    graph[capsule].cast_mut().unwrap()
}

fn settings(graph: &mut Graph) -> &mut Character {
    hero(graph).try_get_script_mut().unwrap()
}

#[test]
fn each_mistake_names_its_fix_and_the_match_goes_on() {
    type Edit = fn(&mut Graph);
    let cases: [(Edit, &str); 9] = [
        (
            |graph| {
                let body: &mut RigidBody = hero(graph).cast_mut().unwrap();
                body.set_body_type(RigidBodyType::Dynamic);
            },
            "Kinematic Position Based",
        ),
        (|graph| hero(graph).remove_script(1), "no ObservedRigidBody"),
        (
            |graph| drop(capsule(graph).set_shape(ColliderShape::ball(0.5))),
            "no solid capsule",
        ),
        (
            |graph| drop(capsule(graph).set_shape(ColliderShape::capsule_x(0.5, 0.4))),
            "upright",
        ),
        (
            |graph| capsule(graph).add_script(Character::default()),
            "not its object's root",
        ),
        (
            |graph| *settings(graph).max_slope = 90.0,
            "`max_slope` is 90; set it from 0 to 85",
        ),
        (
            |graph| *settings(graph).walk_speed = f32::NAN,
            "`walk_speed` is NaN",
        ),
        (
            |graph| *settings(graph).step_height = f32::INFINITY,
            "`step_height` is inf",
        ),
        (
            |graph| *settings(graph).crouch_height = -1.0,
            "`crouch_height` is -1",
        ),
    ];
    for (spoil, problem) in cases {
        let edit = move |scene: &mut Scene| spoil(&mut scene.graph);
        let mut kit = course(PREDICTED).edit("data/brick.rgs", edit).start();
        let (brick, resources) = (prefab(&kit, "brick"), &kit[0].engine.resource_manager);
        let graph = brick.unwrap().data_ref().get_scene().graph.clone();
        let game = game().script::<Hero>();
        let found = check::scene(&game, &graph, graph.get_root(), resources);
        assert!(format!("{found:?}").contains(problem), "{found:?}");
        enter(&mut kit, 1, facing([0.0; 3], 0.0));
        kit[1].press(KeyCode::KeyC);
        hold(&mut kit, 1, KeyCode::KeyW, 0.2);
        assert_mistake(&kit[0], &["brick.rgs", problem]);
    }
}

#[test]
fn walking_needs_a_character() {
    let mut kit = lab().start();
    let id = share(&mut kit, "brick", at(0.0, 0.5, 0.0));
    kit[0].with(id, |ctx| ctx.walk(&Walk::default()));
    assert_mistake(&kit[0], &["brick", "`walk` needs a working Character"]);
    assert!(kit[0].with(id, |ctx| ctx.stance()).is_none());
}
