//! A player's ball.

use super::{Crate, FALLEN};
use crate::palette::{player_color, tint};
use fyrox::{
    plugin::error::GameError,
    scene::{
        collider::{Collider, ColliderShape},
        rigidbody::RigidBody,
    },
};
use fyrox_naia::prelude::*;

/// What a player wants.
#[net_input]
pub struct BallInput {
    /// Along the world's X, which is left, and its Z. Together they are cut to a length of 1.
    pub steer: Axis,
    pub throttle: Axis,
    pub jump: bool,
    /// Picks up a crate, or throws the one that is held.
    pub grab: bool,
}

/// Rolls, jumps, bounces off other balls and scores when they fall.
#[net_script("2e8c6f41-9a7d-4b35-8c02-6d1f4e7b9a01")]
pub struct Ball {
    /// The push of full movement, in newtons.
    pub force: InheritableVariable<f32>,
    /// In metres per second.
    pub jump_speed: InheritableVariable<f32>,
    /// The least speed at which a bump sends it away, in metres per second.
    pub bounce_speed: InheritableVariable<f32>,
    /// The mesh that is painted and rolled. The body never turns, so a crate stays on top.
    pub mesh: InheritableVariable<Handle<Node>>,
    /// Played when it is bumped.
    pub bump: Prefab,
    /// Played when it falls out of the ring.
    pub fall: Prefab,
    /// How many balls it has knocked out of the ring.
    #[net]
    pub points: u32,
    /// The ball that scores if this one falls.
    #[net(next_host)]
    pub bumped_by: NetRef,
    /// When that bump stops counting.
    #[net(next_host)]
    pub bump_expires: Timer,
    /// The way that it last moved, and throws.
    #[net(next_host)]
    heading: Option<Vector3<f32>>,
    /// Whether the grab key was held in the last tick, so that one press grabs once.
    #[net(next_host)]
    was_grabbing: bool,
}

#[net_script]
impl NetScript for Ball {
    fn input(&mut self, controls: &Controls, _: &mut NetContext) -> BallInput {
        controls.into()
    }

    /// Charges the nearest ball, turns back at the edge, and tries the crate now and then.
    fn bot(&mut self, ctx: &mut NetContext) -> BallInput {
        let here = ctx.pose().position;
        let ahead = here + ctx.velocity() * 0.4;
        let rivals = ctx
            .all::<Self>()
            .filter_map(|(id, _)| Some(ctx.pose_of(id)?.position - here));
        let nearest = rivals.min_by(|a, b| a.norm().total_cmp(&b.norm()));
        let way = nearest
            .filter(|_| ahead.xz().norm() < 9.0)
            .unwrap_or(-ahead);
        BallInput {
            steer: way.x.into(),
            throttle: way.z.into(),
            jump: false,
            grab: ctx.random_index(40) == 0,
        }
    }

    fn tick(&mut self, input: &BallInput, ctx: &mut NetContext) -> GameResult {
        let movement = Vector3::new(*input.steer, 0.0, *input.throttle).cap_magnitude(1.0);
        let (root, position) = (ctx.root(), ctx.pose().position);
        ctx.graph()
            .try_get_mut_of_type::<RigidBody>(root)?
            .apply_force(movement * *self.force);
        self.heading = movement.try_normalize(0.01).or(self.heading);

        let ground = Cast::ray(position, -Vector3::y(), radius(ctx)? + 0.05);
        if input.jump && ctx.cast(&ground).is_some() {
            let velocity = ctx.velocity();
            ctx.set_velocity(Vector3::new(velocity.x, *self.jump_speed, velocity.z));
        }
        // A late input is stood in for by the last one, so act on the press and not on the hold.
        if input.grab && !self.was_grabbing {
            Crate::grab_or_throw(self.heading.unwrap_or(Vector3::z()), ctx)?;
        }
        self.was_grabbing = input.grab;
        if position.y < FALLEN {
            self.fall_out(ctx)?;
        }
        Ok(())
    }

    fn on_collision(&mut self, collision: &Collision, ctx: &mut NetContext) -> GameResult {
        let Some(other) = collision.other else {
            return Ok(());
        };
        // Another ball, or a crate that another player threw. A crate that nobody holds is only scenery.
        let Some(rival) = ctx
            .owner_of(other)
            .filter(|rival| Some(*rival) != ctx.owner())
        else {
            return Ok(());
        };
        let (here, there) = (
            ctx.pose().position,
            ctx.pose_of(other).unwrap_or_default().position,
        );
        let away = Vector3::new(here.x - there.x, 0.0, here.z - there.z)
            .try_normalize(0.001)
            .unwrap_or(Vector3::x());
        let speed = *self.bounce_speed
            * if ctx.get::<Crate>(other).is_some() {
                3.0
            } else {
                1.0
            };
        ctx.set_velocity(ctx.velocity() + away * speed);

        let rivals_ball = ctx
            .all::<Self>()
            .find(|(id, _)| ctx.owner_of(*id) == Some(rival));
        self.bumped_by = rivals_ball.map_or(NetRef::NONE, |(id, _)| id.into());
        self.bump_expires = ctx.timer(4.0);
        // Both balls hear of one bump, and one sound is enough.
        if ctx.get::<Self>(other).is_none() || ctx.id() < other {
            ctx.effect(&self.bump, (here + there) / 2.0)?;
        }
        Ok(())
    }

    fn on_spawn(&mut self, ctx: &mut NetContext) {
        if let Some(owner) = ctx.owner() {
            tint(ctx.graph(), *self.mesh, player_color(owner));
        }
    }

    fn frame(&mut self, _: &Controls, ctx: &mut NetContext) -> GameResult {
        let roll =
            UnitQuaternion::new(Vector3::y().cross(&ctx.velocity()) * ctx.dt() / radius(ctx)?);
        let mesh = ctx.graph().try_get_mut(*self.mesh)?.local_transform_mut();
        let mut rotation = roll * **mesh.rotation();
        rotation.renormalize_fast();
        mesh.set_rotation(rotation);
        Ok(())
    }
}

impl Ball {
    fn fall_out(&mut self, ctx: &mut NetContext) -> GameResult {
        if let Some(rival) = self
            .bumped_by
            .get(ctx)
            .filter(|_| !self.bump_expires.finished(ctx))
        {
            ctx.modify(rival, |rival: &mut Self, _| rival.points += 1);
        }
        self.bumped_by = NetRef::NONE;
        ctx.effect(&self.fall, ctx.pose())?;
        ctx.teleport(ctx.spawn_point());
        ctx.set_velocity(Vector3::zeros());
        Ok(())
    }
}

/// The radius of the ball's collider, in metres.
fn radius(ctx: &mut NetContext) -> Result<f32, GameError> {
    let root = ctx.root();
    for (_, node) in ctx.graph().traverse_iter(root) {
        if let Some(ColliderShape::Ball(ball)) = node.cast::<Collider>().map(Collider::shape) {
            return Ok(ball.radius);
        }
    }
    Err(GameError::str("give the ball a collider with a ball shape"))
}
