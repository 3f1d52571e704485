//! Two players' soldiers, and two balls, on a lift, and on a turntable.

use super::{
    field::{each, spawn},
    soldiers::{SOLDIER, without_tanks},
    yard::Link,
};
use fyrox_naia::{Delivery, ObservedRigidBody, Prediction, prelude::*, testkit::KitBuilder};

const BALL: &str = "data/bumpers/ball.rgs";
const PLATFORMS: [&str; 2] = ["data/yard/lift.rgs", "data/yard/turntable.rgs"];
const SECONDS: u32 = 16;

/// Each figure is the worst of the two riders on the two platforms. Rollbacks are counted for a
/// rider who is alone, since each change of a neighbour's input is replayed too.
pub(crate) fn ride(link: Link, on: bool) {
    let (mut rollbacks, mut offset) = (0f32, 0f32);
    for path in PLATFORMS {
        for rider in [SOLDIER, BALL] {
            let yard = |clients, platform| {
                link.yard(
                    clients,
                    on,
                    &[(rider, Prediction::Controller), (path, platform)],
                )
            };
            rollbacks = rollbacks.max(measure(yard(1, Prediction::Off), path, rider).0);
            let mut yard = yard(2, Prediction::Everyone);
            if !on {
                // The friend is then in the past and the platform in the present, with no track to draw riders by.
                yard = yard.edit(
                    path,
                    each(|body: &mut ObservedRigidBody| *body.delivery = Delivery::Reliable),
                );
            }
            offset = offset.max(measure(yard, path, rider).1);
        }
    }
    link.print("ride_rollbacks_per_s", on, rollbacks, "1/s");
    link.print("ride_offset_m", on, offset, "m");
}

/// The first client's rollbacks in a second, and the furthest that it draws the last one's rider from
/// where the server has that on the platform. A ball slides about, so only its height counts.
fn measure(yard: KitBuilder, path: &str, rider: &str) -> (f32, f32) {
    let mut kit = without_tanks(yard).start();
    let platform = spawn(&mut kit, path, Spawn::at(Vector3::new(0.0, 8.0, 0.0)));
    let mut last = NetId::NONE;
    for (peer, x) in (1..kit.len()).zip([2.0, -2.0]) {
        let how = Spawn::at(Vector3::new(x, 9.5, 0.0)).owner(kit[peer].player());
        last = spawn(&mut kit, rider, how);
    }
    kit.run(6.0);
    let (before, mut offset) = (kit[1].network.stats().rollbacks, 0f32);
    for _ in 0..SECONDS * 60 {
        kit.step();
        let [truth, shown] =
            [0, 1].map(|peer| (kit[peer].pose(platform).inverse() * kit[peer].pose(last)).position);
        assert!(truth.y > 0.0, "the rider has fallen off");
        let off = shown - truth;
        offset = offset.max(if rider == BALL {
            off.y.abs()
        } else {
            off.norm()
        });
    }
    let rollbacks = kit[1].network.stats().rollbacks - before;
    (rollbacks as f32 / SECONDS as f32, offset)
}
