//! Each test shows, on Fyrox alone, a fault that `src/physics` works around. When one fails, that
//! fault has been mended, and its work-around can go.

use super::*;
use fyrox::scene::{
    collider::Collider,
    graph::GraphUpdateSwitches,
    joint::{JointBuilder, JointParams},
};
use std::panic::{AssertUnwindSafe, catch_unwind};

fn step(graph: &mut Graph, steps: usize) {
    for _ in 0..steps {
        graph.update(
            Vector2::repeat(1.0),
            1.0 / 60.0,
            GraphUpdateSwitches::default(),
        );
    }
}

fn graph() -> Graph {
    fyrox::core::log::Log::set_log_info(false);
    Graph::new()
}

fn add_block(graph: &mut Graph, at: Vector3<f32>, kind: RigidBodyType, g: f32) -> Handle<Node> {
    let handle = graph.add_node(body(Space::Solid, base("Block", at), kind, g));
    add(graph, handle, block(Space::Solid));
    handle
}

fn floating() -> (Graph, Handle<Node>) {
    let mut graph = graph();
    let block = add_block(&mut graph, Vector3::zeros(), RigidBodyType::Dynamic, 0.0);
    step(&mut graph, 2);
    (graph, block)
}

fn position(graph: &Graph, node: Handle<Node>) -> Vector3<f32> {
    **graph[node].local_transform().position()
}

#[test]
fn a_half_turn_goes_into_rapier_wrong() {
    for space in SPACES {
        let mut random = fastrand::Rng::with_seed(1);
        let wrong = (0..50).filter(|_| {
            let pose = Pose::new(Vector3::zeros(), hard_rotation(&mut random, space));
            let (mut graph, base) = (graph(), base("Wall", pose));
            add_marked(&mut graph, Handle::NONE, space, base, RigidBodyType::Static);
            step(&mut graph, 2);
            !rapier_has(&graph, space, pose)
        });
        assert!((1..50).contains(&wrong.count()), "{space:?}");
    }
}

#[test]
fn a_ray_through_the_middle_of_a_capsule_can_miss() {
    use rapier3d::geometry::{Ray, SharedShape};
    let capsule = SharedShape::capsule_y(0.5, 0.4);
    let mut random = fastrand::Rng::with_seed(1);
    let misses = (0..20_000).filter(|_| {
        let origin = Vector3::from_fn(|_, _| random.f32() * 40.0 - 20.0);
        let ray = Ray::new(origin.into(), (-origin.normalize()).into());
        capsule.cast_local_ray(&ray, 100.0, true).is_none()
    });
    assert!(misses.count() > 0);
}

#[test]
fn a_half_turn_comes_out_of_rapier_wrong() {
    let mut random = fastrand::Rng::with_seed(1);
    let wrong = (0..50).filter(|_| {
        let (mut graph, kinematic) = (graph(), RigidBodyType::KinematicPositionBased);
        let door = add_block(&mut graph, Vector3::zeros(), kinematic, 0.0);
        step(&mut graph, 1);
        // This way in takes a quaternion, and so is exact.
        let rotation = hard_rotation(&mut random, Space::Solid);
        let body = graph[door].as_rigid_body_mut();
        body.set_next_kinematic_rotation(rotation);
        step(&mut graph, 1);
        degrees(**graph[door].local_transform().rotation(), rotation) > 1.0
    });
    assert!((1..50).contains(&wrong.count()));
}

#[test]
fn a_move_of_under_a_millimetre_is_dropped() {
    for (metres, kept) in [(0.0009, 0.0), (0.0011, 0.0011)] {
        let (mut graph, block) = floating();
        graph[block].set_position(Vector3::x() * metres);
        step(&mut graph, 1);
        assert_eq!(position(&graph, block).x, kept);
    }
}

#[test]
fn a_density_that_was_set_keeps_a_body_awake() {
    for set in [false, true] {
        let mut graph = graph();
        add_block(&mut graph, -Vector3::y(), RigidBodyType::Static, 0.0);
        let block = add_block(&mut graph, Vector3::zeros(), RigidBodyType::Dynamic, 1.0);
        if set {
            let collider = graph[block].children()[0];
            let collider = graph[collider].cast_mut::<Collider>().unwrap();
            collider.set_density(None);
        }
        step(&mut graph, 300);
        assert_eq!(graph[block].as_rigid_body().is_sleeping(), !set);
    }
}

#[test]
fn a_force_does_not_wake_a_body() {
    let (mut graph, block) = floating();
    step(&mut graph, 150);
    graph[block].as_rigid_body_mut().apply_force(Vector3::x());
    step(&mut graph, 10);
    assert_eq!(position(&graph, block).x, 0.0);
}

#[test]
fn a_slow_body_is_stopped_dead() {
    let (mut graph, block) = floating();
    let body = graph[block].as_rigid_body_mut();
    body.set_lin_vel(Vector3::x() * 0.3);
    step(&mut graph, 150);
    assert_eq!(graph[block].as_rigid_body().lin_vel().x, 0.0);
}

#[test]
fn a_collider_that_comes_before_its_body_misses_a_step() {
    let mut graph = graph();
    let collider = graph.add_node(block(Space::Solid));
    let wall = base("Wall", Pose::default());
    let wall = graph.add_node(body(Space::Solid, wall, RigidBodyType::Static, 0.0));
    graph.link_nodes(collider, wall);
    for found in [false, true] {
        step(&mut graph, 1);
        let hit = ray(&graph, Space::Solid, Vector3::y(), -Vector3::y());
        assert_eq!(hit.is_some(), found);
    }
}

#[test]
fn a_teleport_bends_a_joint() {
    for space in SPACES {
        let mut graph = graph();
        let [a, b] = [0.0, 2.0].map(|x| {
            let base = base("Part", Vector3::x() * x);
            add_marked(
                &mut graph,
                Handle::NONE,
                space,
                base,
                RigidBodyType::Dynamic,
            )
        });
        let joint = match space {
            Space::Solid => JointBuilder::new(BaseBuilder::new())
                .with_params(JointParams::FixedJoint(Default::default()))
                .with_body1(a.transmute())
                .with_body2(b.transmute())
                .build_node(),
            Space::Flat => dim2::joint::JointBuilder::new(BaseBuilder::new())
                .with_params(dim2::joint::JointParams::FixedJoint(Default::default()))
                .with_body1(a.transmute())
                .with_body2(b.transmute())
                .build_node(),
        };
        add(&mut graph, a, joint);
        step(&mut graph, 2);
        graph[a].set_position(-Vector3::x());
        step(&mut graph, 60);
        let apart = (position(&graph, a) - position(&graph, b)).norm();
        assert!((apart - 3.0).abs() < 0.01, "{space:?}: {apart} m");
    }
}

/// Whether any of some seeded runs panics.
fn crashes(play: impl Fn(&mut Graph, &mut fastrand::Rng)) -> bool {
    (0..100).any(|seed| {
        let run = || play(&mut graph(), &mut fastrand::Rng::with_seed(seed));
        catch_unwind(AssertUnwindSafe(run)).is_err()
    })
}

#[test]
fn a_world_that_falls_to_one_collider_crashes() {
    let keeping = |least: usize| {
        move |graph: &mut Graph, random: &mut fastrand::Rng| {
            let mut blocks = Vec::new();
            for _ in 0..10 {
                for _ in 0..random.usize(2..9) {
                    let at = Vector3::from_fn(|_, _| random.f32() * 20.0);
                    blocks.push(add_block(graph, at, RigidBodyType::Dynamic, 1.0));
                    step(graph, random.usize(..2));
                }
                step(graph, 1);
                random.shuffle(&mut blocks);
                for block in blocks.drain(least..) {
                    graph.remove_node(block);
                }
                step(graph, random.usize(1..3));
            }
        }
    };
    assert!(crashes(keeping(1)));
    assert!(!crashes(keeping(2)));
}

#[test]
fn static_bodies_that_become_dynamic_under_others_crash() {
    let mut graph = graph();
    // rapier merges one pair of small islands in a step, which hides the fault in a small world.
    let supports: Vec<_> = (0..300)
        .map(|index| {
            let at = Vector3::x() * 3.0 * index as f32;
            add_block(&mut graph, at + Vector3::y(), RigidBodyType::Dynamic, 1.0);
            add_block(&mut graph, at - Vector3::y(), RigidBodyType::Static, 0.0);
            add_block(&mut graph, at, RigidBodyType::Static, 1.0)
        })
        .collect();
    step(&mut graph, 200);
    for support in supports {
        let body = graph[support].as_rigid_body_mut();
        body.set_body_type(RigidBodyType::Dynamic);
    }
    assert!(catch_unwind(AssertUnwindSafe(|| step(&mut graph, 200))).is_err());
}

#[test]
fn a_2d_shape_cast_with_a_filter_panics() {
    use fyrox::{core::algebra::Isometry2, scene::dim2::physics::QueryFilter};
    let mut graph = graph();
    let flat = graph.add_node(body(
        Space::Flat,
        base("Block", Vector3::zeros()),
        RigidBodyType::Static,
        0.0,
    ));
    add(&mut graph, flat, block(Space::Flat));
    step(&mut graph, 2);
    let filter = QueryFilter {
        flags: Default::default(),
        groups: None,
        exclude_collider: None,
        exclude_rigid_body: None,
        predicate: Some(&|_, _| true),
    };
    let (ball, start) = (rapier2d::geometry::Ball::new(1.0), Isometry2::identity());
    let cast = || {
        graph
            .physics2d
            .cast_shape(&graph, &ball, &start, &Vector2::x(), 1.0, true, filter)
    };
    assert!(catch_unwind(AssertUnwindSafe(cast)).is_err());
}
