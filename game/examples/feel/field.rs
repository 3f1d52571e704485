//! The games' levels, cleared so that only what is measured happens.

use fyrox::{
    resource::model::Model,
    scene::{Scene, collider::Collider},
};
use fyrox_naia::{
    NetworkIdentity, Prediction,
    prelude::*,
    testkit::{Kit, KitBuilder},
};
use game::tanks::Battle;

pub(crate) const ARENA: &str = "data/tanks/arena.rgs";
pub(crate) const ROCK: &str = "data/tanks/asteroid.rgs";

pub(crate) fn kit(level: &str) -> KitBuilder {
    kit_of(game::game(), level)
}

pub(crate) fn kit_of(game: Game, level: &str) -> KitBuilder {
    Kit::builder(game)
        .root(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
        .level(level)
        .conditions(super::LINK)
        .clients(1)
}

/// Tanks with no rounds, no falling rocks and nothing to run into.
pub(crate) fn open_field(kit: KitBuilder, predicted: bool) -> KitBuilder {
    let prediction = if predicted {
        Prediction::Nearby
    } else {
        Prediction::Off
    };
    kit.edit(
        "data/tanks/tank.rgs",
        each(move |identity: &mut NetworkIdentity| *identity.prediction = prediction),
    )
    .edit(ARENA, |scene| {
        for node in scene.graph.linear_iter_mut() {
            if node.has_script::<Battle>()
                || (node.cast::<Collider>().is_some() && node.name() != "Ground")
            {
                node.set_enabled(false);
            }
        }
    })
}

/// Changes every script of one type in a file.
pub(crate) fn each<T: ScriptTrait>(edit: impl Fn(&mut T)) -> impl FnOnce(&mut Scene) {
    move |scene| {
        scene
            .graph
            .linear_iter_mut()
            .filter_map(|node| node.try_get_script_mut())
            .for_each(edit)
    }
}

pub(crate) fn spawn(kit: &mut Kit, path: &str, how: Spawn) -> NetId {
    let prefab = Some(kit[0].engine.resource_manager.request::<Model>(path));
    kit[0]
        .with(None, |ctx| ctx.spawn(&prefab, how))
        .expect("the level lists its own prefabs")
}

/// Moves the first client's tank, facing +Z, and lets it and the link settle.
pub(crate) fn park(kit: &mut Kit, x: f32, z: f32) -> NetId {
    let tank = kit[1].own("tank");
    kit[0].with(tank, |ctx| {
        ctx.teleport(Vector3::new(x, ctx.pose().position.y, z))
    });
    kit.run(5.0);
    tank
}
