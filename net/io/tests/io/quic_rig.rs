//! The link's test rig on real QUIC and real time.

use crate::rig::Rig;
use fyrox_naia_core::{Tick, link::LinkConfig, socket::Conditions};
use fyrox_naia_io::quic::{QuicClient, QuicServer, ServerKey};
use std::{net::SocketAddr, time::Instant};

impl Rig {
    pub(crate) fn quic(address: SocketAddr, key: &ServerKey, config: LinkConfig) -> Self {
        let socket = QuicServer::bind(address, key, &config.limits, Conditions::CLEAN).unwrap();
        Self {
            started: Some(Instant::now()),
            connect: Some(|server, conditions| {
                Box::new(QuicClient::connect(&server.to_string(), None, conditions).unwrap())
            }),
            ..Self::on(Box::new(socket), config, Tick(0))
        }
    }
}
