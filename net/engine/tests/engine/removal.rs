//! When Fyrox removes an object's root, the object despawns.

use crate::lab::*;
use fyrox::scene::Scene;
use fyrox_naia::{prelude::*, testkit::Kit};

fn one_second_to_live(scene: &mut Scene) {
    let root = scene.graph.get_root();
    scene.graph[root].set_lifetime(Some(1.0));
}

#[track_caller]
fn assert_despawned(kit: &mut Kit, id: NetId) {
    kit.run(3.0);
    for (index, peer) in kit.peers().enumerate() {
        assert!(!peer.has(id), "peer {index}");
        assert_eq!(heard(peer, id, "despawn"), ["despawn"], "peer {index}");
    }
    let late = kit.join();
    kit.assert_agree();
    assert!(heard(&kit[late], id, "").is_empty());
}

#[test]
fn lifetime_ends_a_spawned_object() {
    everywhere(|lab| {
        let mut kit = lab
            .edit("data/brick.rgs", one_second_to_live)
            .clients(1)
            .start();
        let id = spawn(&mut kit, "brick", at(0.0, 0.5, 0.0));
        kit.run(0.9);
        assert!(kit[0].has(id));
        assert_despawned(&mut kit, id);
    });
}

#[test]
fn lifetime_that_a_script_sets_ends_a_placed_object() {
    everywhere(|lab| {
        let mut kit = lab.clients(1).start();
        let id = kit[0].objects("thing")[0];
        kit[0].with(id, |ctx| {
            let root = ctx.root();
            ctx.graph()[root].set_lifetime(Some(0.5));
        });
        assert_despawned(&mut kit, id);
    });
}

#[test]
fn only_the_servers_lifetime_counts() {
    let mut kit = lab()
        .edit("data/brick.rgs", one_second_to_live)
        .clients(1)
        .start();
    let id = share(&mut kit, "brick", at(0.0, 0.5, 0.0));
    kit[0].with(id, |ctx| {
        let root = ctx.root();
        ctx.graph()[root].set_lifetime(Some(60.0));
    });
    kit.run(3.0);
    let root = kit[1].with(id, |ctx| ctx.root());
    assert!(kit[1].scene().graph.try_get_node(root).is_ok());
}

#[test]
fn removing_the_root_despawns() {
    everywhere(|lab| {
        let mut kit = lab.clients(1).start();
        let spawned = share(&mut kit, "brick", at(0.0, 0.5, 0.0));
        kit[0].with(spawned, |ctx| {
            let root = ctx.root();
            ctx.graph().remove_node(root);
        });
        kit.run(3.0);
        assert!(kit.peers().all(|peer| !peer.has(spawned)));
        assert_eq!(heard(&kit[1], spawned, "despawn"), ["despawn"]);
        let late = kit.join();
        kit.assert_agree();
        assert!(!kit[late].has(spawned));
    });
}

#[test]
fn script_removes_its_own_root() {
    let mut kit = lab()
        .edit("data/post.rgs", with_actor)
        .host()
        .clients(1)
        .start();
    let id = share(&mut kit, "post", at(0.0, 0.0, 0.0));
    on(Cue::Tick, |_, ctx| {
        let root = ctx.root();
        ctx.graph().remove_node(root);
        Ok(())
    });
    kit.run(1.0);
    assert!(!kit[0].has(id) && !kit[1].has(id));
}

#[test]
fn removing_a_group_despawns_what_is_placed_in_it() {
    let group = |scene: &mut Scene| {
        let thing = child(scene, scene.graph.get_root(), "Thing");
        let group = add_node(scene, "Group", [0.0; 3]);
        scene.graph.link_nodes(thing, group);
    };
    let mut kit = lab().edit("data/lab.rgs", group).clients(1).start();
    let id = kit[0].objects("thing")[0];
    kit[0].with(id, |ctx| {
        let root = ctx.root();
        let group = ctx.graph()[root].parent();
        ctx.graph().remove_node(group);
    });
    kit.run(1.0);
    assert!(!kit[0].has(id) && !kit[1].has(id));
}

#[test]
fn removed_carrier_lets_its_load_go() {
    let mut kit = lab().clients(1).start();
    let [carrier, load] = ["post", "brick"].map(|name| share(&mut kit, name, at(0.0, 5.0, 0.0)));
    kit[0]
        .with(load, |ctx| ctx.attach(carrier, "", Pose::default()))
        .unwrap();
    kit.run(0.5);
    kit[0].with(carrier, |ctx| {
        let root = ctx.root();
        ctx.graph().remove_node(root);
    });
    kit.run(3.0);
    assert_near(kit[1].pose(load).position, Vector3::y() * 0.5, 0.1);
}

#[test]
fn thousands_of_objects_do_not_all_hang_from_the_root() {
    let mut kit = lab().clients(1).start();
    let before = kit[0].objects("thing");
    let ids = Vec::from_iter((0..2200).map(|x| spawn(&mut kit, "thing", at(x as f32, 1.0, 2.0))));
    let last = ids[2199];
    kit.run_until(20.0, "the client has all", |kit| kit[1].has(last));
    for peer in 0..2 {
        assert_near(
            kit[peer].pose(last).position,
            Vector3::new(2199.0, 1.0, 2.0),
            0.001,
        );
        let top = kit[peer].with(None, |ctx| {
            let graph = ctx.graph();
            graph[graph.get_root()].children().len()
        });
        assert!((2048..2060).contains(&top), "{top}");
    }
    ids.iter()
        .for_each(|id| _ = kit[0].with(*id, |ctx| ctx.despawn()));
    kit.run_until(20.0, "the client has none", |kit| !kit[1].has(last));
    assert_eq!(kit[1].objects("thing"), before);
}
