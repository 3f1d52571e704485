//! The yard, in which things touch, and the two links that they are measured on.

use super::{
    LINK,
    field::{each, kit},
};
use fyrox_naia::{
    Conditions, NetworkIdentity, Prediction,
    prelude::*,
    testkit::{Kit, KitBuilder, Peer},
};

pub(crate) const YARD: &str = "data/yard/level.rgs";
pub(crate) const TANK: &str = "data/tanks/tank.rgs";

#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub(crate) suffix: &'static str,
    pub(crate) conditions: Conditions,
    pub(crate) loss_percent: f32,
}

pub(crate) const LINKS: [Link; 2] = [
    Link {
        suffix: "",
        conditions: LINK,
        loss_percent: 5.0,
    },
    Link {
        suffix: "_far",
        conditions: LINK.with_latency_ms(250).with_loss_percent(10.0),
        loss_percent: 10.0,
    },
];

impl Link {
    pub(crate) fn print(self, name: &str, on: bool, value: f32, unit: &str) {
        super::print(&format!("{name}{}", self.suffix), on, value, unit);
    }

    /// Each client has a tank. The prefabs are as shipped, but for `changes`, which apply unless `on`.
    pub(crate) fn yard(
        self,
        clients: usize,
        on: bool,
        changes: &[(&str, Prediction)],
    ) -> KitBuilder {
        let mut yard = kit(YARD).conditions(self.conditions).clients(clients);
        for &(path, prediction) in changes.iter().filter(|_| !on) {
            let change = move |identity: &mut NetworkIdentity| *identity.prediction = prediction;
            yard = yard.edit(path, each(change));
        }
        yard
    }
}

/// On the ground, turned left by this many radians from +Z.
pub(crate) fn spot(x: f32, z: f32, heading: f32) -> Pose {
    Pose::new(
        Vector3::new(x, 0.0, z),
        UnitQuaternion::new(Vector3::y() * heading),
    )
}

/// Stands an object on a spot, at the height that it has.
pub(crate) fn put(kit: &mut Kit, id: NetId, mut spot: Pose) {
    kit[0].with(id, |ctx| {
        spot.position.y = ctx.pose().position.y;
        ctx.teleport(spot);
        ctx.set_velocity(Vector3::zeros());
    });
}

/// Holds A for a positive turn, D for a negative one, and neither for none.
pub(crate) fn steer(peer: &mut Peer, turn: i32) {
    peer.control(fyrox_naia::ControlEvent::Key(KeyCode::KeyA, turn > 0));
    peer.control(fyrox_naia::ControlEvent::Key(KeyCode::KeyD, turn < 0));
}
