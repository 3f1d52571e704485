//! Who is sent which object. The core applies these rules, in its `visibility`.

use super::roster::Roster;
use crate::{
    api::Interest,
    schema::Schema,
    script::{Question, Scripts},
    sim::{Group, Stage},
};
use fyrox_naia_core::{session::Server, state};

pub(super) fn rule(schema: &Schema) -> state::Interest {
    match *schema.identity.interest {
        Interest::Everyone => state::Interest::Everyone,
        Interest::OwnerOnly => state::Interest::OwnerOnly,
        Interest::Radius => state::Interest::Radius(*schema.identity.interest_radius),
        Interest::Hook => state::Interest::Listed,
    }
}

/// Tells the core where each player looks from, and who may see the objects whose scripts decide that.
pub(super) fn publish(scripts: &Scripts, core: &mut Server, stage: &mut Stage, roster: &Roster) {
    for player in stage.sim.players.iter() {
        let (objects, chosen) = (&stage.sim.objects, stage.sim.players.viewpoint(player.id));
        let chosen = chosen.and_then(|id| objects.living(id));
        let eye = chosen.or_else(|| objects.viewpoint_of(player.id));
        let viewpoint = eye.map(|object| object.pose(&stage.scene.graph).position.into());
        core.set_viewpoint(player.id.core(), viewpoint);
    }
    for id in stage.sim.objects.select(Group::Hooked, |_| true) {
        for player in roster.online() {
            let visible = scripts.all_agree(stage, id, Question::VisibleTo(player));
            core.set_visible(id.core(), player.core(), visible);
        }
    }
}
