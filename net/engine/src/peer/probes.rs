//! A host's test of whether a player could be its successor: it connects to that player's standby
//! socket, as the others would have to. Many firewalls let nothing in that was not asked for.

use super::dialer::Dialer;
use crate::{api::Settings, protocol::Successor, server::Candidates};
use fyrox_naia_core::{
    DisconnectReason,
    rooms::NOT_HOSTING,
    socket::{ClientSocket, SocketEvent},
};
use std::time::Duration;

/// Enough for a handshake on a slow link that loses some of it.
const PATIENCE: Duration = Duration::from_secs(3);
/// Some transports reach the other side only with a first datagram, and any may lose one.
const SEND_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Default)]
pub(super) struct Probes(Vec<Probe>);

struct Probe {
    candidate: Successor,
    socket: Box<dyn ClientSocket>,
    next_send: Duration,
    deadline: Duration,
}

impl Probes {
    /// Reports the probes that have ended, and starts those that are due.
    pub(super) fn poll(
        &mut self,
        candidates: &mut Candidates,
        dialer: &mut Dialer,
        settings: &Settings,
        now: Duration,
    ) {
        self.0.retain_mut(|probe| {
            let Some(reached) = probe.poll(now) else {
                return true;
            };
            candidates.end_probe(&probe.candidate, reached, now);
            false
        });
        while let Some(candidate) = candidates.begin_probe(now) {
            let address = dialer.route(&candidate);
            match address.and_then(|address| dialer.connect(&address, settings).ok()) {
                Some(socket) => self.0.push(Probe {
                    candidate,
                    socket,
                    next_send: now,
                    deadline: now + PATIENCE,
                }),
                None => candidates.end_probe(&candidate, false, now),
            }
        }
    }
}

impl Probe {
    /// Whether the candidate has answered, once that is known.
    fn poll(&mut self, now: Duration) -> Option<bool> {
        while let Some(event) = self.socket.poll(now) {
            if let SocketEvent::Closed(reason) = event {
                return Some(reason == DisconnectReason::Unreachable(NOT_HOSTING.to_owned()));
            }
        }
        if now >= self.deadline {
            self.socket.close(&DisconnectReason::TimedOut, now);
            return Some(false);
        }
        if now >= self.next_send {
            self.next_send = now + SEND_INTERVAL;
            self.socket.send(&[0], now);
        }
        None
    }
}
