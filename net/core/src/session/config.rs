//! The settings of a server and of a client.

use crate::ids::Tick;
use crate::limits::Limits;
use crate::workers::Workers;
use std::time::Duration;

const TIMEOUT: Duration = Duration::from_secs(10);

/// The settings of a [`Server`](super::Server). Not `Debug`, so that the password is never logged.
#[derive(Clone)]
pub struct ServerConfig {
    /// Ticks in a second, from 1 to 1,000. The default is 60.
    pub tick_rate: u32,
    /// State updates in a second, at most the tick rate. The default is 30.
    pub send_rate: u32,
    /// How long a client may be silent. The default is 10 s.
    pub timeout: Duration,
    /// What each client may be sent, headers included. An update needs 256, so a smaller budget
    /// lowers the send rate. The default is 512 KiB.
    pub budget_bytes_per_s: u32,
    /// What a client must know to join.
    pub password: Option<String>,
    /// Bounds on what one client can cost.
    pub limits: Limits,
    /// The tick before the first that is run.
    pub first_tick: Tick,
    /// Shares out the reading and writing of a large match's packets. The default does it all on the caller's thread.
    pub workers: Workers,
}

impl Default for ServerConfig {
    fn default() -> Self {
        Self {
            tick_rate: 60,
            send_rate: 30,
            timeout: TIMEOUT,
            budget_bytes_per_s: 512 * 1024,
            password: None,
            limits: Limits::default(),
            first_tick: Tick(0),
            workers: |work| work(),
        }
    }
}

/// The settings of a [`Client`](super::Client). Not `Debug`, so that the password is never logged.
#[derive(Clone)]
pub struct ClientConfig {
    /// How long the server may be silent. The default is 10 s.
    pub timeout: Duration,
    /// The server's password, if it has one.
    pub password: Option<String>,
    /// Bounds on what the server can cost.
    pub limits: Limits,
}

impl Default for ClientConfig {
    fn default() -> Self {
        Self {
            timeout: TIMEOUT,
            password: None,
            limits: Limits::default(),
        }
    }
}
