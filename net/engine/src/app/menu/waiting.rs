//! The page that is shown while connecting, loading or serving.

use super::{
    invite::Invite,
    widgets::{Widgets, capitalised},
};
use crate::{api::NetEvent, peer::Network};

/// `invite` is that of a dedicated server.
pub(super) fn show(
    phase: Option<&NetEvent>,
    awaited: Option<String>,
    invite: Option<&Invite>,
    network: &Network,
    widgets: &mut Widgets,
) {
    widgets.show("progress", matches!(phase, Some(NetEvent::Loading { .. })));
    if let Some(NetEvent::Loading { progress, .. }) = phase {
        widgets.hud().progress("progress", *progress);
    }
    widgets.show("serving invite", invite.is_some());
    let Some(invite) = invite else {
        widgets.text("stop text", "Cancel");
        widgets.text("headline", awaited.clone().unwrap_or_default());
        return widgets.text("status", awaited.unwrap_or_default());
    };
    let level = capitalised(network.level().unwrap_or_default());
    let players = network.players().filter(|player| player.connected).count();
    widgets.text("headline", format!("Serving {level}: {players} playing"));
    // The first release's page has only this text.
    widgets.text(
        "status",
        format!("Serving {level} on {}\nPlayers: {players}", invite.text()),
    );
    widgets.text("stop text", "Stop the server");
    invite.show("serving", widgets);
}
