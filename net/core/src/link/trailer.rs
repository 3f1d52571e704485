//! The packets that follow naia's when a server has more than one for a client.
//!
//! naia's packets end at 430 bytes, and it writes and reads them a byte or a bit at a time. For a
//! large update that costs as much time as encoding it, and a tenth of its size in headers.

use super::guard::Fault;
use crate::socket::MAX_DATAGRAM;

/// The first byte of a datagram of items that each follow their length: first naia's packets, if
/// any, as one item, and then link packets.
pub(super) const TRAILED: u8 = 2;
pub(super) const LENGTH_BYTES: usize = 2;

/// Link packets that wait for the next flush, each after its length.
#[derive(Default)]
pub(super) struct Trailer(Vec<u8>);

impl Trailer {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn push(&mut self, packet: &[u8]) {
        put(&mut self.0, packet);
    }

    /// Sends `naia_packets` and then all that waits, in order, in as few datagrams as that takes.
    pub(super) fn flush(&mut self, mut naia_packets: &[u8], mut send: impl FnMut(&[u8])) {
        let mut datagram = Vec::with_capacity(MAX_DATAGRAM);
        let mut rest = &self.0[..];
        while !rest.is_empty() {
            datagram.clear();
            datagram.push(TRAILED);
            put(&mut datagram, std::mem::take(&mut naia_packets));
            while let Ok((packet, later)) = split(rest)
                && datagram.len() + LENGTH_BYTES + packet.len() <= MAX_DATAGRAM
            {
                put(&mut datagram, packet);
                rest = later;
            }
            send(&datagram);
        }
        // A burst, as of a join, does not keep its memory.
        self.0.shrink_to(4 * self.0.len().max(MAX_DATAGRAM));
        self.0.clear();
    }
}

/// Reads what follows [`TRAILED`]: naia's packets, and the link packets.
pub(super) fn read(bytes: &[u8]) -> Result<(&[u8], Vec<&[u8]>), Fault> {
    let (naia_packets, mut rest) = split(bytes)?;
    let mut packets = Vec::new();
    while !rest.is_empty() {
        let packet;
        (packet, rest) = split(rest)?;
        packets.push(packet);
    }
    Ok((naia_packets, packets))
}

fn put(out: &mut Vec<u8>, item: &[u8]) {
    out.extend((item.len() as u16).to_le_bytes());
    out.extend_from_slice(item);
}

/// The first item, and the rest.
fn split(bytes: &[u8]) -> Result<(&[u8], &[u8]), Fault> {
    bytes
        .split_first_chunk()
        .and_then(|(length, rest)| rest.split_at_checked(u16::from_le_bytes(*length).into()))
        .ok_or("a datagram that is cut short")
}
