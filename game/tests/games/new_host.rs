//! What a player sees after taking over as host.

use crate::table::{for_two, tap};
use fyrox::scene::mesh::Mesh;
use fyrox_naia::{Conditions, prelude::*, testkit::Kit};

/// The colour of each mesh of an object that has one.
fn colors(kit: &mut Kit, peer: usize, id: NetId) -> Vec<Color> {
    let root = kit[peer].with(id, |ctx| ctx.root());
    let color = |(_, node): (_, &Node)| {
        let material = node.cast::<Mesh>()?.surfaces()[0].material().data_ref();
        let properties = material.as_loaded_ref()?.property_group_ref("properties")?;
        properties.property_ref("diffuseColor")?.as_color()
    };
    let nodes = kit[peer].scene().graph.traverse_iter(root);
    nodes.filter_map(color).collect()
}

#[test]
fn players_keep_their_colours() {
    for (level, prefab) in [
        ("tanks", "tank"),
        ("outpost", "soldier"),
        ("bumpers", "ball"),
        ("asteroids", "ship"),
    ] {
        let mut kit = for_two(level, true, Conditions::CLEAN).clients(2).start();
        kit.run(1.0);
        (0..3).for_each(|peer| tap(&mut kit, peer, KeyCode::Enter));
        kit.run_until(10.0, "everyone plays", |kit| {
            kit[1].objects(prefab).len() == 3
        });
        kit.run(1.0);
        let players = [1, 2].map(|peer| kit[peer].own(prefab));
        let before = players.map(|id| colors(&mut kit, 1, id));
        assert_ne!(before[0], before[1]);
        kit[0].leave();
        kit.run_until(2.0, "a new host", |kit| kit.server() == Some(1));
        kit.run(0.5);
        assert_eq!(players.map(|id| colors(&mut kit, 1, id)), before, "{level}");
    }
}
