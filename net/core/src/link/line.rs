//! What both ends do with one connection's packets on their way between naia and the socket.

use super::{
    LinkStats,
    greeting::GREETING,
    guard::{self, Checked, Kind, Sender},
    round_trip::RoundTrip,
    trailer::{self, TRAILED, Trailer},
};
use crate::{
    disconnect::DisconnectReason,
    socket::{MAX_DATAGRAM, Traffic},
};
use std::time::Duration;

/// The first byte of a datagram that holds naia's packets. With none, it only shows life.
const PACKETS: u8 = 0;

/// A datagram that has passed the guard.
pub(super) enum Datagram<'a> {
    GreetingPiece(&'a [u8]),
    /// naia's, and then any that trail them, which only a server sends.
    Packets(Vec<Checked<'a>>, Vec<&'a [u8]>),
}

impl<'a> Datagram<'a> {
    pub(super) fn check(bytes: &'a [u8], sender: Sender) -> Result<Self, DisconnectReason> {
        let packets = |(naia_packets, trailing)| {
            let checked: Result<_, _> = guard::packets(naia_packets, sender).collect();
            Ok(Self::Packets(checked?, trailing))
        };
        match bytes {
            _ if bytes.len() > MAX_DATAGRAM => Err("a datagram that is too long"),
            [GREETING, piece @ ..] => Ok(Self::GreetingPiece(piece)),
            [PACKETS, rest @ ..] => packets((rest, Vec::new())),
            [TRAILED, rest @ ..] if sender == Sender::Server => {
                trailer::read(rest).and_then(packets)
            }
            _ => Err("an unknown kind of datagram"),
        }
        .map_err(|fault| DisconnectReason::Malformed(fault.into()))
    }

    /// What this counts as against the limit on packets: each thing that costs work.
    pub(super) fn packet_count(&self) -> u32 {
        let count = |packet: &Checked| match packet.kind {
            Kind::Data { payloads } => payloads.max(1),
            _ => 1,
        };
        match self {
            Self::GreetingPiece(_) => 1,
            Self::Packets(packets, _) => packets.iter().map(count).sum::<u32>().max(1),
        }
    }
}

pub(super) struct Line {
    /// Which end this is.
    end: Sender,
    datagram: Vec<u8>,
    pub(super) trailer: Trailer,
    last_sent: Duration,
    pub(super) last_heard: Duration,
    keep_alive: Duration,
    pub(super) round_trip: RoundTrip,
    /// From the last packet that had real ones.
    numbers: u64,
}

impl Line {
    pub(super) fn new(end: Sender, now: Duration) -> Self {
        Self {
            end,
            datagram: vec![PACKETS],
            trailer: Trailer::default(),
            last_sent: now,
            last_heard: now,
            keep_alive: Duration::MAX,
            round_trip: RoundTrip::default(),
            numbers: 0,
        }
    }

    /// From now on, sends often enough that loss alone does not reach the other end's timeout.
    pub(super) fn keep_alive_within(&mut self, timeout: Duration) {
        self.keep_alive = (timeout / 10).max(Duration::from_millis(10));
    }

    /// Adds one of naia's packets to the datagram being filled, first sending that if it is full.
    pub(super) fn queue(&mut self, packet: &[u8], now: Duration, send: impl FnOnce(&[u8])) {
        match guard::check(packet, self.end).map(|packet| packet.kind) {
            // naia answers every data packet with an acknowledgement that only its reliable
            // channels need. Its other handshake packets are replaced by the greetings.
            Ok(Kind::Heartbeat | Kind::Data { payloads: 0 }) | Err(_) => return,
            Ok(Kind::Ping(index)) => self.round_trip.ping_sent(index, now),
            Ok(_) => {}
        }
        if self.datagram.len() + packet.len() > MAX_DATAGRAM {
            self.flush(now, send);
        }
        self.datagram.extend_from_slice(packet);
    }

    /// Sends the datagram being filled, if it holds anything or the line has been quiet too long.
    pub(super) fn flush(&mut self, now: Duration, send: impl FnOnce(&[u8])) {
        if self.datagram.len() > 1 || now.saturating_sub(self.last_sent) >= self.keep_alive {
            send(&self.datagram);
            self.datagram.truncate(1);
            self.last_sent = now;
        }
    }

    /// As [`flush`](Self::flush), with the trailer. naia must have written what was sent before it.
    pub(super) fn flush_with_trailer(&mut self, now: Duration, mut send: impl FnMut(&[u8])) {
        if self.trailer.is_empty() {
            return self.flush(now, send);
        }
        if self.datagram.len() + trailer::LENGTH_BYTES > MAX_DATAGRAM {
            self.flush(now, &mut send);
        }
        self.trailer.flush(&self.datagram[1..], send);
        self.datagram.truncate(1);
        self.last_sent = now;
    }

    /// Takes in a packet. Gives the bytes for naia, and the round trip if it is a pong.
    pub(super) fn admit(&mut self, packet: &Checked, now: Duration) -> (Vec<u8>, Option<Duration>) {
        let mut bytes = packet.bytes.to_vec();
        match (packet.kind, packet.numbers) {
            // naia sends some pings and pongs with zeros for numbers, and then believes them. For
            // half of every 65,536 packets it would stop acknowledging, and keep a record of each.
            (Kind::Ping(_) | Kind::Pong(_), 0) => {
                let after_type = (u128::from(self.numbers) << 3).to_le_bytes();
                bytes
                    .iter_mut()
                    .zip(after_type)
                    .for_each(|(byte, bits)| *byte |= bits);
            }
            (Kind::Connect, _) => {}
            (_, numbers) => self.numbers = numbers,
        }
        let round_trip = match packet.kind {
            Kind::Pong(index) => self.round_trip.pong_received(index, now),
            _ => None,
        };
        (bytes, round_trip)
    }

    pub(super) fn stats(&self, traffic: Traffic, relayed: bool) -> LinkStats {
        LinkStats {
            rtt: self.round_trip.mean(),
            jitter: self.round_trip.jitter(),
            bytes_in: traffic.bytes_in,
            bytes_out: traffic.bytes_out,
            relayed,
        }
    }
}
