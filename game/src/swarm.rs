//! The scripts of the levels in `data/load/`, which are for measuring a server and show nothing.

use fyrox_naia::prelude::*;

/// Metres between neighbours at the start.
const SPACING: f32 = 5.0;

pub(crate) fn add(game: Game) -> Game {
    game.script::<Swarm>().script::<Drone>()
}

/// Fills the level with objects.
#[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "5a0e7c14-93b2-4d6f-8c1e-7f2b9d4a6e01")]
#[visit(optional)]
pub struct Swarm {
    /// What to spawn.
    pub prefab: Prefab,
    /// How many.
    pub count: InheritableVariable<u32>,
}

impl ScriptTrait for Swarm {}

impl NetScript for Swarm {
    type Input = ();

    fn on_spawn(&mut self, ctx: &mut NetContext) -> GameResult {
        if !ctx.is_server() {
            return Ok(());
        }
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
#[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "5a0e7c14-93b2-4d6f-8c1e-7f2b9d4a6e02")]
#[visit(optional)]
pub struct Drone {
    #[visit(skip)]
    #[reflect(hidden)]
    velocity: Vector3<f32>,
}

impl ScriptTrait for Drone {}

impl NetScript for Drone {
    type Input = ();

    fn tick(&mut self, _: &(), ctx: &mut NetContext) -> GameResult {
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
