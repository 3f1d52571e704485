//! A tank's computer driver. It gives the same input as a player does.

use super::{Shell, Tank, TankInput};
use fyrox_naia::prelude::*;

#[derive(Default, Debug, Clone)]
pub(super) struct Bot {
    target: NetRef,
    clear_shot: bool,
    /// Metres off to one side of the target, so that it sometimes misses.
    aim_error: f32,
    next_look: Timer,
    last_position: Vector3<f32>,
    /// While this runs, it works its way round whatever stopped it.
    detour: Timer,
}

impl Bot {
    pub(super) fn play(
        &mut self,
        gun: Handle<Node>,
        shell: &Prefab,
        shell_speed: f32,
        ctx: &mut NetContext,
    ) -> TankInput {
        let (gun, shell_gravity) = (ctx.node_pose(gun), Shell::gravity(shell, ctx));
        if self.next_look.finished(ctx) {
            self.look_around(gun.position, ctx);
        }
        let hull = ctx.pose();
        let target = self
            .target
            .get(ctx)
            .and_then(|id| ctx.pose_of(id).zip(ctx.velocity_of(id)));
        let Some((target, velocity)) = target else {
            return self.drive(bearing(hull, -hull.position), ctx);
        };
        let to_target = target.position - gun.position;
        let distance = to_target.norm().max(1.0);
        let flight = distance / shell_speed;
        let to_aim = to_target
            + velocity * flight
            + Vector3::y() * (0.7 + shell_gravity * flight * flight / 2.0);
        let off_target = bearing(gun, to_aim) + self.aim_error / distance;
        let on_target = self.clear_shot && off_target.abs() * distance < 2.0;
        let circle = if self.clear_shot && distance < 30.0 {
            1.4
        } else {
            0.0
        };
        TankInput {
            turn_turret: notch(off_target * 6.0),
            raise_gun: notch((to_aim.y / distance - gun.forward().y) * 20.0),
            cannon: on_target && distance < 90.0,
            machine_gun: on_target && distance < 20.0,
            ..self.drive(bearing(hull, to_target) + circle, ctx)
        }
    }

    fn drive(&self, turn: f32, ctx: &NetContext) -> TankInput {
        let (throttle, steer) = match self.detour.seconds_left(ctx) {
            1.5.. => (-1.0, 1.0),
            0.0 => (0.75, turn * 2.0),
            _ => (1.0, 0.0),
        };
        TankInput {
            throttle: notch(throttle),
            steer: notch(steer),
            ..TankInput::default()
        }
    }

    /// The costly part of thinking. It is seldom done, and by each bot at a time of its own.
    fn look_around(&mut self, eye: Vector3<f32>, ctx: &mut NetContext) {
        let pause = ctx.random(1.0..2.0);
        self.next_look = ctx.timer(pause);
        self.aim_error = ctx.random(-2.5..2.5);
        if (eye - self.last_position).norm() < 3.0 && self.detour.finished(ctx) {
            self.detour = ctx.timer(2.5);
        }
        self.last_position = eye;

        let nearest = ctx
            .all::<Tank>()
            .filter(|(_, tank)| *tank.health > 0)
            .filter_map(|(id, _)| Some((id, ctx.pose_of(id)?.position - eye)))
            .min_by(|(_, a), (_, b)| a.norm_squared().total_cmp(&b.norm_squared()));
        self.target = nearest.map_or(NetRef::NONE, |(id, _)| id.into());
        self.clear_shot = nearest.is_some_and(|(_, towards)| {
            ctx.cast(&Cast::ray(eye, towards, towards.norm()))
                .is_none_or(|hit| hit.object.is_some())
        });
    }
}

/// The angle in radians by which `pose` must turn left to face along `direction`.
fn bearing(pose: Pose, direction: Vector3<f32>) -> f32 {
    let local = pose.rotation.inverse() * direction;
    local.x.atan2(local.z)
}

/// Rounds an axis to quarters, so that a steady bot's input does not change on every tick.
fn notch(axis: f32) -> Axis {
    Axis::from((axis * 4.0).round() / 4.0)
}
