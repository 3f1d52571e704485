//! The jeep: one rigid body on four springs, with a seat for a driver and one for a gunner.

use super::{Damage, Interact, Mission, RAIDERS, Raider, SQUAD, angles};
use fyrox::scene::{collider::ColliderShape, rigidbody::RigidBody, sound::Sound};
use fyrox_naia::prelude::*;

/// From a wheel's mount to the ground, with its spring slack, in metres.
const TRAVEL: f32 = 0.95;
const WHEEL_RADIUS: f32 = 0.45;
/// The most that tyres give, in metres per second squared.
const GRIP: f32 = 16.0;
/// Slower than this, in metres per second, it hurts nobody.
const RAMMING_SPEED: f32 = 5.0;

/// What a driver wants. Positive is forward or left.
#[net_input]
pub struct JeepInput {
    pub throttle: Axis,
    pub steer: Axis,
}

/// Takes its input from whoever is in the driver's seat.
#[net_script("9c4e2a70-6b1d-4f38-a7c5-0e8d3b6f1a10")]
pub struct Jeep {
    /// Top speed, in metres per second.
    pub speed: InheritableVariable<f32>,
    /// Each spring's acceleration of the body for a metre of squeeze, in metres per second squared.
    pub stiffness: InheritableVariable<f32>,
    /// The same for a metre per second.
    pub damping: InheritableVariable<f32>,
    /// Where each spring is fixed, in metres from the body's middle. The wheels in front steer.
    pub mounts: InheritableVariable<Vec<Vector3<f32>>>,
    /// A mesh for each mount.
    pub wheels: InheritableVariable<Vec<Handle<Node>>>,
    /// The gun as it is shown with no gunner.
    pub idle_gun: InheritableVariable<Handle<Node>>,
    /// A looping sound.
    pub engine: InheritableVariable<Handle<Node>>,
    /// The soldier in the driver's seat.
    #[net]
    pub driver: NetRef,
    /// The soldier at the machine gun.
    #[net]
    pub gunner: NetRef,
    /// The front wheels' angle to the left, in radians.
    #[net(step = 0.005)]
    steering: f32,
    /// How far the wheels have turned, in radians.
    #[net(local)]
    roll: f32,
}

#[net_script]
impl NetScript for Jeep {
    fn input(&mut self, controls: &Controls, _: &mut NetContext) -> JeepInput {
        controls.into()
    }

    fn bot(&mut self, ctx: &mut NetContext) -> JeepInput {
        let goal = Mission::goal(ctx).unwrap_or_default();
        let (bearing, _) = angles((ctx.pose().inverse() * Pose::from(goal)).position);
        JeepInput {
            throttle: 0.7.into(),
            steer: ((bearing * 8.0).round() / 4.0).into(),
        }
    }

    fn tick(&mut self, input: &JeepInput, ctx: &mut NetContext) -> GameResult {
        let (pose, velocity, spin) = (ctx.pose(), ctx.velocity(), ctx.spin());
        // The faster it goes, the less the wheels turn.
        let wanted = *input.steer * 0.6 / (1.0 + velocity.norm() / 12.0);
        self.steering += (wanted - self.steering).clamp(-3.0 * ctx.dt(), 3.0 * ctx.dt());

        // Both are for one kilogram. The torque starts as what sets an overturned jeep right.
        let up = pose.rotation * Vector3::y();
        let (mut force, mut torque) = (Vector3::zeros(), Vector3::zeros());
        if up.y < 0.7 {
            let axis = up.cross(&Vector3::y()).try_normalize(0.01);
            torque = axis.unwrap_or(pose.forward()) * 14.0 - spin * 2.0;
        }
        for mount in self.mounts.iter() {
            if let Some(length) = spring_length(*mount, ctx) {
                let arm = pose.rotation * mount;
                let heading = pose.rotation * self.steered(mount);
                let moving = heading.inverse() * (velocity + spin.cross(&arm));
                let push = heading * self.wheel_force(length, moving, *input.throttle);
                force += push;
                torque += arm.cross(&push);
            }
        }
        let root = ctx.root();
        let body = ctx.graph().try_get_mut_of_type::<RigidBody>(root)?;
        body.apply_force(force * body.mass());
        body.apply_torque(torque * body.mass());
        self.ram(ctx)
    }

    fn frame(&mut self, _: &Controls, ctx: &mut NetContext) -> GameResult {
        let speed = ctx.velocity().dot(&ctx.pose().forward());
        self.roll = (self.roll + speed * ctx.dt() / WHEEL_RADIUS) % std::f32::consts::TAU;
        for (mount, wheel) in self.mounts.iter().zip(self.wheels.iter()) {
            let drop = spring_length(*mount, ctx).unwrap_or(TRAVEL) - WHEEL_RADIUS;
            ctx.graph()
                .try_get_node_mut(*wheel)?
                .local_transform_mut()
                .set_position(mount - Vector3::y() * drop)
                .set_rotation(self.steered(mount) * UnitQuaternion::new(Vector3::x() * self.roll));
        }
        let [has_driver, has_gunner] = [self.driver, self.gunner].map(|it| it.get(ctx).is_some());
        let graph = ctx.graph();
        let idle_gun = graph.try_get_node_mut(*self.idle_gun)?;
        idle_gun.set_visibility(!has_gunner);
        let engine = graph.try_get_mut_of_type::<Sound>(*self.engine)?;
        engine.set_pitch(f64::from(1.1 + speed.abs() / 14.0));
        engine.set_gain(if has_driver { 0.35 } else { 0.0 });
        Ok(())
    }

    /// Lets a soldier out, or into the first free seat.
    #[on_message]
    fn interact(&mut self, &Interact(id): &Interact, ctx: &mut NetContext) -> GameResult {
        let (jeep, pose) = (ctx.id(), ctx.pose());
        let [driver, gunner] = [self.driver, self.gunner].map(|seat| seat.get(ctx));
        let Some(mut soldier) = ctx.other(id) else {
            return Ok(());
        };
        if driver == Some(id) || gunner == Some(id) {
            soldier.detach();
            soldier.knock_back(pose.rotation * Vector3::new(3.5, 4.0, 0.0), 0.3);
            if driver == Some(id) {
                self.driver = NetRef::NONE;
                ctx.set_controller(Controller::Owner);
            } else {
                self.gunner = NetRef::NONE;
            }
        } else if let (None, Some(player)) = (driver, soldier.owner()) {
            soldier.attach(jeep, "DriverSeat", Vector3::zeros())?;
            self.driver = id.into();
            ctx.set_controller(Controller::Player(player));
        } else if gunner.is_none() {
            soldier.attach(jeep, "GunnerSeat", Vector3::zeros())?;
            self.gunner = id.into();
        }
        Ok(())
    }
}

impl Jeep {
    pub(super) fn has_room(&self, ctx: &NetContext) -> bool {
        self.driver.get(ctx).is_none() || self.gunner.get(ctx).is_none()
    }

    /// Whether this context's soldier is in a driver's seat.
    pub(super) fn is_driver(soldier: &NetContext) -> bool {
        let jeep = soldier.carrier().and_then(|id| soldier.get::<Self>(id));
        jeep.is_some_and(|jeep| jeep.driver == soldier.id().into())
    }

    fn steered(&self, mount: &Vector3<f32>) -> UnitQuaternion<f32> {
        let angle = if mount.z > 0.0 { self.steering } else { 0.0 };
        UnitQuaternion::new(Vector3::y() * angle)
    }

    /// One wheel's force on a kilogram of the body, from its spring's length and its mount's velocity.
    /// Both vectors are in the wheel's space. It remembers nothing, so a replay gives the same force.
    fn wheel_force(&self, length: f32, moving: Vector3<f32>, throttle: f32) -> Vector3<f32> {
        let spring = (TRAVEL - length) * *self.stiffness - moving.y * *self.damping;
        let drive = ((throttle * *self.speed - moving.z) * 3.0).clamp(-9.0, 9.0);
        let tyre = Vector2::new(-moving.x * 10.0, drive).cap_magnitude(GRIP);
        let tyre = tyre / self.mounts.len() as f32;
        Vector3::new(tyre.x, spring.max(0.0), tyre.y)
    }

    /// Runs down the raiders at its bumper.
    fn ram(&self, ctx: &mut NetContext) -> GameResult {
        let velocity = ctx.velocity();
        if velocity.norm() < RAMMING_SPEED {
            return Ok(());
        }
        let bumper = ctx.pose().position + velocity.normalize() * 2.0;
        let reach = Cast::overlap(bumper, ColliderShape::ball(1.2)).layers(RAIDERS);
        for hit in ctx.cast_all(&reach.without_hitboxes().without_rewind()) {
            let damage = Damage {
                amount: 200,
                push: velocity + Vector3::y() * 5.0,
                head: false,
                by: self.driver.get(ctx),
            };
            let raider = hit.object.filter(|id| ctx.get::<Raider>(*id).is_some());
            ctx.send(raider, damage)?;
        }
        Ok(())
    }
}

/// From a mount down to the ground, in metres; `None` while its wheel is in the air.
fn spring_length(mount: Vector3<f32>, ctx: &NetContext) -> Option<f32> {
    let mount = ctx.pose() * Pose::from(mount);
    let ray = Cast::ray(mount.position, mount.rotation * -Vector3::y(), TRAVEL);
    let hit = ctx.cast(&ray.layers(!(SQUAD | RAIDERS)).without_rewind())?;
    Some(hit.distance)
}
