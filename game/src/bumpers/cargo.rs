//! The crate. Whoever picks it up owns it, and that player's machine simulates the throw.

use super::FALLEN;
use fyrox_naia::prelude::*;

/// How near a ball must be to pick it up, in metres.
const REACH: f32 = 2.0;
/// In metres per second.
const THROW_SPEED: f32 = 14.0;
/// How long a thrower keeps it.
const FLIGHT_SECONDS: f32 = 1.5;

/// A crate that balls carry and throw. Its prefab gives authority to its owner.
#[net_script("2e8c6f41-9a7d-4b35-8c02-6d1f4e7b9a02")]
pub struct Crate {
    /// Played when it is thrown.
    pub whoosh: Prefab,
    /// When the server takes it back from its thrower.
    #[net(next_host)]
    lands: Timer,
}

#[net_script]
impl NetScript for Crate {
    /// An owner may move it, but no faster than a throw and a fall could.
    fn validate(&mut self, claim: &Claim, _: &mut NetContext) -> bool {
        (claim.to.position - claim.from.position).norm()
            <= REACH + 3.0 * THROW_SPEED * claim.seconds
    }
}

impl Crate {
    /// On the server, for a ball: throws the crate that it holds, or picks up one within reach.
    pub(super) fn grab_or_throw(heading: Vector3<f32>, ball: &mut NetContext) -> GameResult {
        let (holder, player, hand) = (ball.id(), ball.owner(), ball.pose().position);
        let crates: Vec<_> = ball.all::<Self>().map(|(id, _)| id).collect();
        let held = crates
            .iter()
            .find(|id| ball.other(**id).and_then(|it| it.carrier()) == Some(holder));
        if let Some(&id) = held {
            let velocity = heading * THROW_SPEED + ball.velocity();
            return ball
                .modify(id, |it: &mut Self, ctx| it.throw(velocity, ctx))
                .unwrap_or(Ok(()));
        }
        let is_near = |id| {
            ball.pose_of(id)
                .is_some_and(|pose| (pose.position - hand).norm() < REACH)
        };
        let free = crates
            .into_iter()
            .find(|id| ball.owner_of(*id).is_none() && is_near(*id));
        if let Some(mut it) = free.and_then(|id| ball.other(id)) {
            it.set_owner(player);
            it.attach(holder, "", Vector3::y() * 1.25)?;
        }
        Ok(())
    }

    fn throw(&mut self, velocity: Vector3<f32>, ctx: &mut NetContext) -> GameResult {
        self.lands = ctx.timer(FLIGHT_SECONDS);
        ctx.detach();
        ctx.set_velocity(velocity);
        ctx.set_spin(Vector3::y().cross(&velocity) / 3.0);
        Ok(ctx.effect(&self.whoosh, ctx.pose())?)
    }

    /// On the server: takes it back after a throw, and returns it to the ring after a fall.
    pub(super) fn recover(&mut self, ctx: &mut NetContext) {
        if ctx.carrier().is_some() {
            return;
        }
        if ctx.owner().is_some() && self.lands.finished(ctx) {
            ctx.set_owner(None);
        }
        if ctx.owner().is_none() && ctx.pose().position.y < FALLEN {
            ctx.teleport(Vector3::y() * 5.0);
            ctx.set_velocity(Vector3::zeros());
        }
    }
}
