//! The scripts of the levels in `data/load/`, which are for measuring a server and show nothing.

use fyrox_naia::prelude::*;

/// Metres between neighbours at the start.
const SPACING: f32 = 5.0;

pub(crate) fn add(game: Game) -> Game {
    game.script::<Swarm>().script::<Drone>()
}

/// Fills the level with objects.
#[net_script("5a0e7c14-93b2-4d6f-8c1e-7f2b9d4a6e01")]
pub struct Swarm {
    /// What to spawn.
    pub prefab: Prefab,
    /// How many.
    pub count: InheritableVariable<u32>,
}

#[net_script]
impl NetScript for Swarm {
    fn on_spawn(&mut self, ctx: &mut NetContext) -> GameResult {
        let side = self.count.isqrt().max(1);
        for index in 0..*self.count {
            ctx.spawn(
                &self.prefab,
                Vector3::new((index % side) as f32, 0.0, (index / side) as f32) * SPACING,
            )?;
        }
        Ok(())
    }
}

/// Steers at random at up to 3 m/s, facing where it goes. It rests for a lone player, whose
/// view can then be compared with the server's.
#[net_script("5a0e7c14-93b2-4d6f-8c1e-7f2b9d4a6e02")]
pub struct Drone {
    #[net(local)]
    velocity: Vector3<f32>,
}

#[net_script]
impl NetScript for Drone {
    fn tick(&mut self, ctx: &mut NetContext) -> GameResult {
        if ctx.players().nth(1).is_none() {
            return Ok(());
        }
        let push = Vector3::new(ctx.random(-20.0..20.0), 0.0, ctx.random(-20.0..20.0));
        self.velocity = (self.velocity + push * ctx.dt()).cap_magnitude(3.0);
        let (root, step) = (ctx.root(), self.velocity * ctx.dt());
        let heading = UnitQuaternion::new(Vector3::y() * step.x.atan2(step.z));
        ctx.graph()
            .try_get_node_mut(root)?
            .local_transform_mut()
            .offset(step)
            .set_rotation(heading);
        Ok(())
    }
}
