//! Tanks: predicted vehicles and shells, a machine gun with hit rewind, and rounds.

mod asteroid;
mod battle;
mod bot;
mod look;
mod shell;
mod tank;
mod view;

pub use asteroid::FallingAsteroid;
pub use battle::{Battle, Score};
pub use look::TankLook;
pub use shell::Shell;
pub use tank::{Tank, TankInput};
pub use view::BattleView;

use fyrox_naia::prelude::*;

pub(crate) fn add(game: Game) -> Game {
    game.script::<Tank>()
        .script::<TankLook>()
        .script::<Shell>()
        .script::<FallingAsteroid>()
        .script::<Battle>()
        .script::<BattleView>()
        .value::<Score>()
        .level("tanks", "data/tanks/arena.rgs")
}

/// Damages whatever was hit, in the name of this object's owner. Only the server does anything.
fn strike(target: Option<NetId>, damage: u32, ctx: &mut NetContext) -> GameResult {
    let (Some(target), attacker) = (target, ctx.owner()) else {
        return Ok(());
    };
    ctx.modify(target, |tank: &mut Tank, ctx| {
        tank.damage(damage, attacker, ctx)
    })
    .or_else(|| {
        ctx.modify(target, |rock: &mut FallingAsteroid, ctx| {
            rock.damage(damage, attacker, ctx)
        })
    })
    .unwrap_or(Ok(()))
}
