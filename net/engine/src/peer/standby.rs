//! A socket that a client holds open, so that it can take over as host at a known address.

use super::transport::Transport;
use crate::{api::Settings, client::ClientSide, protocol::Up};
use fyrox_naia_core::{
    DisconnectReason,
    socket::{ServerSocket, SocketEvent},
};
use fyrox_naia_io::quic::{Fingerprint, ServerKey};
use std::{net::SocketAddr, time::Duration};

pub(super) struct Standby {
    socket: Box<dyn ServerSocket>,
    fingerprint: Fingerprint,
}

impl Standby {
    /// Listens on the interface that reaches the host, and tells the host. Behind address translation
    /// the host sees another address, at which nobody could reach this socket, so then there is none.
    pub(super) fn offer(
        client: &mut ClientSide,
        transport: &mut dyn Transport,
        settings: &Settings,
    ) -> Option<Self> {
        let seen_as = client.welcome().standby_on?.to_canonical();
        let own = client.core().local_addr()?.ip().to_canonical();
        if !settings.host_migration || seen_as != own {
            return None;
        }
        let key = ServerKey::generate().ok()?;
        let socket = transport
            .listen(SocketAddr::new(own, 0), &key, settings)
            .ok()?;
        let fingerprint = key.fingerprint();
        client.tell(&Up::Standby {
            port: socket.local_addr()?.port(),
            fingerprint,
        });
        Some(Self {
            socket,
            fingerprint,
        })
    }

    pub(super) fn turn_away(&mut self, now: Duration) {
        while let Some((peer, event)) = self.socket.poll(now) {
            if event == SocketEvent::Opened {
                let reason = DisconnectReason::Unreachable("this player is not hosting".to_owned());
                self.socket.close(peer, &reason, now);
            }
        }
    }

    pub(super) fn into_parts(self) -> (Box<dyn ServerSocket>, Fingerprint) {
        (self.socket, self.fingerprint)
    }
}
