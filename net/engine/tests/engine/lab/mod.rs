//! A game whose scripts note every callback, and the ways of running it.

mod files;
mod scripts;

pub(crate) use scripts::*;

use fyrox::{resource::model::Model, scene::Scene, script::ScriptTrait};
use fyrox_naia::{
    Conditions, DisconnectReason, NetworkIdentity, Status,
    prelude::*,
    testkit::{BAD_LINK, Kit, KitBuilder},
};
use std::collections::HashMap;

pub(crate) const LAG: Conditions = Conditions::CLEAN.with_latency_ms(150);

pub(crate) fn game() -> Game {
    named("lab")
}

pub(crate) fn named(name: &str) -> Game {
    Game::new(name)
        .script::<Probe>()
        .script::<Blob>()
        .script::<Shot>()
        .script::<Director>()
        .value::<Mood>()
        .value::<HashMap<String, f32>>()
        .level("lab", "data/lab.rgs")
        .level("annex", "data/annex.rgs")
}

pub(crate) fn lab() -> KitBuilder {
    forget();
    Kit::builder(game()).root(files::folder())
}

/// Runs a test with a dedicated server and with a host, on a clean link and on a bad one.
pub(crate) fn everywhere(test: impl Fn(KitBuilder)) {
    for (link, conditions) in [("clean", Conditions::CLEAN), ("bad", BAD_LINK)] {
        println!("server, {link} link");
        test(lab().conditions(conditions));
        println!("host, {link} link");
        test(lab().conditions(conditions).host());
    }
}

/// Spawns a prefab on the server.
pub(crate) fn spawn(kit: &mut Kit, prefab: &str, how: impl Into<Spawn>) -> NetId {
    let server = kit.server().unwrap();
    let prefab = Some(
        kit[server]
            .engine
            .resource_manager
            .request::<Model>(format!("data/{prefab}.rgs")),
    );
    kit[server]
        .with(None, |ctx| ctx.spawn(&prefab, how))
        .unwrap()
}

/// Spawns a prefab, and waits until everyone has it.
pub(crate) fn share(kit: &mut Kit, prefab: &str, how: impl Into<Spawn>) -> NetId {
    let id = spawn(kit, prefab, how);
    kit.run_until(5.0, "everyone has the object", |kit| {
        kit.peers().all(|peer| peer.has(id))
    });
    id
}

/// The server leaves, and the first client is told so and looks for no other.
#[track_caller]
pub(crate) fn assert_ends_with_its_server(kit: &mut Kit) {
    kit[0].leave();
    kit.run(0.2);
    assert_eq!(
        kit[1].status(),
        Status::Ended(DisconnectReason::ServerClosed)
    );
}

pub(crate) fn at(x: f32, y: f32, z: f32) -> Spawn {
    Spawn::at(Vector3::new(x, y, z))
}

/// Changes a script on a prefab's root.
pub(crate) fn root<T: ScriptTrait>(edit: impl FnOnce(&mut T)) -> impl FnOnce(&mut Scene) {
    |scene| {
        let root = scene.graph.get_root();
        edit(scene.graph[root].try_get_script_mut().unwrap());
    }
}

pub(crate) fn identity(edit: impl FnOnce(&mut NetworkIdentity)) -> impl FnOnce(&mut Scene) {
    root(edit)
}

/// Moves an object's root with no cut.
pub(crate) fn shift(ctx: &mut NetContext, by: Vector3<f32>) {
    let root = ctx.root();
    ctx.graph()[root].local_transform_mut().offset(by);
}

pub(crate) fn child(scene: &Scene, from: Handle<Node>, name: &str) -> Handle<Node> {
    scene.graph.find_by_name(from, name).unwrap().0
}

/// The X of an object as a peer draws it, on each of the next frames.
pub(crate) fn xs(kit: &mut Kit, peer: usize, id: NetId, frames: usize) -> Vec<f32> {
    let sample = |_| {
        kit.step();
        kit[peer].pose(id).position.x
    };
    (0..frames).map(sample).collect()
}

pub(crate) fn steps(positions: &[f32]) -> Vec<f32> {
    positions.windows(2).map(|pair| pair[1] - pair[0]).collect()
}
