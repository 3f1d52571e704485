//! The tank: one script for the server, its driver and everyone else.

use super::{Battle, bot::Bot, strike};
use fyrox::scene::rigidbody::RigidBody;
use fyrox_naia::prelude::*;
use serde::{Deserialize, Serialize};

/// What a driver wants. Each axis runs from -1 to 1; positive is forward, left or up.
#[derive(Serialize, Deserialize, Default, Debug, Clone)]
pub struct TankInput {
    pub throttle: f32,
    pub steer: f32,
    pub turn_turret: f32,
    pub raise_gun: f32,
    pub cannon: bool,
    pub machine_gun: bool,
}

/// Drives, aims, fires, takes damage and respawns.
#[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "7d1a4b20-52c3-4e8f-b6a1-3f9e0c5d7a01")]
#[visit(optional)]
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
    #[reflect(tag = "net", min_value = 1.0)]
    pub health: InheritableVariable<u32>,
    /// The health that it started with.
    #[reflect(tag = "net", read_only)]
    #[visit(skip)]
    pub full_health: u32,
    /// When the cannon can fire again.
    #[reflect(tag = "net.owner", read_only)]
    #[visit(skip)]
    pub reload: Timer,
    /// When the machine gun can fire again.
    #[reflect(tag = "net.owner", read_only)]
    #[visit(skip)]
    pub next_bullet: Timer,
    /// When a wreck returns.
    #[reflect(tag = "net.owner", read_only)]
    #[visit(skip)]
    pub respawn: Timer,
    #[reflect(hidden)]
    #[visit(skip)]
    bot: Bot,
}

impl ScriptTrait for Tank {}

impl NetScript for Tank {
    type Input = TankInput;

    fn input(&mut self, controls: &Controls, _: &mut NetContext) -> TankInput {
        TankInput {
            throttle: controls.axis(KeyCode::KeyS, KeyCode::KeyW),
            steer: controls.axis(KeyCode::KeyD, KeyCode::KeyA),
            turn_turret: controls.axis(KeyCode::ArrowRight, KeyCode::ArrowLeft),
            raise_gun: controls.axis(KeyCode::ArrowDown, KeyCode::ArrowUp),
            cannon: controls.down(KeyCode::Space),
            machine_gun: controls.down(KeyCode::KeyF),
        }
    }

    fn bot(&mut self, ctx: &mut NetContext) -> TankInput {
        let (gun, gravity) = (ctx.node_pose(*self.gun), self.shell_gravity(ctx));
        self.bot.play(gun, *self.shell_speed, gravity, ctx)
    }

    fn on_spawn(&mut self, ctx: &mut NetContext) -> GameResult {
        if ctx.is_server() {
            self.full_health = *self.health;
        }
        Ok(())
    }

    fn tick(&mut self, input: &TankInput, ctx: &mut NetContext) -> GameResult {
        if *self.health == 0 {
            self.drive(&TankInput::default(), ctx);
            if ctx.is_server() && self.respawn.finished(ctx) {
                *self.health = self.full_health;
                ctx.teleport(ctx.spawn_point());
            }
            return Ok(());
        }
        self.drive(input, ctx);
        self.aim(input, ctx)?;
        self.fire(input, ctx)
    }
}

impl Tank {
    pub const RELOAD_SECONDS: f32 = 1.5;
    /// The gun's lowest and highest angle, in radians.
    pub const ELEVATION: (f32, f32) = (-0.14, 0.45);

    /// Its share of its full health, from 0 to 1.
    pub fn health_left(&self) -> f32 {
        *self.health as f32 / self.full_health.max(1) as f32
    }

    /// How fast its shells fall, in metres per second squared.
    pub fn shell_gravity(&self, ctx: &mut NetContext) -> f32 {
        let Some(prefab) = self.shell.as_ref().filter(|prefab| prefab.is_ok()) else {
            return 0.0;
        };
        let prefab = prefab.data_ref();
        let graph = &prefab.get_scene().graph;
        let body = graph[graph.get_root()].cast::<RigidBody>();
        -ctx.graph().physics.gravity.y * body.map_or(0.0, RigidBody::gravity_scale)
    }

    fn drive(&self, input: &TankInput, ctx: &mut NetContext) {
        let wanted = ctx.pose().forward() * input.throttle.clamp(-1.0, 1.0) * *self.speed;
        let mut change = wanted - ctx.velocity();
        change.y = 0.0;
        // Half a second from rest to top speed. The hull has no friction, so this also brakes.
        ctx.set_velocity(ctx.velocity() + change.cap_magnitude(*self.speed * 2.0 * ctx.dt()));
        ctx.set_spin(Vector3::y() * input.steer.clamp(-1.0, 1.0) * *self.turn_rate);
    }

    fn aim(&self, input: &TankInput, ctx: &mut NetContext) -> GameResult {
        let step = *self.turn_rate * ctx.dt();
        if input.turn_turret != 0.0 {
            let turret = ctx.graph().try_get_mut(*self.turret)?.local_transform_mut();
            let yaw = turret.rotation().scaled_axis().y + input.turn_turret.clamp(-1.0, 1.0) * step;
            turret.set_rotation(UnitQuaternion::new(Vector3::y() * yaw));
        }
        if input.raise_gun != 0.0 {
            let gun = ctx.graph().try_get_mut(*self.gun)?.local_transform_mut();
            let pitch =
                input.raise_gun.clamp(-1.0, 1.0) * step / 4.0 - gun.rotation().scaled_axis().x;
            let pitch = pitch.clamp(Self::ELEVATION.0, Self::ELEVATION.1);
            gun.set_rotation(UnitQuaternion::new(Vector3::x() * -pitch));
        }
        Ok(())
    }

    fn fire(&mut self, input: &TankInput, ctx: &mut NetContext) -> GameResult {
        if input.cannon && self.reload.finished(ctx) {
            self.reload = ctx.timer(Self::RELOAD_SECONDS);
            let muzzle = ctx.node_pose(*self.muzzle);
            let velocity = muzzle.forward() * *self.shell_speed;
            ctx.spawn(
                &self.shell,
                Spawn::at(muzzle).owner(ctx.owner()).velocity(velocity),
            )?;
            ctx.effect(&self.shot, muzzle)?;
        }
        if input.machine_gun && self.next_bullet.finished(ctx) {
            self.next_bullet = ctx.timer(0.15);
            let gun = ctx.node_pose(*self.gun);
            ctx.effect(&self.tracer, gun)?;
            // The server casts against the world as this player saw it.
            if let Some(hit) = ctx.cast(&Cast::ray(gun.position, gun.forward(), 60.0)) {
                ctx.effect(&self.sparks, hit.point)?;
                strike(hit.object, 2, ctx)?;
            }
        }
        Ok(())
    }

    /// Takes a hit. Call it on the server.
    pub fn damage(
        &mut self,
        amount: u32,
        attacker: Option<PlayerId>,
        ctx: &mut NetContext,
    ) -> GameResult {
        if (1..=amount).contains(&*self.health) {
            self.respawn = ctx.timer(3.0);
            ctx.effect(&self.explosion, ctx.pose())?;
            Battle::award(attacker, Battle::TANK_POINTS, ctx);
        }
        *self.health = self.health.saturating_sub(amount);
        Ok(())
    }
}
