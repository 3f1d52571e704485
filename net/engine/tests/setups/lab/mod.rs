//! A small game whose subject does whatever a scenario tells it to, and notes what it observes.

mod files;
mod scripts;

pub(crate) use files::{GATE, WALL, folder};
pub(crate) use fyrox_naia::{
    prelude::*,
    testkit::setups::{Callback, Run, Scenario, note},
};
pub(crate) use scripts::*;

use std::collections::HashMap;

/// Prefabs with bodies that must all behave alike: 3D and 2D, single and jointed.
pub(crate) const BODIES: &[&str] = &["ball", "disc", "cart", "sled"];
/// Those, and one with no body.
pub(crate) const ALL_SHAPES: &[&str] = &["ball", "disc", "cart", "sled", "marker"];

pub(crate) fn game() -> Game {
    Game::new("set-ups")
        .script::<Actor>()
        .script::<Limb>()
        .script::<Prop>()
        .value::<HashMap<String, u32>>()
        .level("yard", "data/yard.rgs")
        .level("stage", "data/stage.rgs")
}

/// Not at the origin, and not facing along an axis.
pub(crate) fn start() -> Pose {
    pose(1.0, 2.0, 0.5)
}

/// In the plane of the 2D bodies.
pub(crate) fn pose(x: f32, y: f32, radians: f32) -> Pose {
    let turn = UnitQuaternion::from_scaled_axis(Vector3::z() * radians);
    Pose::new(Vector3::new(x, y, 0.0), turn)
}

pub(crate) fn scenario(prefabs: &[&str]) -> Scenario {
    scenario_in("yard", prefabs)
}

pub(crate) fn scenario_in(level: &str, prefabs: &[&str]) -> Scenario {
    forget_hooks();
    let path = |prefab: &str| format!("data/{prefab}.rgs");
    let first = Scenario::new(game(), level, &path(prefabs[0]));
    let others = prefabs[1..].iter();
    others
        .fold(first, |scenario, prefab| scenario.or_prefab(&path(prefab)))
        .at(start())
        .watch("parcel")
        .watch("shot")
        .kit(|kit| kit.root(folder()))
}

/// The subject does this on the server, between two ticks.
pub(crate) fn on_server(run: &mut Run, act: Act) {
    let (server, subject) = (run.peers()[0], run.subject());
    run.kit()[server].with_script(subject, act).unwrap();
}

/// The subject does this on the server, in the handler of a call from the player.
pub(crate) fn in_handler(run: &mut Run, act: Act) {
    let order = Perform(give_order(act));
    run.on_player(|ctx| ctx.call_server(order)).unwrap();
}

/// The subject does this in one `tick`, at the player's input.
pub(crate) fn in_tick(run: &mut Run, act: Act) {
    ask_by_input(give_order(act));
    run.press(KeyCode::Space);
}

/// Waits until something holds of the subject on every peer.
#[track_caller]
pub(crate) fn everywhere(
    run: &mut Run,
    what: &str,
    holds: impl Fn(&Actor, &mut NetContext) -> bool,
) {
    let (peers, subject) = (run.peers(), run.subject());
    run.until(what, |kit| {
        let holds = |actor: &mut Actor, ctx: &mut NetContext| holds(actor, ctx);
        peers
            .iter()
            .all(|peer| kit[*peer].has(subject) && kit[*peer].with_script(subject, holds))
    });
}

/// The first object with a [`Prop`] script.
pub(crate) fn prop(ctx: &NetContext) -> NetId {
    ctx.all::<Prop>().next().map_or(NetId::NONE, |(id, _)| id)
}

/// A node of the context's object.
pub(crate) fn child(ctx: &mut NetContext, name: &str) -> Handle<Node> {
    let root = ctx.root();
    ctx.graph().find_by_name(root, name).unwrap().0
}

/// A position in the plane, as a note can hold it.
pub(crate) fn place(position: Vector3<f32>) -> String {
    format!("{:.3} {:.3}", position.x, position.y)
}
