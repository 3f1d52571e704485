//! A gun on the ground.

use fyrox::plugin::error::GameError;
use fyrox_naia::prelude::*;

/// How near a soldier must come, in metres.
const REACH: f32 = 1.3;
/// It returns, so that there is one for each of eight players.
const RETURN_SECONDS: f32 = 5.0;

/// Gives a soldier who walks over it a gun, or fills that gun up.
#[net_script("9c4e2a70-6b1d-4f38-a7c5-0e8d3b6f1a06")]
pub struct Pickup {
    /// The gun's place in the soldier's list.
    pub slot: InheritableVariable<u32>,
    /// How many rounds the soldier then has.
    pub rounds: InheritableVariable<u32>,
    /// Turns, and is hidden while the gun is gone.
    pub mesh: InheritableVariable<Handle<Node>>,
    /// Played when it is taken.
    pub sound: Prefab,
    /// When the gun is there again.
    #[net]
    pub returns: Timer,
}

#[net_script]
impl NetScript for Pickup {
    fn frame(&mut self, _: &Controls, ctx: &mut NetContext) -> GameResult {
        let is_there = self.returns.finished(ctx);
        let mesh = ctx.graph().try_get_node_mut(*self.mesh)?;
        mesh.set_visibility(is_there);
        ctx.turn(*self.mesh, Vector3::y(), 2.0 * ctx.dt(), ..)
    }
}

impl Pickup {
    /// For a soldier with these rounds: takes a gun that is within reach. Returns its slot if the
    /// soldier did not have that gun.
    pub(super) fn take(rounds: &mut [u32], ctx: &mut NetContext) -> Result<Option<u32>, GameError> {
        let Some((id, _)) = Self::wanted(rounds, ctx).filter(|(_, way)| way.norm() < REACH) else {
            return Ok(None);
        };
        let Some(pickup) = ctx.get::<Self>(id).cloned() else {
            return Ok(None);
        };
        // It vanishes at once on the taker's screen, and comes back if the server disagrees.
        ctx.predict(|ctx| {
            ctx.modify(id, |it: &mut Self, ctx| {
                it.returns = ctx.timer(RETURN_SECONDS);
            })
        });
        ctx.effect(&pickup.sound, ctx.pose())?;
        let had = std::mem::replace(&mut rounds[*pickup.slot as usize], *pickup.rounds);
        Ok((had == 0).then_some(*pickup.slot))
    }

    /// The nearest one that would add to these rounds, and the way to it.
    pub(super) fn wanted(rounds: &[u32], ctx: &NetContext) -> Option<(NetId, Vector3<f32>)> {
        let useful = super::those(ctx, |it: &Self| {
            let has = rounds.get(*it.slot as usize);
            it.returns.finished(ctx) && has.is_some_and(|has| *has < *it.rounds)
        });
        super::nearest(useful, ctx.pose().position, ctx)
    }
}
