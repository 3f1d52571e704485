//! How this peer plays.

use super::error::NetError;
use fyrox_naia_core::{Limits, socket::Conditions};
use fyrox_naia_core::{
    pack,
    rooms::RoomSettings,
    session::{ClientConfig, ServerConfig},
};
use fyrox_naia_io::quic::{Fingerprint, ServerKey};
use serde::Serialize;
use std::{net::SocketAddr, time::Duration};

/// A player's join payload is in every snapshot for successors, so it must stay small.
pub(crate) const MAX_PAYLOAD_BYTES: usize = 4096;

/// How this peer plays. Changes apply to the next match that it starts or joins.
#[derive(Clone)]
#[non_exhaustive]
pub struct Settings {
    /// The local player's name.
    pub name: String,
    /// Whether the local player's objects play by themselves, through [`NetScript::bot`](crate::NetScript::bot).
    pub bot: bool,
    /// Whether this peer shows anything. If not, it has no effects, sounds or interface.
    pub presents: bool,
    /// A simulated bad network, for this peer's traffic in both directions.
    pub conditions: Conditions,
    /// How long the other side may be silent.
    pub timeout: Duration,
    /// How long a player's place is kept, and a client retries, after a lost connection.
    pub rejoin_time: Duration,
    /// Whether another player takes over when a host goes. A dedicated server is never replaced.
    pub host_migration: bool,
    /// Whether to refuse to play with a peer whose levels or prefabs differ in what is simulated.
    /// Without it, both sides only log the files. It is enough that one side sets it.
    pub same_data: bool,
    /// Where a menu should host or serve: `--bind`, or else port 7777 of every IPv4 interface.
    pub bind: SocketAddr,
    /// Whether a server is listed on the local network, under [`Launcher`](crate::Launcher) or
    /// [`NetworkPlugin::run_in`](crate::NetworkPlugin::run_in). This applies at once.
    pub announces: bool,
    /// The link of the lobby through which invite codes and quick match work. It starts as
    /// [`Game::lobby`](crate::Game::lobby), and needs the cargo feature `rooms`.
    pub lobby: Option<String>,
    /// How a server's room starts. [`Network::room`](crate::Network::room) changes it in a match.
    pub room: RoomSettings,
    /// The password that a server demands, and that a client gives.
    pub password: Option<String>,
    /// A server's key. Without one, it makes a new key for each match.
    pub key: Option<ServerKey>,
    /// The only server that a client will talk to.
    pub pin: Option<Fingerprint>,
    /// Updates per second, in place of the level's setting.
    pub send_rate: Option<u32>,
    /// What a server may send to each client in a second.
    pub budget_bytes_per_second: u32,
    /// Bounds on what one peer can cost another.
    pub limits: Limits,
    /// Seeds [`NetContext::random`](crate::NetContext::random). Without one, each match differs.
    pub seed: Option<u64>,
    /// Whether this peer joins as a spectator, who has no player and sees through a [`Viewer`](crate::Viewer).
    pub spectate: bool,
    /// How many spectators a server takes besides its players. The default is none.
    pub spectators: u32,
    /// How far behind the match a server keeps its spectators, up to ten minutes.
    pub spectator_delay: Duration,
    /// Whether spectators also get owner-only fields, objects that only some players see, and calls
    /// to one player.
    pub spectators_see_all: bool,
    /// Whether this peer reads files again when its server says that an editor has saved them.
    pub(crate) follows_editor: bool,
    pub(crate) payload: Vec<u8>,
    /// Whether browsers may be in this server's match, so that its successors must take them too.
    pub(crate) takes_browsers: bool,
}

impl Settings {
    /// Sets what the server's scripts read from [`Player::payload`](crate::Player::payload): a value
    /// of up to 4 kB.
    pub fn set_payload(&mut self, payload: &impl Serialize) -> Result<(), NetError> {
        let bytes = pack::encode_checked(payload)?;
        if bytes.len() > MAX_PAYLOAD_BYTES {
            return Err(NetError::OverLimit(format!(
                "a join payload is at most {MAX_PAYLOAD_BYTES} bytes"
            )));
        }
        self.payload = bytes;
        Ok(())
    }

    pub(crate) fn has_password(&self) -> bool {
        self.password.as_ref().is_some_and(|it| !it.is_empty())
    }

    pub(crate) fn client_config(&self) -> ClientConfig {
        ClientConfig {
            timeout: self.timeout,
            password: self.password.clone(),
            limits: self.limits.clone(),
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        let server = ServerConfig::default();
        Self {
            name: "Player".to_owned(),
            bot: false,
            presents: true,
            bind: SocketAddr::from(([0, 0, 0, 0], 7777)),
            announces: true,
            lobby: None,
            room: RoomSettings::default(),
            conditions: Conditions::CLEAN,
            timeout: server.timeout,
            rejoin_time: Duration::from_secs(30),
            host_migration: true,
            same_data: false,
            password: None,
            key: None,
            pin: None,
            send_rate: None,
            budget_bytes_per_second: server.budget_bytes_per_s,
            limits: server.limits,
            seed: None,
            spectate: false,
            spectators: 0,
            spectator_delay: Duration::ZERO,
            spectators_see_all: false,
            follows_editor: false,
            payload: Vec::new(),
            takes_browsers: false,
        }
    }
}
