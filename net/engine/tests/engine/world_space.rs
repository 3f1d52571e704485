//! Poses are in the world, wherever an object sits in the hierarchy.

use crate::lab::*;
use fyrox::scene::Scene;
use fyrox_naia::{NetworkIdentity, prelude::*, testkit::Kit};

/// Puts the level's first thing and its director under a group that is moved, turned and scaled.
fn grouped(scale: [f32; 3]) -> (Kit, [NetId; 2]) {
    let group = move |scene: &mut Scene| {
        let group = add_node(scene, "Group", [5.0, 0.0, 0.0]);
        scene.graph[group]
            .local_transform_mut()
            .set_rotation(UnitQuaternion::new(Vector3::y() * 0.7))
            .set_scale(scale.into());
        for name in ["Thing", "Director"] {
            let node = child(scene, scene.graph.get_root(), name);
            assert!(scene.graph[node].has_script::<NetworkIdentity>());
            scene.graph.link_nodes(node, group);
        }
    };
    let kit = lab()
        .edit("data/lab.rgs", group)
        .conditions(LAG)
        .host()
        .clients(1)
        .start();
    let ids = ["thing", "Director"].map(|name| kit[0].objects(name)[0]);
    (kit, ids)
}

/// By the library's account and by the renderer's.
#[track_caller]
fn assert_everywhere_at(kit: &mut Kit, id: NetId, expected: Vector3<f32>) {
    kit.run(1.0);
    for peer in 0..kit.len() {
        let (pose, root) = kit[peer].with(id, |ctx| (ctx.pose(), ctx.root()));
        assert_near(pose.position, expected, 0.02);
        assert_near(
            kit[peer].scene().graph[root].global_position(),
            expected,
            0.02,
        );
    }
}

#[test]
fn teleport_under_a_scaled_group() {
    for scale in [[2.0; 3], [0.5, 3.0, 2.0]] {
        let (mut kit, ids) = grouped(scale);
        let to = Vector3::new(20.0, 3.0, 0.0);
        for id in ids {
            kit[0].with(id, |ctx| ctx.teleport(to));
            kit.join();
            assert_everywhere_at(&mut kit, id, to);
        }
    }
}

#[test]
fn attach_and_detach_under_a_scaled_group() {
    let (mut kit, ids) = grouped([2.0; 3]);
    let carrier = share(&mut kit, "post", at(20.0, 3.0, 0.0));
    for id in ids {
        kit[0]
            .with(id, |ctx| ctx.attach(carrier, "", Vector3::y()))
            .unwrap();
        assert_everywhere_at(&mut kit, id, Vector3::new(20.0, 4.0, 0.0));
        kit[0].with(id, |ctx| ctx.detach());
        assert_everywhere_at(&mut kit, id, Vector3::new(20.0, 4.0, 0.0));
    }
}

#[test]
fn new_host_keeps_a_teleport_under_a_scaled_group() {
    let (mut kit, ids) = grouped([2.0; 3]);
    let to = Vector3::new(20.0, 3.0, 0.0);
    for id in ids {
        kit[0].with(id, |ctx| ctx.teleport(to));
    }
    migrate(&mut kit);
    for id in ids {
        assert_near(kit[1].pose(id).position, to, 0.02);
    }
}

#[test]
fn attachment_follows_a_hand_that_frame_turns() {
    let hand = |scene: &mut Scene| {
        with_actor(scene);
        add_node(scene, "Hand", [0.0; 3]);
    };
    let mut kit = lab()
        .edit("data/post.rgs", hand)
        .conditions(LAG)
        .host()
        .clients(1)
        .start();
    let [holder, gun] = ["post", "thing"].map(|name| share(&mut kit, name, at(0.0, 0.0, 0.0)));
    kit[0]
        .with(gun, |ctx| ctx.attach(holder, "Hand", Vector3::z()))
        .unwrap();
    kit.run(1.0);
    let nodes = [0, 1].map(|peer| {
        let [holder, gun] = [holder, gun].map(|id| kit[peer].with(id, |ctx| ctx.root()));
        (child(kit[peer].scene(), holder, "Hand"), gun)
    });
    on(Cue::Frame, |_, ctx| {
        let root = ctx.root();
        let turn = UnitQuaternion::new(Vector3::y() * std::f32::consts::PI * ctx.dt());
        let hand = child(ctx.scene(), root, "Hand");
        let hand = ctx.graph()[hand].local_transform_mut();
        hand.set_rotation(turn * **hand.rotation());
        Ok(())
    });
    for _ in 0..30 {
        kit.step();
        for (peer, (hand, gun)) in kit.peers().zip(nodes) {
            let graph = &peer.scene().graph;
            assert_near(
                graph[gun].global_position(),
                graph[hand].look_vector(),
                0.002,
            );
        }
    }
}
