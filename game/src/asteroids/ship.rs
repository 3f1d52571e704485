//! The player's ship. Its prefab is predicted, so `tick` also runs on the pilot's machine.

use super::{Asteroid, Paint, Referee, field};

use fyrox::scene::sound::Sound;
use fyrox_naia::prelude::*;

/// Metres ahead of the ship's centre at which bullets appear.
const MUZZLE: f32 = 1.3;

/// What a pilot asks for in one tick.
#[net_input]
pub struct ShipInput {
    /// Positive is left.
    pub turn: Axis,
    pub thrust: bool,
    pub fire: bool,
}

/// Thrusts, turns, fires, and is wrecked by asteroids.
#[net_script("a57e201d-4c1b-4f0a-9b52-7d3e8c6f1a01")]
pub struct Ship {
    /// In metres per second squared. The body's damping sets the top speed.
    pub acceleration: InheritableVariable<f32>,
    /// In radians per second.
    pub turn_speed: InheritableVariable<f32>,
    /// Seconds between shots.
    pub reload_seconds: InheritableVariable<f32>,
    /// In metres per second, on top of the ship's own velocity.
    pub bullet_speed: InheritableVariable<f32>,
    /// What it fires.
    pub bullet: Prefab,
    /// Played at the muzzle.
    pub shot_effect: Prefab,
    /// Played where it is hit.
    pub wreck_effect: Prefab,
    /// The mesh that takes the pilot's colour.
    pub hull: InheritableVariable<Handle<Node>>,
    /// Shown while it thrusts.
    pub flame: InheritableVariable<Handle<Node>>,
    /// Shown while it is shielded.
    pub bubble: InheritableVariable<Handle<Node>>,
    /// Shown on the local player's ship alone.
    pub marker: InheritableVariable<Handle<Node>>,
    /// A looping sound, heard while it thrusts.
    pub engine_sound: InheritableVariable<Handle<Node>>,

    /// Whether the engine is on.
    #[net]
    pub thrusting: bool,
    /// Asteroids pass through the ship until this finishes.
    #[net]
    pub shield: Timer,
    /// The next shot. Observed, so that a lost input cannot leave the pilot firing out of step with the server.
    #[net(owner)]
    pub reload: Timer,
}

#[net_script]
impl NetScript for Ship {
    fn input(&mut self, controls: &Controls, _: &mut NetContext) -> ShipInput {
        controls.into()
    }

    /// Charges at the nearest asteroid in view and fires in bursts, with no thought for its own safety.
    fn bot(&mut self, ctx: &mut NetContext) -> ShipInput {
        let pose = ctx.pose();
        let targets = ctx.all::<Asteroid>().filter_map(|(id, _)| {
            let offset =
                Some(ctx.pose_of(id)?.position).filter(|at| field::contains(*at))? - pose.position;
            let drift = ctx.velocity_of(id)? - ctx.velocity();
            Some(pose.rotation.inverse() * (offset + drift * offset.norm() / *self.bullet_speed))
        });
        let Some(target) = targets.min_by(|a, b| a.norm().total_cmp(&b.norm())) else {
            return ShipInput::default();
        };
        let bearing = target.x.atan2(target.z);
        let in_burst = (ctx.tick().0 / ctx.tick_rate() + ctx.id().0).is_multiple_of(2);
        ShipInput {
            turn: (bearing * 4.0).into(),
            thrust: bearing.abs() < 0.8,
            fire: in_burst && bearing.abs() < 0.4,
        }
    }

    fn tick(&mut self, input: &ShipInput, ctx: &mut NetContext) -> GameResult {
        field::wrap(0.0, ctx);
        let pose = ctx.pose();
        ctx.set_spin(Vector3::y() * *input.turn * *self.turn_speed);
        self.thrusting = input.thrust;
        if input.thrust {
            ctx.set_velocity(ctx.velocity() + pose.forward() * *self.acceleration * ctx.dt());
        }
        if input.fire && ctx.cooldown(&mut self.reload, *self.reload_seconds) {
            let muzzle = pose * Pose::from(Vector3::z() * MUZZLE);
            let velocity = ctx.velocity() + pose.forward() * *self.bullet_speed;
            let bullet = Spawn::at(muzzle).owner(ctx.owner()).velocity(velocity);
            ctx.spawn(&self.bullet, bullet.data(&Paint::of(ctx)))?;
            ctx.effect(&self.shot_effect, muzzle)?;
        }
        Ok(())
    }

    fn on_collision(&mut self, collision: &Collision, ctx: &mut NetContext) -> GameResult {
        let struck = collision
            .other
            .is_some_and(|other| ctx.get::<Asteroid>(other).is_some());
        // A pilot never predicts a wreck: one that the server then denied would be worse than a late one.
        if struck && ctx.is_server() && self.shield.finished(ctx) && ctx.despawn() {
            ctx.effect(&self.wreck_effect, ctx.pose())?;
            Referee::lose_life(ctx.owner(), ctx);
        }
        Ok(())
    }

    fn on_spawn(&mut self, ctx: &mut NetContext) {
        Paint::of(ctx).apply(*self.hull, ctx);
    }

    fn frame(&mut self, _: &Controls, ctx: &mut NetContext) -> GameResult {
        let (shielded, local, dt) = (!self.shield.finished(ctx), ctx.is_local(), ctx.dt());
        let graph = ctx.graph();
        graph
            .try_get_node_mut(*self.flame)?
            .set_visibility(self.thrusting);
        graph
            .try_get_node_mut(*self.bubble)?
            .set_visibility(shielded);
        graph.try_get_node_mut(*self.marker)?.set_visibility(local);
        let engine = graph.try_get_mut_of_type::<Sound>(*self.engine_sound)?;
        // Faded, since a sudden change of gain clicks.
        let fade = if self.thrusting { 8.0 } else { -4.0 };
        engine.set_gain((engine.gain() + fade * dt).clamp(0.0, 1.0));
        Ok(())
    }
}
