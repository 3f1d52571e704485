//! A raider. The server decides for it. A client that is near carries its walk on, so as to bump into it.

use super::{
    Damage, Figure, Gun, Points, Posture, RAIDERS, Soldier, facing, nearest,
    steering::{Steering, chest, sees},
    those,
};
use fyrox_naia::prelude::*;

/// One that has seen nobody for this long is lost or stuck, and starts again from where it came in.
const PATIENCE_SECONDS: f32 = 25.0;
/// It aims at where its target was this long ago, so moving is a defence.
const AIM_LAG_SECONDS: f32 = 0.12;

/// Closes in on the nearest soldier, then sidesteps and fires in bursts.
#[net_script("9c4e2a70-6b1d-4f38-a7c5-0e8d3b6f1a03")]
pub struct Raider {
    /// It starts with this much. Zero is dead.
    #[net]
    pub health: InheritableVariable<u32>,
    /// How near it comes, in metres.
    pub distance: InheritableVariable<f32>,
    /// A node with a `Gun`.
    pub gun: InheritableVariable<Handle<Node>>,
    /// Where it came in.
    #[net(next_host)]
    entry: Vector3<f32>,
    /// When it starts again, or when its body goes.
    #[net(next_host)]
    gives_up: Timer,
    #[net(local)]
    plan: Plan,
    #[net(local)]
    next_shot: Timer,
    #[net(local)]
    steering: Steering,
}

/// What a raider does until it next thinks.
#[derive(Default, Debug, Clone)]
struct Plan {
    until: Timer,
    target: Option<NetId>,
    sees_target: bool,
    fires: bool,
    /// From -1 to 1.
    sidestep: f32,
}

#[net_script]
impl NetScript for Raider {
    fn on_spawn(&mut self, ctx: &mut NetContext) {
        (self.entry, self.gives_up) = (ctx.pose().position, ctx.timer(PATIENCE_SECONDS));
    }

    fn tick(&mut self, ctx: &mut NetContext) -> GameResult {
        if !ctx.is_server() {
            return Ok(());
        }
        if *self.health == 0 {
            if self.gives_up.finished(ctx) {
                ctx.despawn();
            }
            return Figure::pose(Posture::Down, None, ctx);
        }
        if self.plan.until.finished(ctx) {
            self.think(ctx);
        }
        let target = self.plan.target;
        let target = target.and_then(|id| chest(id, ctx).zip(ctx.velocity_of(id)));
        let (Some((target, velocity)), Some(stance)) = (target, ctx.stance()) else {
            return Figure::pose(Posture::Stand, None, ctx);
        };
        let aim = target - velocity * AIM_LAG_SECONDS - stance.eyes.position;
        let way = if self.plan.sees_target && aim.norm() < *self.distance {
            aim.cross(&Vector3::y()).cap_magnitude(0.6) * self.plan.sidestep
        } else {
            aim
        };
        let walk = self.steering.walk(way, aim, ctx);
        ctx.walk(&walk);
        if self.plan.fires {
            let gun = Gun::at(*self.gun, ctx)?;
            if aim.norm() < *gun.range && ctx.cooldown(&mut self.next_shot, *gun.seconds) {
                let sight = Pose::new(stance.eyes.position, facing(aim));
                gun.fire(*self.gun, sight, RAIDERS, ctx)?;
            }
        }
        Figure::pose(Posture::on_foot(ctx), Some(aim), ctx)
    }

    #[on_message]
    fn damage(&mut self, damage: &Damage, ctx: &mut NetContext) -> GameResult {
        if *self.health == 0 {
            return Ok(());
        }
        *self.health = self.health.saturating_sub(damage.amount);
        Figure::flinch(damage, ctx);
        if *self.health == 0 {
            self.gives_up = ctx.timer(3.0);
            ctx.send(damage.by, Points(if damage.head { 2 } else { 1 }))?;
        }
        Ok(())
    }
}

impl Raider {
    pub fn is_alive(&self) -> bool {
        *self.health > 0
    }

    fn think(&mut self, ctx: &mut NetContext) {
        let soldiers = those(ctx, Soldier::is_up);
        let target = nearest(soldiers, ctx.pose().position, ctx).map(|(id, _)| id);
        let sees_target = target.is_some_and(|id| sees(id, ctx));
        let seconds = ctx.random(0.7..1.3);
        self.plan = Plan {
            until: ctx.timer(seconds),
            target,
            sees_target,
            // It needs a moment to react, and another after each burst.
            fires: sees_target && self.plan.sees_target && !self.plan.fires,
            sidestep: ctx.random_index(3) as f32 - 1.0,
        };
        if sees_target {
            self.gives_up = ctx.timer(PATIENCE_SECONDS);
        } else if ctx.cooldown(&mut self.gives_up, PATIENCE_SECONDS) {
            ctx.teleport(self.entry);
        }
    }
}
