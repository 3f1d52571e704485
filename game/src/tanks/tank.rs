//! The tank: one script for the server, its driver and everyone else.

use super::{Battle, Damage, bot::Bot, mouse_aim::MouseAim};
use fyrox_naia::prelude::*;

/// Between two shots of the cannon.
pub const RELOAD_SECONDS: f32 = 1.5;
/// The gun's lowest and highest angle, in radians.
pub const ELEVATION: std::ops::RangeInclusive<f32> = -0.14..=0.45;

/// What a driver wants. Positive is forward, left or up.
#[net_input]
pub struct TankInput {
    pub throttle: Axis,
    pub steer: Axis,
    pub turn_turret: Axis,
    pub raise_gun: Axis,
    pub cannon: bool,
    pub machine_gun: bool,
}

/// Drives, aims, fires, takes damage and respawns.
#[net_script("7d1a4b20-52c3-4e8f-b6a1-3f9e0c5d7a01")]
pub struct Tank {
    /// Top speed, in metres per second.
    pub speed: InheritableVariable<f32>,
    /// How fast the hull and the turret turn, in radians per second.
    pub turn_rate: InheritableVariable<f32>,
    /// In metres per second.
    pub shell_speed: InheritableVariable<f32>,
    /// Turns left and right.
    pub turret: InheritableVariable<Handle<Node>>,
    /// Turns up and down.
    pub gun: InheritableVariable<Handle<Node>>,
    /// Where shells start.
    pub muzzle: InheritableVariable<Handle<Node>>,
    /// What the cannon fires.
    pub shell: Prefab,
    /// The cannon's flash and sound.
    pub shot: Prefab,
    /// The machine gun's tracer and sound.
    pub tracer: Prefab,
    /// Played where the machine gun hits.
    pub sparks: Prefab,
    /// Played when the tank is destroyed.
    pub explosion: Prefab,
    /// It starts with this much, and is repaired to it. Zero is a wreck.
    #[net]
    #[reflect(min_value = 1.0)]
    pub health: InheritableVariable<u32>,
    /// The health that it started with.
    #[net]
    pub full_health: u32,
    /// When the cannon can fire again.
    #[net(owner)]
    pub reload: Timer,
    /// When the machine gun can fire again.
    #[net(owner)]
    pub next_bullet: Timer,
    /// When a wreck returns.
    #[net(owner)]
    pub respawn: Timer,
    #[net(local)]
    bot: Bot,
    #[net(local)]
    mouse: MouseAim,
}

#[net_script]
impl NetScript for Tank {
    fn input(&mut self, controls: &Controls, ctx: &mut NetContext) -> TankInput {
        self.mouse.input(controls, *self.turn_rate, ctx)
    }

    fn bot(&mut self, ctx: &mut NetContext) -> TankInput {
        self.bot
            .play(*self.gun, &self.shell, *self.shell_speed, ctx)
    }

    fn on_spawn(&mut self, _: &mut NetContext) {
        self.full_health = *self.health;
    }

    fn tick(&mut self, &input: &TankInput, ctx: &mut NetContext) -> GameResult {
        let wrecked = *self.health == 0;
        let input = if wrecked { TankInput::default() } else { input };
        if wrecked && ctx.is_server() && self.respawn.finished(ctx) {
            *self.health = self.full_health;
            ctx.teleport(ctx.spawn_point());
        }

        // Half a second from rest to top speed. The hull has no friction, so this also brakes.
        let velocity = ctx.pose().forward() * *input.throttle * *self.speed;
        ctx.drive(velocity, *self.speed * 2.0);
        ctx.set_spin(Vector3::y() * *input.steer * *self.turn_rate);

        // In radians. The gun moves at a quarter of the turret's rate.
        let step = *self.turn_rate * ctx.dt();
        let (yaw, pitch) = (*input.turn_turret * step, *input.raise_gun * step / 4.0);
        ctx.turn(*self.turret, Vector3::y(), yaw, ..)?;
        ctx.turn(*self.gun, -Vector3::x(), pitch, ELEVATION)?;

        if input.cannon && ctx.cooldown(&mut self.reload, RELOAD_SECONDS) {
            let muzzle = ctx.node_pose(*self.muzzle);
            let shell = Spawn::at(muzzle).speed(*self.shell_speed);
            ctx.spawn(&self.shell, shell.owner(ctx.owner()))?;
            ctx.effect(&self.shot, muzzle)?;
        }
        if input.machine_gun && ctx.cooldown(&mut self.next_bullet, 0.15) {
            let gun = ctx.node_pose(*self.gun);
            ctx.effect(&self.tracer, gun)?;
            // The server casts against the world as this player saw it.
            if let Some(hit) = ctx.cast(&Cast::ray(gun.position, gun.forward(), 60.0)) {
                ctx.effect(&self.sparks, hit.point)?;
                ctx.send(hit.object, Damage(2))?;
            }
        }
        Ok(())
    }

    #[on_message]
    fn damage(&mut self, &Damage(amount): &Damage, ctx: &mut NetContext) -> GameResult {
        if (1..=amount).contains(&*self.health) {
            self.respawn = ctx.timer(3.0);
            ctx.effect(&self.explosion, ctx.pose())?;
            Battle::record_kill(ctx.sender(), ctx.owner(), ctx);
        }
        *self.health = self.health.saturating_sub(amount);
        Ok(())
    }
}
