//! The two ways to reach a peer: by address through the transport, and by key through a room.

use super::{
    membership::Membership,
    transport::{Quic, Transport},
};
use crate::{api::Settings, protocol::Successor};
use fyrox_naia_core::{
    rooms::{InviteCode, MemberKey},
    socket::{ClientSocket, SocketError},
};
use fyrox_naia_io::quic::Fingerprint;

#[derive(Clone, PartialEq)]
pub(super) enum Address {
    /// What the transport takes, and the only key that will do there.
    Plain(String, Option<Fingerprint>),
    /// Whoever hosts this room.
    Room(InviteCode),
    Member(MemberKey),
}

impl Address {
    /// What a player has typed. With a lobby, it is a code unless it can only be an address, so that
    /// a mistyped code is never looked up as a host's name.
    pub(super) fn parse(text: &str, settings: &Settings) -> Result<Self, SocketError> {
        // A code may be copied with the full stop of its sentence.
        let word = text.trim().trim_end_matches('.');
        let is_address = word.contains(['.', ':']) || word.eq_ignore_ascii_case("localhost");
        if is_address || settings.lobby.is_none() {
            return Ok(Self::Plain(text.to_owned(), settings.pin));
        }
        if settings.pin.is_some() {
            return Err(SocketError::BadCode {
                code: text.to_owned(),
                cause: "a pinned server is joined by its address".to_owned(),
            });
        }
        word.parse().map(Self::Room)
    }

    /// Whether both lead to one socket, whatever key is pinned.
    pub(super) fn is_same_place(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Plain(one, _), Self::Plain(other, _)) => one == other,
            _ => self == other,
        }
    }
}

pub(super) struct Dialer {
    pub(super) transport: Box<dyn Transport>,
    /// For the present match, if there is a lobby.
    pub(super) membership: Option<Membership>,
}

impl Default for Dialer {
    fn default() -> Self {
        Self {
            transport: Box::new(Quic),
            membership: None,
        }
    }
}

impl Dialer {
    pub(super) fn connect(
        &mut self,
        address: &Address,
        settings: &Settings,
    ) -> Result<Box<dyn ClientSocket>, SocketError> {
        let member = self.membership.as_mut().map(Membership::member);
        let member = member.ok_or_else(|| SocketError::Setup("there is no lobby".to_owned()));
        match address {
            Address::Plain(address, pin) => self.transport.connect(address, *pin, settings),
            Address::Room(code) => Ok(member?.dial_room(*code)),
            Address::Member(key) => Ok(member?.dial(*key)),
        }
    }

    pub(super) fn key(&self) -> Option<MemberKey> {
        self.membership.as_ref().map(Membership::key)
    }

    /// Whether it can dial and be dialled by key.
    pub(super) fn is_in_room(&self) -> bool {
        self.membership.as_ref().is_some_and(Membership::is_in_room)
    }

    /// The host that an invite code has led this peer to.
    pub(super) fn found_host(&self) -> Option<MemberKey> {
        self.membership.as_ref()?.found_host()
    }

    /// How this peer can reach a successor. An address needs no lobby, and so comes first, but it is
    /// of no use to one who has come from elsewhere by a code.
    pub(super) fn route(&self, successor: &Successor) -> Option<Address> {
        let place = successor.place;
        let plain = place.map(|it| Address::Plain(it.address.to_string(), Some(it.fingerprint)));
        let by_key = successor.key.filter(|_| self.is_in_room());
        match self.found_host() {
            Some(_) => by_key.map(Address::Member).or(plain),
            None => plain.or(by_key.map(Address::Member)),
        }
    }
}
