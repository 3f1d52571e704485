//! The lobby's figures in Prometheus's text format.

use crate::lobby::Lobby;
use fyrox_naia_io::metrics::family;
use iroh_relay::server::Metrics;
use std::{fmt, sync::Arc};

struct Page {
    lobby: Arc<Lobby>,
    relay: Arc<Metrics>,
}

pub(crate) fn page(lobby: Arc<Lobby>, relay: Arc<Metrics>) -> impl Fn() -> String + Send + Sync {
    let page = Page { lobby, relay };
    move || page.to_string()
}

impl fmt::Display for Page {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (rooms, players, refusals) = {
            let mut directory = self.lobby.directory();
            let refusals = directory.refusals().clone();
            (directory.rooms() as u64, directory.players(), refusals)
        };
        let (connections, relayed) = (self.lobby.connections(), self.relay.bytes_recv.get());
        for (name, kind, help, value) in [
            ("lobby_rooms", "gauge", "Rooms of all games.", rooms),
            ("lobby_players", "gauge", "Places taken in them.", players),
            (
                "lobby_connections",
                "gauge",
                "Open connections.",
                connections.into(),
            ),
            (
                "lobby_relayed_bytes_total",
                "counter",
                "Bytes sent to the relay.",
                relayed,
            ),
        ] {
            family(f, name, kind, help)?;
            writeln!(f, "fyrox_naia_{name} {value}")?;
        }
        let help = "Requests and connections refused, and relayed connections slowed down.";
        family(f, "lobby_refusals_total", "counter", help)?;
        let slowed = self.relay.conns_rx_ratelimited_total.get();
        for (cause, count) in refusals
            .iter()
            .chain([("relayed_bytes_per_second", slowed)])
        {
            writeln!(
                f,
                "fyrox_naia_lobby_refusals_total{{cause={cause:?}}} {count}"
            )?;
        }
        Ok(())
    }
}
