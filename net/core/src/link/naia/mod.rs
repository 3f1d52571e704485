//! naia as a function of the packets and the time that it is given.

mod client;
#[cfg(test)]
mod faults;
mod no_world;
mod payload;
mod pipe;
#[cfg_attr(target_arch = "wasm32", path = "no_server.rs")]
mod server;

pub(super) use client::NaiaClient;
pub(super) use server::NaiaServer;

use naia_shared::{
    BandwidthConfig, BitWriter, Channel, ChannelDirection, ChannelMode, ConnectionConfig,
    PacketType, Protocol, Serde, StandardHeader, handshake::HandshakeHeader,
};
use payload::Payload;
use std::time::Duration;

/// For naia's own timeouts and heartbeats. It looks for silent peers only once in each timeout,
/// and so takes up to twice the setting; the link keeps both itself.
const NEVER: Duration = Duration::from_secs(u32::MAX as u64);

#[derive(Channel)]
struct Unreliable;

fn protocol(tick_rate: u32) -> Protocol {
    Protocol::builder()
        .tick_interval(tick_interval(tick_rate))
        .add_channel::<Unreliable>(
            ChannelDirection::Bidirectional,
            ChannelMode::UnorderedUnreliable,
        )
        .add_message::<Payload>()
        .build()
}

/// naia counts whole milliseconds.
fn tick_interval(tick_rate: u32) -> Duration {
    Duration::from_millis((1000 / tick_rate).into())
}

fn connection_config() -> ConnectionConfig {
    ConnectionConfig {
        disconnection_timeout_duration: NEVER,
        heartbeat_interval: NEVER,
        bandwidth_measure_duration: None,
        // Over its budget, naia queues packets until they are stale.
        bandwidth: BandwidthConfig {
            target_bytes_per_sec: u32::MAX,
        },
    }
}

/// Sets naia's clock, which all links on a thread share. Must come before every call into naia.
fn set_clock(now: Duration) {
    // naia's client subtracts up to 2^22 ms from its starting time.
    const ORIGIN_MS: u64 = 1 << 23;
    let milliseconds = ORIGIN_MS + now.as_millis() as u64;
    #[cfg(not(target_arch = "wasm32"))]
    naia_shared::TestClock::init(milliseconds);
    #[cfg(target_arch = "wasm32")]
    fyrox_naia_clock::set(milliseconds);
}

fn handshake_packet(header: HandshakeHeader, token: Option<String>) -> Vec<u8> {
    let mut writer = BitWriter::new();
    StandardHeader::new(PacketType::Handshake, 0, 0, 0).ser(&mut writer);
    header.ser(&mut writer);
    if let Some(token) = token {
        token.ser(&mut writer);
    }
    writer.to_bytes().into()
}
