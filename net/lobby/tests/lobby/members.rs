//! Hosts and guests on the real network.

use fyrox_naia_core::{
    DisconnectReason,
    rooms::{
        InviteCode, Member,
        messages::{Edition, Holding},
    },
    socket::{ClientSocket, Conditions, NoSocket, PeerId, ServerSocket, SocketEvent},
};
use fyrox_naia_io::rooms::{self, MemberSetup};
use std::{
    thread,
    time::{Duration, Instant},
};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(120);
/// Real sockets take no notice of the caller's clock.
pub(crate) const NOW: Duration = Duration::ZERO;

#[track_caller]
pub(crate) fn until<T>(mut condition: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = condition() {
            return value;
        }
        assert!(start.elapsed() < PATIENCE, "it never happened");
        thread::sleep(Duration::from_millis(5));
    }
}

pub(crate) fn member(link: &str) -> Box<dyn Member> {
    rooms::member(MemberSetup {
        link: link.parse().unwrap(),
        edition: Edition::default(),
        conditions: Conditions::CLEAN,
        timeout: PATIENCE,
    })
    .unwrap()
}

/// Reads a socket until it has opened, or has failed to.
pub(crate) fn opened(socket: &mut dyn ClientSocket) -> Result<(), DisconnectReason> {
    match until(|| socket.poll(NOW)) {
        SocketEvent::Closed(reason) => Err(reason),
        _ => Ok(()),
    }
}

pub(crate) fn closed(socket: &mut dyn ClientSocket) -> DisconnectReason {
    until(|| match socket.poll(NOW)? {
        SocketEvent::Closed(reason) => Some(reason),
        _ => None,
    })
}

pub(crate) struct Host {
    pub(crate) socket: Box<dyn ServerSocket>,
    pub(crate) member: Box<dyn Member>,
}

pub(crate) struct Guest {
    pub(crate) socket: Box<dyn ClientSocket>,
    /// As its host knows it.
    pub(crate) id: PeerId,
    pub(crate) member: Box<dyn Member>,
}

impl Host {
    /// Of a visible room of four.
    pub(crate) fn start(mut member: Box<dyn Member>) -> Self {
        let mut holding = Holding {
            players: 1,
            capacity: Some(4),
            ..Holding::default()
        };
        holding.settings.visible = true;
        member.hold(Some(holding));
        let socket = member.listen(None, Box::new(NoSocket));
        Self { socket, member }
    }

    /// Once its room is ready.
    pub(crate) fn code(&self) -> InviteCode {
        let standing = until(|| Some(self.member.standing()).filter(|it| it.has_opened));
        standing.pass.unwrap().code
    }

    pub(crate) fn admit(&mut self, link: &str) -> Guest {
        let mut member = member(link);
        let socket = until(|| {
            let mut socket = member.dial_room(self.code());
            opened(&mut *socket).ok().map(|()| socket)
        });
        let (id, event) = until(|| self.socket.poll(NOW));
        assert_eq!(event, SocketEvent::Opened);
        Guest { socket, id, member }
    }
}
