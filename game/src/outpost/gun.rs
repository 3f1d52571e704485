//! A gun: its settings, and one shot.

use super::{Damage, Figure, facing};
use fyrox::plugin::error::GameError;
use fyrox_naia::prelude::*;

const HEAD_FACTOR: u32 = 3;

/// On a gun's mesh, in a soldier's or a raider's hands. The node's name is the gun's, and its origin is the muzzle.
#[net_script("9c4e2a70-6b1d-4f38-a7c5-0e8d3b6f1a05")]
pub struct Gun {
    /// Of each pellet. A hit on a head does three times as much.
    pub damage: InheritableVariable<u32>,
    /// In one shot.
    pub pellets: InheritableVariable<u32>,
    /// Between two shots.
    pub seconds: InheritableVariable<f32>,
    /// How far a pellet can stray to each side, in radians.
    pub spread: InheritableVariable<f32>,
    /// In metres.
    pub range: InheritableVariable<f32>,
    /// The flash, the tracer and the sound.
    pub shot: Prefab,
    /// Played where it hits a thing.
    pub sparks: Prefab,
    /// Played where it hits a body.
    pub wound: Prefab,
    /// Played where it hits a head.
    pub head_shot: Prefab,
}

#[net_script]
impl NetScript for Gun {}

impl Gun {
    pub(super) fn at(node: Handle<Node>, ctx: &mut NetContext) -> Result<Self, GameError> {
        let gun = ctx.graph().try_get_node(node)?.try_get_script::<Self>();
        gun.cloned()
            .ok_or_else(|| GameError::str("give each gun's node a Gun"))
    }

    /// Fires along `sight`, through everyone in the collision group `own_side`.
    pub(super) fn fire(
        &self,
        node: Handle<Node>,
        sight: Pose,
        own_side: u32,
        ctx: &mut NetContext,
    ) -> GameResult {
        let mut end = sight.position + sight.forward() * *self.range;
        for _ in 0..*self.pellets {
            let stray = Vector2::from_fn(|_, _| ctx.random(-1.0..1.0) * *self.spread);
            let direction = sight.rotation * stray.push(1.0);
            // The server casts from where this player saw the soldier, at what this player saw.
            let ray = Cast::ray(sight.position, direction, *self.range)
                .from_shooter()
                .keep_direction();
            let Some(hit) = ctx.cast(&ray.layers(!own_side).ignore(ctx.carrier())) else {
                continue;
            };
            end = hit.point;
            let figure = hit.object.and_then(|id| ctx.get::<Figure>(id));
            let head = figure.is_some_and(|figure| *figure.head == hit.collider);
            let (effect, factor) = match figure {
                None => (&self.sparks, 1),
                Some(_) if head => (&self.head_shot, HEAD_FACTOR),
                Some(_) => (&self.wound, 1),
            };
            ctx.effect(effect, hit.point)?;
            let damage = Damage {
                amount: *self.damage * factor,
                push: direction * *self.damage as f32 / 20.0,
                head,
                by: Some(ctx.id()),
            };
            ctx.send(hit.object, damage)?;
        }
        let muzzle = ctx.node_pose(node).position;
        Ok(ctx.effect(&self.shot, Pose::new(muzzle, facing(end - muzzle)))?)
    }
}
