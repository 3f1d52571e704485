//! A client that acknowledges nothing and sends as much as the limits allow, which is the worst
//! that one can do: past them it is disconnected. Its packets follow `docs/wire-format.md`.

use crate::harness::rig::Rig;
use fyrox_naia_core::link::LinkClient;
use fyrox_naia_core::socket::{Conditions, MemoryWire};
use fyrox_naia_core::{Limits, PlayerId};
use std::time::Duration;

const PLAYER: PlayerId = PlayerId(9999);

#[derive(Clone, Copy)]
pub(crate) enum Flood {
    /// The most items that packets can hold, for the server's time.
    TinyMessages,
    /// Parts of things whose start never comes, for its memory.
    UnfinishedPieces,
}

pub(crate) struct Flooder {
    link: LinkClient,
    flood: Flood,
    sequence: u32,
}

impl Flooder {
    pub(crate) fn join(rig: &mut Rig, flood: Flood) -> Self {
        let socket = rig.network.connect(
            rig.server.local_addr().unwrap(),
            &MemoryWire::new(Conditions::CLEAN),
        );
        let hello = PLAYER.0.to_le_bytes().to_vec();
        let link = LinkClient::new(
            Box::new(socket),
            hello,
            None,
            Duration::from_secs(10),
            rig.now,
        );
        Self {
            link,
            flood,
            sequence: 0,
        }
    }

    pub(crate) fn is_connected(&self, rig: &Rig) -> bool {
        rig.server
            .stats(PLAYER)
            .is_some_and(|stats| stats.bytes_in > 1 << 20)
    }

    /// One tick's worth.
    pub(crate) fn send(&mut self, now: Duration) {
        self.link.receive(now);
        while self.link.poll_event().is_some() {}
        let limits = Limits::default();
        let mut bytes_left = limits.bytes_per_second as usize / 60 * 9 / 10;
        for _ in 0..limits.packets_per_second / 60 * 9 / 10 {
            let packet = self.packet();
            let Some(left) = bytes_left.checked_sub(packet.len() + 16) else {
                break;
            };
            bytes_left = left;
            self.link.send(&packet);
        }
        self.link.flush(now);
    }

    fn packet(&mut self) -> Vec<u8> {
        self.sequence += 1;
        let mut packet = self.sequence.to_le_bytes()[..3].to_vec();
        let two_byte_varint = |value: u32| [value as u8 | 0x80, (value >> 7) as u8];
        match self.flood {
            Flood::TinyMessages => packet.extend([4 << 2, 0, 0, 0, 0].repeat(64)),
            Flood::UnfinishedPieces if self.sequence < 2048 => {
                packet.extend(two_byte_varint(360 << 2 | 2));
                packet.extend_from_within(..3);
                packet.extend([0; 357]);
            }
            Flood::UnfinishedPieces => {
                packet.extend(two_byte_varint(360 << 2 | 1));
                packet.push((self.sequence % 4) as u8);
                packet.extend(two_byte_varint((self.sequence / 4 % 2900) << 1));
                packet.extend([0; 357]);
            }
        }
        packet
    }
}
