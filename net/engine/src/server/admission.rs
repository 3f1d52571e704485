//! Whether someone may join, as far as the request itself decides.

use crate::{
    api::{MAX_PAYLOAD_BYTES, Player, PlayerId, plain_text},
    protocol::{JoinInfo, Token, VERSION, Versioned},
    sim::{Bans, RoomState, Sim},
};
use fyrox_naia_core::{DisconnectReason, pack, rooms::RoomError};
use std::net::SocketAddr;

/// The longest reason that a player is shown.
pub(super) const REASON_CHARS: usize = 200;

/// Refuses another protocol, game or version.
pub(super) fn read_request(sim: &Sim, bytes: &[u8]) -> Result<JoinInfo, DisconnectReason> {
    let malformed = |error: pack::PackError| DisconnectReason::Malformed(error.to_string());
    let Versioned(version, bytes) = pack::decode(bytes, sim.local.limits()).map_err(malformed)?;
    if version != VERSION {
        return Err(DisconnectReason::Mismatch(format!(
            "it speaks protocol {version}, and the server {VERSION}"
        )));
    }
    let info: JoinInfo = pack::decode(&bytes, sim.local.limits()).map_err(malformed)?;
    if info.game != sim.catalog.name {
        let (theirs, ours) = (plain_text(&info.game, REASON_CHARS), &sim.catalog.name);
        return Err(DisconnectReason::Mismatch(format!(
            "it is {theirs:?}, and the server runs {ours:?}"
        )));
    }
    if info.version != sim.catalog.version {
        let (theirs, ours) = (
            plain_text(&info.version, REASON_CHARS),
            &sim.catalog.version,
        );
        return Err(DisconnectReason::Mismatch(format!(
            "it is version {theirs:?}, and the server runs {ours:?}"
        )));
    }
    Ok(info)
}

/// How many players the match takes.
pub(crate) fn capacity(sim: &Sim) -> u32 {
    let of_level = *sim.level.manager().max_players;
    sim.local.limits().players.min(of_level)
}

/// Refuses a newcomer whose payload is too large, who is banned, or for whom there is no place.
pub(super) fn check_room(sim: &mut Sim, player: &Player) -> Result<(), DisconnectReason> {
    if player.payload.len() > MAX_PAYLOAD_BYTES {
        return Err(DisconnectReason::OverLimit(format!(
            "a join payload is at most {MAX_PAYLOAD_BYTES} bytes"
        )));
    }
    if let Some(address) = player.address
        && let Some(reason) = Bans::of(sim).reason(address)
    {
        return Err(DisconnectReason::Refused(plain_text(reason, REASON_CHARS)));
    }
    // A spectator needs no place, and a closed room is closed only to play in.
    if player.spectator {
        return Ok(());
    }
    if !player.computer && !RoomState::of(sim).settings.open {
        return Err(RoomError::Closed.into());
    }
    let most = capacity(sim);
    if sim.players.iter().len() >= most as usize {
        return Err(DisconnectReason::Refused(format!(
            "the game is full, with {most} players"
        )));
    }
    Ok(())
}

pub(super) fn new_player(sim: &Sim, id: PlayerId, name: &str, payload: Vec<u8>) -> Player {
    let name = plain_text(name, sim.local.limits().name_chars as usize);
    let name = if name.is_empty() {
        format!("Player {id}")
    } else {
        name
    };
    Player {
        payload,
        ..Player::new(id, name)
    }
}

/// Someone who asks to join for the first time.
pub(super) fn newcomer(
    sim: &Sim,
    id: PlayerId,
    info: JoinInfo,
    address: Option<SocketAddr>,
) -> Player {
    Player {
        spectator: info.spectates,
        address,
        key: info.key,
        ..new_player(sim, id, &info.name, info.payload)
    }
}

pub(super) fn new_token() -> Result<Token, DisconnectReason> {
    let mut token = Token::default();
    getrandom::fill(&mut *token).map_err(|error| {
        DisconnectReason::Failed(format!("the server has no random numbers: {error}"))
    })?;
    Ok(token)
}

/// Without an early exit, so that the time taken says nothing about the token.
pub(super) fn tokens_match(a: &Token, b: &Token) -> bool {
    a.iter()
        .zip(b.iter())
        .fold(0, |differ, (a, b)| differ | (a ^ b))
        == 0
}
