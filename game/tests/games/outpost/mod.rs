//! Outpost.

mod jeep;
mod mission;
mod shooting;
mod things;

use crate::table::for_two;
use fyrox::resource::model::Model;
use fyrox_naia::{
    Conditions, ControlEvent,
    prelude::*,
    testkit::{Kit, KitBuilder},
};
use game::outpost::{Damage, Mission, Objective, Raider, Soldier};

const CANYON: &str = "data/outpost/canyon.rgs";
const FORT: &str = "data/outpost/fort.rgs";
const LINK: Conditions = Conditions::CLEAN
    .with_latency_ms(150)
    .with_jitter_ms(20)
    .with_loss_percent(5.0);

/// A host and a client, in a level whose objectives are never reached, so that no raider comes.
fn at_peace(level: &str) -> KitBuilder {
    for_two(level, true, LINK).edit(level, |scene| {
        for node in scene.graph.linear_iter_mut() {
            if let Some(objective) = node.try_get_script_mut::<Objective>() {
                *objective.radius = 0.0;
            }
        }
    })
}

/// Stands a peer's soldier at a place, and lets it and the link settle.
fn stand(kit: &mut Kit, peer: usize, at: Vector3<f32>) -> NetId {
    kit.run(0.5);
    let soldier = kit[peer].own("soldier");
    kit[0].with(soldier, |ctx| ctx.teleport(at));
    kit.run(1.0);
    soldier
}

/// A raider that does nothing, since it has no speed and its gun has no range.
fn dummy(kit: KitBuilder) -> KitBuilder {
    kit.edit("data/outpost/raider.rgs", |scene| {
        for node in scene.graph.linear_iter_mut() {
            if let Some(gun) = node.try_get_script_mut::<game::outpost::Gun>() {
                *gun.range = 0.0;
            }
            if let Some(character) = node.try_get_script_mut::<fyrox_naia::Character>() {
                *character.walk_speed = 0.0;
            }
        }
    })
}

fn spawn_raider(kit: &mut Kit, at: Vector3<f32>) -> NetId {
    let resources = &kit[0].engine.resource_manager;
    let prefab = Some(resources.request::<Model>("data/outpost/raider.rgs"));
    let raider = kit[0].with(None, |ctx| ctx.spawn(&prefab, at)).unwrap();
    kit.run(1.0);
    raider
}

fn raider_health(kit: &Kit, raider: NetId) -> u32 {
    *kit[0].script::<Raider>(raider).health
}

fn kill(kit: &mut Kit, id: NetId) {
    let damage = Damage {
        amount: 1000,
        ..Damage::default()
    };
    kit[0].with(None, |ctx| ctx.send(id, damage)).unwrap();
}

fn mission(kit: &Kit, peer: usize) -> &Mission {
    kit[peer].script(kit[peer].objects("Mission")[0])
}

fn soldier(kit: &Kit, peer: usize, id: NetId) -> &Soldier {
    kit[peer].script(id)
}

/// Moves the mouse until the middle of a peer's screen is on a point.
fn aim_at(kit: &mut Kit, peer: usize, point: Vector3<f32>) {
    let angles = |way: Vector3<f32>| Vector2::new(way.x.atan2(way.z), way.y.atan2(way.xz().norm()));
    for _ in 0..6 {
        let camera = kit[peer].with(None, |ctx| {
            let camera = ctx.camera().unwrap().handle();
            ctx.node_pose(camera)
        });
        let counts = (angles(camera.forward()) - angles(point - camera.position)) / 0.0025;
        kit[peer].control(ControlEvent::Motion(counts));
        kit.run(0.05);
    }
}

/// Holds the trigger for long enough that one shot is sure to arrive, and not for a second from a pistol.
fn shoot(kit: &mut Kit, peer: usize) {
    kit[peer].pad(Pad::RightTrigger, 1.0);
    kit.run(0.08);
    kit[peer].pad(Pad::RightTrigger, 0.0);
    kit.run(0.6);
}

fn press(kit: &mut Kit, peer: usize, key: KeyCode) {
    kit[peer].press(key);
    kit.run(0.05);
    kit[peer].release(key);
    kit.step();
}
