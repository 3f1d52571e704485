//! The check that every packet passes before naia sees it.
//!
//! naia 0.25 panics on unknown ids and cut packets, and allocates whatever a length claims. The
//! link uses so little of naia that the guard can read each packet to its last bit, and refuse all
//! else: fragments, requests, tick buffers, world data and every packet with a string.

use super::MAX_PAYLOAD;
use naia_shared::{GAME_TIME_LIMIT, MTU_SIZE_BYTES};
use std::time::Duration;

/// Follows the two kinds that naia registers itself: fragments and requests.
const PAYLOAD_KIND: u64 = 2;
pub(super) const LENGTH_BITS: usize = 9;
const CONNECT_REQUEST: u64 = 2;
const CONNECT_RESPONSE: u64 = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Sender {
    Client,
    Server,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Data {
        payloads: u32,
    },
    Heartbeat,
    /// The last step of naia's handshake: the client's request or the server's response.
    Connect,
    Ping(u16),
    Pong(u16),
}

/// The server's clock when it wrote a packet.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stamp {
    pub(super) tick: u16,
    /// Time since that tick began. Only pongs say.
    pub(super) age: Duration,
}

/// A packet that naia can safely read.
#[derive(Clone, Copy, Debug)]
pub(super) struct Checked<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) kind: Kind,
    /// naia's packet index and acknowledgements.
    pub(super) numbers: u64,
    pub(super) stamp: Option<Stamp>,
}

/// What is wrong with a packet.
pub(super) type Fault = &'static str;

/// Splits `bytes` into packets. They need no lengths, since the check finds where each ends.
pub(super) fn packets(
    mut bytes: &[u8],
    sender: Sender,
) -> impl Iterator<Item = Result<Checked<'_>, Fault>> {
    std::iter::from_fn(move || {
        if bytes.is_empty() {
            return None;
        }
        let packet = check(bytes, sender);
        bytes = packet.map_or(&[], |packet| &bytes[packet.bytes.len()..]);
        Some(packet)
    })
}

/// Checks the packet at the start of `bytes`.
pub(super) fn check(bytes: &[u8], sender: Sender) -> Result<Checked<'_>, Fault> {
    let bytes = &bytes[..bytes.len().min(MTU_SIZE_BYTES)];
    let mut bits = Bits { bytes, at: 0 };
    let packet_type = if bits.flag()? {
        None
    } else {
        Some(bits.take(2)?)
    };
    let numbers = bits.take(64)?;
    let mut stamp = None;
    let mut tick_began = 0;
    if sender == Sender::Server && packet_type != Some(1) {
        stamp = Some(Stamp {
            tick: bits.take(16)? as u16,
            age: Duration::ZERO,
        });
        tick_began = bits.take(22)?;
    }
    let kind = match packet_type {
        None => data(&mut bits, sender)?,
        Some(0) => Kind::Heartbeat,
        Some(1) => match (sender, bits.take(3)?) {
            (Sender::Client, CONNECT_REQUEST) | (Sender::Server, CONNECT_RESPONSE) => Kind::Connect,
            _ => return Err("a handshake packet that is never used"),
        },
        Some(2) => Kind::Ping(bits.take(16)? as u16),
        Some(_) => {
            let index = bits.take(16)? as u16;
            if let Some(stamp) = &mut stamp {
                let age =
                    pong_time(&mut bits)?.wrapping_sub(tick_began) % u64::from(GAME_TIME_LIMIT);
                // A tick may begin a moment before it is due, which wraps.
                let early = age > u64::from(GAME_TIME_LIMIT / 2);
                stamp.age = Duration::from_millis(if early { 0 } else { age });
            }
            Kind::Pong(index)
        }
    };
    Ok(Checked {
        bytes: &bytes[..bits.at.div_ceil(8)],
        kind,
        numbers,
        stamp,
    })
}

fn data(bits: &mut Bits<'_>, sender: Sender) -> Result<Kind, Fault> {
    if sender == Sender::Client {
        bits.skip(16)?;
        if bits.flag()? {
            return Err("tick-buffered messages");
        }
    }
    let mut payloads = 0;
    // With one channel, naia spends no bits on its id.
    if bits.flag()? {
        while bits.flag()? {
            if bits.take(2)? != PAYLOAD_KIND {
                return Err("an unknown kind of message");
            }
            let length = bits.take(LENGTH_BITS)? as usize;
            if length > MAX_PAYLOAD {
                return Err("a message that is too long");
            }
            bits.skip(length * 8)?;
            payloads += 1;
        }
        if bits.flag()? {
            return Err("a second channel");
        }
    }
    if sender == Sender::Server && bits.take(2)? != 0 {
        return Err("entity data");
    }
    Ok(Kind::Data { payloads })
}

/// Reads the rest of a server's pong, and gives the time at which it was sent.
fn pong_time(bits: &mut Bits<'_>) -> Result<u64, Fault> {
    bits.skip(22)?;
    // naia's client divides by the first and multiplies by the second, unchecked.
    let (tick_microseconds, speedup_thousandths) = (bits.variable()?, bits.variable()?);
    if !(500..=2_000_000).contains(&tick_microseconds) || speedup_thousandths > 10_000 {
        return Err("an impossible tick length");
    }
    bits.take(22)
}

/// Reads bits in naia's order, lowest first. Unlike naia's reader, it skips in constant time.
struct Bits<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Bits<'_> {
    fn skip(&mut self, count: usize) -> Result<(), Fault> {
        self.at += count;
        if self.at > self.bytes.len() * 8 {
            return Err("a packet that is cut short");
        }
        Ok(())
    }

    fn take(&mut self, count: usize) -> Result<u64, Fault> {
        let start = self.at;
        self.skip(count)?;
        let covering = self.bytes[start / 8..self.at.div_ceil(8)].iter();
        let word = covering.rfold(0, |word, byte| word << 8 | u128::from(*byte));
        Ok((word >> (start % 8) & ((1 << count) - 1)) as u64)
    }

    fn flag(&mut self) -> Result<bool, Fault> {
        Ok(self.take(1)? == 1)
    }

    /// naia's `UnsignedVariableInteger<9>`, up to 27 bits.
    fn variable(&mut self) -> Result<u64, Fault> {
        let mut value = 0;
        for shift in [0, 9, 18] {
            let more = self.flag()?;
            value |= self.take(9)? << shift;
            if !more {
                return Ok(value);
            }
        }
        Err("a number that is too long")
    }
}
