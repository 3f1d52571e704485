//! A server's peers, divided between several of naia's servers so that threads can share the work.

use super::naia::NaiaServer;
use crate::{
    socket::PeerId,
    workers::{self, ONE_JOB, Workers},
};
use std::{collections::BTreeMap, time::Duration};

struct Shard {
    naia: NaiaServer,
    received: Vec<(PeerId, Vec<u8>)>,
}

/// [`NaiaServer`] documents these methods.
pub(super) struct Shards {
    shards: Vec<Shard>,
    homes: BTreeMap<PeerId, usize>,
    workers: Workers,
    tick_rate: u32,
    /// naia's number for the latest tick, and when that was due.
    tick: u16,
    due: Duration,
}

impl Shards {
    pub(super) fn new(tick_rate: u32, workers: Workers, now: Duration) -> Self {
        let mut shards = Self {
            shards: Vec::new(),
            homes: BTreeMap::new(),
            workers,
            tick_rate,
            tick: 0,
            due: now,
        };
        shards.grow();
        shards
    }

    /// Adds a shard, and returns its index.
    fn grow(&mut self) -> usize {
        let mut naia = NaiaServer::new(self.tick_rate, self.due);
        // naia's tick can only be counted up to.
        (0..self.tick).for_each(|_| naia.tick(self.due));
        let received = Vec::new();
        self.shards.push(Shard { naia, received });
        self.shards.len() - 1
    }

    fn home(&mut self, peer: PeerId) -> Option<&mut NaiaServer> {
        Some(&mut self.shards[*self.homes.get(&peer)?].naia)
    }

    pub(super) fn users(&self) -> usize {
        self.homes.len()
    }

    pub(super) fn add_user(&mut self, peer: PeerId, now: Duration) {
        let roomy = self.shards.iter().position(|it| it.naia.users() < ONE_JOB);
        let index = roomy.unwrap_or_else(|| self.grow());
        self.homes.insert(peer, index);
        self.shards[index].naia.add_user(peer, now);
    }

    pub(super) fn remove_user(&mut self, peer: PeerId, now: Duration) {
        if let Some(index) = self.homes.remove(&peer) {
            self.shards[index].naia.remove_user(peer, now);
        }
    }

    pub(super) fn deliver(&mut self, peer: PeerId, packet: Vec<u8>) {
        if let Some(naia) = self.home(peer) {
            naia.deliver(peer, packet);
        }
    }

    /// Each peer's payloads are together, in order of arrival.
    pub(super) fn receive(&mut self, now: Duration) -> impl Iterator<Item = (PeerId, Vec<u8>)> {
        workers::share(self.workers, self.shards.iter_mut(), |shard| {
            shard.received = shard.naia.receive(now);
        });
        (self.shards.iter_mut()).flat_map(|shard| shard.received.drain(..))
    }

    pub(super) fn tick(&mut self, due: Duration) {
        (self.tick, self.due) = (self.tick.wrapping_add(1), due);
        self.shards.iter_mut().for_each(|it| it.naia.tick(due));
    }

    pub(super) fn send(&mut self, peer: PeerId, bytes: &[u8]) {
        if let Some(naia) = self.home(peer) {
            naia.send(peer, bytes);
        }
    }

    pub(super) fn write_packets(&mut self, now: Duration) {
        workers::share(self.workers, self.shards.iter_mut(), |shard| {
            shard.naia.write_packets(now)
        });
    }

    pub(super) fn drain_packets(&mut self, mut each: impl FnMut(PeerId, &[u8])) {
        for shard in &mut self.shards {
            shard.naia.drain_packets(&mut each);
        }
    }
}
