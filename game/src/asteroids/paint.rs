//! A player's colour.

use crate::palette;
use fyrox_naia::prelude::*;

/// One of the palette's colours. Ships and bullets carry it as their spawn data, so they need no
/// other object to have arrived first.
#[net_value]
#[derive(Default, Copy)]
pub struct Paint(pub u32);

impl Paint {
    /// What this object was spawned with.
    pub(super) fn of(ctx: &NetContext) -> Self {
        ctx.spawn_data().unwrap_or_default()
    }

    pub(super) fn color(self) -> Color {
        palette::player_color(PlayerId(self.0))
    }

    pub(super) fn apply(self, mesh: Handle<Node>, ctx: &mut NetContext) {
        palette::tint(ctx.graph(), mesh, self.color());
    }
}
