//! Who is who: lobbies, members, and what shows that a member may hold or enter a room.

use super::code::InviteCode;
use ring::hmac;
use serde::{Deserialize, Serialize};
use std::net::SocketAddr;

/// A peer's public key, by which others dial it. It is new for each match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct MemberKey(#[serde(with = "serde_bytes")] pub [u8; 32]);

impl MemberKey {
    /// Enough of it to tell one room's members apart.
    pub fn tag(&self) -> u32 {
        u32::from_le_bytes([self.0[0], self.0[1], self.0[2], self.0[3]])
    }
}

/// The fingerprint of a lobby's certificate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LobbyId(#[serde(with = "serde_bytes")] pub [u8; 32]);

impl LobbyId {
    /// False if this lobby cannot have given the code out.
    pub fn may_have(&self, code: InviteCode) -> bool {
        code.may_be_of(self.0[0])
    }
}

/// What a lobby makes codes with. A room's code follows from its secret, so a lobby that restarts
/// gives it the same one, and nobody can work out a secret that has a chosen code.
pub struct LobbyKey {
    id: LobbyId,
    secret: hmac::Key,
}

impl LobbyKey {
    /// `secret` must be as lasting and as private as the certificate's key.
    pub fn new(id: LobbyId, secret: &[u8]) -> Self {
        let secret = hmac::Key::new(hmac::HMAC_SHA256, secret);
        Self { id, secret }
    }

    pub(super) fn code(&self, room: &RoomSecret) -> InviteCode {
        let digest = hmac::sign(&self.secret, &room.0);
        let number = (digest.as_ref()[..8].iter()).fold(0, |sum, it| sum << 8 | u64::from(*it));
        InviteCode::new(self.id.0[0], number)
    }

    pub(super) fn pass(&self, room: &RoomSecret, member: MemberKey, from: SocketAddr) -> Pass {
        Pass {
            lobby: self.id,
            code: self.code(room),
            ticket: room.ticket(member, from),
        }
    }
}

/// Known to a room's host, its successors and the lobby.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct RoomSecret(#[serde(with = "serde_bytes")] pub [u8; 16]);

impl RoomSecret {
    /// Lets a member, who was seen at this address, knock at any host of the room.
    pub fn ticket(&self, member: MemberKey, from: SocketAddr) -> Ticket {
        let mut seal = [0; 32];
        seal.copy_from_slice(hmac::sign(&self.key(), &sealed(member, from)).as_ref());
        Ticket { from, seal }
    }

    /// The address in a ticket that was made for this room and this member.
    pub fn check(&self, ticket: &Ticket, member: MemberKey) -> Option<SocketAddr> {
        let sealed = sealed(member, ticket.from);
        let is_good = hmac::verify(&self.key(), &sealed, &ticket.seal).is_ok();
        is_good.then_some(ticket.from)
    }

    fn key(&self) -> hmac::Key {
        hmac::Key::new(hmac::HMAC_SHA256, &self.0)
    }
}

fn sealed(member: MemberKey, from: SocketAddr) -> Vec<u8> {
    let address = format!("{} {}", from.ip(), from.port());
    [&member.0, address.as_bytes()].concat()
}

/// A relayed connection has no address, and keys cost nothing to make. So a ticket brings the address
/// by which bans and the limit on password guesses go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ticket {
    from: SocketAddr,
    #[serde(with = "serde_bytes")]
    seal: [u8; 32],
}

/// All that a member needs to reach the others in a room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pass {
    /// Whose relay the room uses.
    pub lobby: LobbyId,
    /// The room's code.
    pub code: InviteCode,
    /// The member's own ticket.
    pub ticket: Ticket,
}
