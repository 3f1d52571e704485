//! How raiders and bots get about. There is no map: they head for a place, and sidestep what stops them.

use super::{RAIDERS, SQUAD, angles};
use fyrox_naia::prelude::*;

#[derive(Default, Debug, Clone)]
pub(super) struct Steering {
    next_check: Timer,
    last_position: Vector3<f32>,
    /// While this runs it goes sideways: to the left for 1, and to the right for -1.
    detour: Timer,
    side: f32,
}

impl Steering {
    /// A walk along `way`, or round what is in the way, that looks along `aim`.
    pub(super) fn walk(
        &mut self,
        way: Vector3<f32>,
        aim: Vector3<f32>,
        ctx: &mut NetContext,
    ) -> Walk {
        let (here, mut way) = (ctx.pose().position, way.xz());
        if ctx.cooldown(&mut self.next_check, 0.7) {
            let is_stuck = way.norm() > 4.0 && (here - self.last_position).norm() < 1.0;
            if is_stuck {
                let seconds = ctx.random(0.5..2.0);
                self.detour = ctx.timer(seconds);
                self.side = ctx.random(-1.0..1.0).signum();
            }
            self.last_position = here;
        }
        let detours = !self.detour.finished(ctx);
        if detours {
            way = Vector2::new(way.y, -way.x) * self.side;
        }
        let (way, (yaw, pitch)) = (way.cap_magnitude(1.0), angles(aim));
        let (sin, cos) = yaw.sin_cos();
        Look::new(yaw, pitch).walk(way.y * sin - way.x * cos, way.x * sin + way.y * cos)
    }
}

/// Whether nothing but people lies between this object's eyes and another's chest.
pub(super) fn sees(other: NetId, ctx: &NetContext) -> bool {
    let (Some(stance), Some(chest)) = (ctx.stance(), chest(other, ctx)) else {
        return false;
    };
    let way = chest - stance.eyes.position;
    let ray = Cast::ray(stance.eyes.position, way, way.norm()).without_rewind();
    let hit = ctx.cast(&ray.layers(!(SQUAD | RAIDERS)).ignore(ctx.carrier()));
    hit.is_none_or(|hit| way.norm() - hit.distance < 0.6)
}

/// A point that is inside a figure, whether it stands, crouches or sits.
pub(super) fn chest(id: NetId, ctx: &NetContext) -> Option<Vector3<f32>> {
    Some(ctx.pose_of(id)?.position + Vector3::y() * 1.0)
}
