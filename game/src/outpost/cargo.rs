//! Crates and fuel drums. Physics moves them, and a character pushes them with no script.

use super::Damage;
use fyrox::scene::collider::ColliderShape;
use fyrox_naia::prelude::*;

/// In metres.
const BLAST_RADIUS: f32 = 6.0;

/// Is knocked about by shots, or blows up.
#[net_script("9c4e2a70-6b1d-4f38-a7c5-0e8d3b6f1a07")]
pub struct Cargo {
    /// The damage at the middle of its blast. With zero it never blows up.
    pub blast: InheritableVariable<u32>,
    /// Played when it does.
    pub explosion: Prefab,
}

#[net_script]
impl NetScript for Cargo {
    #[on_message]
    fn damage(&mut self, damage: &Damage, ctx: &mut NetContext) -> GameResult {
        if *self.blast == 0 {
            ctx.set_velocity(ctx.velocity() + damage.push);
        } else if ctx.despawn() {
            self.blow_up(damage.by, ctx)?;
        }
        Ok(())
    }
}

impl Cargo {
    fn blow_up(&self, by: Option<NetId>, ctx: &mut NetContext) -> GameResult {
        let centre = ctx.pose().position;
        ctx.effect(&self.explosion, centre)?;
        let blast = Cast::overlap(centre, ColliderShape::ball(BLAST_RADIUS));
        for hit in ctx.cast_all(&blast.without_hitboxes().without_rewind()) {
            let Some(victim) = hit.object.and_then(|id| ctx.pose_of(id)) else {
                continue;
            };
            let way = victim.position - centre;
            let share = (1.0 - way.norm() / BLAST_RADIUS).max(0.2);
            let damage = Damage {
                amount: (*self.blast as f32 * share) as u32,
                push: (way.cap_magnitude(1.0) + Vector3::y()) * 9.0 * share,
                head: false,
                by,
            };
            ctx.send(hit.object, damage)?;
        }
        Ok(())
    }
}
