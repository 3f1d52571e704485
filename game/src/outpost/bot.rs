//! A soldier's computer player. It gives the same input as a player does.

use super::{
    Door, Jeep, Lift, Mission, Phase, Pickup, Raider, Soldier, SoldierInput, facing, nearest,
    soldier::{sight, within_reach},
    steering::{Steering, chest, sees},
    those,
};
use fyrox_naia::prelude::*;

/// A place that is this much higher, in metres, is on another floor.
const FLOOR: f32 = 0.4;
/// In metres.
const FIRING_RANGE: f32 = 40.0;

#[derive(Default, Debug, Clone)]
pub(super) struct Bot {
    next_look: Timer,
    /// A raider in sight.
    target: NetRef,
    /// In metres, so that it sometimes misses.
    aim_error: Vector3<f32>,
    /// Whether its jeep stood still when it last looked.
    was_parked: bool,
    /// After a ride it walks for a while.
    walks: Timer,
    steering: Steering,
}

impl Bot {
    pub(super) fn play(&mut self, rounds: &[u32], ctx: &mut NetContext) -> SoldierInput {
        let here = ctx.pose().position;
        let mut interact = false;
        if ctx.cooldown(&mut self.next_look, 0.5) {
            let raiders = those(ctx, Raider::is_alive).filter(|id| sees(*id, ctx));
            let near = nearest(raiders, here, ctx).filter(|(_, way)| way.norm() < FIRING_RANGE);
            self.target = near.map_or(NetRef::NONE, |(id, _)| id.into());
            self.aim_error = Vector3::from_fn(|_, _| ctx.random(-0.5..0.5));
            interact = self.wants_to_interact(ctx);
        }
        let way = self.way(rounds, ctx);
        let target = self.target.get(ctx).and_then(|id| chest(id, ctx));
        let aim = match target {
            Some(at) => at + self.aim_error - sight(facing(at - here), ctx).position,
            None if way.xz().norm() > 0.5 => Vector3::new(way.x, 0.0, way.z),
            None => ctx.pose().forward(),
        };
        let walk = self.steering.walk(way, aim, ctx);
        SoldierInput {
            walk: walk.run(target.is_none() && way.norm() > 12.0),
            shoot: target.is_some(),
            interact,
            next_gun: false,
        }
    }

    fn wants_to_interact(&mut self, ctx: &NetContext) -> bool {
        let Some((id, _)) = within_reach(ctx) else {
            return false;
        };
        let Some(jeep) = ctx.get::<Jeep>(id) else {
            return true;
        };
        if ctx.carrier().is_none() {
            self.was_parked = false;
            return self.ride(ctx).is_some_and(|(ride, _)| ride == id);
        }
        self.walks = ctx.timer(if Jeep::is_driver(ctx) { 30.0 } else { 2.0 });
        let is_parked = ctx.velocity().norm() < 0.5;
        let is_stuck = std::mem::replace(&mut self.was_parked, is_parked) && is_parked;
        if Jeep::is_driver(ctx) {
            is_stuck || !is_goal_far(ctx)
        } else {
            jeep.driver.get(ctx).is_none()
        }
    }

    /// A near jeep to board. A computer friend mans the gun, and leaves the driving to players.
    fn ride(&self, ctx: &NetContext) -> Option<(NetId, Vector3<f32>)> {
        let drives = !is_computer(ctx.id(), ctx) && is_goal_far(ctx) && door_ahead(ctx).is_none();
        let jeeps = those(ctx, |jeep: &Jeep| {
            jeep.has_room(ctx) && (drives || jeep.driver.get(ctx).is_some())
        });
        let ride = nearest(jeeps, ctx.pose().position, ctx);
        ride.filter(|(_, way)| way.norm() < 15.0 && self.walks.finished(ctx))
    }

    /// From the soldier to where it wants to be.
    fn way(&self, rounds: &[u32], ctx: &NetContext) -> Vector3<f32> {
        let here = ctx.pose().position;
        let is_near = |(_, way): &(NetId, Vector3<f32>)| way.norm() < 12.0 && way.y.abs() < 1.0;
        let is_new = |(id, _): &(NetId, Vector3<f32>)| {
            let pickup = ctx.get::<Pickup>(*id);
            pickup.is_some_and(|it| rounds.get(*it.slot as usize) == Some(&0))
        };
        let gun = Pickup::wanted(rounds, ctx).filter(is_near).filter(is_new);
        if let Some((_, way)) = gun.or_else(|| self.ride(ctx)) {
            return way;
        }
        let Some(goal) = Mission::goal(ctx) else {
            return Vector3::zeros();
        };
        if let Some(door) = door_ahead(ctx) {
            return door - here + Vector3::z();
        }
        let lift = nearest(those(ctx, |_: &Lift| true), here, ctx);
        if let Some((_, way)) = lift.filter(|_| goal.y - here.y > FLOOR) {
            return way;
        }
        if self.target.get(ctx).is_some() {
            return Vector3::zeros();
        }
        let raiders = those(ctx, Raider::is_alive);
        if let Some((_, way)) = nearest(raiders, here, ctx).filter(|(_, way)| way.y.abs() < 2.0) {
            return way;
        }
        // A computer friend does not start a fight that the players are not there for.
        let players = those(ctx, Soldier::is_up).filter(|id| !is_computer(*id, ctx));
        match nearest(players, goal, ctx) {
            Some((_, player))
                if is_computer(ctx.id(), ctx) && player.norm() > (goal - here).norm() - 4.0 =>
            {
                Vector3::zeros()
            }
            _ => goal - here,
        }
    }
}

fn is_computer(soldier: NetId, ctx: &NetContext) -> bool {
    let player = ctx.owner_of(soldier).and_then(|id| ctx.player(id));
    player.is_some_and(|player| player.computer)
}

fn is_goal_far(ctx: &NetContext) -> bool {
    let advances = ctx.single().map(|it: &Mission| it.phase) == Some(Phase::Advance);
    advances && Mission::goal(ctx).is_some_and(|goal| (goal - ctx.pose().position).norm() > 30.0)
}

/// A doorway between the soldier and the goal. The levels run along +Z.
fn door_ahead(ctx: &NetContext) -> Option<Vector3<f32>> {
    let (here, goal) = (ctx.pose().position, Mission::goal(ctx)?);
    let doors = those(ctx, |door: &Door| !door.open || ctx.carrier().is_none());
    let (id, way) = nearest(doors, here, ctx)?;
    let is_open = ctx.get::<Door>(id)?.open;
    // Once it is open, only a soldier who is off to one side need make for it.
    let is_in_line = is_open && way.x.abs() < 2.0;
    (way.z > 0.0 && goal.z > here.z + way.z && !is_in_line).then_some(here + way)
}
