//! A game whose scripts note every callback, and the ways of running it.

mod actor;
mod files;
mod lan;
mod scripts;

pub(crate) use actor::*;
pub(crate) use files::{add_node, add_scenery};
pub(crate) use lan::{Firewall, Lan};
pub(crate) use scripts::*;

use fyrox::{
    resource::model::{Model, ModelResource},
    scene::Scene,
    script::ScriptTrait,
};
use fyrox_naia::{
    Conditions, DisconnectReason, NetworkIdentity, Status,
    prelude::*,
    testkit::{BAD_LINK, Kit, KitBuilder, Peer},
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
        .script::<Actor>()
        .value::<Mood>()
        .value::<HashMap<String, f32>>()
        .level("lab", "data/lab.rgs")
        .level("annex", "data/annex.rgs")
}

pub(crate) fn lab() -> KitBuilder {
    lab_of(game())
}

/// The lab's files, played by another build of its game.
pub(crate) fn lab_of(game: Game) -> KitBuilder {
    forget();
    forget_cues();
    Kit::builder(game).root(files::folder())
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

pub(crate) fn prefab(kit: &Kit, name: &str) -> Option<ModelResource> {
    let resources = &kit[0].engine.resource_manager;
    Some(resources.request::<Model>(format!("data/{name}.rgs")))
}

/// Spawns a prefab on the server.
pub(crate) fn spawn(kit: &mut Kit, name: &str, how: impl Into<Spawn>) -> NetId {
    let (server, prefab) = (kit.server().unwrap(), prefab(kit, name));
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

/// The host leaves, and the next peer carries on with those after it.
#[track_caller]
pub(crate) fn migrate(kit: &mut Kit) {
    kit.run(2.0);
    let host = kit.server().unwrap();
    kit[host].leave();
    kit.run_until(5.0, "play resumes under a new host", |kit| {
        let plays = |peer| kit[peer].status() == Status::Playing;
        kit.server() == Some(host + 1) && (host + 1..kit.len()).all(plays)
    });
    kit.run(1.0);
}

/// The peers that have a player.
pub(crate) fn players(kit: &Kit) -> Vec<usize> {
    let plays = |peer: &usize| kit[*peer].network.local_player().is_some();
    (0..kit.len()).filter(plays).collect()
}

/// How many effects each player has had played.
pub(crate) fn effects(kit: &Kit) -> Vec<u64> {
    let count = |peer: usize| kit[peer].network.stats().effects;
    players(kit).into_iter().map(count).collect()
}

#[track_caller]
pub(crate) fn assert_mistake(peer: &Peer, parts: &[&str]) {
    let mistakes: Vec<_> = peer.network.mistakes().collect();
    let fits = |mistake: &&str| parts.iter().all(|part| mistake.contains(part));
    assert!(mistakes.iter().any(fits), "no {parts:?} in {mistakes:#?}");
}

#[track_caller]
pub(crate) fn assert_near(actual: Vector3<f32>, expected: Vector3<f32>, within: f32) {
    let off = (actual - expected).norm();
    assert!(off <= within, "{actual:?} is not {expected:?}");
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
