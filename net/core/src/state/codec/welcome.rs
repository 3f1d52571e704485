//! What the server tells a client that it lets in, ahead of the game's own welcome.

use super::cursor::{Cursor, Put};
use super::{Decoded, Fault};
use crate::ids::PlayerId;
use crate::limits::Limits;
use crate::link::MAX_PAYLOAD;
use crate::state::rate::Rates;

pub(crate) const MAX_TICK_RATE: u32 = 1000;

#[derive(Clone, Copy)]
pub(crate) struct Terms {
    pub(crate) player: PlayerId,
    pub(crate) rates: Rates,
    /// The largest message that the server takes.
    pub(crate) message_bytes: u32,
    /// A pace that keeps the client under the server's limits.
    pub(crate) upload_bytes_per_s: u32,
}

impl Terms {
    pub(crate) fn new(player: PlayerId, rates: Rates, limits: &Limits) -> Self {
        let allowed = limits
            .bytes_per_second
            .min(limits.packets_per_second.saturating_mul(MAX_PAYLOAD as u32));
        Self {
            player,
            rates,
            message_bytes: limits.message_bytes,
            upload_bytes_per_s: allowed / 2,
        }
    }

    pub(crate) fn write(self, welcome: &[u8]) -> Vec<u8> {
        let mut out = Vec::new();
        for number in [
            self.player.0,
            self.rates.tick,
            self.rates.send,
            self.message_bytes,
            self.upload_bytes_per_s,
        ] {
            out.varint(number);
        }
        out.extend_from_slice(welcome);
        out
    }

    /// Also returns the game's welcome.
    pub(crate) fn read(bytes: &[u8]) -> Decoded<(Self, &[u8])> {
        let mut cursor = Cursor(bytes);
        let terms = Self {
            player: PlayerId(cursor.u32()?),
            rates: Rates::new(cursor.u32()?, cursor.u32()?),
            message_bytes: cursor.u32()?,
            upload_bytes_per_s: cursor.u32()?,
        };
        if terms.rates.tick > MAX_TICK_RATE {
            return Err(Fault::Malformed("the tick rate is over 1000"));
        }
        Ok((terms, cursor.0))
    }
}
