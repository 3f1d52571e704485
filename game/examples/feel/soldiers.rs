//! Outpost's soldiers in the yard.

use super::{
    field::{each, spawn},
    yard::{YARD, spot},
};
use fyrox_naia::{
    NetworkManager,
    prelude::*,
    testkit::{Kit, KitBuilder, Peer},
};

pub(crate) const SOLDIER: &str = "data/outpost/soldier.rgs";

pub(crate) fn without_tanks(yard: KitBuilder) -> KitBuilder {
    yard.edit(
        YARD,
        each(|manager: &mut NetworkManager| *manager.player_prefab = None),
    )
}

/// Gives a client a soldier, who never looks elsewhere than along `heading`.
pub(crate) fn enlist(kit: &mut Kit, peer: usize, x: f32, z: f32, heading: f32) -> NetId {
    let owner = kit[peer].player();
    spawn(kit, SOLDIER, Spawn::at(spot(x, z, heading)).owner(owner))
}

/// Tilts the stick, to the left by X and forward by Z.
pub(crate) fn tilt(peer: &mut Peer, way: Vector3<f32>) {
    for (parts, travel) in [
        ([Pad::LeftStickLeft, Pad::LeftStickRight], way.x),
        ([Pad::LeftStickUp, Pad::LeftStickDown], way.z),
    ] {
        peer.pad(parts[usize::from(travel < 0.0)], travel.abs().min(1.0));
    }
}
