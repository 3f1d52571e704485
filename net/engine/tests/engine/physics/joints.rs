//! Joints hold as the prefab has them.

use super::*;
use crate::lab::{LAG, share};
use fyrox::scene::joint::{Joint, JointBuilder, JointMotorParams, JointParams};

/// A chassis and four driven wheels under a plain root. The joints come first in the pool.
fn jeep(graph: &mut Graph) {
    let root = base("Jeep", Pose::default()).with_script(identity(Prediction::Everyone));
    let root = add(graph, Handle::NONE, pivot(root));
    let corners = [(-1.0, -1.5), (-1.0, 1.5), (1.0, -1.5), (1.0, 1.5)];
    let corners = corners.map(|(x, z)| Vector3::new(x, 0.0, z));
    let axles = corners.map(|corner| {
        let motor = JointMotorParams {
            target_vel: 20.0,
            damping: 10.0,
            max_force: 5.0,
            ..Default::default()
        };
        let axle = JointBuilder::new(base("Axle", corner))
            .with_params(JointParams::RevoluteJoint(Default::default()))
            .with_motor_params(motor)
            .with_contacts_enabled(false);
        add(graph, root, axle.build_node())
    });
    let mut add_part = |name, position: Vector3<f32>, shape| {
        let base = base(name, position).with_script(observed());
        let part = body(Space::Solid, base, RigidBodyType::Dynamic, 1.0);
        let part = add(graph, root, part);
        let collider = ColliderBuilder::new(BaseBuilder::new())
            .with_shape(shape)
            .with_friction(1.0);
        add(graph, part, collider.build_node());
        part
    };
    let hull = ColliderShape::cuboid(0.8, 0.2, 2.0);
    let chassis = add_part("Chassis", Vector3::zeros(), hull);
    let wheels = corners.map(|corner| add_part("Wheel", corner, ColliderShape::ball(0.5)));
    for (axle, wheel) in axles.into_iter().zip(wheels) {
        graph.link_nodes(axle, chassis);
        let axle = graph[axle].cast_mut::<Joint>().unwrap();
        axle.set_body1(chassis.transmute());
        axle.set_body2(wheel.transmute());
    }
}

#[test]
fn a_jeep_drives_along_minus_z_as_it_does_along_plus_z() {
    let distances = [0.0, PI].map(|heading| {
        let mut kit = lab_with(jeep).conditions(LAG).clients(1).start();
        let start = Pose::new(
            Vector3::y() * 0.5,
            UnitQuaternion::new(Vector3::y() * heading),
        );
        let id = share(&mut kit, "post", Spawn::at(start));
        let mut travelled = Pose::default();
        for _ in 0..360 {
            kit.step();
            for peer in [1, 0] {
                travelled = kit[peer].with(id, |ctx| {
                    let chassis = named(ctx.graph(), "Chassis");
                    start.inverse() * ctx.node_pose(chassis)
                });
                assert!(
                    travelled.position.xy().norm() < 0.5 && travelled.rotation.angle() < 0.05,
                    "peer {peer} has it at {travelled:?}"
                );
            }
        }
        travelled.position.z
    });
    assert!(distances[0] > 30.0, "{distances:?}");
    assert!((distances[0] - distances[1]).abs() < 0.2, "{distances:?}");
}

/// A weight on a ball joint, 2 m to the side of a static hook. Returns the weight and the joint.
fn add_pendulum(graph: &mut Graph, space: Space, at: Pose) -> [Handle<Node>; 2] {
    let group = graph.add_node(pivot(base("Pendulum", at)));
    let hook = base("Hook", Pose::default());
    let hook = add(graph, group, body(space, hook, RigidBodyType::Static, 0.0));
    let weight = base("Weight", Vector3::x() * 2.0);
    let weight = add(
        graph,
        group,
        body(space, weight, RigidBodyType::Dynamic, 1.0),
    );
    add(graph, weight, block(space));
    // Under the body that moves, so that Fyrox would take new anchors on each step.
    let place = base("Joint", Vector3::x() * -2.0);
    let joint = match space {
        Space::Solid => JointBuilder::new(place)
            .with_body1(hook.transmute())
            .with_body2(weight.transmute())
            .build_node(),
        Space::Flat => dim2::joint::JointBuilder::new(place)
            .with_body1(hook.transmute())
            .with_body2(weight.transmute())
            .build_node(),
    };
    [weight, add(graph, weight, joint)]
}

#[test]
fn a_pendulum_that_a_script_adds_swings_about_its_hook() {
    for space in SPACES {
        let mut kit = lab_with(jeep).start();
        let hook = Pose::new(
            Vector3::new(7.0, 20.0, 0.0),
            UnitQuaternion::new(Vector3::z() * PI),
        );
        let [weight, _] = kit[0].with(None, |ctx| add_pendulum(ctx.graph(), space, hook));
        let mut furthest = f32::MIN;
        for _ in 0..300 {
            kit.step();
            let arm = kit[0].with(None, |ctx| ctx.node_pose(weight).position) - hook.position;
            assert!((arm.norm() - 2.0).abs() < 0.01, "{space:?}: {arm}");
            furthest = furthest.max(arm.x);
        }
        assert!(furthest > 1.8, "{space:?}: {furthest}");
    }
}

#[test]
fn a_weight_that_hangs_asleep_falls_when_its_joint_goes() {
    let ways: [fn(&mut Graph, Handle<Node>); 3] = [
        |graph, joint| graph.remove_node(joint),
        |graph, joint| _ = graph[joint].set_enabled(false),
        |graph, _| graph.remove_node(named(graph, "Hook")),
    ];
    for cut in ways {
        let mut kit = lab_with(jeep).start();
        let hook = Pose::new(
            Vector3::y() * 20.0,
            UnitQuaternion::new(Vector3::z() * -PI / 2.0),
        );
        let [weight, joint] =
            kit[0].with(None, |ctx| add_pendulum(ctx.graph(), Space::Solid, hook));
        kit.run_until(5.0, "the weight sleeps", |kit| {
            kit[0].scene().graph[weight].as_rigid_body().is_sleeping()
        });
        kit[0].with(None, |ctx| cut(ctx.graph(), joint));
        kit.run(1.0);
        assert!(kit[0].with(None, |ctx| ctx.node_pose(weight).position.y) < 14.0);
    }
}

#[test]
fn a_joint_that_does_not_rebind_keeps_the_anchors_in_its_file() {
    for bound in [false, true] {
        let mut kit = lab_with(move |graph| {
            let root = base("Post", Pose::default()).with_script(identity(Prediction::Off));
            add(graph, Handle::NONE, pivot(root));
            let [weight, joint] = add_pendulum(graph, Space::Solid, Pose::default());
            let hook = named(graph, "Hook");
            graph.link_nodes(joint, hook);
            graph[joint].set_position(Vector3::zeros());
            let joint = graph[joint].cast_mut::<Joint>().unwrap();
            joint.set_auto_rebinding(false);
            if bound {
                *graph.physics.enabled = false;
                graph.update(Vector2::repeat(1.0), 0.0, Default::default());
            }
            graph[weight].set_position(Vector3::x() * 3.0);
        })
        .start();
        let id = share(&mut kit, "post", lab::at(0.0, 20.0, 0.0));
        kit.run(1.0);
        let arm = kit[0].with(id, |ctx| {
            let weight = named(ctx.graph(), "Weight");
            (ctx.node_pose(weight).position - ctx.pose().position).norm()
        });
        let wanted = if bound { 2.0 } else { 3.0 };
        assert!((arm - wanted).abs() < 0.02, "{arm} m");
    }
}
