//! Outpost: a co-op shooter with characters, hitboxes, platforms and a vehicle, over two levels.

mod bot;
mod cargo;
mod door;
mod figure;
mod gun;
mod hud;
mod jeep;
mod lift;
mod mission;
mod pickup;
mod raider;
mod soldier;
mod steering;

pub use cargo::Cargo;
pub use door::Door;
pub use figure::{Figure, Posture};
pub use gun::Gun;
pub use hud::SoldierHud;
pub use jeep::{Jeep, JeepInput};
pub use lift::Lift;
pub use mission::{Mission, Objective, Phase};
pub use pickup::Pickup;
pub use raider::Raider;
pub use soldier::{FULL_HEALTH, Soldier, SoldierInput};

use fyrox_naia::prelude::*;

/// The collision group of each side's capsules and hitboxes. A shot passes through its own side.
const SQUAD: u32 = 1 << 1;
const RAIDERS: u32 = 1 << 2;

pub(crate) fn add(game: Game) -> Game {
    game.script::<Soldier>()
        .script::<SoldierHud>()
        .script::<Raider>()
        .script::<Figure>()
        .script::<Gun>()
        .script::<Pickup>()
        .script::<Cargo>()
        .script::<Door>()
        .script::<Lift>()
        .script::<Jeep>()
        .script::<Mission>()
        .script::<Objective>()
        .axis(
            "look_aside",
            (KeyCode::ArrowLeft, Pad::RightStickLeft),
            (KeyCode::ArrowRight, Pad::RightStickRight),
        )
        .axis(
            "look_up",
            (KeyCode::ArrowDown, Pad::RightStickDown),
            (KeyCode::ArrowUp, Pad::RightStickUp),
        )
        .action("shoot", (MouseButton::Left, Pad::RightTrigger))
        .action("zoom", (MouseButton::Right, Pad::LeftTrigger))
        .action("run", (KeyCode::ShiftLeft, Pad::LeftStickClick))
        .action("crouch", (KeyCode::KeyC, Pad::East))
        .action("interact", (KeyCode::KeyE, Pad::West))
        .action("next_gun", (KeyCode::KeyQ, Wheel::Down, Pad::RightBumper))
        .value::<Phase>()
        .level("outpost", "data/outpost/canyon.rgs")
}

/// A message to whatever was hit.
#[derive(Clone, Copy, Default)]
pub struct Damage {
    /// The health that it loses.
    pub amount: u32,
    /// The velocity that it gains, in metres per second.
    pub push: Vector3<f32>,
    /// Whether a head was hit.
    pub head: bool,
    /// The soldier who scores if it kills.
    pub by: Option<NetId>,
}

/// A message to a soldier who has killed a raider.
struct Points(u32);

/// A message from this soldier to a door or a jeep.
struct Interact(NetId);

/// The nearest of these objects to a point, and the way from that point to it.
fn nearest(
    ids: impl Iterator<Item = NetId>,
    from: Vector3<f32>,
    ctx: &NetContext,
) -> Option<(NetId, Vector3<f32>)> {
    ids.filter_map(|id| Some((id, ctx.pose_of(id)?.position - from)))
        .min_by(|(_, a), (_, b)| a.norm_squared().total_cmp(&b.norm_squared()))
}

/// The objects whose script `T` passes a test.
fn those<'a, T: NetScript>(
    ctx: &'a NetContext,
    test: impl Fn(&T) -> bool + 'a,
) -> impl Iterator<Item = NetId> + 'a {
    ctx.all::<T>()
        .filter_map(move |(id, script)| test(script).then_some(id))
}

/// The upright rotation that faces along a direction.
fn facing(direction: Vector3<f32>) -> UnitQuaternion<f32> {
    let (yaw, pitch) = angles(direction);
    UnitQuaternion::new(Vector3::y() * yaw) * UnitQuaternion::new(Vector3::x() * -pitch)
}

/// A direction's yaw and pitch, in radians.
fn angles(direction: Vector3<f32>) -> (f32, f32) {
    let level = direction.xz().norm();
    (direction.x.atan2(direction.z), direction.y.atan2(level))
}
