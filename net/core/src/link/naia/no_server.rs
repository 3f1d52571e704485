//! naia's server does not compile for a browser. Nobody can connect to a page, so this one, which
//! has no users, is enough to play alone.

use crate::socket::PeerId;
use std::time::Duration;

pub(in crate::link) struct NaiaServer;

impl NaiaServer {
    pub(in crate::link) fn new(_tick_rate: u32, _: Duration) -> Self {
        Self
    }

    pub(in crate::link) fn users(&self) -> usize {
        0
    }

    pub(in crate::link) fn add_user(&mut self, _: PeerId, _: Duration) {}

    pub(in crate::link) fn remove_user(&mut self, _: PeerId, _: Duration) {}

    pub(in crate::link) fn deliver(&mut self, _: PeerId, _: Vec<u8>) {}

    pub(in crate::link) fn receive(&mut self, _: Duration) -> Vec<(PeerId, Vec<u8>)> {
        Vec::new()
    }

    pub(in crate::link) fn tick(&mut self, _: Duration) {}

    pub(in crate::link) fn send(&mut self, _: PeerId, _: &[u8]) {}

    pub(in crate::link) fn write_packets(&mut self, _: Duration) {}

    pub(in crate::link) fn drain_packets(&mut self, _: impl FnMut(PeerId, &[u8])) {}
}
